#include "properties.h"

#include "base/random.h"
#include "base/serial.h"
#include "query/search/join.h"
#include "query/search/matrix.h"
#include "query/search/pairing.h"
#include "selftest/awkward.h"
#include "support.h"

typedef struct Result {
    size_t query;
    Match match;
} Result;

typedef ARRAY(Result) Results;

static int compare_by_ids(const Result *a, const Result *b) {
    if (a->query != b->query)
        return a->query < b->query ? -1 : 1;
    return (a->match.track > b->match.track) - (a->match.track < b->match.track);
}

// The order of a join with a k.
static int compare_best_first(const void *left, const void *right) {
    const Result *a = left;
    const Result *b = right;
    return a->match.merit == b->match.merit ? compare_by_ids(a, b) : a->match.merit > b->match.merit ? -1 : 1;
}

static void sort_best_first(Results *results) {
    if (results->count > 0)
        qsort(results->items, results->count, sizeof *results->items, compare_best_first);
}

static Status record(void *results, size_t query, Match *matches, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++)
        TRY(ARRAY_PUSH(*(Results *)results, ((Result){query, matches[i]}), error));
    return TRAJDB_OK;
}

typedef struct Searcher {
    Trial *trial;
    Backend *backend;
    Method method;
    WorkReport report; // of the last search
    const Kinship *kinship;
} Searcher;

typedef struct Question {
    Partners partners;
    uint64_t k;
    double least_merit;
} Question;

static Results search(Searcher *searcher, Question question) {
    Trial *trial = searcher->trial;
    Results results = {0};
    searcher->report = (WorkReport){0};
    const TopkRequest request = {trial_queries(trial),
                                 question.partners,
                                 trial->params,
                                 question.k,
                                 question.least_merit,
                                 record,
                                 &results,
                                 searcher->method,
                                 false,
                                 searcher->kinship};
    assert_ok((question.partners == PARTNERS_LATER ? join_run : topk_run)(
        &trial->corpus, searcher->backend, &request, &searcher->report, &test_error));
    return results;
}

static bool meets_conditions(const Kinship *kinship, Result result) {
    for (size_t i = 0; kinship && i < kinship->condition_count; i++) {
        const KinCondition condition = kinship->conditions[i];
        const uint32_t a = condition.query_classes[result.query];
        const uint32_t b = condition.classes[result.match.track];
        const bool is_missing = a == NO_CLASS || b == NO_CLASS;
        if (condition.must_equal ? is_missing || a != b : !is_missing && a == b)
            return false;
    }
    return true;
}

// `all` is every result: for a join best first, and otherwise as a search gives them.
static void check_search(Searcher *searcher, const Results *all, Question question) {
    const bool is_join = question.partners == PARTNERS_LATER;
    Results found = search(searcher, question);
    if (is_join && question.k == UINT64_MAX) {
        for (size_t i = 1; i < found.count; i++)
            assert_true(compare_by_ids(&found.items[i - 1], &found.items[i]) < 0);
        sort_best_first(&found);
    }
    size_t count = 0;
    for (size_t i = 0, rank = 0; i < all->count; i++) {
        const Result result = all->items[i];
        if (!is_join && i > 0 && result.query != all->items[i - 1].query)
            rank = 0;
        if (result.match.merit < question.least_merit || (is_join && result.query > result.match.track) ||
            !meets_conditions(searcher->kinship, result) || rank++ >= question.k)
            continue;
        assert_true(count < found.count && compare_best_first(&found.items[count], &result) == 0 &&
                    found.items[count].match.direction == result.match.direction);
        count++;
    }
    assert_int_equal(found.count, count);
    ARRAY_FREE(found);
}

// One or two conditions, with a few classes and some missing values.
static Kinship random_kinship(uint32_t tracks, U32s *classes, Random *random) {
    Kinship kinship = {new_serial(), tracks, tracks, 1 + random_below(random, 2), {{0}}};
    assert_ok(ARRAY_RESIZE(*classes, 3 * (size_t)tracks, &test_error));
    const uint32_t class_count = 2 + random_below(random, 4);
    for (size_t i = 0; i < classes->count; i++)
        classes->items[i] = random_below(random, 8) == 0 ? NO_CLASS : random_below(random, class_count);
    const uint32_t *items = classes->items;
    kinship.conditions[0] = (KinCondition){items, items, random_below(random, 2)};
    kinship.conditions[1] =
        (KinCondition){items + tracks, items + 2 * (size_t)tracks, random_below(random, 2)};
    return kinship;
}

