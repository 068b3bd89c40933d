// Reading some trajectories, or all that are sound, from a file that may be damaged.
#include "store/gather.h"

#include "store/connection.h"

static Status explain_loss(const Gatherer *gatherer, Error *error) {
    const Losses *losses = gatherer->losses;
    for (size_t i = 0; i < strings_count(&losses->ids); i++)
        if (strings_at(&losses->ids, i).length > 0)
            return DAMAGED(error, "%s, so trajectory '%s' cannot be read",
                           strings_at(&losses->reasons, i).bytes,
                           excerpt(strings_at(&losses->ids, i)).string);
    TRY(error_pass_on(&gatherer->manifest->damage, error));
    return DAMAGED(error, "%s", strings_at(&losses->reasons, 0).bytes);
}

static Status fetch(Gatherer *gatherer, Manifest *manifest, const StringList *ids, bool skips_damage,
                    Error *error) {
    Store *store = gatherer->store;
    TRY(store_begin(store, ACCESS_SALVAGE, error));
    TRY(manifest_salvage(store, manifest, error));
    if (manifest->has_strangers && !skips_damage)
        return error_pass_on(&manifest->damage, error);
    TRY(gather_stored(gatherer, ids, error));
    const Status sorted = tracks_sort_ids(&gatherer->set, error);
    if (sorted != TRAJDB_BAD_DATABASE || !manifest->has_strangers)
        TRY(sorted);
    const bool lacks_some = ids && gatherer->set.tracks.count < strings_count(ids);
    const bool is_damaged = manifest->damage.status != TRAJDB_OK || strings_count(&gatherer->losses->ids) > 0;
    if (lacks_some && !is_damaged)
        return FAIL(error, TRAJDB_NOT_FOUND, "some of the ids are not stored");
    if (is_damaged && (lacks_some || !ids)) {
        const Status loss = explain_loss(gatherer, error);
        if (!skips_damage)
            return loss;
        if (gatherer->set.tracks.count == 0)
            return store_beyond_saving(store, error);
        monitor_warn(store->monitor,
                     "%s is damaged, and only what is sound was read: %s; 'trajdb check' lists what "
                     "is lost",
                     store->path, error->message);
    }
    return TRAJDB_OK;
}

Status store_fetch(Store *store, const StringList *ids, bool with_terms, bool skips_damage, TrackSet *set,
                   Error *error) {
    Manifest manifest = {0};
    Losses losses = {0};
    Gatherer gatherer = {.store = store, .manifest = &manifest, .with_terms = with_terms, .losses = &losses};
    const Status status = fetch(&gatherer, &manifest, ids, skips_damage, error);
    gather_finish(&gatherer);
    *set = gatherer.set;
    losses_free(&losses);
    manifest_free(&manifest);
    return store_end(store, status, error);
}
