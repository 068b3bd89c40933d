#include "selftest/selftest.h"

#include <inttypes.h>

#include "api/handle.h"
#include "query/device/gpu_extras.h"

typedef struct Call {
    trajdb_selftest_options options;
    Monitor monitor;
    bool chosen[SELFTEST_COUNT];
    Backend *tested, *yardstick;
    const GpuExtras *extras; // NULL unless the GPU is tested
    Pool *all_threads, *one_thread;
    Error why_no_gpu;
} Call;

static Status choose_tests(Call *call, const char *const *names, size_t name_count, Error *error) {
    for (size_t i = 0; i < name_count; i++) {
        size_t test = 0;
        while (test < SELFTEST_COUNT && strcmp(names[i], SELFTESTS[test].name) != 0)
            test++;
        if (test == SELFTEST_COUNT)
            return FAIL(error, TRAJDB_BAD_ARGUMENT,
                        "no self-test is named '%s'; there are matmul, sort, pi and similarity",
                        excerpt(text_of(names[i])).string);
        call->chosen[test] = true;
    }
    for (size_t i = 0; i < SELFTEST_COUNT; i++) {
        const Selftest *test = &SELFTESTS[i];
        call->chosen[i] |= name_count == 0;
        if (call->chosen[i] && call->options.problem_size > test->largest_size)
            return FAIL(error, TRAJDB_BAD_ARGUMENT,
                        "⟦size⟧ is past the limit of %" PRIu64 " %s for %s; lower it, or name other tests",
                        test->largest_size, test->size_counts, test->name);
    }
    return TRAJDB_OK;
}

static Status open_gpu(Call *call, Error *error) {
    Backend *gpu = NULL;
    TRY(gpu_backend_open((GpuRequest){.index = call->options.gpu_index}, &gpu, error));
    const Status status = gpu_extras_load(&call->extras, error);
    if (status == TRAJDB_OK)
        call->tested = gpu;
    else
        backend_close(gpu);
    return status;
}

static Status open_devices(Call *call, Error *error) {
    const trajdb_selftest_options *options = &call->options;
    if (options->device == TRAJDB_DEVICE_CPU) {
        error_set(&call->why_no_gpu, TRAJDB_NO_GPU, "the CPU was asked for");
    } else if (open_gpu(call, error) != TRAJDB_OK) {
        if (options->device == TRAJDB_DEVICE_GPU)
            return gpu_unusable(error, KERNEL_FUSED);
        call->why_no_gpu = *error;
    }
    if (!call->tested)
        TRY(cpu_backend_open(NULL, &call->tested, error));
    TRY(cpu_backend_open(NULL, &call->yardstick, error));
    TRY(pool_open(options->threads, &call->monitor, &call->all_threads, error));
    TRY(pool_open(1, &call->monitor, &call->one_thread, error));
    call->tested->pool = call->all_threads;
    call->yardstick->pool = call->one_thread;
    call->tested->monitor = call->yardstick->monitor = &call->monitor;
    return TRAJDB_OK;
}

static Status run_tests(Call *call, trajdb_selftest_callback callback, void *context, Error *error) {
    TRY(open_devices(call, error));
    const bool on_gpu = call->extras != NULL;
    const SelftestKernels *kernels = on_gpu ? &call->extras->selftest : &CPU_SELFTEST_KERNELS;
    for (size_t i = 0; i < SELFTEST_COUNT; i++) {
        const Selftest *test = &SELFTESTS[i];
        if (!call->chosen[i])
            continue;
        const uint64_t usual_size = on_gpu ? test->gpu_size : test->cpu_size;
        const uint64_t size = call->options.problem_size > 0 ? call->options.problem_size : usual_size;
        const SelftestRun run = {call->tested, kernels, call->yardstick, size, call->options.seed};
        trajdb_selftest_result result = {.name = test->name,
                                         .device = call->tested->device,
                                         .device_name = call->tested->name,
                                         .why_no_gpu = on_gpu ? NULL : call->why_no_gpu.message,
                                         .problem_size = size};
        TRY(monitor_progress(&call->monitor, test->name, 0, 0, error));
        TRY(test->run(&run, &result, error));
        result.passed = result.error <= result.tolerance;
        TRY(callback_status(callback(context, &result), error));
    }
    return TRAJDB_OK;
}

trajdb_status trajdb_selftest(const char *const *names, size_t name_count,
                              const trajdb_selftest_options *options, const trajdb_observer *observer,
                              trajdb_selftest_callback callback, void *context, trajdb_error *error) {
    Call call = {.options = TRAJDB_SELFTEST_OPTIONS_INIT};
    TRY(sized_read(&call.options, sizeof call.options, options, error));
    TRY(monitor_open(&call.monitor, observer, error));
    TRY(check_device(call.options.device, error));
    Status status = choose_tests(&call, names, name_count, error);
    if (status == TRAJDB_OK)
        status = run_tests(&call, callback, context, error);
    backend_close(call.tested);
    backend_close(call.yardstick);
    pool_close(call.all_threads);
    pool_close(call.one_thread);
    return spell_error(&call.monitor, status, error);
}
