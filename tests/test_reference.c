// Values worked out by hand, which anchor the reference that the back ends are held to.
#include "query/measures/defaults.h"
#include "query/measures/reference.h"
#include "support.h"

#define DEGREE_M 111195.08023353292 // 6,371,008.8 m * pi / 180

static double score(const Row *rows, size_t count, Params params, bool use_idf) {
    TrackSet set = set_of_rows(rows, count);
    Reference reference = {0};
    double forwards = NAN;
    double backwards = NAN;
    assert_ok(reference_open(&reference, &set, use_idf, &test_error));
    assert_ok(reference_score(&reference, params, 0, 1, &forwards, &test_error));
    assert_ok(reference_score(&reference, params, 1, 0, &backwards, &test_error));
    assert_near(backwards, forwards, 1e-12);
    reference_free(&reference);
    tracks_free(&set);
    return forwards;
}

static double score_by_place(double lat_a, double lon_a, double lat_b, double lon_b, double max_degrees) {
    const Row rows[] = {{"a", lat_a, lon_a, ""}, {"b", lat_b, lon_b, ""}};
    return score(rows, 2, (Params){&MEASURE_STS, 1, max_degrees * DEGREE_M, 0, DIRECTION_SAME}, true);
}

static void two_points(void **state) {
    (void)state;
    assert_near(score_by_place(10, 20, 10, 20, 1), 2, 1e-12);
    assert_near(score_by_place(0, 0, 0, 1, 4), 1.5, 1e-12);        // along the equator
    assert_near(score_by_place(50, 7, 53, 7, 4), 0.5, 1e-12);      // along a meridian
    assert_near(score_by_place(0, 179.5, 0, -179.5, 2), 1, 1e-12); // across 180
    assert_near(score_by_place(89, 0, 89, 180, 8), 1.5, 1e-12);    // over the pole
    assert_near(score_by_place(90, 0, 90, 123, 1), 2, 1e-12);      // the pole has every longitude
    assert_near(score_by_place(45, 0, 45, 90, 120), 1, 1e-12);     // cos d = 1/2, so 60 degrees
    assert_near(score_by_place(30, 40, -30, -140, 360), 1, 1e-12); // antipodes
    assert_near(score_by_place(0, 0, 0, 5, 4), 0, 0);
}

static void each_side_has_its_own_mean(void **state) {
    (void)state;
    // a's points find 1, 3/4 and 0; b's one point finds 1.
    const Row rows[] = {{"a", 0, 0, ""}, {"a", 0, 1, ""}, {"a", 0, 9, ""}, {"b", 0, 0, ""}};
    assert_near(score(rows, COUNT_OF(rows), (Params){&MEASURE_STS, 1, 4 * DEGREE_M, 0, DIRECTION_SAME}, true),
                1.75 / 3 + 1, 1e-12);
}

static void written_weights(void **state) {
    (void)state;
    // (0.6, 0.8, 0) . (0, 5/13, 12/13) = 4/13, and nearness is 1/2.
    const Row rows[] = {{"a", 0, 0, "x:3 y:4"}, {"b", 0, 1, "y:0.5 z:1.2"}};
    assert_near(score(rows, 2, (Params){&MEASURE_STS, 0.25, 2 * DEGREE_M, 0, DIRECTION_SAME}, true),
                2 * (0.125 + 0.75 * 4 / 13), 1e-12);
}

static void idf_counts_points(void **state) {
    (void)state;
    // N = 3. All points have x, so its idf is 1; y is twice in one point, with idf ln(4/2) + 1.
    const Row rows[] = {{"a", 0, 0, "x y y"}, {"b", 0, 0, "x"}, {"c", 0, 0, "x"}};
    const double y = 2 * 1.6931471805599453;
    assert_near(score(rows, 3, (Params){&MEASURE_STS, 0, 1, 0, DIRECTION_SAME}, true), 2 / sqrt(1 + y * y),
                1e-12);
    assert_near(score(rows, 3, (Params){&MEASURE_STS, 0, 1, 0, DIRECTION_SAME}, false), 2 / sqrt(5), 1e-12);
}

