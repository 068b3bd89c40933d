#include <stdio.h>
#include <string.h>

#include "cpu/cpu.h"

const Capabilities CPU_CAPABILITIES = {
    .uses_host_threads = true, .refines_thriftily = true, .survives_fork = true};

// Measured with AVX2; see docs/performance.md.
const Costs CPU_COSTS = {.level_fill_ns = 0.9,
                         .level_lookup_ns = 0.12,
                         .level_setup_slots = 20,
                         .chord_ns = 0.22,
                         .tighten_pair_ns = 150,
                         .tighten_with_words_ns = 3,
                         .tighten_by_place_ns = 0.25,
                         .round_ns = 2e4};

// The memory that a search may take for the bounds of a batch, and for the bounds of all pairs.
enum { MOST_BOUNDS = 1 << 24, ALL_PAIRS_BYTES = 1 << 29 };

static Status cpu_load(Backend *backend, const Block *blocks, size_t count, Error *error) {
    (void)error;
    ((Cpu *)backend)->blocks = blocks;
    backend->batch_queries = BATCH_QUERIES;
    for (size_t i = 0; i < count; i++)
        backend->batch_queries = MIN(backend->batch_queries, MOST_BOUNDS / blocks[i].stat.count + 1);
    backend->all_pairs_bytes = ALL_PAIRS_BYTES;
    backend->batch_slots = BATCH_SLOTS;
    backend->batch_terms = SIZE_MAX;
    backend->most_survivors = backend->batch_results = BATCH_RESULTS;
    return TRAJDB_OK;
}

static void cpu_unload(Backend *backend) {
    ((Cpu *)backend)->blocks = NULL;
}

static Status cpu_set_queries(Backend *backend, const Block *queries, Error *error) {
    (void)error;
    ((Cpu *)backend)->queries = queries;
    return TRAJDB_OK;
}

static Scan scan_of(const Cpu *cpu, const Job *job, StsBound bound) {
    return (Scan){&cpu->blocks[job->block], cpu->queries, job, bound, cpu->bounds.items};
}

static size_t pair_count(const Cpu *cpu, const Job *job) {
    return (size_t)cpu->queries->stat.count * cpu->blocks[job->block].stat.count;
}

static Status cpu_scan(Backend *backend, const Job *job, Error *error) {
    Cpu *cpu = (Cpu *)backend;
    TRY(u32s_fill(&cpu->bounds, pair_count(cpu, job), 0, error));
    const Scan scan = scan_of(cpu, job, job->model.fine);
    switch (job->strategy.scan) {
    case SCAN_BY_LEVELS:
        return scan_by_levels(cpu, scan, error);
    case SCAN_BY_PLACE:
        return scan_by_place(cpu, scan, error);
    case SCAN_BY_CELLS:
        return work_on_pairs(cpu, cpu->kernels->scan_distances, (PairWork){.job = job, .bounds = scan.bounds},
                             cpu->bounds.count, error);
    }
    __builtin_unreachable();
}

static Status cpu_bound(Backend *backend, const Job *job, Error *error) {
    Cpu *cpu = (Cpu *)backend;
    TRY(ARRAY_RESIZE(cpu->bounds, pair_count(cpu, job), error));
    return (job->strategy.bounds_by_patches ? bound_by_patches : bound_by_groups)(
        cpu, scan_of(cpu, job, job->model.coarse), error);
}

static Status cpu_tighten_listed(Backend *backend, const Job *job, const Pair *pairs, size_t count,
                                 uint32_t *bounds, Error *error) {
    Cpu *cpu = (Cpu *)backend;
    Scan scan = scan_of(cpu, job, job->model.fine);
    scan.bounds = bounds;
    const PairWork work = {.job = job, .pairs = pairs, .bounds = bounds};
    switch (job->strategy.tighten) {
    case TIGHTEN_WITH_WORDS:
        return tighten_with_words(cpu, scan, pairs, count, error);
    case TIGHTEN_BY_PLACE:
        return tighten_by_place(cpu, scan, pairs, count, error);
    case TIGHTEN_BY_NEAR_RUNS:
        return work_on_pairs(cpu, cpu->kernels->tighten_by_near_runs, work, count, error);
    case TIGHTEN_BY_CELLS:
        return work_on_pairs(cpu, cpu->kernels->tighten_distances, work, count, error);
    case TIGHTEN_BY_REFINING:
        return tighten_by_refining(cpu, scan, pairs, count, error);
    }
    __builtin_unreachable();
}

