// Sets up the float64 scores of sts and spreads them over the threads.
#include "cpu/cpu.h"

// From so many pairs of points in a pair, it pays to share it among threads, and to pass over far runs.
enum { LONG_PAIR = 1 << 20 };

static bool are_long(const Block *queries, const Block *block, const Pair *pairs, size_t count) {
    double point_pairs = 0;
    for (size_t i = 0; i < count; i++)
        point_pairs +=
            (double)queries->stat.point_count[pairs[i].query] * block->stat.point_count[pairs[i].member];
    return point_pairs >= (double)count * LONG_PAIR;
}

static Status reserve_postings(Cpu *cpu, Refining *refining, size_t workers, Error *error) {
    refining->posting_count = (size_t)STRIP_SLOTS * refining->queries->longest_vector;
    TRY(scratch_reserve(&cpu->postings, workers * refining->posting_count * sizeof(Posting), error));
    TRY(reserve_word_numbers(cpu, workers * refining->block->word_count, error));
    refining->postings = cpu->postings.memory;
    refining->last_posting = cpu->word_numbers.items;
    return TRAJDB_OK;
}

Status refine_similarities(Cpu *cpu, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                           Error *error) {
    const Block block = block_of_tally(&cpu->blocks[job->block]);
    const Block queries = block_of_tally(cpu->queries);
    const bool by_pairs = job->model.exact.pair_by_pair;
    const size_t workers = pool_threads(cpu->base.pool);
    Refining refining = {.pool = cpu->base.pool,
                         .block = &block,
                         .queries = &queries,
                         .model = job->model,
                         .pairs = pairs,
                         .parts = count < workers && are_long(&queries, &block, pairs, count) ? workers : 1,
                         .sums = sums,
                         .scratch_doubles = by_pairs ? round_up(block.longest, LANE_SLOTS)
                                                     : 4 * ((size_t)run_slots_for(block.longest) +
                                                            run_slots_for(queries.longest))};
    TRY(scratch_reserve(&cpu->columns, workers * refining.scratch_doubles * sizeof(double), error));
    refining.scratch = cpu->columns.memory;
    TRY(reserve_postings(cpu, &refining, workers, error));
    const bool shares_best = by_pairs && refining.parts > 1;
    memset(sums, 0, count * sizeof *sums);
    memset(refining.scratch, 0, shares_best ? count * refining.scratch_doubles * sizeof(double) : 0);
    TRY(pool_run(refining.pool, count * refining.parts, MIN(count / (8 * workers) + 1, 16),
                 by_pairs ? cpu->kernels->refine_by_pairs : cpu->kernels->refine_by_chords, &refining,
                 error));
    for (size_t i = 0; shares_best && i < count; i++)
        sums[i].member = sum_similarities(&block, pairs[i].member, 0, block.stat.point_count[pairs[i].member],
                                          refining.scratch + refining.scratch_doubles * i);
    return TRAJDB_OK;
}

// Only the float64 kernels know tallies, share out a pair, and pass over far runs.
bool refining_is_quicker(const Cpu *cpu, Scan scan) {
    const bool passes_over =
        !scan.job->model.exact.pair_by_pair && scan.block->runs.is_in_order && scan.queries->runs.is_in_order;
    return scan.block->is_giant || scan.queries->is_giant ||
           (passes_over && are_long(scan.queries, scan.block, cpu->survivors.items, cpu->survivors.count));
}

Status score_by_refining(Cpu *cpu, Scan scan, Error *error) {
    const Pair *pairs = cpu->survivors.items;
    TRY(ARRAY_RESIZE(cpu->sums, cpu->survivors.count, error));
    TRY(refine_similarities(cpu, scan.job, pairs, cpu->sums.count, cpu->sums.items, error));
    for (size_t i = 0; i < cpu->sums.count; i++) {
        const double score = exact_score(scan.job, cpu->sums.items[i], scan.queries, scan.block, pairs[i]);
        lower_bound(&scan, pairs[i], (uint32_t)ceil(ldexp(score, BOUND_FRACTION_BITS)));
    }
    return TRAJDB_OK;
}
