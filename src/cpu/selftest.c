// Spreads the self-tests over the threads.
#include <stdatomic.h>

#include "base/random.h"
#include "cpu/cpu.h"
#include "query/device/selftest_kernels.h"

static Status cpu_matmul(Backend *backend, const float *a, const float *b, float *product, size_t side,
                         double *time_ms, Error *error) {
    Matmul matmul = {a, b, product, side};
    const double start_ms = clock_ms();
    TRY(pool_run(backend->pool, divide_up(side, MATMUL_TILE), 1, ((Cpu *)backend)->kernels->matmul, &matmul,
                 error));
    *time_ms = clock_ms() - start_ms;
    return TRAJDB_OK;
}

static Status cpu_sort(Backend *backend, int32_t *values, size_t count, double *time_ms, Error *error) {
    const double start_ms = clock_ms();
    for (size_t phase = 0; phase < count; phase++) {
        const size_t odd = phase % 2;
        TRY(pool_run(backend->pool, (count - odd) / 2, 16384, ((Cpu *)backend)->kernels->order_pairs,
                     values + odd, error));
    }
    *time_ms = clock_ms() - start_ms;
    return TRAJDB_OK;
}

typedef struct Darts {
    uint64_t seed;
    atomic_uint_least64_t hits;
} Darts;

static void throw_some(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    Darts *darts = context;
    Random seeder = {darts->seed};
    seeder.state = random_bits(&seeder) + first;
    Random random = {random_bits(&seeder)};
    uint64_t hits = 0;
    for (size_t dart = first; dart < end; dart++) {
        const double x = random_between(&random, 0, 1);
        const double y = random_between(&random, 0, 1);
        hits += x * x + y * y <= 1;
    }
    atomic_fetch_add(&darts->hits, hits);
}

static Status cpu_throw_darts(Backend *backend, uint64_t seed, uint64_t darts, uint64_t *hits,
                              double *time_ms, Error *error) {
    Darts thrown = {.seed = seed};
    const double start_ms = clock_ms();
    TRY(pool_run(backend->pool, darts, 1 << 16, throw_some, &thrown, error));
    *time_ms = clock_ms() - start_ms;
    *hits = atomic_load(&thrown.hits);
    return TRAJDB_OK;
}

const SelftestKernels CPU_SELFTEST_KERNELS = {cpu_matmul, cpu_sort, cpu_throw_darts};
