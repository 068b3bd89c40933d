// A search passes over the members outside the regions that it asks for, so those must lack no position.
#include "base/random.h"
#include "pack/regions.h"
#include "support.h"

static Vector3 random_position(Random *random) {
    return unit_vector(random_between(random, -90, 90), random_between(random, -180, 180));
}

static void a_reach_has_the_region_of_every_position_in_it(void **state) {
    (void)state;
    Random random = {1};
    size_t crossings = 0;
    for (size_t i = 0; i < 100000; i++) {
        const double lat = random_between(&random, -89, 89);
        const double lon = random_between(&random, -179, 179);
        const double degrees = i % 2 == 0 ? 0.01 : 0.6;
        const Vector3 from = unit_vector(lat, lon);
        const Vector3 to = unit_vector(lat + random_between(&random, -degrees, degrees),
                                       lon + random_between(&random, -degrees, degrees));
        const RegionSet region = (RegionSet)1 << region_of(to);
        assert_true(regions_within(from, sqrt(vector_square(vector_difference(from, to)))) & region);
        crossings += region_of(from) != region_of(to);
    }
    assert_true(crossings > 10000);
}

static void far_positions_are_seldom_in_a_short_reach(void **state) {
    (void)state;
    Random random = {2};
    size_t shared = 0;
    for (size_t i = 0; i < 10000; i++)
        shared += regions_within(random_position(&random), 1e-3) >> region_of(random_position(&random)) & 1;
    assert_in_range(shared, 1, 300); // chance gives 156 for each region in reach
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reach_has_the_region_of_every_position_in_it),
        cmocka_unit_test(far_positions_are_seldom_in_a_short_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
