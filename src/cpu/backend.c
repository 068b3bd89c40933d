#include <stdio.h>
#include <string.h>

#include "cpu/cpu.h"

const Capabilities CPU_CAPABILITIES = {.uses_host_threads = true, .survives_fork = true};

// Measured with AVX2; see docs/performance.md.
const Costs CPU_COSTS = {.level_fill_ns = 0.9,
                         .level_lookup_ns = 0.12,
                         .level_setup_slots = 20,
                         .chord_ns = 0.22,
                         .tighten_pair_ns = 150,
                         .tighten_with_words_ns = 3,
                         .tighten_by_place_ns = 0.25,
                         .round_ns = 2e4};

static Status cpu_load(Backend *backend, const Block *blocks, size_t count, Error *error) {
    (void)count, (void)error;
    ((Cpu *)backend)->blocks = blocks;
    backend->batch_queries = BATCH_QUERIES;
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

static Scan scan_of(const Cpu *cpu, const Job *job, bool is_coarse, StsBound bound) {
    return (Scan){&cpu->blocks[job->block], cpu->queries, job, is_coarse, bound, cpu->bounds.items};
}

static Status clear_bounds(Cpu *cpu, const Job *job, Error *error) {
    return u32s_fill(&cpu->bounds, (size_t)cpu->queries->stat.count * cpu->blocks[job->block].stat.count, 0,
                     error);
}

static Status cpu_scan(Backend *backend, const Job *job, Error *error) {
    Cpu *cpu = (Cpu *)backend;
    TRY(clear_bounds(cpu, job, error));
    const Scan scan = scan_of(cpu, job, false, job->model.fine);
    switch (job->strategy.scan) {
    case SCAN_BY_LEVELS:
        return scan_by_levels(cpu, scan, error);
    case SCAN_BY_PLACE:
        return scan_by_place(cpu, scan, cpu->kernels->scan_space, error);
    case SCAN_BY_CELLS:
        return scan_distances(cpu, job, error);
    }
    __builtin_unreachable();
}

static Status cpu_bound(Backend *backend, const Job *job, Error *error) {
    Cpu *cpu = (Cpu *)backend;
    TRY(clear_bounds(cpu, job, error));
    // Runs need no narrow table, and so keep fine levels.
    const Scan of_runs = scan_of(cpu, job, true, job->model.fine);
    switch (job->strategy.bound) {
    case BOUND_BY_GROUPS:
        return scan_by_levels(cpu, scan_of(cpu, job, true, job->model.coarse), error);
    case BOUND_BY_RUNS:
        return scan_by_place(cpu, of_runs, cpu->kernels->scan_space, error);
    case BOUND_BY_RUNS_AND_ENDS:
        return scan_by_place(cpu, of_runs, cpu->kernels->bound_distances, error);
    }
    __builtin_unreachable();
}

static Status cpu_tighten(Backend *backend, const Job *job, size_t count, Error *error) {
    (void)count;
    Cpu *cpu = (Cpu *)backend;
    const Scan scan = scan_of(cpu, job, false, job->model.fine);
    switch (job->strategy.tighten) {
    case TIGHTEN_WITH_WORDS:
        return tighten_with_words(cpu, scan, error);
    case TIGHTEN_BY_PLACE:
        return tighten_by_place(cpu, scan, error);
    case TIGHTEN_BY_CELLS:
        return tighten_distances(cpu, job, error);
    case TIGHTEN_BY_REFINING:
        return tighten_by_refining(cpu, scan, error);
    }
    __builtin_unreachable();
}

static Status cpu_refine(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                         Error *error) {
    switch (job->strategy.refine) {
    case REFINE_BY_PAIRS:
    case REFINE_BY_CHORDS:
        return refine_similarities((Cpu *)backend, job, pairs, count, sums, error);
    case REFINE_BY_CELLS:
        return refine_distances((Cpu *)backend, job, pairs, count, sums, error);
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
    ARRAY_FREE(cpu->bounds);
    ARRAY_FREE(cpu->survivors);
    ARRAY_FREE(cpu->swapped);
    ARRAY_FREE(cpu->sums);
    ARRAY_FREE(cpu->least_bounds);
    ARRAY_FREE(cpu->word_numbers);
    free(cpu);
}

static const BackendOps CPU_OPS = {
    .close = cpu_close,
    .load = cpu_load,
    .unload = cpu_unload,
    .set_queries = cpu_set_queries,
    .scan = cpu_scan,
    .bound = cpu_bound,
    .collect = cpu_collect,
    .tighten = cpu_tighten,
    .select = cpu_select,
    .refine = cpu_refine,
};

Status cpu_backend_open(const char *instructions, Backend **backend, Error *error) {
    const struct {
        const char *name;
        const CpuKernels *kernels;
        bool supported;
    } choices[] = {
#ifdef __x86_64__
        {"avx512", &kernels_avx512, __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")},
        {"avx2", &kernels_avx2, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
#endif
        {"baseline", &kernels_baseline, true},
    };
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (!choices[i].supported || (instructions && strcmp(instructions, choices[i].name) != 0))
            continue;
        Cpu *cpu = NULL;
        TRY(ALLOCATE(cpu, 1, error));
        cpu->base.ops = &CPU_OPS;
        cpu->base.device = "cpu";
        cpu->base.can = CPU_CAPABILITIES;
        cpu->base.costs = CPU_COSTS;
        cpu->kernels = choices[i].kernels;
        (void)snprintf(cpu->base.name, sizeof cpu->base.name, "CPU (%s)", choices[i].name);
        *backend = &cpu->base;
        return TRAJDB_OK;
    }
    return FAIL(error, TRAJDB_NOT_FOUND, "this CPU does not have %s", instructions);
}
