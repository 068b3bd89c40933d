#include "api/engine.h"

#include "query/measures/defaults.h"

static bool is_lost_to_a_fork(const Device *device) {
    return device->backend && !device->backend->can.survives_fork && gpu_is_inherited();
}

// A forked child must not call into its parent's CUDA, even to free.
static void close_device(Device *device) {
    if (!is_lost_to_a_fork(device))
        backend_close(device->backend);
    *device = (Device){0};
}

// A device may be reading the blocks where they lie.
static void unload(Device *device) {
    if (is_lost_to_a_fork(device))
        close_device(device);
    if (device->backend)
        device->backend->ops->unload(device->backend);
    device->is_loaded = false;
}

static void drop_blocks(Engine *engine) {
    unload(&engine->gpu);
    unload(&engine->cpu);
    engine->is_packed = false;
    packed_free(&engine->packed);
}

static void drop_pair_packer(Engine *engine) {
    packer_free(&engine->pair_packer);
    engine->pair_packer = (Packer){0};
}

Status engine_refresh(Engine *engine, Store *store, unsigned extra_columns, Pool *pool, Error *error) {
    const unsigned columns = READ_TRACKS | READ_POINTS | READ_TERMS | extra_columns;
    if ((engine->columns & columns) == columns) {
        StoreState state = 0;
        TRY(store_state(store, &state, error));
        if (state == engine->state)
            return TRAJDB_OK;
    }
    engine->columns = 0;
    drop_blocks(engine);
    drop_pair_packer(engine);
    tracks_free(&engine->set);
    TRY(store_load(store, columns, pool, &engine->set, &engine->state, error));
    TRY(tracks_count_words(&engine->set, &engine->word_points, error));
    engine->defaults = default_params(&engine->set, &engine->word_points);
    engine->long_tracks = find_long_tracks(&engine->set);
    engine->columns = columns;
    return TRAJDB_OK;
}

Status engine_open_pair_packer(Engine *engine, bool use_idf, Error *error) {
    if (engine->pair_packer.set && engine->pair_packer_has_idf == use_idf)
        return TRAJDB_OK;
    drop_pair_packer(engine);
    engine->pair_packer_has_idf = use_idf;
    const Status status =
        packer_open(&engine->pair_packer, &engine->set, engine_vocabulary(engine, use_idf), error);
    if (status != TRAJDB_OK)
        drop_pair_packer(engine);
    return status;
}

// The CPU takes any blocks, so those of an open GPU serve both.
static BlockLimits limits_for(const Engine *engine, const Workload *work) {
    BlockLimits limits = engine->gpu.backend ? engine->gpu.backend->block_limits : USUAL_LIMITS;
    limits.trajectories = MIN(limits.trajectories, USUAL_LIMITS.trajectories);
    limits.slots = MIN(limits.slots, USUAL_LIMITS.slots);
    limits.terms = MIN(limits.terms, USUAL_LIMITS.terms);
    limits.table_places = MIN(limits.table_places, USUAL_LIMITS.table_places);
    limits.counts_runs = limits.streamed_bytes != SIZE_MAX && is_distance(work->params.measure);
    limits.giant_points = engine_giant_rule(engine, work->params.measure).stored_points;
    return limits;
}

static bool are_same_sizes(BlockLimits a, BlockLimits b) {
    return a.trajectories == b.trajectories && a.slots == b.slots && a.terms == b.terms &&
           a.table_places == b.table_places && a.streamed_bytes == b.streamed_bytes &&
           a.counts_runs == b.counts_runs;
}

static bool is_packed_for(const Engine *engine, const Workload *work, bool use_idf) {
    const BlockLimits limits = limits_for(engine, work);
    bool suits = engine->is_packed && engine->packed.limits.giant_points == limits.giant_points &&
                 (!engine->gpu.backend || are_same_sizes(engine->packed.limits, limits)) &&
                 (engine->packed_with_idf == use_idf || is_distance(work->params.measure)) &&
                 (work->demand.refines_all || engine->packed.track_count == work->tracks.count);
    for (size_t i = 0; suits && i < work->tracks.count; i++)
        suits = packed_holds(&engine->packed, work->tracks.items[i]);
    return suits;
}

static Status pack(Engine *engine, const Workload *work, bool use_idf, Pool *pool, Error *error) {
    if (!is_packed_for(engine, work, use_idf)) {
        drop_blocks(engine);
        TRY(packed_build(&engine->packed, engine_vocabulary(engine, use_idf), &work->tracks,
                         limits_for(engine, work), pool, error));
        engine->is_packed = true;
        engine->packed_with_idf = use_idf;
    }
    if (!is_distance(work->params.measure) || packed_has_all_runs(&engine->packed))
        return TRAJDB_OK;
    unload(&engine->gpu);
    return packed_add_runs(&engine->packed, pool, error);
}

static Status discard_matches(void *context, size_t query, Match *matches, size_t count, Error *error) {
    (void)context, (void)query, (void)matches, (void)count, (void)error;
    return TRAJDB_OK;
}

