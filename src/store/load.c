#include "store/load.h"

#include "base/chores.h"
#include "store/connection.h"
#include "store/pages.h"
#include "store/part_codec.h"

typedef struct Fetched {
    const Part *part;
    Frames frames;
    Counts before;
} Fetched;

typedef struct Load {
    unsigned columns;
    TrackSet *set;
    ARRAY(Fetched) parts;
    Counts total;
    PartCodec *codecs; // for each thread
} Load;

static Status fetch_parts(Load *load, Store *store, const Manifest *manifest, PartKind last, Error *error) {
    for (PartKind kind = 0; kind <= last; kind++) {
        const Parts *parts = &manifest->parts[kind];
        for (size_t i = 0; i < parts->count; i++) {
            TRY(ARRAY_PUSH(load->parts, ((Fetched){.part = &parts->items[i], .before = load->total}), error));
            TRY(pages_fetch(store, &parts->items[i], load->columns,
                            &load->parts.items[load->parts.count - 1].frames, error));
            counts_add(&load->total, &parts->items[i].count);
        }
    }
    return TRAJDB_OK;
}

static Status decode_part(void *context, size_t number, unsigned worker, Error *error) {
    Load *load = context;
    Fetched *fetched = &load->parts.items[number];
    const Status status = part_decode(&load->codecs[worker], fetched->part, &fetched->frames, load->columns,
                                      load->set, &fetched->before, error);
    strings_free(&fetched->frames);
    return status;
}

static Status decode_parts(Load *load, Pool *pool, Error *error) {
    TRY(part_make_room(load->set, &load->total, load->columns, error));
    TRY(ALLOCATE(load->codecs, pool_threads(pool), error));
    return chores_run(pool, load->parts.count, decode_part, load, error);
}

static void load_free(Load *load, const Pool *pool) {
    for (size_t i = 0; i < load->parts.count; i++)
        strings_free(&load->parts.items[i].frames);
    for (size_t i = 0; load->codecs && i < pool_threads(pool); i++)
        part_codec_free(&load->codecs[i]);
    ARRAY_FREE(load->parts);
    free(load->codecs);
}

Status load_dictionary(Store *store, const Manifest *manifest, Pool *pool, TrackSet *set, Error *error) {
    Load load = {.columns = READ_ALL, .set = set};
    Status status = fetch_parts(&load, store, manifest, PART_PLACES, error);
    if (status == TRAJDB_OK)
        status = decode_parts(&load, pool, error);
    load_free(&load, pool);
    return status;
}

static Status load_all(Load *load, Store *store, Manifest *manifest, Pool *pool, Error *error) {
    TRY(monitor_progress(store->monitor, "loading", 0, 0, error));
    TRY(store_begin(store, ACCESS_READ, error));
    TRY(manifest_read(store, manifest, error));
    TRY(fetch_parts(load, store, manifest, PART_LOOSE, error));
    TRY(store_commit(store, error));
    TRY(decode_parts(load, pool, error));
    return tracks_sort(load->set, error);
}

Status store_load(Store *store, unsigned columns, Pool *pool, TrackSet *set, StoreState *state,
                  Error *error) {
    Manifest manifest = {0};
    Load load = {.columns = columns, .set = set};
    const Status status = load_all(&load, store, &manifest, pool, error);
    if (state)
        *state = manifest.state;
    load_free(&load, pool);
    manifest_free(&manifest);
    return store_end(store, status, error);
}

Status store_state(Store *store, StoreState *state, Error *error) {
    Status status = store_begin(store, ACCESS_READ, error);
    if (status == TRAJDB_OK)
        status = manifest_read_state(store, state, error);
    return store_end(store, status, error);
}
