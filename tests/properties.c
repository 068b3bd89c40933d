#include "properties.h"

#include "base/random.h"
#include "query/join.h"
#include "query/matrix.h"
#include "selftest/awkward.h"
#include "support.h"

// A result as one integer, whose order is that of a join with a k: best score, then a, then b.
static uint64_t result_code(size_t query, RankKey match) {
    return (uint64_t)(MAX_MILLIONTHS - key_millionths(match)) << 40 | (uint64_t)query << 20 |
           key_trajectory(match);
}

static uint32_t code_millionths(uint64_t code) {
    return MAX_MILLIONTHS - (uint32_t)(code >> 40);
}

static uint64_t code_pair(uint64_t code) {
    return code & ((UINT64_C(1) << 40) - 1);
}

static size_t code_query(uint64_t code) {
    return code_pair(code) >> 20;
}

static bool code_ascends(uint64_t code) {
    return code_query(code) < (code & ((1 << 20) - 1));
}

static Status record(void *codes, size_t query, RankKey *matches, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++)
        TRY(ARRAY_PUSH(*(U64s *)codes, result_code(query, matches[i]), error));
    return TRAJDB_OK;
}

typedef struct Searcher {
    Trial *trial;
    Backend *backend;
    Method method;
    uint64_t pairs_scored; // by the last search
} Searcher;

typedef struct Question {
    Partners partners;
    uint64_t k;
    uint32_t least_millionths;
} Question;

static U64s search(Searcher *searcher, Question question) {
    Trial *trial = searcher->trial;
    U64s codes = {0};
    const TopkRequest request = {{&trial->packed.packer, trial->queries.items, trial->queries.count},
                                 question.partners,
                                 trial->params,
                                 question.k,
                                 question.least_millionths,
                                 record,
                                 &codes,
                                 searcher->method};
    assert_ok((question.partners == PARTNERS_LATER ? join_run : topk_run)(
        &trial->packed, searcher->backend, &request, &searcher->pairs_scored, &test_error));
    return codes;
}

// `all` is every result: for a join in the order of their codes, and otherwise as a search gives them.
static void check_search(Searcher *searcher, const U64s *all, Question question) {
    const bool is_join = question.partners == PARTNERS_LATER;
    U64s found = search(searcher, question);
    if (is_join && question.k == UINT64_MAX) {
        for (size_t i = 1; i < found.count; i++)
            assert_true(code_pair(found.items[i - 1]) < code_pair(found.items[i]));
        sort_u64(found.items, found.count);
    }
    size_t count = 0;
    for (size_t i = 0, rank = 0; i < all->count; i++) {
        const uint64_t code = all->items[i];
        if (!is_join && i > 0 && code_query(code) != code_query(all->items[i - 1]))
            rank = 0;
        if (code_millionths(code) < question.least_millionths || (is_join && !code_ascends(code)) ||
            rank++ >= question.k)
            continue;
        assert_true(count < found.count && found.items[count] == code);
        count++;
    }
    assert_int_equal(found.count, count);
    ARRAY_FREE(found);
}

static void check_searches(Searcher *searcher, U64s *all, U64s *sorted, Random *random) {
    // A threshold exactly on one of the better scores, one just above it, and one that everything reaches.
    const uint32_t on_a_score =
        code_millionths(sorted->items[random_below(random, (uint32_t)sorted->count / 4)]);
    const uint32_t thresholds[] = {on_a_score, on_a_score + 1, 0};
    for (size_t i = 0; i < COUNT_OF(thresholds); i++) {
        check_search(searcher, all, (Question){PARTNERS_OTHERS, 1 + random_below(random, 6), thresholds[i]});
        check_search(searcher, sorted,
                     (Question){PARTNERS_LATER, 1 + random_below(random, 60), thresholds[i]});
        const bool is_join = random_below(random, 2);
        check_search(searcher, is_join ? sorted : all,
                     (Question){is_join ? PARTNERS_LATER : PARTNERS_OTHERS, UINT64_MAX, thresholds[i]});
    }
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
        if (column != row)
            assert_near(scores[column], expected[check->tracks.items[column]], 1e-5);
    return TRAJDB_OK;
}

void check_matrix(Trial *trial, Backend *backend) {

    MatrixCheck check = {.trial = trial};
    for (uint32_t track = 1; track < trial->set.tracks.count;
         track += track == 5 ? 13 : 1) // a gap of whole blocks
        assert_ok(ARRAY_PUSH(check.tracks, track, &test_error));
    const MatrixRequest request = {&check.tracks, trial->params, check_row, &check};
    assert_ok(matrix_run(&trial->packed, backend, &request, &test_error));
    assert_int_equal(check.rows, check.tracks.count);
    ARRAY_FREE(check.tracks);
}

// Copies, few places, a short range and words alone each tie many scores.
static void make_trial(Trial *trial, uint64_t seed, Random *random, Pool *pool) {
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
    trial->params.max_dist_m = ranges_m[random_below(random, COUNT_OF(ranges_m))];
    assert_ok(awkward_tracks(&spec, &trial->set, &test_error));
    BlockLimits limits = packed_default_limits(&trial->set);
    if (seed % 2 == 1)
        limits.trajectories = 7 + random_below(random, 10);
    assert_ok(trial_prepare(trial, limits, pool, &test_error));
}

void check_properties(Backend *backend, uint64_t seeds) {
    uint64_t all_pairs = 0;
    uint64_t unpruned_pairs = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        Random random = {seed};
        Trial trial;
        make_trial(&trial, seed, &random, backend->pool);
        Searcher searcher = {&trial, backend, {PRUNE_NEVER, KERNEL_FUSED}, 0};
        double deviation = NAN;
        assert_ok(trial_run(&trial, backend, searcher.method, UINT64_MAX, &deviation, &test_error));
        assert_near(deviation, 0, trial_tolerance(trial.params));
        check_matrix(&trial, backend);

        U64s all = search(&searcher, (Question){PARTNERS_OTHERS, UINT64_MAX, 0});
        assert_int_equal(searcher.pairs_scored,
                         topk_point_pairs(&trial.set, &trial.set, &trial.queries, PARTNERS_OTHERS));
        all_pairs += searcher.pairs_scored;
        U64s sorted = search(&searcher, (Question){PARTNERS_LATER, UINT64_MAX, 0});
        assert_int_equal(searcher.pairs_scored,
                         topk_point_pairs(&trial.set, &trial.set, &trial.queries, PARTNERS_LATER));
        assert_ok(ARRAY_RESIZE(sorted, all.count, &test_error));
        memcpy(sorted.items, all.items, all.count * sizeof *all.items);
        sort_u64(sorted.items, sorted.count);
        check_searches(&searcher, &all, &sorted, &random);

        searcher.method.pruning = PRUNE_ALWAYS;
        check_searches(&searcher, &all, &sorted, &random);
        check_search(&searcher, &all, (Question){PARTNERS_OTHERS, 1, 0});
        unpruned_pairs += searcher.pairs_scored;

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
