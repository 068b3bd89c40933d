#include "store/load.h"

#include "base/chores.h"
#include "store/cache.h"
#include "store/pages.h"
#include "store/part_codec.h"

enum {
    // One thread fetches the next wave of parts while the others decode. Waves have about this size.
    WAVE_BYTES = 1 << 19,
    // If the lock is to be let go, each wave is so many times larger than the last, so that the fetching
    // hardly waits for the decoding.
    WAVE_GROWTH = 4,
    MOST_RESERVED_BYTES = 1 << 25,
    // The headers may lie, so the set gets room for at most so many times what the fetched pages bear out.
    TRUSTED_MULTIPLE = 64,
};

typedef struct Fetched {
    const Part *part;
    size_t first_page, end_page, first_byte; // among the wave's frames
    Counts before;
} Fetched;

typedef struct Wave {
    const struct Load *load;
    ARRAY(Fetched) parts;
    Frames frames; // of all its parts, since one large allocation takes far fewer page faults than many small
} Wave;

typedef struct Load {
    Store *store;
    const PartList *parts;
    unsigned columns;
    TrackSet *set;
    bool lets_go;
    size_t fetched_parts, wave_bytes;
    Counts fetched, claimed; // by the parts so far, and by the headers of all parts
    Wave waves[2];
    PartCodec *codecs; // for each thread
} Load;

static Status fetch_wave(Load *load, Wave *wave, Error *error) {
    wave->load = load;
    wave->parts.count = 0;
    strings_clear(&wave->frames);
    // Growing bit by bit would miss the huge pages. The last part takes the wave past its size.
    TRY(ARRAY_RESERVE(wave->frames.bytes, 2 * MIN(load->wave_bytes, MOST_RESERVED_BYTES), error));
    while (load->fetched_parts < load->parts->count && wave->frames.bytes.count < load->wave_bytes) {
        Fetched fetched = {load->parts->items[load->fetched_parts++].part, strings_count(&wave->frames), 0,
                           wave->frames.bytes.count, load->fetched};
        TRY(pages_fetch_more(load->store, fetched.part, load->columns, &wave->frames, error));
        fetched.end_page = strings_count(&wave->frames);
        TRY(ARRAY_PUSH(wave->parts, fetched, error));
        counts_add(&load->fetched, &fetched.part->count);
    }
    load->wave_bytes *= load->lets_go ? WAVE_GROWTH : 1;
    return load->lets_go && load->fetched_parts == load->parts->count ? store_commit(load->store, error)
                                                                      : TRAJDB_OK;
}

static Status decode_part(void *context, size_t number, unsigned worker, Error *error) {
    const Wave *wave = context;
    const Load *load = wave->load;
    const Fetched *fetched = &wave->parts.items[number];
    // The part's pages become a list of their own, in the wave's memory.
    Frames own = {0};
    if (wave->frames.ends.items) {
        own.bytes.items = wave->frames.bytes.items + fetched->first_byte;
        own.ends.items = wave->frames.ends.items + fetched->first_page;
        for (; own.ends.count < fetched->end_page - fetched->first_page; own.ends.count++)
            own.ends.items[own.ends.count] -= fetched->first_byte;
    }
    return part_decode(&load->codecs[worker], fetched->part, &own, load->columns, load->set, &fetched->before,
                       error);
}

static Status make_room(const Load *load, Error *error) {
    Counts room = load->claimed;
    for (size_t i = 0; i < COUNT_OF(room.of); i++)
        room.of[i] = MIN(room.of[i], TRUSTED_MULTIPLE * load->fetched.of[i]);
    return part_make_room(load->set, &room, load->columns, error);
}

static Status load_in_waves(Load *load, Pool *pool, Error *error) {
    for (size_t i = 0; i < load->parts->count; i++)
        counts_add(&load->claimed, &load->parts->items[i].part->count);
    TRY(ALLOCATE(load->codecs, pool_threads(pool), error));
    TRY(fetch_wave(load, load->waves, error));
    for (size_t turn = 0;; turn++) {
        Wave *wave = &load->waves[turn % 2];
        TRY(make_room(load, error));
        if (load->fetched_parts == load->parts->count)
            return chores_run(pool, wave->parts.count, decode_part, wave, error);
        Chores chores;
        chores_start(&chores, pool, wave->parts.count, decode_part, wave);
        TRY(chores_finish(&chores, fetch_wave(load, &load->waves[1 - turn % 2], error), error));
    }
}

