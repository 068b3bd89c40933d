#include <stdio.h>
#include <string.h>

#include "cpu/cpu.h"

Status scratch_reserve(Scratch *scratch, size_t bytes, Error *error) {
    if (scratch->memory && scratch->bytes >= bytes)
        return TRAJDB_OK;
    free(scratch->memory);
    *scratch = (Scratch){NULL, bytes};
    return memory_allocate_aligned((void *)&scratch->memory, bytes, error);
}

Status reserve_word_numbers(Cpu *cpu, size_t count, Error *error) {
    return cpu->word_numbers.count > count ? TRAJDB_OK : u32s_fill(&cpu->word_numbers, count + 1, 0, error);
}

// Measured with AVX2; see docs/performance.md.
const Costs CPU_COSTS = {.table_cell = 0.9,
                         .table_pair = 0.12,
                         .table_setup_slots = 20,
                         .place_pair = 0.22,
                         .tighten_pair = 150,
                         .tighten_with_words = 3,
                         .tighten_by_place = 0.25,
                         .round = 2e4};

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

static Scan scan_of(const Cpu *cpu, const Job *job, bool is_coarse) {
    // Runs need no narrow table, and so keep fine levels.
    const StsBound bound = is_coarse && job->model.through_tables ? job->model.coarse : job->model.fine;
    return (Scan){&cpu->blocks[job->block], cpu->queries, job, is_coarse, bound, cpu->bounds.items};
}

static Status fill_bounds(Cpu *cpu, const Job *job, bool is_coarse, Error *error) {
    const size_t count = (size_t)cpu->queries->stat.count * cpu->blocks[job->block].stat.count;
    TRY(u32s_fill(&cpu->bounds, count, 0, error));
    if (is_distance(job->measure) && !is_coarse)
        return scan_distances(cpu, job, error);
    return (job->model.through_tables ? scan_by_levels : scan_by_place)(cpu, scan_of(cpu, job, is_coarse),
                                                                        error);
}

static Status cpu_scan(Backend *backend, const Job *job, Error *error) {
    return fill_bounds((Cpu *)backend, job, false, error);
}

static Status cpu_bound(Backend *backend, const Job *job, Error *error) {
    return fill_bounds((Cpu *)backend, job, true, error);
}

static Status cpu_refine(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                         Error *error) {
    return (is_distance(job->measure) ? refine_distances : refine_similarities)((Cpu *)backend, job, pairs,
                                                                                count, sums, error);
}

static Status cpu_tighten(Backend *backend, const Job *job, size_t count, Error *error) {
    (void)count;
    Cpu *cpu = (Cpu *)backend;
    if (is_distance(job->measure))
        return tighten_distances(cpu, job, error);
    const Scan scan = scan_of(cpu, job, false);
    if (refining_is_quicker(cpu, scan))
        return tighten_by_refining(cpu, scan, error);
    return (job->model.with_words ? tighten_with_words : tighten_by_place)(cpu, scan, error);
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
    .matmul = cpu_matmul,
    .sort = cpu_sort,
    .throw_darts = cpu_throw_darts,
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
        cpu->base.costs = CPU_COSTS;
        cpu->kernels = choices[i].kernels;
        (void)snprintf(cpu->base.name, sizeof cpu->base.name, "CPU (%s)", choices[i].name);
        *backend = &cpu->base;
        return TRAJDB_OK;
    }
    return FAIL(error, TRAJDB_NOT_FOUND, "this CPU does not have %s", instructions);
}
