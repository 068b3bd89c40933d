// The kernels of the self-tests.
#include <curand_kernel.h>

#include "gpu/extras/extras.cuh"

namespace {

constexpr unsigned TILE = 16;

__global__ void multiply_tiles(const float *a, const float *b, float *product, size_t side) {
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];
    const unsigned x = threadIdx.x;
    const unsigned y = threadIdx.y;
    const size_t row = size_t{blockIdx.y} * TILE + y;
    const size_t column = size_t{blockIdx.x} * TILE + x;
    float sum = 0;
    for (size_t along = 0; along < side; along += TILE) {
        a_tile[y][x] = row < side && along + x < side ? a[row * side + along + x] : 0;
        b_tile[y][x] = along + y < side && column < side ? b[(along + y) * side + column] : 0;
        __syncthreads();
        for (unsigned k = 0; k < TILE; k++)
            sum = fmaf(a_tile[y][k], b_tile[k][x], sum);
        __syncthreads();
    }
    if (row < side && column < side)
        product[row * side + column] = sum;
}

// A phase moves a value one place at most. So a block that also holds PHASES values on each side of its own
// can run that many phases without hearing from its neighbours.
constexpr unsigned HELD = 2 * THREADS;
constexpr unsigned PHASES = HELD / 4;
constexpr unsigned OWNED = HELD - 2 * PHASES;

__global__ void transpose_odd_even(const int32_t *from, int32_t *to, int64_t count) {
    __shared__ int32_t held[HELD];
    const int64_t first = int64_t{blockIdx.x} * OWNED - PHASES;
    for (unsigned i = threadIdx.x; i < HELD; i += THREADS)
        held[i] = first + i < 0 ? INT32_MIN : first + i >= count ? INT32_MAX : from[first + i];
    __syncthreads();
    for (unsigned phase = 0; phase < PHASES; phase++) {
        const unsigned at = 2 * threadIdx.x + phase % 2;
        if (at + 1 < HELD && held[at] > held[at + 1]) {
            const int32_t larger = held[at];
            held[at] = held[at + 1];
            held[at + 1] = larger;
        }
        __syncthreads();
    }
    for (unsigned i = PHASES + threadIdx.x; i < PHASES + OWNED && first + i < count; i += THREADS)
        to[first + i] = held[i];
}

constexpr unsigned DART_BLOCKS = 1024;

__global__ void count_hits(uint64_t seed, uint64_t darts, unsigned long long *total) {
    constexpr uint64_t threads = uint64_t{DART_BLOCKS} * THREADS;
    curandStatePhilox4_32_10_t random;
    curand_init(seed, thread_number(), 0, &random);
    unsigned long long hits = 0;
    for (uint64_t dart = 2 * thread_number(); dart < darts; dart += 2 * threads) {
        const float4 two = curand_uniform4(&random);
        hits += fmaf(two.x, two.x, two.y * two.y) <= 1;
        hits += dart + 1 < darts && fmaf(two.z, two.z, two.w * two.w) <= 1;
    }
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        hits += __shfl_down_sync(ALL_LANES, hits, distance);
    if (threadIdx.x % WARP == 0)
        atomicAdd(total, hits);
}

// Times what `launch` starts, once `kernel` is loaded and the device is idle.
template <typename Kernel, typename Launch>
Status timed(Kernel kernel, double *time_ms, Error *error, Launch launch) {
    cudaFuncAttributes attributes = {};
    CUDA_TRY(cudaFuncGetAttributes(&attributes, kernel));
    CUDA_TRY(cudaDeviceSynchronize());
    const double start_ms = clock_ms();
    launch();
    CHECK_LAUNCH();
    CUDA_TRY(cudaDeviceSynchronize());
    *time_ms = clock_ms() - start_ms;
    return TRAJDB_OK;
}

} // namespace

Status gpu_matmul(Backend *backend, const float *a, const float *b, float *product, size_t side,
                  double *time_ms, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    DeviceArray<float> left;
    DeviceArray<float> right;
    DeviceArray<float> result;
    TRY(left.upload(a, side * side, error));
    TRY(right.upload(b, side * side, error));
    TRY(result.upload(product, side * side, error)); // so that an element never written shows
    const unsigned tiles = blocks_for(side, TILE);
    TRY(timed(multiply_tiles, time_ms, error, [&] {
        multiply_tiles<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(left.items(), right.items(), result.items(),
                                                                 side);
    }));
    return result.download(product, side * side, error);
}

Status gpu_sort(Backend *backend, int32_t *values, size_t count, double *time_ms, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    DeviceArray<int32_t> copies[2];
    TRY(copies[0].upload(values, count, error));
    TRY(copies[1].fill_with_zeros(count, error));
    const size_t rounds = divide_up(count, PHASES);
    TRY(timed(transpose_odd_even, time_ms, error, [&] {
        for (size_t round = 0; round < rounds; round++)
            transpose_odd_even<<<blocks_for(count, OWNED), THREADS>>>(
                copies[round % 2].items(), copies[1 - round % 2].items(), static_cast<int64_t>(count));
    }));
    return copies[rounds % 2].download(values, count, error);
}

Status gpu_throw_darts(Backend *backend, uint64_t seed, uint64_t darts, uint64_t *hits, double *time_ms,
                       Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    DeviceArray<unsigned long long> total;
    TRY(total.fill_with_zeros(1, error));
    TRY(timed(count_hits, time_ms, error,
              [&] { count_hits<<<DART_BLOCKS, THREADS>>>(seed, darts, total.items()); }));
    unsigned long long counted = 0;
    TRY(total.download(&counted, 1, error));
    *hits = counted;
    return TRAJDB_OK;
}
