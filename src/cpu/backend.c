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

size_t block_longest(const Block *block) {
    uint32_t longest = 0;
    for (size_t i = 0; i < block->stat.count; i++)
        longest = MAX(longest, block->stat.point_count[i]);
    return round_up(longest, LANE_SLOTS);
}

static Status cpu_load(Backend *backend, const Block *blocks, size_t count, Error *error) {
    (void)count, (void)error;
    ((Cpu *)backend)->blocks = blocks;
    backend->batch_queries = BATCH_QUERIES;
    return TRAJDB_OK;
}

static Status cpu_set_queries(Backend *backend, const Block *queries, Error *error) {
    (void)error;
    ((Cpu *)backend)->queries = queries;
    return TRAJDB_OK;
}

typedef struct Selection {
    const StatInfoTable *members;
    const uint32_t *bounds;
    const KeyWindow *windows;
    uint32_t limit;
    RankKey *keys;
    uint32_t *counts;
} Selection;

static void select_keys(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Selection *selection = context;
    const StatInfoTable *members = selection->members;
    for (size_t w = first; w < end; w++) {
        KeyWindow window = selection->windows[w];
        const uint32_t *bounds = selection->bounds + (size_t)window.query * members->count;
        BestKeys best = {selection->keys + w * selection->limit, 0, selection->limit};
        for (size_t member = 0; member < members->count; member++) {
            const RankKey key = bound_key(bounds[member], members->trajectory[member]);
            if (key > window.floor && key < window.ceiling) {
                best_offer(&best, key);
                window.floor = MAX(window.floor, best_floor(&best));
            }
        }
        selection->counts[w] = (uint32_t)best.count;
    }
}

static Status cpu_select(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                         uint32_t limit, RankKey *keys, uint32_t *counts, Error *error) {
    const Cpu *cpu = (Cpu *)backend;
    Selection selection = {&cpu->blocks[job->block].stat, cpu->bounds.items, windows, limit, keys, counts};
    return pool_run(backend->pool, window_count, 1, select_keys, &selection, error);
}

static Status cpu_refine(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                         Error *error) {
    Cpu *cpu = (Cpu *)backend;
    const Block *block = &cpu->blocks[job->block];
    const size_t workers = pool_threads(backend->pool);
    Refining refining = {.pool = backend->pool,
                         .block = block,
                         .queries = cpu->queries,
                         .model = job->model,
                         .pairs = pairs,
                         .sums = sums,
                         .member_slots = block_longest(block),
                         .posting_count = (size_t)STRIP_SLOTS * cpu->queries->longest_vector};
    TRY(scratch_reserve(&cpu->member_best, workers * refining.member_slots * sizeof(double), error));
    TRY(scratch_reserve(&cpu->postings, workers * refining.posting_count * sizeof(Posting), error));
    if (cpu->last_posting.count <= workers * block->word_count)
        TRY(u32s_fill(&cpu->last_posting, workers * block->word_count + 1, 0, error));
    refining.member_best = cpu->member_best.memory;
    refining.postings = cpu->postings.memory;
    refining.last_posting = cpu->last_posting.items;
    const size_t grain = MIN(count / (8 * workers) + 1, 16);
    return pool_run(backend->pool, count, grain, cpu->kernels->refine, &refining, error);
}

static void cpu_close(Backend *backend) {
    Cpu *cpu = (Cpu *)backend;
    free(cpu->levels.memory);
    free(cpu->nearest.memory);
    free(cpu->word_weights.memory);
    free(cpu->offsets.memory);
    free(cpu->member_best.memory);
    free(cpu->postings.memory);
    ARRAY_FREE(cpu->bounds);
    ARRAY_FREE(cpu->word_row);
    ARRAY_FREE(cpu->last_posting);
    free(cpu);
}

static const BackendOps CPU_OPS = {
    .close = cpu_close,
    .load = cpu_load,
    .set_queries = cpu_set_queries,
    .scan = cpu_scan,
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
        cpu->kernels = choices[i].kernels;
        (void)snprintf(cpu->base.name, sizeof cpu->base.name, "CPU (%s)", choices[i].name);
        *backend = &cpu->base;
        return TRAJDB_OK;
    }
    return FAIL(error, TRAJDB_NOT_FOUND, "this CPU does not have %s", instructions);
}