// CUDA loads each kernel at its first use. Queries for a shortest track do that, and show that the device
// works while there is still time to choose another.
static Status try_out(Engine *engine, Backend *backend, const Workload *work, Error *error) {
    if (engine->packed.blocks.count == 0 || engine->packed.blocks.items[0].is_giant)
        return TRAJDB_OK;
    const StatInfoTable *members = &engine->packed.blocks.items[0].stat;
    TopkRequest request = {
        .queries = {&engine->packed.packer, &members->trajectory[members->count - 1], 1, 0},
        .params = work->params,
        .k = 1,
        .least_merit = worst_merit(work->params.measure),
        .sink = discard_matches,
        .method = {PRUNE_NEVER, work->method.kernel}};
    WorkReport ignored = {0};
    // A distance's scan has no kernel that its pruned search lacks.
    if (work->method.pruning == PRUNE_NEVER || !is_distance(work->params.measure))
        TRY(topk_run(&engine->packed, backend, &request, &ignored, error));
    request.method.pruning = PRUNE_ALWAYS;
    return work->method.pruning == PRUNE_NEVER
               ? TRAJDB_OK
               : topk_run(&engine->packed, backend, &request, &ignored, error);
}

static Status load(Engine *engine, Device *device, const Workload *work, Pool *pool, Monitor *monitor,
                   Error *error) {
    Backend *backend = device->backend;
    backend->pool = pool;
    backend->monitor = monitor;
    if (device->is_loaded)
        return TRAJDB_OK;
    TRY(backend->ops->load(backend, engine->packed.blocks.items, engine->packed.blocks.count, error));
    if (backend->can.needs_warm_up)
        TRY(try_out(engine, backend, work, error));
    device->is_loaded = true;
    return TRAJDB_OK;
}

static Status start_gpu(Engine *engine, const trajdb_query_options *options, const Workload *work, Pool *pool,
                        Monitor *monitor, Error *error) {
    if (options->gpu_index != engine->gpu_request.index ||
        options->gpu_memory != engine->gpu_request.memory_bytes || gpu_is_inherited())
        close_device(&engine->gpu);
    engine->gpu_request = (GpuRequest){.index = options->gpu_index, .memory_bytes = options->gpu_memory};
    if (!engine->gpu.backend)
        TRY(gpu_backend_open(engine->gpu_request, &engine->gpu.backend, error));
    TRY(pack(engine, work, !options->no_idf, pool, error));
    const Status status = load(engine, &engine->gpu, work, pool, monitor, error);
    if (status != TRAJDB_OK)
        close_device(&engine->gpu);
    return status;
}

static bool wants_gpu(const Engine *engine, trajdb_device device, const Workload *work, const Pool *pool) {
    if (device != TRAJDB_DEVICE_AUTO)
        return device == TRAJDB_DEVICE_GPU;
    const Devices devices = {&CPU_COSTS, CPU_CAPABILITIES, pool_threads(pool), engine->gpu.is_loaded};
    return !engine->gpu_is_unusable &&
           gpu_looks_faster(&engine->packed, work->params, work->method.pruning, work->demand, devices);
}

Status engine_give_up_gpu(Engine *engine, const trajdb_query_options *options, const Workload *work,
                          const Monitor *monitor, Error *error) {
    close_device(&engine->gpu);
    if (options->device != TRAJDB_DEVICE_AUTO)
        return gpu_unusable(error, work->method.kernel);
    // A machine that simply has none needs no warning.
    if (error->status == TRAJDB_GPU_ERROR)
        monitor_warn(monitor, "using the CPU, since the GPU cannot be used: %s", error->message);
    engine->gpu_is_unusable = true;
    return TRAJDB_OK;
}

Status engine_start(Engine *engine, const trajdb_query_options *options, const Workload *work, Pool *pool,
                    Monitor *monitor, Backend **backend, Error *error) {
    // A GPU that is asked for says first how large the blocks may be.
    if (options->device != TRAJDB_DEVICE_GPU)
        TRY(pack(engine, work, !options->no_idf, pool, error));
    if (wants_gpu(engine, options->device, work, pool)) {
        const Status status = start_gpu(engine, options, work, pool, monitor, error);
        *backend = engine->gpu.backend;
        if (status != TRAJDB_NO_GPU && status != TRAJDB_GPU_ERROR)
            return status;
        TRY(engine_give_up_gpu(engine, options, work, monitor, error));
    }
    if (!engine->cpu.backend)
        TRY(cpu_backend_open(NULL, &engine->cpu.backend, error));
    *backend = engine->cpu.backend;
    return load(engine, &engine->cpu, work, pool, monitor, error);
}

void engine_free(Engine *engine) {
    close_device(&engine->cpu);
    close_device(&engine->gpu);
    drop_blocks(engine);
    drop_pair_packer(engine);
    tracks_free(&engine->set);
    ARRAY_FREE(engine->word_points);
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