Status load_parts(Store *store, const PartList *parts, unsigned columns, bool lets_go, Pool *pool,
                  TrackSet *set, Error *error) {
    Load load = {.store = store,
                 .parts = parts,
                 .columns = columns,
                 .set = set,
                 .lets_go = lets_go,
                 .wave_bytes = WAVE_BYTES};
    const Status status = load_in_waves(&load, pool, error);
    for (size_t i = 0; i < COUNT_OF(load.waves); i++) {
        ARRAY_FREE(load.waves[i].parts);
        strings_free(&load.waves[i].frames);
    }
    for (size_t i = 0; load.codecs && i < pool_threads(pool); i++)
        part_codec_free(&load.codecs[i]);
    free(load.codecs);
    return status;
}

static Status load_up_to(Store *store, const Manifest *manifest, PartKind last, unsigned columns,
                         bool lets_go, Pool *pool, TrackSet *set, Error *error) {
    PartList parts = {0};
    Status status = TRAJDB_OK;
    for (PartKind kind = 0; kind <= last; kind++)
        for (size_t i = 0; status == TRAJDB_OK && i < manifest->parts[kind].count; i++)
            status = ARRAY_PUSH(parts, (PartChoice){&manifest->parts[kind].items[i]}, error);
    if (status == TRAJDB_OK)
        status = load_parts(store, &parts, columns, lets_go, pool, set, error);
    ARRAY_FREE(parts);
    return status;
}

Status load_dictionary(Store *store, const Manifest *manifest, Pool *pool, TrackSet *set, Error *error) {
    return load_up_to(store, manifest, PART_PLACES, READ_CONTENT, false, pool, set, error);
}

// Copies the track's points and then the tail's to the end of the set's.
static Status join_tail(TrackSet *set, Track *track, Track tail, unsigned columns, Error *error) {
    const size_t first = MAX(set->point_place.count, set->point_time.count);
    const Track pieces[] = {*track, tail};
    *track =
        (Track){first, track->point_count + tail.point_count, tail.summary, tail.radius_m, tail.stamp, 0};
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
    TRY(tracks_sort_ids(set, error));
    TRY(tracks_sort_ids(tails, error));
    for (size_t i = 0; i < tails->tracks.count; i++) {
        const uint32_t track = strings_find(&set->ids, strings_at(&tails->ids, i).bytes);
        if (track == NO_NUMBER)
            return DAMAGED(error, "a tail belongs to no trajectory");
        TRY(join_tail(set, &set->tracks.items[track], tails->tracks.items[i], columns, error));
    }
    return TRAJDB_OK;
}

Status load_tracks(Store *store, const Manifest *manifest, unsigned columns, bool lets_go, Pool *pool,
                   TrackSet *set, Error *error) {
    TRY(monitor_progress(store->monitor, "loading", 0, 0, error));
    TRY(load_up_to(store, manifest, PART_TAIL, columns, lets_go, pool, set, error));
    TrackSet tails = {0};
    const Status status = sort_and_join(set, stored_tracks(manifest), columns, &tails, error);
    tracks_free(&tails);
    return status;
}

Status store_load(Store *store, unsigned columns, Pool *pool, TrackSet *set, Error *error) {
    const Manifest *manifest = NULL;
    Status status = cache_begin_reading(store, &manifest, error);
    if (status == TRAJDB_OK)
        status = load_tracks(store, manifest, columns, true, pool, set, error);
    if (status == TRAJDB_OK)
        status = tracks_sort(set, pool, error);
    return store_end(store, status, error);
}

Status store_state(Store *store, StoreState *state, Error *error) {
    Status status = store_begin(store, ACCESS_READ, error);
    if (status == TRAJDB_OK)
        status = manifest_read_state(store, state, error);
    return store_end(store, status, error);
}
