// What an ingest does to the file: it compares its tracks with the stored ones, and adds, replaces or
// appends.
#include "store/append.h"
#include "store/layout.h"
#include "store/remove.h"
#include "store/settle.h"
#include "store/tidy.h"

typedef struct Adding {
    Transaction transaction;
    const TrackSet *set;
    trajdb_if_stored if_stored;
    trajdb_ingest_report *report;

    Gatherer namesakes;
    U32s as_given;       // tracks of the set
    U32s extended;       // tracks of the namesakes
    StringList outdated; // ids
} Adding;

static Status take_as_given(Adding *adding, uint32_t track, uint64_t *count, Error *error) {
    ++*count;
    adding->report->points_added += adding->set->tracks.items[track].point_count;
    return ARRAY_PUSH(adding->as_given, track, error);
}

static Status decide(Adding *adding, uint32_t track, Error *error) {
    trajdb_ingest_report *report = adding->report;
    const Text id = strings_at(&adding->set->ids, track);
    const uint32_t namesake = strings_find(&adding->namesakes.set.ids, id.bytes);
    if (namesake == NO_NUMBER)
        return take_as_given(adding, track, &report->trajectories_added, error);

    if (!tracks_equal(adding->set, track, &adding->namesakes.set, namesake)) {
        if (adding->if_stored == TRAJDB_IF_STORED_FAIL)
            return FAIL(error, TRAJDB_CONFLICT,
                        "trajectory '%s' is already stored with different points, so nothing was added; use "
                        "⟦replace⟧ or ⟦append⟧, or give the new one another id",
                        excerpt(id).string);
        if (adding->if_stored == TRAJDB_IF_STORED_REPLACE) {
            TRY(strings_add(&adding->outdated, id, error));
            return take_as_given(adding, track, &report->trajectories_replaced, error);
        }
        size_t added = 0;
        TRY(append_points(&adding->namesakes, namesake, adding->set, track, &added, error));
        if (added > 0) {
            report->trajectories_extended++;
            report->points_added += added;
            TRY(strings_add(&adding->outdated, id, error));
            return ARRAY_PUSH(adding->extended, namesake, error);
        }
    }
    report->trajectories_unchanged++;
    return TRAJDB_OK;
}

// A few tracks are stored loose, which costs what they hold however large the dictionary is.
static Status write_tracks(Transaction *transaction, const TrackSet *set, const U32s *tracks, Error *error) {
    if (tracks->count == 0)
        return TRAJDB_OK;
    const Counts count = counts_of(set);
    const double share = (double)tracks->count / (double)count.of[TRACKS];
    if (is_worth_settling(&transaction->manifest, (uint64_t)(share * (double)entry_weight(&count))))
        return settle(transaction, set, tracks, true, error);
    U32s none[ENTRY_KINDS] = {{0}};
    const Status status =
        layout_write(transaction, &(Shipment){set, tracks, PART_LOOSE, none, false, true}, error);
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        ARRAY_FREE(none[kind]);
    return status;
}

static Status add_all(Adding *adding, Error *error) {
    Transaction *transaction = &adding->transaction;
    Gatherer *namesakes = &adding->namesakes;
    TRY(transaction_begin(transaction, ACCESS_CREATE, error));
    TRY(gather_stored(namesakes, &adding->set->ids, error));
    TRY(tracks_sort_ids(&namesakes->set, error));
    for (uint32_t track = 0; track < adding->set->tracks.count; track++) {
        if (track % 256 == 0)
            TRY(monitor_progress(transaction->store->monitor, "comparing", track, adding->set->tracks.count,
                                 error));
        TRY(decide(adding, track, error));
    }
    (adding->extended.count > 0 ? gather_finish : gather_free)(namesakes);
    Counts removed;
    TRY(remove_tracks(transaction, &adding->outdated, adding->extended.count > 0, &removed, error));
    TRY(write_tracks(transaction, adding->set, &adding->as_given, error));
    return write_tracks(transaction, &namesakes->set, &adding->extended, error);
}

Status store_add(Store *store, const TrackSet *set, trajdb_if_stored if_stored, Pool *pool,
                 trajdb_ingest_report *report, Error *error) {
    Adding adding = {
        .transaction = {.store = store, .pool = pool}, .set = set, .if_stored = if_stored, .report = report};
    const bool appends = if_stored == TRAJDB_IF_STORED_APPEND;
    adding.namesakes = (Gatherer){
        .store = store, .manifest = &adding.transaction.manifest, .with_terms = appends, .merges = appends};
    const Status status = add_all(&adding, error);
    gather_free(&adding.namesakes);
    ARRAY_FREE(adding.as_given);
    ARRAY_FREE(adding.extended);
    strings_free(&adding.outdated);
    return transaction_end_and_tidy(&adding.transaction, status, error);
}
