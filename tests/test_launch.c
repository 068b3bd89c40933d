// The size of a launch on GPUs that the tests cannot run on. Each has two float64 units on a multiprocessor.
#include "query/device/launch.h"
#include "support.h"

static const struct {
    LaunchLimit limit;
    double float64_operations_per_second; // at the base clock
} GPUS_WITH_A_DISPLAY[] = {
    {{WATCHED_LAUNCH_CYCLES, 14, 32, true}, 14 * 2 * 1.485e9},  // GTX 1650
    {{WATCHED_LAUNCH_CYCLES, 28, 64, true}, 28 * 2 * 1.32e9},   // RTX 3060
    {{WATCHED_LAUNCH_CYCLES, 128, 64, true}, 128 * 2 * 2.23e9}, // RTX 4090
};

static void a_float64_launch_is_short_but_not_tiny(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(GPUS_WITH_A_DISPLAY); i++)
        for (uint32_t operations = 8; operations <= 128; operations *= 16) {
            const uint64_t pairs = point_pairs_per_launch(GPUS_WITH_A_DISPLAY[i].limit, operations, true);
            const double seconds =
                (double)pairs * operations / GPUS_WITH_A_DISPLAY[i].float64_operations_per_second;
            assert_in_range((uint64_t)(seconds * 1000), 20, 200);
        }
}

static void only_float64_is_slowed_down(void **state) {
    (void)state;
    const LaunchLimit limit = GPUS_WITH_A_DISPLAY[1].limit;
    assert_int_equal(point_pairs_per_launch(limit, 8, false), 64 * point_pairs_per_launch(limit, 8, true));
}

static void a_launch_always_has_some_work(void **state) {
    (void)state;
    assert_int_equal(point_pairs_per_launch((LaunchLimit){1, 1, 64, true}, 128, true), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_float64_launch_is_short_but_not_tiny),
        cmocka_unit_test(only_float64_is_slowed_down),
        cmocka_unit_test(a_launch_always_has_some_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
