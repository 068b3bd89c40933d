#include "api/query_run.h"

// A query by the index reads about so many tracks for each match, and a few more. Reading tracks one by one
// pays for up to this share of them.
enum { TRACKS_PER_MATCH = 4, SPARE_MATCHES = 20, LARGEST_SHARE = 8 };

// While a call reads tracks as it goes, it keeps writers waiting. Refining so many pairs of points takes a
// second or two.
#define MOST_POINT_PAIRS_UNDER_LOCK 4e9

static bool goes_by_the_index(const QueryCall *call) {
    return !call->demand.refines_all && call->method.pruning != PRUNE_NEVER &&
           index_applies(call->params, call->demand.has_words) && !call->db->engine.corpus.lacks_summaries;
}

static Packing packing_of(const QueryCall *call) {
    return (Packing){call->params, !call->options.no_idf,
                     is_distance(call->params.measure) || goes_by_the_index(call)};
}

static bool reads_as_it_goes(const QueryCall *call) {
    const Engine *engine = &call->db->engine;
    const Bulk partners = corpus_bulk(&engine->corpus);
    const double candidates = (call->demand.matches + SPARE_MATCHES) * TRACKS_PER_MATCH;
    const double points =
        candidates * partners.points / fmax(partners.tracks, 1) + (double)engine->long_tracks.most_points;
    return goes_by_the_index(call) && call->demand.queries * candidates * LARGEST_SHARE < partners.tracks &&
           call->demand.query_points * points < MOST_POINT_PAIRS_UNDER_LOCK;
}

static Status supply(void *context, const U32s *tracks, Error *error) {
    QueryCall *call = context;
    Engine *engine = &call->db->engine;
    const double until_now_ms = clock_ms() - call->load_ms;
    TRY(engine_pack(engine, tracks, packing_of(call), call->pool, error));
    TRY(device_load(call->device, &engine->corpus.packed, error));
    call->load_ms = clock_ms() - until_now_ms;
    return TRAJDB_OK;
}

static void finish_supply(void *context) {
    engine_let_go(&((QueryCall *)context)->db->engine);
}

static Status start_on(QueryCall *call, Device *device, Error *error) {
    Engine *engine = &call->db->engine;
    Corpus *corpus = &engine->corpus;
    call->device = device;
    device->backend->pool = call->pool;
    device->backend->monitor = &call->db->monitor;
    corpus->supplier = (Supplier){supply, finish_supply, call};
    TRY(engine_prepare_blocks(engine, packing_of(call), call->pool, error));
    if (!reads_as_it_goes(call))
        TRY(corpus_finish_supply(corpus, true, error));
    TRY(device_load(device, &corpus->packed, error));
    if (goes_by_the_index(call))
        TRY(index_update(&corpus->index, corpus->set, call->pool, error));
    return device_warm_up(device, corpus, call->params, call->method, error);
}

static bool wants_gpu(const QueryCall *call) {
    const Engine *engine = &call->db->engine;
    if (call->options.device != TRAJDB_DEVICE_AUTO)
        return call->options.device == TRAJDB_DEVICE_GPU;
    // A call that makes several searches stays on the GPU, so that its statistics name the right device.
    if (call->device == &engine->devices.gpu && !engine->devices.gpu_is_unusable)
        return true;
    const Hardware hardware = {&CPU_COSTS, CPU_CAPABILITIES, pool_threads(call->pool),
                               engine->devices.gpu.is_warm};
    return !engine->devices.gpu_is_unusable && gpu_looks_faster(corpus_bulk(&engine->corpus), call->params,
                                                                call->method.pruning, call->demand, hardware);
}

// After the GPU has failed with `error`: frees it, and fails too unless the options let the CPU take over.
static Status give_up_gpu(QueryCall *call, Error *error) {
    Devices *devices = &call->db->engine.devices;
    device_close(&devices->gpu);
    if (call->options.device != TRAJDB_DEVICE_AUTO)
        return gpu_unusable(error, call->method.kernel);
    // A machine that simply has none needs no warning.
    if (error->status == TRAJDB_GPU_ERROR)
        monitor_warn(&call->db->monitor, "using the CPU, since the GPU cannot be used: %s", error->message);
    devices->gpu_is_unusable = true;
    return TRAJDB_OK;
}

static Status start_gpu_or_cpu(QueryCall *call, Error *error) {
    Devices *devices = &call->db->engine.devices;
    if (wants_gpu(call)) {
        const GpuRequest request = {.index = call->options.gpu_index,
                                    .memory_bytes = call->options.gpu_memory};
        Status status = devices_open_gpu(devices, request, error);
        if (status == TRAJDB_OK)
            status = start_on(call, &devices->gpu, error);
        if (status != TRAJDB_NO_GPU && status != TRAJDB_GPU_ERROR)
            return status;
        TRY(give_up_gpu(call, error));
    }
    TRY(devices_open_cpu(devices, error));
    return start_on(call, &devices->cpu, error);
}

static Status start_device(QueryCall *call, Error *error) {
    const double until_now_ms = clock_ms() - call->load_ms;
    TRY(start_gpu_or_cpu(call, error));
    call->load_ms = clock_ms() - until_now_ms;
    return TRAJDB_OK;
}

Status query_run(QueryCall *call, const U32s *stored_queries, Status (*run)(void *context, Error *error),
                 void *context, Error *error) {
    // Loading the partners first spares most queries from being read one by one.
    if (!reads_as_it_goes(call))
        TRY(query_load(call, call->db, &call->db->engine.corpus.partners, error));
    if (stored_queries)
        TRY(query_load(call, call->db, stored_queries, error));
    TRY(start_device(call, error));
    call->results = call->results_of_first_attempt = 0;
    const Status status = run(context, error);
    if (status != TRAJDB_GPU_ERROR)
        return status;
    TRY(give_up_gpu(call, error));
    call->results_of_first_attempt = call->results;
    call->results = 0;
    call->report = (WorkReport){0};
    TRY(start_device(call, error));
    return run(context, error);
}
