#include "api/devices.h"

static bool is_lost_to_a_fork(const Device *device) {
    return device->backend && !device->backend->can.survives_fork && gpu_is_inherited();
}

// A forked child must not call into its parent's CUDA, even to free.
void device_close(Device *device) {
    if (!is_lost_to_a_fork(device))
        backend_close(device->backend);
    *device = (Device){0};
}

void devices_close(Devices *devices) {
    device_close(&devices->cpu);
    device_close(&devices->gpu);
}

static void let_go_of_blocks(Devices *devices, bool keeps_copies) {
    Device *both[] = {&devices->cpu, &devices->gpu};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        if (is_lost_to_a_fork(both[i]))
            device_close(both[i]);
        Backend *backend = both[i]->backend;
        if (backend)
            (keeps_copies ? backend->ops->release : backend->ops->unload)(backend);
        both[i]->is_loaded = false;
    }
}

void devices_release(Devices *devices) {
    let_go_of_blocks(devices, true);
}

void devices_unload(Devices *devices) {
    let_go_of_blocks(devices, false);
}

Status devices_open_cpu(Devices *devices, Error *error) {
    return devices->cpu.backend ? TRAJDB_OK : cpu_backend_open(NULL, &devices->cpu.backend, error);
}

Status devices_open_gpu(Devices *devices, GpuRequest request, Error *error) {
    if (request.index != devices->gpu_request.index ||
        request.memory_bytes != devices->gpu_request.memory_bytes || gpu_is_inherited())
        device_close(&devices->gpu);
    devices->gpu_request = request;
    return devices->gpu.backend ? TRAJDB_OK : gpu_backend_open(request, &devices->gpu.backend, error);
}

Status device_load(Device *device, const Packed *packed, Error *error) {
    if (!device->is_loaded)
        TRY(device->backend->ops->load(device->backend, packed->blocks.items, packed->blocks.count, error));
    device->is_loaded = true;
    return TRAJDB_OK;
}

static Status discard_matches(void *context, size_t query, Match *matches, size_t count, Error *error) {
    (void)context, (void)query, (void)matches, (void)count, (void)error;
    return TRAJDB_OK;
}

// The shorter of the first two partners is no giant, as a rule.
static Status search_for_a_partner(Backend *backend, Corpus *corpus, Params params, Method method,
                                   Error *error) {
    const Track *tracks = corpus->set->tracks.items;
    const uint32_t *first = corpus->partners.items;
    const uint32_t track =
        first[corpus->partners.count > 1 && tracks[first[1]].point_count < tracks[first[0]].point_count];
    if (packer_is_giant(&corpus->packed.packer, track, corpus->packed.limits))
        return TRAJDB_OK;
    TRY(corpus_want(corpus, track, error));
    TRY(corpus_supply(corpus, error));
    // With a threshold, the search takes every step.
    TopkRequest request = {.queries = {&corpus->packed.packer, &track, 1, 0, false},
                           .params = params,
                           .k = 1,
                           .least_merit = nextafter(worst_merit(params.measure), INFINITY),
                           .sink = discard_matches,
                           .method = {PRUNE_NEVER, method.kernel}};
    WorkReport ignored = {0};
    if (method.pruning == PRUNE_NEVER ||
        !index_applies(params, corpus->packed.packer.searched_word_count > 0))
        TRY(topk_run(corpus, backend, &request, &ignored, error));
    if (method.pruning == PRUNE_NEVER)
        return TRAJDB_OK;
    request.method.pruning = PRUNE_ALWAYS;
    TRY(topk_run(corpus, backend, &request, &ignored, error));
    request.least_merit = worst_merit(params.measure); // and without a threshold, it looks for seeds
    return topk_run(corpus, backend, &request, &ignored, error);
}

Status device_warm_up(Device *device, Corpus *corpus, Params params, Method method, Error *error) {
    if (device->is_warm || !device->backend->can.needs_warm_up || corpus->partners.count == 0)
        return TRAJDB_OK;
    const Supplier supplier = corpus->supplier;
    corpus->supplier.finish = NULL; // since the real search is yet to come
    const Status status = search_for_a_partner(device->backend, corpus, params, method, error);
    corpus->supplier = supplier;
    device->is_warm = status == TRAJDB_OK;
    return status;
}

Status gpu_unusable(Error *error, Kernel kernel) {
    const Error cause = *error;
    return FAIL(error, cause.status, "no usable GPU: %s; use %s", cause.message,
                kernel == KERNEL_FUSED ? "⟦device=cpu⟧" : "⟦kernel=fused⟧");
}

Status check_device(trajdb_device device, Error *error) {
    if (device != TRAJDB_DEVICE_AUTO && device != TRAJDB_DEVICE_CPU && device != TRAJDB_DEVICE_GPU)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "unknown device %d", (int)device);
    return TRAJDB_OK;
}

uint32_t trajdb_gpu_count(void) {
    return gpu_count();
}
