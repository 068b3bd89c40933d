#include "derived_queries.h"

#include "query/join.h"
#include "query/matrix.h"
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

static bool code_ascends(uint64_t code) {
    return code_pair(code) >> 20 < (code & ((1 << 20) - 1));
}

static Status record(void *codes, size_t query, RankKey *matches, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++)
        TRY(ARRAY_PUSH(*(U64s *)codes, result_code(query, matches[i]), error));
    return TRAJDB_OK;
}

static U64s search(Trial *trial, Backend *backend, Partners partners, uint64_t k, uint32_t least_millionths) {
    U64s codes = {0};
    const TopkRequest request = {{&trial->packed.packer, trial->queries.items, trial->queries.count},
                                 partners,
                                 trial->params,
                                 k,
                                 least_millionths,
                                 record,
                                 &codes};
    assert_ok((partners == PARTNERS_LATER ? join_run : topk_run)(&trial->packed, backend, &request, NULL,
                                                                 &test_error));
    return codes;
}

// `found` must be the first `most` of those in `all` that reach the threshold and, in a join, have a before
// b.
static void expect_from(const U64s *all, uint32_t least_millionths, bool is_join, size_t most, U64s *found) {
    size_t count = 0;
    for (size_t i = 0; i < all->count && count < most; i++) {
        if (code_millionths(all->items[i]) < least_millionths || (is_join && !code_ascends(all->items[i])))
            continue;
        assert_true(count < found->count && found->items[count] == all->items[i]);
        count++;
    }
    assert_int_equal(found->count, count);
    ARRAY_FREE(*found);
}

static void check_searches(Trial *trial, Backend *backend) {
    U64s all = search(trial, backend, PARTNERS_OTHERS, UINT64_MAX, 0);
    if (all.count < 10) {
        fail_msg("the set is too small");
        return;
    }
    // A threshold exactly on a score, one just above it, and one that everything reaches.
    const uint32_t thresholds[] = {code_millionths(all.items[2]), code_millionths(all.items[2]) + 1, 0};
    for (size_t i = 0; i < COUNT_OF(thresholds); i++) {
        U64s found = search(trial, backend, PARTNERS_OTHERS, UINT64_MAX, thresholds[i]);
        expect_from(&all, thresholds[i], false, SIZE_MAX, &found);
    }

    sort_u64(all.items, all.count);
    for (size_t i = 0; i < COUNT_OF(thresholds); i++) {
        U64s found = search(trial, backend, PARTNERS_LATER, UINT64_MAX, thresholds[i]);
        for (size_t j = 1; j < found.count; j++)
            assert_true(code_pair(found.items[j - 1]) < code_pair(found.items[j]));
        sort_u64(found.items, found.count);
        expect_from(&all, thresholds[i], true, SIZE_MAX, &found);

        const size_t ks[] = {3, 40, all.count};
        found = search(trial, backend, PARTNERS_LATER, ks[i], thresholds[i]);
        expect_from(&all, thresholds[i], true, ks[i], &found);
    }
    ARRAY_FREE(all);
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

void check_derived_queries(Trial *trial, Backend *backend) {
    check_searches(trial, backend);

    MatrixCheck check = {.trial = trial};
    for (uint32_t track = 1; track < trial->set.tracks.count;
         track += track == 5 ? 13 : 1) // a gap of whole blocks
        assert_ok(ARRAY_PUSH(check.tracks, track, &test_error));
    const MatrixRequest request = {&check.tracks, trial->params, check_row, &check};
    assert_ok(matrix_run(&trial->packed, backend, &request, &test_error));
    assert_int_equal(check.rows, check.tracks.count);
    ARRAY_FREE(check.tracks);
}
