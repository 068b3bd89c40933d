// The checks must be able to fail: each is shown a device with a small fault.
#include "base/assertion.h"
#include "selftest/selftest.h"
#include "selftest/trial.h"
#include "support.h"

static const BackendOps *sound;
static float matmul_fault;

static Status faulty_matmul(Backend *backend, const float *a, const float *b, float *product, size_t side,
                            double *time_ms, Error *error) {
    TRY(CPU_SELFTEST_KERNELS.matmul(backend, a, b, product, side, time_ms, error));
    product[side * side - 1] += matmul_fault;
    return TRAJDB_OK;
}

static Status faulty_sort(Backend *backend, int32_t *values, size_t count, double *time_ms, Error *error) {
    return CPU_SELFTEST_KERNELS.sort(backend, values, count > 500 ? count - 1 : count, time_ms, error);
}

static Status faulty_darts(Backend *backend, uint64_t seed, uint64_t darts, uint64_t *hits, double *time_ms,
                           Error *error) {
    return CPU_SELFTEST_KERNELS.throw_darts(backend, seed, darts - darts / 100, hits, time_ms, error);
}

static Status faulty_refine(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                            Error *error) {
    TRY(sound->refine(backend, job, pairs, count, sums, error));
    sums[count - 1].member += sums[count - 1].member >> 16;
    return TRAJDB_OK;
}

// Its bounds are too low, so it misses matches, though every score that it gives is right.
static Status faulty_scan(Backend *backend, const Job *job, Error *error) {
    Job shortsighted = *job;
    shortsighted.model.fine.top *= 0.5F;
    return sound->scan(backend, &shortsighted, error);
}

static Status faulty_bound(Backend *backend, const Job *job, Error *error) {
    Job shortsighted = *job;
    shortsighted.model.coarse.top *= 0.5F;
    return sound->bound(backend, &shortsighted, error);
}

static const Measure *faulty_measure;

static Status faulty_outcome(Backend *backend, const Job *job, const Pair *pairs, size_t count,
                             PairSums *sums, Error *error) {
    TRY(sound->refine(backend, job, pairs, count, sums, error));
    if (job->measure == faulty_measure)
        sums[0].outcome =
            counts_matches(job->distance.recurrence) ? sums[0].outcome + 1 : sums[0].outcome * (1 + 1e-8);
    return TRAJDB_OK;
}

typedef struct Faults {
    SelftestKernels kernels;
    BackendOps ops;
} Faults;

static bool passes(const char *name, uint64_t size, Faults faults) {
    static Monitor monitor;
    SelftestRun run = {.size = size, .seed = 3};
    Pool *pool = NULL;
    assert_ok(pool_open(0, &monitor, &pool, &test_error));
    assert_ok(cpu_backend_open(NULL, &run.tested, &test_error));
    assert_ok(cpu_backend_open(NULL, &run.yardstick, &test_error));
    run.tested->pool = run.yardstick->pool = pool;
    run.tested->monitor = run.yardstick->monitor = &monitor;

    sound = run.tested->ops;
    BackendOps ops = *sound;
    SelftestKernels kernels = CPU_SELFTEST_KERNELS;
    run.kernels = &kernels;
    kernels.matmul = faults.kernels.matmul ? faults.kernels.matmul : kernels.matmul;
    kernels.sort = faults.kernels.sort ? faults.kernels.sort : kernels.sort;
    kernels.throw_darts = faults.kernels.throw_darts ? faults.kernels.throw_darts : kernels.throw_darts;
    ops.refine = faults.ops.refine ? faults.ops.refine : ops.refine;
    ops.scan = faults.ops.scan ? faults.ops.scan : ops.scan;
    ops.bound = faults.ops.bound ? faults.ops.bound : ops.bound;
    run.tested->ops = &ops;

    const Selftest *test = SELFTESTS;
    while (strcmp(test->name, name) != 0)
        test++;
    trajdb_selftest_result result = {0};
    assert_ok(test->run(&run, &result, &test_error));
    backend_close(run.tested);
    backend_close(run.yardstick);
    pool_close(pool);
    return result.error <= result.tolerance;
}

static void matmul_sees_one_wrong_element(void **state) {
    (void)state;
    assert_true(passes("matmul", 50, (Faults){0}));
    matmul_fault = 0.002F;
    assert_false(passes("matmul", 50, (Faults){.kernels.matmul = faulty_matmul}));
    matmul_fault = NAN;
    assert_false(passes("matmul", 50, (Faults){.kernels.matmul = faulty_matmul}));
}

static void sort_sees_one_value_left_out(void **state) {
    (void)state;
    assert_true(passes("sort", 1001, (Faults){0}));
    assert_false(passes("sort", 1001, (Faults){.kernels.sort = faulty_sort}));
}

static void pi_sees_a_hundredth_missing(void **state) {
    (void)state;
    assert_true(passes("pi", 1000000, (Faults){0}));
    assert_false(passes("pi", 1000000, (Faults){.kernels.throw_darts = faulty_darts}));
}

static void similarity_sees_wrong_scores_and_missed_matches(void **state) {
    (void)state;
    assert_true(passes("similarity", 16, (Faults){0}));
    assert_false(passes("similarity", 16, (Faults){.ops.refine = faulty_refine}));
    assert_false(passes("similarity", 16, (Faults){.ops.scan = faulty_scan}));
    assert_false(passes("similarity", 16, (Faults){.ops.bound = faulty_bound}));
    for (size_t i = 1; i < MEASURE_COUNT; i++) {
        faulty_measure = MEASURES[i];
        assert_false(passes("similarity", 6, (Faults){.ops.refine = faulty_outcome}));
    }
}

static void a_trial_sees_wrong_ties_order_and_counts(void **state) {
    (void)state;
    double first_row[] = {0, 1.5, 1, 1};
    const Trial trial = {.set.tracks.count = 4,
                         .params = {&MEASURE_STS, 1, 1000, 0, DIRECTION_SAME},
                         .scores.items = first_row};
    const Match best = {1.5, 1, DIRECTION_SAME};
    assert_near(trial_deviation(&trial, 0, 2, (Match[]){best, {1, 2, DIRECTION_SAME}}, 2), 0, 0);
    assert_true(isinf(trial_deviation(&trial, 0, 2, (Match[]){best, {1, 3, DIRECTION_SAME}}, 2)));
    assert_true(isinf(trial_deviation(&trial, 0, 2, (Match[]){{1, 2, DIRECTION_SAME}, best}, 2)));
    assert_true(isinf(trial_deviation(&trial, 0, 2, (Match[]){best, {0, 0, DIRECTION_SAME}}, 2)));
    assert_true(isinf(trial_deviation(&trial, 0, 2, &best, 1)));
}

int main(void) {
    assertions_are_on = false; // as for users, since they would catch the faulty bounds first
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matmul_sees_one_wrong_element),
        cmocka_unit_test(sort_sees_one_value_left_out),
        cmocka_unit_test(pi_sees_a_hundredth_missing),
        cmocka_unit_test(similarity_sees_wrong_scores_and_missed_matches),
        cmocka_unit_test(a_trial_sees_wrong_ties_order_and_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
