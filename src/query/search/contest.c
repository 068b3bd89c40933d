#include "query/search/contest.h"

#include "base/assertion.h"

// The k-th match that the query has so far, in either direction.
static Match kth_match(const Contest *contest, size_t query) {
    const Match own = best_floor(&contest->matches->queries.items[query].best);
    const Match rival = contest->rivals ? best_floor(&contest->rivals->queries.items[query].best) : own;
    return match_beats(rival, own) ? rival : own;
}

static Match floor_of(const Contest *contest, size_t query) {
    const Match last = kth_match(contest, query);
    const Match threshold = floor_at(contest->request->least_merit);
    return match_beats(last, threshold) ? last : threshold;
}

bool contest_has_k_matches(const Contest *contest) {
    bool all_have = true;
    for (size_t query = 0; query < contest_queries(contest); query++)
        all_have &= kth_match(contest, query).track != floor_at(-INFINITY).track;
    return all_have;
}

RankKey contest_floor(const Contest *contest, size_t query) {
    return floor_key(contest->request->params.measure, floor_of(contest, query));
}

KeyWindow contest_window(const Contest *contest, uint32_t query) {
    const Partners partners = contest->request->partners;
    const uint32_t own = contest->batch->block.stat.trajectory[query];
    return (KeyWindow){.query = query,
                       .first_track = partners == PARTNERS_LATER ? own : 0,
                       .own_track = partners == PARTNERS_ALL ? NO_NUMBER : own,
                       .query_track = own,
                       .floor = contest_floor(contest, query),
                       .ceiling = UINT64_MAX,
                       .kinship = contest->request->kinship};
}

Status contest_offer(Contest *contest, size_t query, RankKey key, double score, Error *error) {
    const Measure *measure = contest->request->params.measure;
    const Match match = {merit_of(measure, as_printed(score)), key_trajectory(key), contest->batch->facing};
    // Every answer rests on this: a bound is never worse than its score.
    ASSERT(key > floor_key(measure, floor_at(match.merit)));
    return match_beats(match, floor_of(contest, query)) ? matches_offer(contest->matches, query, match, error)
                                                        : TRAJDB_OK;
}

Job contest_job(const Contest *contest, size_t block) {
    const TopkRequest *request = contest->request;
    const Block *queries = &contest->batch->block;
    const Block *members = &contest->corpus->packed.blocks.items[block];
    const Situation situation =
        situation_of(contest->backend->can, request->params, request->method.pruning, queries, members);
    Job job = job_for(&situation, queries, members, block);
    job.partners = request->partners;
    job.kinship = request->kinship;
    job.kernel = request->method.kernel;
    return job;
}
