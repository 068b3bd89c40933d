#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "query/rank.h"
#include "support.h"

static void expect_printed_rounding(double score) {
    char printed[32];
    char rounded[32];
    (void)snprintf(printed, sizeof printed, "%.6f", score);
    (void)snprintf(rounded, sizeof rounded, "%.6f", score_millionths(score) / 1e6);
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
    }
}

static void ties_go_to_the_first_id(void **state) {
    (void)state;
    assert_true(rank_key(5, 0) > rank_key(5, 1));
    assert_true(rank_key(6, 4000000000U) > rank_key(5, 0));
    assert_true(rank_key(0, NO_NUMBER - 1) > 0);
}

static void the_best_keys_are_kept(void **state) {
    (void)state;
    enum { OFFERS = 50 };
    Random random = {1};
    for (size_t capacity = 1; capacity < OFFERS + 3; capacity++) {
        RankKey offered[OFFERS];
        RankKey kept[OFFERS + 3];
        BestKeys best = {kept, 0, capacity};
        for (uint32_t i = 0; i < OFFERS; i++)
            best_offer(&best, offered[i] = rank_key(random_below(&random, 9), i));
        sort_u64(offered, OFFERS);
        assert_int_equal(best_floor(&best), capacity <= OFFERS ? offered[OFFERS - capacity] : 0);
        best_sort(&best);
        assert_int_equal(best.count, MIN(capacity, OFFERS));
        for (size_t i = 0; i < best.count; i++)
            assert_int_equal(kept[i], offered[OFFERS - 1 - i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(scores_round_as_printf_does),
                                       cmocka_unit_test(ties_go_to_the_first_id),
                                       cmocka_unit_test(the_best_keys_are_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
