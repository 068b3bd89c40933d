#include "store/load.h"

#include "base/chores.h"
#include "store/cache.h"
#include "store/pages.h"
#include "store/part_codec.h"

typedef struct Fetched {
    const Part *part;
    size_t first_page, end_page, first_byte; // among the load's frames
    Counts before;
} Fetched;

typedef struct Load {
    unsigned columns;
    TrackSet *set;
    ARRAY(Fetched) parts;
    Frames frames; // of all parts, since one large allocation takes far fewer page faults than many small
    Counts total;
    PartCodec *codecs; // for each thread
} Load;

static Status fetch_parts(Load *load, Store *store, const PartList *parts, Error *error) {
    for (size_t i = 0; i < parts->count; i++) {
        Fetched fetched = {parts->items[i].part, strings_count(&load->frames), 0, load->frames.bytes.count,
                           load->total};
        TRY(pages_fetch_more(store, fetched.part, load->columns, &load->frames, error));
        fetched.end_page = strings_count(&load->frames);
        TRY(ARRAY_PUSH(load->parts, fetched, error));
        counts_add(&load->total, &parts->items[i].part->count);
    }
    return TRAJDB_OK;
}

static Status decode_part(void *context, size_t number, unsigned worker, Error *error) {
    Load *load = context;
    const Fetched *fetched = &load->parts.items[number];
    // The part's pages become a list of their own, in the load's memory.
    Frames own = {0};
    if (fetched->end_page > fetched->first_page) {
        own.bytes.items = load->frames.bytes.items + fetched->first_byte;
        own.ends.items = load->frames.ends.items + fetched->first_page;
    }
    for (; own.ends.count < fetched->end_page - fetched->first_page; own.ends.count++)
        own.ends.items[own.ends.count] -= fetched->first_byte;
    return part_decode(&load->codecs[worker], fetched->part, &own, load->columns, load->set, &fetched->before,
                       error);
}

static Status decode_parts(Load *load, Pool *pool, Error *error) {
    TRY(part_make_room(load->set, &load->total, load->columns, error));
    TRY(ALLOCATE(load->codecs, pool_threads(pool), error));
    return chores_run(pool, load->parts.count, decode_part, load, error);
}

static void load_free(Load *load, const Pool *pool) {
    strings_free(&load->frames);
    for (size_t i = 0; load->codecs && i < pool_threads(pool); i++)
        part_codec_free(&load->codecs[i]);
    ARRAY_FREE(load->parts);
    free(load->codecs);
}

Status load_parts(Store *store, const PartList *parts, unsigned columns, bool lets_go, Pool *pool,
                  TrackSet *set, Error *error) {
    Load load = {.columns = columns, .set = set};
    Status status = fetch_parts(&load, store, parts, error);
    if (status == TRAJDB_OK && lets_go)
        status = store_commit(store, error);
    if (status == TRAJDB_OK)
        status = decode_parts(&load, pool, error);
    load_free(&load, pool);
    return status;
}

static Status load_up_to(Store *store, const Manifest *manifest, PartKind last, unsigned columns, Pool *pool,
                         TrackSet *set, Error *error) {
    PartList parts = {0};
    Status status = TRAJDB_OK;
    for (PartKind kind = 0; kind <= last; kind++)
        for (size_t i = 0; status == TRAJDB_OK && i < manifest->parts[kind].count; i++)
            status = ARRAY_PUSH(parts, (PartChoice){&manifest->parts[kind].items[i]}, error);
    if (status == TRAJDB_OK)
        status = load_parts(store, &parts, columns, last == PART_TAIL, pool, set, error);
    ARRAY_FREE(parts);
    return status;
}

Status load_dictionary(Store *store, const Manifest *manifest, Pool *pool, TrackSet *set, Error *error) {
    return load_up_to(store, manifest, PART_PLACES, READ_CONTENT, pool, set, error);
}

// Copies the track's points and then the tail's to the end of the set's.
static Status join_tail(TrackSet *set, Track *track, Track tail, unsigned columns, Error *error) {
    const size_t first = MAX(set->point_place.count, set->point_time.count);
    const Track pieces[] = {*track, tail};
    *track = (Track){first, track->point_count + tail.point_count, tail.summary, tail.radius_m};
    if (track->point_count > MAX_TRACK_POINTS)
        return DAMAGED(error, "a tail is too long");
    if (columns & READ_POINTS)
        TRY(ARRAY_RESIZE(set->point_place, first + track->point_count, error));
    if (columns & READ_TIMES)
        TRY(ARRAY_RESIZE(set->point_time, first + track->point_count, error));
    for (size_t i = 0, at = first; i < COUNT_OF(pieces); at += pieces[i++].point_count) {
        if (columns & READ_POINTS)
            memcpy(set->point_place.items + at, set->point_place.items + pieces[i].first_point,
                   pieces[i].point_count * sizeof(uint32_t));
        if (columns & READ_TIMES)
            memcpy(set->point_time.items + at, set->point_time.items + pieces[i].first_point,
                   pieces[i].point_count * sizeof(int64_t));
    }
    return TRAJDB_OK;
}

// The set's tracks from `first_tail` on are tails. `tails` is scratch.
static Status sort_and_join(TrackSet *set, size_t first_tail, unsigned columns, TrackSet *tails,
                            Error *error) {
    for (size_t i = first_tail; i < set->tracks.count; i++) {
        TRY(strings_add(&tails->ids, strings_at(&set->ids, i), error));
        TRY(ARRAY_PUSH(tails->tracks, set->tracks.items[i], error));
    }
    set->tracks.count = set->ids.ends.count = first_tail;
    set->ids.bytes.count = first_tail == 0 ? 0 : set->ids.ends.items[first_tail - 1];
    TRY(tracks_sort(set, error));
    TRY(tracks_sort_ids(tails, error));
    for (size_t i = 0; i < tails->tracks.count; i++) {
        const uint32_t track = strings_find(&set->ids, strings_at(&tails->ids, i).bytes);
        if (track == NO_NUMBER)
            return DAMAGED(error, "a tail belongs to no trajectory");
        TRY(join_tail(set, &set->tracks.items[track], tails->tracks.items[i], columns, error));
    }
    return TRAJDB_OK;
}

Status load_tracks(Store *store, const Manifest *manifest, unsigned columns, Pool *pool, TrackSet *set,
                   Error *error) {
    TRY(monitor_progress(store->monitor, "loading", 0, 0, error));
    TRY(load_up_to(store, manifest, PART_TAIL, columns, pool, set, error));
    TrackSet tails = {0};
    const Status status = sort_and_join(set, stored_tracks(manifest), columns, &tails, error);
    tracks_free(&tails);
    return status;
}

Status store_load(Store *store, unsigned columns, Pool *pool, TrackSet *set, Error *error) {
    const Manifest *manifest = NULL;
    Status status = cache_begin_reading(store, &manifest, error);
    if (status == TRAJDB_OK)
        status = load_tracks(store, manifest, columns, pool, set, error);
    return store_end(store, status, error);
}

Status store_state(Store *store, StoreState *state, Error *error) {
    Status status = store_begin(store, ACCESS_READ, error);
    if (status == TRAJDB_OK)
        status = manifest_read_state(store, state, error);
    return store_end(store, status, error);
}
