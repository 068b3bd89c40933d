// What a handle keeps between queries: the database in memory, its blocks, and the devices that hold them.
#pragma once

#include "query/search/topk.h"
#include "query/strategy/device_choice.h"
#include "query/strategy/giants.h"
#include "store/store.h"

typedef struct Device {
    Backend *backend;
    bool is_loaded; // with the engine's present blocks
} Device;

// A zeroed engine is empty and valid.
typedef struct Engine {
    unsigned columns; // of the set; 0 if there is none
    StoreState state;
    TrackSet set;
    U64s word_points;
    Params defaults;
    LongTracks long_tracks;

    bool is_packed, packed_with_idf;
    Packed packed;

    bool pair_packer_has_idf;
    Packer pair_packer; // for single pairs, which need no blocks of the database

    Device cpu, gpu;
    GpuRequest gpu_request;
    bool gpu_is_unusable; // so the automatic choice does not try it again
} Engine;

// Reads what scoring needs and these StoreColumns, unless the engine has them as they now are.
Status engine_refresh(Engine *engine, Store *store, unsigned extra_columns, Pool *pool, Error *error);

// Opens `pair_packer`, unless it is open with the same use of idf.
Status engine_open_pair_packer(Engine *engine, bool use_idf, Error *error);

static inline Vocabulary engine_vocabulary(const Engine *engine, bool use_idf) {
    return (Vocabulary){&engine->set, &engine->word_points, use_idf};
}

static inline GiantRule engine_giant_rule(const Engine *engine, const Measure *measure) {
    return giant_rule(engine->long_tracks, measure);
}

// What packing and the choice of a device go by.
typedef struct Workload {
    U32s tracks; // that the queries meet, ascending
    Params params;
    Method method;
    Demand demand; // if it refines all, then other tracks may be packed too
} Workload;

// Packs the tracks and loads them on the device that the options ask for, or that suits the work.
// The back end borrows `pool` and `monitor` until the next call of this.
Status engine_start(Engine *engine, const trajdb_query_options *options, const Workload *work, Pool *pool,
                    Monitor *monitor, Backend **backend, Error *error);

// After the GPU has failed with `error`: frees it, and fails too unless the options let the CPU take over.
Status engine_give_up_gpu(Engine *engine, const trajdb_query_options *options, const Workload *work,
                          const Monitor *monitor, Error *error);

void engine_free(Engine *engine);

// Puts the failure to start a GPU in the words that suit an explicit request for one.
Status gpu_unusable(Error *error, Kernel kernel);

Status check_device(trajdb_device device, Error *error);
