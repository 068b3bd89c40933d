#include "selftest/selftest.h"

#include "base/random.h"
#include "selftest/awkward.h"
#include "selftest/trial.h"

// ---- matmul ----

// The largest difference from a serial float64 product; infinite for a NaN. `row` is scratch.
static Status product_error(const SelftestRun *run, const float *a, const float *b, const float *product,
                            double *row, double *worst, Error *error) {
    const size_t side = run->size;
    for (size_t i = 0; i < side; i++) {
        TRY(monitor_poll(run->tested->monitor, error));
        memset(row, 0, side * sizeof *row);
        for (size_t k = 0; k < side; k++)
            for (size_t j = 0; j < side; j++)
                row[j] += (double)a[i * side + k] * b[k * side + j];
        for (size_t j = 0; j < side; j++)
            *worst =
                isnan(product[i * side + j]) ? INFINITY : fmax(*worst, fabs(product[i * side + j] - row[j]));
    }
    return TRAJDB_OK;
}

static Status multiply(const SelftestRun *run, float *matrices, double *row, trajdb_selftest_result *result,
                       Error *error) {
    const size_t side = run->size;
    const size_t cells = side * side;
    const float *a = matrices;
    const float *b = matrices + cells;
    float *product = matrices + 2 * cells;
    Random random = {run->seed};
    for (size_t i = 0; i < 3 * cells; i++)
        matrices[i] = i < 2 * cells ? (float)random_between(&random, -1, 1) : NAN;

    double yardstick_ms = 0;
    TRY(run->kernels->matmul(run->tested, a, b, product, side, &result->time_ms, error));
    TRY(product_error(run, a, b, product, row, &result->error, error));
    TRY(CPU_SELFTEST_KERNELS.matmul(run->yardstick, a, b, product, side, &yardstick_ms, error));
    result->tolerance = 1e-3 * fmax(1, (double)side / 1024);
    result->speedup = yardstick_ms / result->time_ms;
    return TRAJDB_OK;
}

static Status test_matmul(const SelftestRun *run, trajdb_selftest_result *result, Error *error) {
    float *matrices = NULL;
    double *row = NULL;
    Status status = ALLOCATE(matrices, 3 * run->size * run->size, error);
    if (status == TRAJDB_OK)
        status = ALLOCATE(row, run->size, error);
    if (status == TRAJDB_OK)
        status = multiply(run, matrices, row, result, error);
    free(matrices);
    free(row);
    return status;
}

// ---- sort ----

static int compare_integers(const void *left, const void *right) {
    const int32_t a = *(const int32_t *)left;
    const int32_t b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

// The largest value comes first and the smallest last, so that no phase can be spared. Many values repeat.
static void fill_unsorted(int32_t *values, size_t count, uint64_t seed) {
    Random random = {seed};
    for (size_t i = 0; i < count; i++)
        values[i] = (int32_t)random_below(&random, 2 * (uint32_t)count) - (int32_t)count;
    values[0] = INT32_MAX;
    values[count - 1] = INT32_MIN;
}

// The error is the number of misplaced values; the times are those of the last and largest size.
static Status sort_sizes(const SelftestRun *run, int32_t *values, int32_t *expected,
                         trajdb_selftest_result *result, Error *error) {
    const size_t sizes[] = {27, run->size / 16 + 1, run->size / 4 + 1, run->size};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        fill_unsorted(values, sizes[i], run->seed);
        fill_unsorted(expected, sizes[i], run->seed);
        qsort(expected, sizes[i], sizeof *expected, compare_integers);
        TRY(run->kernels->sort(run->tested, values, sizes[i], &result->time_ms, error));
        for (size_t j = 0; j < sizes[i]; j++)
            result->error += values[j] != expected[j];
    }
    double yardstick_ms = 0;
    fill_unsorted(values, run->size, run->seed);
    TRY(CPU_SELFTEST_KERNELS.sort(run->yardstick, values, run->size, &yardstick_ms, error));
    result->speedup = yardstick_ms / result->time_ms;
    return TRAJDB_OK;
}

static Status test_sort(const SelftestRun *run, trajdb_selftest_result *result, Error *error) {
    const size_t longest = MAX(run->size, 27);
    int32_t *values = NULL;
    TRY(ALLOCATE(values, 2 * longest, error));
    const Status status = sort_sizes(run, values, values + longest, result, error);
    free(values);
    return status;
}

// ---- pi ----

static Status test_pi(const SelftestRun *run, trajdb_selftest_result *result, Error *error) {
    const double darts = (double)run->size;
    uint64_t hits = 0;
    TRY(run->kernels->throw_darts(run->tested, run->seed, run->size, &hits, &result->time_ms, error));
    result->error = fabs(4 * (double)hits / darts - M_PI);
    result->tolerance = 5 * sqrt(M_PI * (4 - M_PI) / darts);

    // One thread throws fewer darts, and the rates are compared.
    const uint64_t fewer = MIN(run->size, 16000000);
    double yardstick_ms = 0;
    TRY(CPU_SELFTEST_KERNELS.throw_darts(run->yardstick, run->seed, fewer, &hits, &yardstick_ms, error));
    result->speedup = yardstick_ms * darts / (double)fewer / result->time_ms;
    return TRAJDB_OK;
}

