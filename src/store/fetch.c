// Reading some trajectories, or all that are sound, from a file that may be damaged and may be larger than
// memory.
#include "store/cache.h"
#include "store/roster.h"
#include "store/snapshot.h"

typedef struct Fetch {
    Store store; // a transaction of its own, so that the visitor may use the handle's store
    const Manifest *manifest;
    FetchRequest request;
    bool may_lack_ids; // since they come from `prepare`

    Roster roster;
    Losses losses;
    size_t tracks_read;
    Status visitors_status;
} Fetch;

static Status explain_loss(const Fetch *fetch, Error *error) {
    const Losses *both[] = {&fetch->roster.losses, &fetch->losses};
    for (size_t list = 0; list < COUNT_OF(both); list++)
        for (size_t i = 0; i < strings_count(&both[list]->ids); i++)
            if (strings_at(&both[list]->ids, i).length > 0)
                return DAMAGED(error, "%s, so trajectory '%s' cannot be read",
                               strings_at(&both[list]->reasons, i).bytes,
                               excerpt(strings_at(&both[list]->ids, i)).string);
    TRY(error_pass_on(&fetch->manifest->damage, error));
    return DAMAGED(error, "%s", strings_at(&both[strings_count(&both[0]->ids) == 0]->reasons, 0).bytes);
}

static bool has_met_damage(const Fetch *fetch) {
    return fetch->manifest->damage.status != TRAJDB_OK ||
           strings_count(&fetch->roster.losses.ids) + strings_count(&fetch->losses.ids) > 0;
}

// Decides whether so many tracks will do.
static Status judge(Fetch *fetch, size_t track_count, Error *error) {
    const bool lacks_some = fetch->request.ids && track_count < strings_count(fetch->request.ids);
    if (lacks_some && !has_met_damage(fetch) && !fetch->may_lack_ids)
        return FAIL(error, TRAJDB_NOT_FOUND, "some of the ids are not stored");
    if (!has_met_damage(fetch) || (fetch->request.ids && !lacks_some))
        return TRAJDB_OK;
    const Status loss = explain_loss(fetch, error);
    if (!fetch->request.skips_damage)
        return loss;
    if (track_count == 0)
        return store_beyond_saving(&fetch->store, error);
    monitor_warn(fetch->store.monitor,
                 "%s is damaged, and only what is sound was read: %s; 'trajdb check' lists what is lost",
                 fetch->store.path, error->message);
    return TRAJDB_OK;
}

static Status read_portion(Fetch *fetch, Gatherer *gatherer, bool visits, Error *error) {
    const StringList *ids = NULL;
    TRY(roster_next(&fetch->roster, &ids, error));
    TRY(gather_stored(gatherer, ids, error));
    gather_finish(gatherer);
    const Status sorted = tracks_sort_ids(&gatherer->set, error);
    if (sorted != TRAJDB_BAD_DATABASE || !fetch->manifest->has_strangers)
        TRY(sorted);
    fetch->tracks_read += gatherer->set.tracks.count;
    if (fetch->roster.is_one_portion) {
        TRY(store_commit(&fetch->store, error));
        TRY(judge(fetch, fetch->tracks_read, error));
    }
    if (visits)
        fetch->visitors_status =
            fetch->request.visit(fetch->request.context, &gatherer->set,
                                 MAX(fetch->roster.set.tracks.count, fetch->tracks_read), error);
    return fetch->visitors_status;
}

// Without `bears_damage`, any damage fails.
static Status read_portions(Fetch *fetch, bool bears_damage, bool visits, Error *error) {
    for (fetch->roster.next = fetch->tracks_read = 0; roster_has_next(&fetch->roster);) {
        Gatherer gatherer = {.store = &fetch->store,
                             .manifest = fetch->manifest,
                             .columns = fetch->request.columns,
                             .losses = bears_damage ? &fetch->losses : NULL};
        const Status status = read_portion(fetch, &gatherer, visits, error);
        gather_free(&gatherer);
        TRY(status);
    }
    return TRAJDB_OK;
}

// A visitor may be slow, and should not keep writers waiting. A damaged file is read under its lock all the
// same, once to find what is lost and once for the visitor.
static Status read_several_portions(Fetch *fetch, Error *error) {
    Status copied = TRAJDB_BAD_DATABASE;
    if (!has_met_damage(fetch)) {
        TRY(judge(fetch, fetch->roster.set.tracks.count, error));
        copied = snapshot_take(&fetch->store, fetch->manifest, fetch->request.ids,
                               fetch->request.columns | READ_TRACKS, error);
    }
    if (copied == TRAJDB_OK) {
        TRY(read_portions(fetch, fetch->request.skips_damage, true, error));
        return judge(fetch, fetch->tracks_read, error);
    }
    if (copied == TRAJDB_IO_ERROR)
        monitor_warn(fetch->store.monitor,
                     "changes must wait until this read is done, since it cannot use %s", error->message);
    else if (copied != TRAJDB_BAD_DATABASE)
        return copied;
    TRY(read_portions(fetch, true, false, error));
    TRY(judge(fetch, fetch->tracks_read, error));
    return read_portions(fetch, true, true, error);
}

static Status read_all(Fetch *fetch, Error *error) {
    Store *store = &fetch->store;
    TRY(store_begin(store, ACCESS_SALVAGE, error));
    TRY(cache_manifest(store, &fetch->manifest, error));
    if (fetch->manifest->has_strangers && !fetch->request.skips_damage)
        return error_pass_on(&fetch->manifest->damage, error);
    const StringList *only = NULL;
    TRY(fetch->request.prepare(fetch->request.context, store, &only, error));
    fetch->may_lack_ids = only != NULL;
    fetch->request.ids = only ? only : fetch->request.ids;
    TRY(roster_open(&fetch->roster, store, fetch->manifest, fetch->request.ids, error));
    return fetch->roster.is_one_portion ? read_portions(fetch, true, true, error)
                                        : read_several_portions(fetch, error);
}

Status store_fetch(Store *store, FetchRequest request, Error *error) {
    Fetch fetch = {.store = store_twin(store), .request = request};
    fetch.request.columns |= READ_POINTS | READ_TIMES;
    fetch.store.cache = store->cache;
    store->cache = NULL;
    Status status = read_all(&fetch, error);
    if (fetch.visitors_status == TRAJDB_OK)
        status = store_end(&fetch.store, status, error);
    store_disconnect(&fetch.store);
    roster_free(&fetch.roster);
    losses_free(&fetch.losses);
    cache_free(store->cache);
    store->cache = fetch.store.cache;
    return status;
}