static void check_searches(Searcher *searcher, Results *all, Results *sorted, Random *random) {
    if (sorted->count == 0) {
        fail();
        return;
    }
    // A threshold exactly on one of the better scores, one just above it, and one that everything reaches.
    const double on_a_score = sorted->items[random_below(random, (uint32_t)sorted->count / 4)].match.merit;
    const double thresholds[] = {on_a_score, on_a_score + 1e-7, worst_merit(searcher->trial->params.measure)};
    U32s classes = {0};
    const Kinship kinship = random_kinship((uint32_t)searcher->trial->set.tracks.count, &classes, random);
    const size_t turn_of_kin = random_below(random, COUNT_OF(thresholds));
    for (size_t i = 0; i < COUNT_OF(thresholds); i++) {
        searcher->kinship = i == turn_of_kin ? &kinship : NULL;
        check_search(searcher, all, (Question){PARTNERS_OTHERS, 1 + random_below(random, 6), thresholds[i]});
        check_search(searcher, sorted,
                     (Question){PARTNERS_LATER, 1 + random_below(random, 60), thresholds[i]});
        const bool is_join = random_below(random, 2);
        check_search(searcher, is_join ? sorted : all,
                     (Question){is_join ? PARTNERS_LATER : PARTNERS_OTHERS, UINT64_MAX, thresholds[i]});
    }
    searcher->kinship = NULL;
    ARRAY_FREE(classes);
}

// Where levels seem to cost nothing, a search of all tracks goes by shortlists if it can. It does so with
// ample memory, and then with memory for only the smallest cohorts.
static void check_by_shortlists(Searcher searcher, Results *all, Results *sorted, Random *random) {
    Backend *backend = searcher.backend;
    const Backend before = *backend;
    const Corpus *corpus = &searcher.trial->corpus;
    const Bulk bulk = corpus_bulk(corpus);
    bool applies = !is_distance(searcher.trial->params.measure) &&
                   (!index_applies(searcher.trial->params, corpus->packed.packer.searched_word_count > 0) ||
                    bulk_repeats_places(bulk));
    for (size_t i = 0; i < corpus->packed.blocks.count; i++)
        applies &= !corpus->packed.blocks.items[i].is_giant;
    if (!applies)
        return;
    searcher.method.pruning = PRUNE_IF_FASTER;
    backend->costs.level_fill_ns = backend->costs.level_lookup_ns = 0;
    check_searches(&searcher, all, sorted, random);
    enum { K = 2, KEPT = 2 * K + 22 };
    backend->all_pairs_bytes = corpus->partners.count * (shortlist_room(KEPT) + KEPT + 3) * sizeof(RankKey) +
                               2 * nearest_table_bytes(1, (uint32_t)bulk.places);
    check_search(&searcher, sorted, (Question){PARTNERS_LATER, K, 0});
    check_search(&searcher, all, (Question){PARTNERS_OTHERS, K, 0});
    assert_int_equal(searcher.report.steps.bound, BOUND_BY_NEAREST);
    *backend = before;
}

static Results best_first(const Results *all) {
    Results sorted = {0};
    assert_ok(ARRAY_APPEND(sorted, *all, &test_error));
    sort_best_first(&sorted);
    return sorted;
}

void check_shortlists(Trial *trial, Backend *backend) {
    Searcher searcher = {trial, backend, {PRUNE_NEVER, KERNEL_FUSED}, {0}, NULL};
    Results all = search(&searcher, (Question){PARTNERS_OTHERS, UINT64_MAX, 0});
    Results sorted = best_first(&all);
    check_by_shortlists(searcher, &all, &sorted, &(Random){1});
    ARRAY_FREE(all);
    ARRAY_FREE(sorted);
}

typedef struct MatrixCheck {
    const Trial *trial;
    U32s tracks;
    size_t rows;
} MatrixCheck;

static Status check_row(void *context, size_t row, const float *scores, Error *error) {
    (void)error;
    MatrixCheck *check = context;
    const double *expected =
        check->trial->scores.items + check->tracks.items[row] * check->trial->set.tracks.count;
    assert_int_equal(row, check->rows++);
    for (size_t column = 0; column < check->tracks.count; column++)
        if (column != row || is_distance(check->trial->params.measure))
            assert_near(scores[column], expected[check->tracks.items[column]], 1e-5 + 1e-7 * scores[column]);
    return TRAJDB_OK;
}

void check_matrix(Trial *trial, Backend *backend) {
    MatrixCheck check = {.trial = trial};
    for (uint32_t track = 1; track < trial->set.tracks.count;
         track += track == 5 ? 13 : 1) // a gap of whole blocks
        assert_ok(ARRAY_PUSH(check.tracks, track, &test_error));
    const MatrixRequest request = {
        &check.tracks, trial->params, check_row, &check, trial->corpus.packed.limits.giant_points, NULL};
    assert_ok(matrix_run(&trial->corpus.packed, backend, &request, &(WorkReport){0}, &test_error));
    assert_int_equal(check.rows, check.tracks.count);
    ARRAY_FREE(check.tracks);
}