// ---- similarity ----

typedef struct Scene {
    AwkwardSpec spec;
    Params params;
} Scene;

// Between them, these take every scan of sts and both ways of refining it.
static const Scene STS_SCENES[] = {
    {{.lat = 48.2, .lon = 16.4, .spread_m = 3e3, .cluster_m = 500, .place_count = 300, .words = WORDS_SOME},
     {&MEASURE_STS, 0.5, 2e3, 0, DIRECTION_SAME}},
    {{.lat = -16.8, .lon = 180, .spread_m = 2e3, .cluster_m = 900, .words = WORDS_WEIGHTED},
     {&MEASURE_STS, 0.3, 1e3, 0, DIRECTION_SAME}},
    {{.lat = 90, .spread_m = 4e5, .cluster_m = 9e5, .words = WORDS_NONE},
     {&MEASURE_STS, 1, 2e6, 0, DIRECTION_SAME}},
    {{.spread_m = 1e8, .cluster_m = 100, .place_count = 200, .words = WORDS_NONE},
     {&MEASURE_STS, 1, 50, 0, DIRECTION_SAME}},
};

// Each of the other measures takes the next of these, and after the last they start again.
static const Scene DISTANCE_SCENES[] = {
    {{.spread_m = 1e8, .cluster_m = 3e6}, {.eps_m = 2e6}},
    {{.lat = -16.8, .lon = 180, .spread_m = 2e3, .cluster_m = 900},
     {.eps_m = 500, .direction = DIRECTION_EITHER}},
    {{.lat = 90, .spread_m = 4e5, .cluster_m = 2e5}, {.eps_m = 1e5}},
    {{.lat = 48.2, .lon = 16.4, .spread_m = 3e3, .cluster_m = 500, .place_count = 300}, {.eps_m = 300}},
    {{.spread_m = 1e8, .cluster_m = 100}, {.eps_m = 100}},
};

enum { SCENE_COUNT = COUNT_OF(STS_SCENES) + MEASURE_COUNT - 1 };

static Scene scene_at(size_t index) {
    if (index < COUNT_OF(STS_SCENES))
        return STS_SCENES[index];
    index -= COUNT_OF(STS_SCENES);
    Scene scene = DISTANCE_SCENES[index % COUNT_OF(DISTANCE_SCENES)];
    scene.params.measure = MEASURES[1 + index];
    if (!scene.params.measure->traits.is_ordered)
        scene.params.direction = DIRECTION_SAME;
    return scene;
}

// Runs each kernel that the back end has, and then a pruned search, twice: the second, when its kernels are
// loaded, is timed.
static Status time_trial(Trial *trial, Backend *backend, double *worst, double *total_ms, Error *error) {
    enum { K = 5 };
    double deviation = 0;
    for (Kernel kernel = KERNEL_FUSED; kernel < backend_kernels(backend, trial->params.measure); kernel++) {
        const uint64_t k = kernel == KERNEL_FUSED ? UINT64_MAX : K;
        TRY(trial_run(trial, backend, (Method){PRUNE_NEVER, kernel}, k, &deviation, error));
        *worst = fmax(*worst, deviation);
    }
    double start_ms = 0;
    for (int run = 0; run < 2; run++) {
        start_ms = clock_ms();
        TRY(trial_run(trial, backend, (Method){PRUNE_ALWAYS, KERNEL_FUSED}, K, &deviation, error));
        *worst = fmax(*worst, deviation);
    }
    *total_ms += clock_ms() - start_ms;
    return TRAJDB_OK;
}

static Status play_scene(const SelftestRun *run, AwkwardSpec spec, Trial *trial,
                         trajdb_selftest_result *result, double *yardstick_ms, Error *error) {
    spec.seed = run->seed;
    spec.track_count = run->size;
    TRY(awkward_tracks(&spec, &trial->set, error));
    TRY(trial_prepare(trial, USUAL_LIMITS, run->tested->pool, error));
    TRY(time_trial(trial, run->tested, &result->error, &result->time_ms, error));
    return time_trial(trial, run->yardstick, &result->error, yardstick_ms, error);
}

static Status test_similarity(const SelftestRun *run, trajdb_selftest_result *result, Error *error) {
    double yardstick_ms = 0;
    for (size_t i = 0; i < SCENE_COUNT; i++) {
        const Scene scene = scene_at(i);
        Trial trial = {.params = scene.params, .use_idf = true};
        const Status status = play_scene(run, scene.spec, &trial, result, &yardstick_ms, error);
        trial_free(&trial);
        TRY(status);
    }
    result->tolerance = trial_tolerance(STS_SCENES[0].params); // the same for all
    result->speedup = yardstick_ms / result->time_ms;
    return TRAJDB_OK;
}

const Selftest SELFTESTS[SELFTEST_COUNT] = {
    {"matmul", test_matmul, "rows", 1024, 1024, 4096},
    {"sort", test_sort, "integers", 40000, 40000, 1000000},
    {"pi", test_pi, "points", 64000000, 512000000, 100000000000},
    {"similarity", test_similarity, "trajectories", 48, 48, 1000},
};
