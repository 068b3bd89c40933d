#include "store/segment.h"

static Status read_set(Pages *pages, unsigned parts, const StringList *only_ids, TrackSet *set,
                       Error *error) {
    TRY(store_begin_read(pages->store, error));
    TRY(manifest_read(pages->store, pages->manifest, error));
    return set ? segments_read(pages, parts, only_ids, set, error) : TRAJDB_OK;
}

Status store_read(Store *store, unsigned parts, const StringList *only_ids, TrackSet *set, StoreState *state,
                  Error *error) {
    Manifest manifest = {0};
    Pages pages = {.store = store, .manifest = &manifest};
    const Status status = read_set(&pages, parts, only_ids, set, error);
    if (state)
        *state = manifest.state;
    pages_free(&pages);
    manifest_free(&manifest);
    return store_end(store, status, error);
}

Status store_state(Store *store, StoreState *state, Error *error) {
    return store_read(store, 0, NULL, NULL, state, error);
}

static Status choose_new_tracks(const TrackSet *set, const TrackSet *stored, U32s *chosen, StoreAdded *added,
                                Error *error) {
    for (uint32_t track = 0; track < set->tracks.count; track++) {
        const Text id = strings_at(&set->ids, track);
        const uint32_t namesake = strings_find(&stored->ids, id.bytes);
        if (namesake == NO_NUMBER) {
            TRY(ARRAY_PUSH(*chosen, track, error));
            added->trajectories++;
            added->points += set->tracks.items[track].point_count;
        } else if (tracks_equal(set, track, stored, namesake)) {
            added->unchanged++;
        } else {
            return FAIL(error, TRAJDB_CONFLICT,
                        "trajectory '%s' is already stored with different points, so nothing was added; give "
                        "the new one another id, or use another --db",
                        excerpt(id).string);
        }
    }
    return TRAJDB_OK;
}

static Status find_new_tracks(Pages *pages, const TrackSet *set, U32s *chosen, StoreAdded *added,
                              Error *error) {
    TrackSet stored = {0};
    Status status = segments_read(pages, READ_POINTS | READ_TIMES | READ_LABELS, &set->ids, &stored, error);
    if (status == TRAJDB_OK)
        status = choose_new_tracks(set, &stored, chosen, added, error);
    tracks_free(&stored);
    return status;
}

static Status add_set(Pages *pages, const TrackSet *set, Pool *pool, U32s *chosen, StoreAdded *added,
                      Error *error) {
    Store *store = pages->store;
    bool created = false;
    TRY(store_begin_write(store, &created, error));
    if (created)
        manifest_create(pages->manifest);
    else
        TRY(manifest_read(store, pages->manifest, error));
    TRY(find_new_tracks(pages, set, chosen, added, error));
    if (chosen->count > 0)
        TRY(segment_write(pages, set, chosen, pool, error));
    if (chosen->count > 0 || created)
        TRY(manifest_write(store, pages->manifest, error));
    return monitor_poll(store->monitor, error);
}

Status store_add(Store *store, const TrackSet *set, Pool *pool, StoreAdded *added, Error *error) {
    Manifest manifest = {0};
    Pages pages = {.store = store, .manifest = &manifest};
    U32s chosen = {0};
    *added = (StoreAdded){0};
    const Status status = add_set(&pages, set, pool, &chosen, added, error);
    ARRAY_FREE(chosen);
    pages_free(&pages);
    manifest_free(&manifest);
    return store_end(store, status, error);
}
