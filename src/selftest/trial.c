#include "selftest/trial.h"

#include <stdatomic.h>

#include "query/measures/reference.h"

typedef struct Scoring {
    Trial *trial;
    Reference reference;
    atomic_bool out_of_memory;
} Scoring;

static void score_rows(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    Scoring *scoring = context;
    const size_t count = scoring->trial->set.tracks.count;
    double *scores = scoring->trial->scores.items;
    const bool is_symmetric = scoring->trial->params.measure->traits.is_symmetric;
    for (size_t a = first; a < end; a++) {
        scores[a * count + a] = 0;
        for (size_t b = 0; b < (is_symmetric ? a + 1 : count); b++) {
            // Only reversed does a track differ from itself.
            if (b == a && scoring->trial->params.direction != DIRECTION_OPPOSITE)
                continue;
            Error error;
            if (reference_score(&scoring->reference, scoring->trial->params, a, b, &scores[a * count + b],
                                &error) != TRAJDB_OK)
                atomic_store(&scoring->out_of_memory, true);
            if (is_symmetric)
                scores[b * count + a] = scores[a * count + b];
        }
    }
}

static Status prepare(Scoring *scoring, BlockLimits limits, Pool *pool, Error *error) {
    Trial *trial = scoring->trial;
    const size_t count = trial->set.tracks.count;
    for (uint32_t track = 0; track < count; track++)
        TRY(ARRAY_PUSH(trial->queries, track, error));
    TRY(ARRAY_RESIZE(trial->scores, count * count, error));
    TRY(reference_open(&scoring->reference, &trial->set, trial->use_idf, error));
    TRY(pool_run(pool, count, 1, score_rows, scoring, error));
    if (atomic_load(&scoring->out_of_memory))
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for the reference scores");
    TRY(vocabulary_count(&trial->vocabulary, &trial->set, NULL, 1, error));
    TRY(corpus_of_all(&trial->corpus, &trial->set, (Weighting){&trial->vocabulary, trial->use_idf}, limits,
                      pool, error));
    const bool needs_runs = index_applies(trial->params, strings_count(&trial->vocabulary.words) > 0);
    return needs_runs ? packed_add_runs(&trial->corpus.packed, pool, error) : TRAJDB_OK;
}

Status trial_prepare(Trial *trial, BlockLimits limits, Pool *pool, Error *error) {
    Scoring scoring = {.trial = trial};
    const Status status = prepare(&scoring, limits, pool, error);
    reference_free(&scoring.reference);
    return status;
}

static bool is_listed(const Match *matches, size_t count, uint32_t track) {
    for (size_t i = 0; i < count; i++)
        if (matches[i].track == track)
            return true;
    return false;
}

double links_in_score(const Measure *measure, uint32_t points, uint32_t other_points) {
    const double links = takes_the_worst(measure->recurrence) ? 1 : points + other_points;
    return links / divisor_value(measure->divisor, MAX(points, other_points), MIN(points, other_points));
}

double trial_slack(const Trial *trial, size_t a, size_t b) {
    const Measure *measure = trial->params.measure;
    if (measure->traits.scale != TRAJDB_SCALE_METRES)
        return 0;
    const Track *tracks = trial->set.tracks.items;
    return 4e-9 * links_in_score(measure, tracks[a].point_count, tracks[b].point_count) +
           1e-12 * trial->scores.items[a * trial->set.tracks.count + b];
}

double trial_deviation(const Trial *trial, size_t query, uint64_t k, const Match *matches, size_t count) {
    const size_t tracks = trial->set.tracks.count;
    const double *expected = trial->scores.items + query * tracks;
    const Measure *measure = trial->params.measure;
    if (count != MIN(k, tracks - 1))
        return INFINITY;
    double deviation = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t track = matches[i].track;
        if (track >= tracks || track == query || is_listed(matches, i, track) || isnan(expected[track]) ||
            (i > 0 && !match_beats(matches[i - 1], matches[i])))
            return INFINITY;
        deviation = fmax(deviation, fabs(matches[i].merit - merit_of(measure, expected[track])) -
                                        trial_slack(trial, query, track));
    }
    for (uint32_t track = 0; count > 0 && track < tracks; track++) {
        if (track == query || is_listed(matches, count, track))
            continue;
        const double lead =
            merit_of(measure, expected[track]) - matches[count - 1].merit - trial_slack(trial, query, track);
        const bool surely_ties_or_leads = lead > trial_tolerance(trial->params) - 1e-6;
        if (surely_ties_or_leads && track < matches[count - 1].track)
            return INFINITY;
        deviation = fmax(deviation, lead);
    }
    return deviation;
}

typedef struct Checking {
    const Trial *trial;
    uint64_t k;
    size_t answered;
    double deviation;
} Checking;

static Status check_matches(void *context, size_t query, Match *matches, size_t count, Error *error) {
    (void)error;
    Checking *checking = context;
    const bool in_turn = query == checking->answered++;
    const double deviation =
        in_turn ? trial_deviation(checking->trial, query, checking->k, matches, count) : INFINITY;
    checking->deviation = fmax(checking->deviation, deviation);
    return TRAJDB_OK;
}

Status trial_run(Trial *trial, Backend *backend, Method method, uint64_t k, double *deviation, Error *error) {
    Checking checking = {.trial = trial, .k = k};
    const TopkRequest request = {.queries = trial_queries(trial),
                                 .params = trial->params,
                                 .k = k,
                                 .least_merit = worst_merit(trial->params.measure),
                                 .sink = check_matches,
                                 .context = &checking,
                                 .method = method};
    TRY(backend->ops->load(backend, trial->corpus.packed.blocks.items, trial->corpus.packed.blocks.count,
                           error));
    TRY(topk_run(&trial->corpus, backend, &request, &(WorkReport){0}, error));
    *deviation = checking.answered == request.queries.count ? checking.deviation : INFINITY;
    return TRAJDB_OK;
}

void trial_free(Trial *trial) {
    corpus_free(&trial->corpus);
    vocabulary_free(&trial->vocabulary);
    tracks_free(&trial->set);
    ARRAY_FREE(trial->scores);
    ARRAY_FREE(trial->queries);
}