static Status cpu_tighten(Backend *backend, const Job *job, size_t count, Error *error) {
    Cpu *cpu = (Cpu *)backend;
    const Pair *pairs = cpu->survivors.items;
    TRY(ARRAY_RESIZE(cpu->tightened, count, error));
    TRY(cpu_tighten_listed(backend, job, pairs, count, cpu->tightened.items, error));
    for (size_t i = 0; i < count; i++) {
        uint32_t *kept =
            &cpu->bounds.items[(size_t)pairs[i].query * cpu->blocks[job->block].stat.count + pairs[i].member];
        *kept = MIN(*kept, cpu->tightened.items[i]);
    }
    return TRAJDB_OK;
}

static Status cpu_refine(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                         Error *error) {
    switch (job->strategy.refine) {
    case REFINE_BY_PAIRS:
    case REFINE_BY_CHORDS:
        return refine_similarities((Cpu *)backend, job, pairs, count, sums, error);
    case REFINE_BY_CELLS:
        return work_on_pairs((Cpu *)backend, ((Cpu *)backend)->kernels->refine_distances,
                             (PairWork){.job = job, .pairs = pairs, .sums = sums}, count, error);
    }
    __builtin_unreachable();
}

static void cpu_close(Backend *backend) {
    Cpu *cpu = (Cpu *)backend;
    free(cpu->levels.memory);
    free(cpu->nearest.memory);
    free(cpu->word_weights.memory);
    free(cpu->offsets.memory);
    free(cpu->postings.memory);
    free(cpu->columns.memory);
    free(cpu->heaps.memory);
    free(cpu->sharpenings.memory);
    free(cpu->member_halves.memory);
    ARRAY_FREE(cpu->bounds);
    ARRAY_FREE(cpu->survivors);
    ARRAY_FREE(cpu->swapped);
    ARRAY_FREE(cpu->sums);
    ARRAY_FREE(cpu->tightened);
    ARRAY_FREE(cpu->word_numbers);
    free(cpu);
}

static const BackendOps CPU_OPS = {
    .close = cpu_close,
    .load = cpu_load,
    .release = cpu_unload,
    .unload = cpu_unload,
    .set_queries = cpu_set_queries,
    .scan = cpu_scan,
    .bound = cpu_bound,
    .collect = cpu_collect,
    .tighten = cpu_tighten,
    .tighten_listed = cpu_tighten_listed,
    .select = cpu_select,
    .refine = cpu_refine,
    .make_shortlists = cpu_make_shortlists,
};

typedef struct InstructionSet {
    const char *name;
    const CpuKernels *kernels; // NULL if this CPU lacks the set
} InstructionSet;

// For NULL, it finds the best that the CPU has.
static InstructionSet find_instructions(const char *name) {
    const InstructionSet sets[] = {
#ifdef __x86_64__
        {"avx512",
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") ? &kernels_avx512 : NULL},
        {"avx2", __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &kernels_avx2 : NULL},
#endif
        {"baseline", &kernels_baseline},
    };
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (name ? strcmp(name, sets[i].name) == 0 : sets[i].kernels != NULL)
            return sets[i];
    return (InstructionSet){name, name ? NULL : &kernels_baseline};
}

IndexWalker cpu_index_walker(void) {
    return find_instructions(NULL).kernels->walk_index;
}

Status cpu_backend_open(const char *instructions, Backend **backend, Error *error) {
    const InstructionSet found = find_instructions(instructions);
    if (!found.kernels)
        return FAIL(error, TRAJDB_NOT_FOUND, "this CPU does not have %s", instructions);
    Cpu *cpu = NULL;
    TRY(ALLOCATE(cpu, 1, error));
    cpu->base.ops = &CPU_OPS;
    cpu->base.device = "cpu";
    cpu->base.walk_index = found.kernels->walk_index;
    cpu->base.lines = &found.kernels->lines;
    cpu->base.can = CPU_CAPABILITIES;
    cpu->base.costs = CPU_COSTS;
    cpu->kernels = found.kernels;
    (void)snprintf(cpu->base.name, sizeof cpu->base.name, "CPU (%s)", found.name);
    *backend = &cpu->base;
    return TRAJDB_OK;
}
