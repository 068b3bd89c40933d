// Sets up the float64 scores of sts and spreads them over the threads.
#include "cpu/cpu.h"

static bool are_long(const Block *queries, const Block *block, const Pair *pairs, size_t count) {
    double point_pairs = 0;
    for (size_t i = 0; i < count; i++)
        point_pairs += (double)queries->stat.length[pairs[i].query] * block->stat.length[pairs[i].member];
    return point_pairs >= (double)count * LONG_PAIR;
}

static bool members_are_longer(const Block *queries, const Block *block, const Pair *pairs, size_t count) {
    int64_t excess = 0;
    for (size_t i = 0; i < count; i++)
        excess += (int64_t)block->stat.length[pairs[i].member] - queries->stat.length[pairs[i].query];
    return excess > 0;
}

static Status reserve_scratch(Cpu *cpu, Refining *refining, size_t doubles, Error *error) {
    refining->scratch_doubles = doubles;
    TRY(scratch_reserve(&cpu->columns, pool_threads(refining->pool) * doubles * sizeof(double), error));
    refining->scratch = cpu->columns.memory;
    return TRAJDB_OK;
}

static Status run(PoolTask kernel, Refining *refining, size_t count, Error *error) {
    const size_t grain = MIN(count / (8 * (size_t)pool_threads(refining->pool)) + 1, 16);
    return pool_run(refining->pool, count * refining->parts, grain, kernel, refining, error);
}

// Each part fetches the balls again, so pairs are shared only if there are too few.
static Status refine_by_chords(Cpu *cpu, Refining refining, size_t count, Error *error) {
    const size_t workers = pool_threads(refining.pool);
    TRY(reserve_scratch(cpu, &refining,
                        ball_doubles(refining.block->longest) + ball_doubles(refining.queries->longest),
                        error));
    if (count < workers && are_long(refining.queries, refining.block, refining.pairs, count))
        refining.parts = workers;
    return run(cpu->kernels->refine_by_chords, &refining, count, error);
}

static Status share_out_pairs(const Cpu *cpu, Refining refining, size_t count, Error *error) {
    const Block *block = refining.block;
    for (size_t i = 0; i < count; i++)
        memset(refining.scratch + refining.scratch_doubles * i, 0,
               block->stat.length[refining.pairs[i].member] * sizeof(double));
    TRY(run(cpu->kernels->refine_by_pairs, &refining, count, error));
    for (size_t i = 0; i < count; i++) {
        const uint32_t member = refining.pairs[i].member;
        refining.sums[i].member = sum_similarities(block, member, 0, block->stat.length[member],
                                                   refining.scratch + refining.scratch_doubles * i);
    }
    return TRAJDB_OK;
}

static Status refine_by_pairs(Cpu *cpu, Refining refining, size_t count, Error *error) {
    const size_t workers = pool_threads(refining.pool);
    refining.posting_count = (size_t)STRIP_SLOTS * refining.queries->longest_vector;
    TRY(reserve_scratch(cpu, &refining, round_up(refining.block->longest, BUNDLE_SLOTS), error));
    TRY(scratch_reserve(&cpu->postings, workers * refining.posting_count * sizeof(Posting), error));
    TRY(reserve_word_numbers(cpu, workers * refining.block->word_count, error));
    refining.postings = cpu->postings.memory;
    refining.last_posting = cpu->word_numbers.items;
    if (workers == 1 || !are_long(refining.queries, refining.block, refining.pairs, count))
        return run(cpu->kernels->refine_by_pairs, &refining, count, error);
    refining.parts = workers;
    for (size_t group = 0; (group = MIN(count, workers)) > 0; count -= group) {
        TRY(share_out_pairs(cpu, refining, group, error));
        refining.pairs += group;
        refining.sums += group;
    }
    return TRAJDB_OK;
}

// It is a query that is shared out, and a member that takes memory. Sums have the same bits either way round.
static Status refine_in_swapped_roles(Cpu *cpu, Refining refining, size_t count, Error *error) {
    TRY(ARRAY_RESIZE(cpu->swapped, count, error));
    for (size_t i = 0; i < count; i++)
        cpu->swapped.items[i] = (Pair){refining.pairs[i].member, refining.pairs[i].query};
    Refining swapped = refining;
    swapped.block = refining.queries;
    swapped.queries = refining.block;
    swapped.pairs = cpu->swapped.items;
    TRY(refine_by_pairs(cpu, swapped, count, error));
    for (PairSums *sums = refining.sums; sums < refining.sums + count; sums++)
        *sums = (PairSums){.query = sums->member, .member = sums->query};
    return TRAJDB_OK;
}

Status refine_similarities(Cpu *cpu, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                           Error *error) {
    if (job->strategy.sifts_while_refining && job->least_bounds)
        return work_on_pairs(cpu, cpu->kernels->refine_while_sifting,
                             (PairWork){.job = job, .pairs = pairs, .sums = sums}, count, error);
    const Block block = block_of_tally(&cpu->blocks[job->block]);
    const Block queries = block_of_tally(cpu->queries);
    const Refining refining = {.pool = cpu->base.pool,
                               .block = &block,
                               .queries = &queries,
                               .model = job->model,
                               .with_words = job->strategy.with_words,
                               .pairs = pairs,
                               .parts = 1,
                               .sums = memset(sums, 0, count * sizeof *sums)};
    if (job->strategy.refine == REFINE_BY_CHORDS)
        return refine_by_chords(cpu, refining, count, error);
    const bool swaps =
        are_long(&queries, &block, pairs, count) && members_are_longer(&queries, &block, pairs, count);
    return (swaps ? refine_in_swapped_roles : refine_by_pairs)(cpu, refining, count, error);
}

Status tighten_by_refining(Cpu *cpu, Scan scan, const Pair *pairs, size_t count, Error *error) {
    TRY(ARRAY_RESIZE(cpu->sums, count, error));
    TRY(refine_similarities(cpu, scan.job, pairs, cpu->sums.count, cpu->sums.items, error));
    for (size_t i = 0; i < cpu->sums.count; i++) {
        const double score = exact_score(scan.job, cpu->sums.items[i], scan.queries, scan.block, pairs[i]);
        scan.bounds[i] = (uint32_t)ceil(ldexp(score, BOUND_FRACTION_BITS));
    }
    return TRAJDB_OK;
}