// Copies, few places, a short range and words alone each tie many scores.
static void make_trial(Trial *trial, const Measure *measure, Direction direction, uint64_t seed,
                       Random *random, Pool *pool) {
    const size_t place_counts[] = {0, 0, 6, 100};
    const double alphas[] = {0, 0.2, 0.5, 0.9, 1};
    const double ranges_m[] = {0.5, 300, 2000, 2e5};
    const AwkwardSpec spec = {.seed = seed,
                              .track_count = 20 + random_below(random, 20),
                              .most_points = seed % 4 == 3 ? 2 : 40,
                              .lat = random_between(random, -90, 90),
                              .lon = random_between(random, -180, 180),
                              .spread_m = seed % 5 == 4 ? 1e8 : 4000,
                              .cluster_m = random_between(random, 0, 900),
                              .place_count = place_counts[random_below(random, COUNT_OF(place_counts))],
                              .words = (AwkwardWords)(seed % WORDS_MANY)};
    *trial = (Trial){.use_idf = random_below(random, 2)};
    trial->params.alpha = alphas[random_below(random, COUNT_OF(alphas))];
    trial->params.measure = measure;
    trial->params.direction = direction;
    trial->params.eps_m = trial->params.max_dist_m = ranges_m[random_below(random, COUNT_OF(ranges_m))];
    assert_ok(awkward_tracks(&spec, &trial->set, &test_error));
    BlockLimits limits = USUAL_LIMITS;
    if (seed % 2 == 1)
        limits.trajectories = 7 + random_below(random, 10);
    limits.giant_points = seed % 3 == 2 ? 33 : 0;
    assert_ok(trial_prepare(trial, limits, pool, &test_error));
}

static void check_measure(Backend *backend, const Measure *measure, Direction direction, uint64_t first_seed,
                          uint64_t seeds) {
    const double worst = worst_merit(measure);
    uint64_t all_pairs = 0;
    uint64_t unpruned_pairs = 0;
    for (uint64_t seed = first_seed; seed < first_seed + seeds; seed++) {
        Random random = {seed};
        Trial trial;
        make_trial(&trial, measure, direction, seed, &random, backend->pool);
        const Pairing pairing = {
            &trial.set,     &trial.queries, &trial.set, &trial.queries, trial.corpus.partner_points,
            PARTNERS_OTHERS};
        const uint64_t point_pairs = pairing_totals(&pairing).point_pairs * scores_per_pair(trial.params);
        Searcher searcher = {&trial, backend, {PRUNE_NEVER, KERNEL_FUSED}, {0}, NULL};
        double deviation = NAN;
        assert_ok(trial_run(&trial, backend, searcher.method, UINT64_MAX, &deviation, &test_error));
        assert_near(deviation, 0, trial_tolerance(trial.params));
        check_matrix(&trial, backend);

        Results all = search(&searcher, (Question){PARTNERS_OTHERS, UINT64_MAX, worst});
        assert_int_equal(searcher.report.point_pairs_scored, point_pairs);
        all_pairs += searcher.report.point_pairs_scored;
        Results sorted = search(&searcher, (Question){PARTNERS_LATER, UINT64_MAX, worst});
        assert_int_equal(searcher.report.point_pairs_scored, point_pairs / 2);
        ARRAY_FREE(sorted);
        sorted = best_first(&all);
        check_searches(&searcher, &all, &sorted, &random);
        check_by_shortlists(searcher, &all, &sorted, &random);

        searcher.method.pruning = PRUNE_ALWAYS;
        check_searches(&searcher, &all, &sorted, &random);
        check_search(&searcher, &all, (Question){PARTNERS_OTHERS, 1, worst});
        unpruned_pairs += searcher.report.point_pairs_scored;

        // The index gives up early or late, according to what a scan seems to cost.
        const Costs costs = backend->costs;
        searcher.method.pruning = PRUNE_IF_FASTER;
        backend->costs.round_ns = 0;
        backend->costs.chord_ns = backend->costs.level_lookup_ns = random_between(&random, 0, 0.5);
        check_searches(&searcher, &all, &sorted, &random);
        backend->costs = costs;
        searcher.method.pruning = PRUNE_ALWAYS;

        // Pruning often gives up for a scan, and batches shed queries.
        backend->most_survivors = random_below(&random, 100);
        backend->batch_results = 1 + random_below(&random, 200);
        check_searches(&searcher, &all, &sorted, &random);
        ARRAY_FREE(all);
        ARRAY_FREE(sorted);
        trial_free(&trial);
    }
    assert_true(unpruned_pairs < all_pairs);
}

void check_properties(Backend *backend, uint64_t seeds) {
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        const Measure *measure = MEASURES[i];
        check_measure(backend, measure, DIRECTION_SAME, i * seeds,
                      is_distance(measure) ? divide_up(seeds, 4) : seeds);
        if (measure->traits.is_ordered) {
            check_measure(backend, measure, DIRECTION_OPPOSITE, 1000 + i * seeds, divide_up(seeds, 24));
            check_measure(backend, measure, DIRECTION_EITHER, 2000 + i * seeds + i, divide_up(seeds, 8));
        }
        if (measure->to_part)
            check_measure(backend, measure->to_part, i % 2 == 0 ? DIRECTION_SAME : DIRECTION_EITHER,
                          3000 + i * seeds, divide_up(seeds, 4));
    }
}
