// Waiting for a long kernel, and stopping it.
#include "gpu/gpu.cuh"

namespace {

constexpr double POLL_MS = 20;

// A stream that does not wait for the kernel carries the news.
Status ask_to_stop(Gpu &gpu, Error *error) {
    const Progress stop = {UINT64_MAX / 2, 1};
    cudaStream_t stream = nullptr;
    CUDA_TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    const cudaError_t copied =
        cudaMemcpyAsync(gpu.progress.items(), &stop, sizeof stop, cudaMemcpyHostToDevice, stream);
    CUDA_TRY(cudaStreamDestroy(stream));
    CUDA_TRY(copied);
    return cuda_status(cudaDeviceSynchronize(), error);
}

} // namespace

Status wait_or_stop(Gpu &gpu, Error *error) {
    double polled_ms = clock_ms();
    cudaError_t code = cudaSuccess;
    while ((code = cudaStreamQuery(nullptr)) == cudaErrorNotReady) {
        if (clock_ms() < polled_ms + POLL_MS)
            continue;
        polled_ms = clock_ms();
        const Status status = monitor_poll(gpu.monitor, error);
        if (status != TRAJDB_OK) {
            TRY(ask_to_stop(gpu, error));
            return status;
        }
    }
    return cuda_status(code, error);
}
