// Explanations against the reference, and alignments under checkpointing of every depth.
#include "explain/explanation.h"
#include "pack/sketch.h"
#include "selftest/awkward.h"
#include "selftest/trial.h"
#include "support.h"

static Monitor monitor;

static Block block_of(Trial *trial, uint32_t track, Pool *pool) {
    Block block;
    assert_ok(packer_take(&trial->corpus.packed.packer, &track, 1, (BlockLimits){0}, &test_error));
    assert_ok(packer_pack(&trial->corpus.packed.packer, &track, pool, &block, &test_error));
    assert_ok(sketch_runs(&block, pool, &test_error));
    return block;
}

// The score that the links alone give, if they are a path over every point.
static double score_of_path(const Explanation *found) {
    const Measure *measure = found->params.measure;
    const bool warps = !counts_matches(measure->recurrence);
    uint32_t next_a = 0;
    uint32_t next_b = 0;
    double metres = 0;
    double matches = 0;
    for (const Link *link = found->links.items; link < found->links.items + found->links.count; link++) {
        assert_true(link->a == next_a || link->a == (warps ? next_a - 1 : NO_POINT));
        assert_true(link->b == next_b || link->b == (warps ? next_b - 1 : NO_POINT));
        assert_true(link->a == next_a || link->b == next_b);
        next_a += link->a == next_a;
        next_b += link->b == next_b;
        const bool has_both = link->a != NO_POINT && link->b != NO_POINT;
        const double apart =
            has_both ? metres_between(point_of(found->a, link->a), point_of(found->b, link->b)) : INFINITY;
        metres = takes_the_worst(measure->recurrence) ? fmax(metres, apart) : metres + apart;
        assert_int_equal(link->kind == LINK_MATCH, !warps && apart <= found->params.eps_m);
        matches += link->kind == LINK_MATCH;
    }
    assert_int_equal(next_a, found->a->point_count);
    assert_int_equal(next_b, found->b->point_count);
    if (warps)
        return metres / divisor_value(measure->divisor, MAX(next_a, next_b), MIN(next_a, next_b));
    return measure == &MEASURE_LCSS ? 1 - matches / MIN(next_a, next_b)
                                    : ((double)found->links.count - matches) / MAX(next_a, next_b);
}

static void check_alignment(Explanation *whole, double tolerance) {
    const Explanation fresh = *whole;
    assert_ok(explain_by_alignment(whole, USUAL_CHECKPOINTING, &test_error));
    assert_near(score_of_path(whole), whole->score, tolerance);
    const Checkpointing tight[] = {{1, 2}, {3, 4}, {8, 64}};
    for (size_t i = 0; i < COUNT_OF(tight); i++) {
        Explanation pieced = fresh;
        assert_ok(explain_by_alignment(&pieced, tight[i], &test_error));
        assert_near(pieced.score, whole->score, 0);
        assert_int_equal(pieced.links.count, whole->links.count);
        for (size_t link = 0; link < whole->links.count; link++)
            assert_true(pieced.links.items[link].a == whole->links.items[link].a &&
                        pieced.links.items[link].b == whole->links.items[link].b);
        ARRAY_FREE(pieced.links);
    }
}

static void check_pair(Trial *trial, uint32_t a, uint32_t b, Pool *pool) {
    const Block a_block = block_of(trial, a, pool);
    const Block b_block = block_of(trial, b, pool);
    const double tolerance = 1e-10 + trial_slack(trial, a, b);
    Explanation found = {
        .params = trial->params, .a = &a_block, .b = &b_block, .pool = pool, .monitor = &monitor};
    if (!trial->params.measure->traits.is_ordered)
        assert_ok(explain_by_best_matches(&found, &test_error));
    else
        check_alignment(&found, tolerance);
    assert_near(found.score, trial->scores.items[a * trial->set.tracks.count + b], tolerance);
    ARRAY_FREE(found.links);
    free(a_block.memory);
    free(b_block.memory);
}

static void check_set(AwkwardSpec spec, double length_m) {
    Pool *pool = NULL;
    assert_ok(pool_open(0, &monitor, &pool, &test_error));
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        Trial trial = {.params = {MEASURES[i], 0.5, length_m, length_m, DIRECTION_SAME}, .use_idf = true};
        assert_ok(awkward_tracks(&spec, &trial.set, &test_error));
        assert_ok(trial_prepare(&trial, USUAL_LIMITS, pool, &test_error));
        for (uint32_t a = 0; a < spec.track_count; a++)
            for (uint32_t b = 0; b < spec.track_count; b++)
                if (a != b)
                    check_pair(&trial, a, b, pool);
        trial_free(&trial);
    }
    pool_close(pool);
}

static void few_places_make_many_ties(void **state) {
    (void)state;
    check_set((AwkwardSpec){1, 11, 0, 70, 48, 16, 2000, 600, 20, WORDS_SOME}, 500);
}

static void the_whole_world(void **state) {
    (void)state;
    check_set((AwkwardSpec){2, 11, 0, 70, 0, 0, 1e8, 3e6, 0, WORDS_WEIGHTED}, 1.5e7);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(few_places_make_many_ties),
                                       cmocka_unit_test(the_whole_world)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