static void the_best_match_weighs_place_and_words_together(void **state) {
    (void)state;
    // For a, the near point gives 1/2 and the far one with the word 1/8 + 1/2.
    const Row rows[] = {{"a", 0, 0, "x"}, {"b", 0, 0, "y"}, {"b", 0, 3, "x"}};
    assert_near(score(rows, 3, (Params){&MEASURE_STS, 0.5, 4 * DEGREE_M, 0, DIRECTION_SAME}, true),
                0.625 + (0.5 + 0.625) / 2, 1e-12);
}

// Between tracks along the equator, at whole degrees that a string of digits gives.
static double distance(const Measure *measure, const char *a, const char *b) {
    Row rows[32];
    size_t count = 0;
    for (; *a; a++)
        rows[count++] = (Row){"a", 0, *a - '0', ""};
    for (; *b; b++)
        rows[count++] = (Row){"b", 0, *b - '0', ""};
    const double found = score(rows, count, (Params){.measure = measure, .eps_m = DEGREE_M / 2}, true);
    return measure->traits.scale == TRAJDB_SCALE_METRES ? found / DEGREE_M : found;
}

static void distances(void **state) {
    (void)state;
    assert_near(distance(&MEASURE_HAUSDORFF, "019", "12"), 7, 1e-12);
    assert_near(distance(&MEASURE_HAUSDORFF, "0123", "3210"), 0, 1e-12);
    assert_near(distance(&MEASURE_FRECHET, "0123", "3210"), 3, 1e-12);
    assert_near(distance(&MEASURE_FRECHET, "0529", "09"), 5, 1e-12); // if 5 went with 9, then 2 would have to
    assert_near(distance(&MEASURE_DTW, "0259", "09"), 6, 1e-12);
    assert_near(distance(&MEASURE_DTW, "3", "015"), 7, 1e-12);
    assert_near(distance(&MEASURE_DTW, "0011", "0111"), 0, 1e-12);
    assert_near(distance(&MEASURE_DTW_MEAN, "0259", "09"), 1.5, 1e-12);
    assert_near(distance(&MEASURE_LCSS, "12345", "2945"), 0.25, 0);
    assert_near(distance(&MEASURE_LCSS, "1234", "4"), 0, 0);
    assert_near(distance(&MEASURE_EDR, "1234", "4"), 0.75, 0); // a table with borders of 0 would give 0
    assert_near(distance(&MEASURE_EDR, "12345", "2945"), 0.4, 0);
}

static Params defaults_of(const Row *rows, size_t count) {
    TrackSet set = set_of_rows(rows, count);
    RadiusCounts radii = {0};
    radii_count(&radii, &set);
    const Params params = default_params(&radii, set.terms.word.count > 0);
    tracks_free(&set);
    return params;
}

static void default_parameters(void **state) {
    (void)state;
    // Two points have half their distance as radius: here 56 m, 556 m, 3.3 km, 56 km and 556 km.
    const Row rows[] = {{"a", 0, 0, ""}, {"a", 0, 0.001, ""}, {"b", 0, 0, ""}, {"b", 0, 0.01, ""},
                        {"c", 0, 0, ""}, {"c", 0, 0.06, ""},  {"d", 0, 0, ""}, {"d", 0, 1, ""},
                        {"e", 0, 0, ""}, {"e", 0, 10, "word"}};
    assert_near(defaults_of(rows, 2).max_dist_m, 1000, 0); // none is kept
    assert_near(defaults_of(rows, 6).max_dist_m, 500, 0);  // the lower of two
    assert_near(defaults_of(rows, 8).max_dist_m, 2000, 0);
    assert_near(defaults_of(rows, 10).max_dist_m, 2000, 0);
    assert_near(defaults_of(rows, 8).alpha, 1, 0);
    assert_near(defaults_of(rows, 10).alpha, 0.5, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_points),
        cmocka_unit_test(each_side_has_its_own_mean),
        cmocka_unit_test(written_weights),
        cmocka_unit_test(idf_counts_points),
        cmocka_unit_test(the_best_match_weighs_place_and_words_together),
        cmocka_unit_test(distances),
        cmocka_unit_test(default_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
