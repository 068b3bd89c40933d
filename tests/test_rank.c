#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "query/arithmetic/distance.h"
#include "query/arithmetic/rank.h"
#include "support.h"

static void expect_printed_rounding(double score) {
    char printed[32];
    char rounded[32];
    (void)snprintf(printed, sizeof printed, "%.6f", score);
    (void)snprintf(rounded, sizeof rounded, "%.6f", as_printed(score));
    assert_string_equal(rounded, printed);
}

static void scores_round_as_printf_does(void **state) {
    (void)state;
    for (int i = 0; i <= 256; i++)
        expect_printed_rounding(i / 128.0); // exact halves
    for (int millionths = 0; millionths < 2000000; millionths += 97) {
        const double half = (millionths + 0.5) / 1e6;
        expect_printed_rounding(half);
        expect_printed_rounding(nextafter(half, 0));
        expect_printed_rounding(nextafter(half, 3));
        expect_printed_rounding(half + millionths * 8000.0); // metres, on both sides of 2^33
    }
}

static void ties_go_to_the_first_id(void **state) {
    (void)state;
    assert_true(rank_key(5, 0) > rank_key(5, 1));
    assert_true(rank_key(6, 4000000000U) > rank_key(5, 0));
    assert_true(rank_key(0, NO_NUMBER - 1) > 0);
}

static void the_best_matches_are_kept(void **state) {
    (void)state;
    enum { OFFERS = 50 };
    Random random = {1};
    for (size_t capacity = 1; capacity < OFFERS + 3; capacity++) {
        RankKey offered[OFFERS];
        Match kept[OFFERS + 3];
        Best best = {kept, 0, capacity};
        for (uint32_t i = 0; i < OFFERS; i++) {
            offered[i] = rank_key(random_below(&random, 9), i);
            best_offer(&best, (Match){key_grade(offered[i]), i, DIRECTION_SAME});
        }
        sort_u64(offered, OFFERS);
        assert_int_equal(best_floor(&best).track,
                         capacity <= OFFERS ? key_trajectory(offered[OFFERS - capacity]) : UINT32_MAX);
        best_sort(&best);
        assert_int_equal(best.count, MIN(capacity, OFFERS));
        for (size_t i = 0; i < best.count; i++)
            assert_int_equal(kept[i].track, key_trajectory(offered[OFFERS - 1 - i]));
    }
}

// Whatever ties a floor and has an earlier id must get past its key, even with a bound that has no room.
static void a_floor_lets_its_ties_through(void **state) {
    (void)state;
    for (uint32_t whole = 1; whole <= 640; whole++) {
        for (uint32_t part = 0; part <= whole; part++) {
            const Match floor = {0 - as_printed((double)part / whole), 7, DIRECTION_SAME};
            assert_true(bound_key(bound_of_grade(grade_of_share(part, whole)), 6) >
                        floor_key(&MEASURE_EDR, floor));
        }
    }
    for (int power = -300; power < 370; power++) {
        const double metres = pow(1.1, power);
        const RankKey floor = floor_key(&MEASURE_DTW, (Match){0 - as_printed(metres), 7, DIRECTION_SAME});
        assert_true(bound_key(bound_of_grade(grade_of_metres((float)metres)), 6) > floor);
        assert_true(bound_key(bound_of_grade(grade_of_metres((float)(metres * 1.001 + 2e-6))), 6) < floor);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_round_as_printf_does), cmocka_unit_test(ties_go_to_the_first_id),
        cmocka_unit_test(the_best_matches_are_kept), cmocka_unit_test(a_floor_lets_its_ties_through)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
