// What an ingest does to the file: it compares its tracks with the stored ones, and adds, replaces or
// appends.
#include "ingest/prepare/trips.h"
#include "store/append.h"
#include "store/attributes/write.h"
#include "store/layout.h"
#include "store/rejoin.h"
#include "store/remove.h"
#include "store/settle.h"
#include "store/stat_info.h"
#include "store/tidy.h"
#include "store/upgrade.h"

enum { SHORTEST_FULL_TAIL = 64 };

typedef struct Adding {
    Transaction transaction;
    TrackSet *set;
    IngestedAttributes *attributes;
    const trajdb_ingest_options *options;
    trajdb_if_stored if_stored;
    trajdb_ingest_report *report;

    bool has_attribute_rows;
    Gatherer namesakes;
    U32s as_given; // tracks of the set
    // These are tracks of the namesakes.
    U32s replaced;
    U32s extended;               // and written whole
    U32s with_tails;             // extended, and written only from `tail_starts` on
    U32s first_tails, new_tails; // the same tracks, by whether they had a tail before
    U32s tail_starts;
    StringList outdated, outdated_tails; // ids
    Vocabulary old_words;                // of the namesakes before an append, counted negatively
} Adding;

static Status take_as_given(Adding *adding, uint32_t track, uint64_t *count, Error *error) {
    ++*count;
    adding->report->points_added += adding->set->tracks.items[track].point_count;
    return ARRAY_PUSH(adding->as_given, track, error);
}

// Each append writes a track's tail again, and a full tail has the whole track written again. With this limit
// the two cost about the same over time.
static uint32_t longest_tail(uint32_t points) {
    return MAX((uint32_t)(2 * sqrt(points)), SHORTEST_FULL_TAIL);
}

static Status extend(Adding *adding, uint32_t track, uint32_t namesake, Error *error) {
    const Text id = strings_at(&adding->set->ids, track);
    const uint32_t before = adding->namesakes.set.tracks.items[namesake].point_count;
    const uint32_t old_tail = gather_tail_points(&adding->namesakes, id.bytes);
    Growth growth = {0};
    TRY(append_points(&adding->namesakes, namesake, adding->set, track, &growth, error));
    ++*(growth.added > 0 ? &adding->report->trajectories_extended : &adding->report->trajectories_unchanged);
    adding->report->points_added += growth.added;
    if (growth.added == 0)
        return TRAJDB_OK;
    if (growth.unmoved < before - old_tail || old_tail + growth.added > longest_tail(before)) {
        TRY(strings_add(&adding->outdated, id, error));
        return ARRAY_PUSH(adding->extended, namesake, error);
    }
    if (old_tail > 0)
        TRY(strings_add(&adding->outdated_tails, id, error));
    TRY(ARRAY_PUSH(*(old_tail > 0 ? &adding->new_tails : &adding->first_tails), namesake, error));
    TRY(ARRAY_PUSH(adding->tail_starts, before - old_tail, error));
    return ARRAY_PUSH(adding->with_tails, namesake, error);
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
            TRY(ARRAY_PUSH(adding->replaced, namesake, error));
            return take_as_given(adding, track, &report->trajectories_replaced, error);
        }
        return extend(adding, track, namesake, error);
    }
    report->trajectories_unchanged++;
    return TRAJDB_OK;
}

// A track's first tail moves its row of stat_info to the end of the table, where it then stays. So a live
// feed soon changes only a few pages of that table.
static Status write_tails(Adding *adding, Error *error) {
    Transaction *transaction = &adding->transaction;
    TrackSet *set = &adding->namesakes.set;
    if (adding->with_tails.count == 0)
        return TRAJDB_OK;
    TRY(remove_tails(transaction, &adding->outdated_tails, error));
    TRY(stat_info_write(transaction->store, set, &adding->first_tails, false, error));
    TRY(stat_info_write(transaction->store, set, &adding->new_tails, true, error));
    for (size_t i = 0; i < adding->with_tails.count; i++) {
        Track *track = &set->tracks.items[adding->with_tails.items[i]];
        track->first_point += adding->tail_starts.items[i];
        track->point_count -= adding->tail_starts.items[i];
    }
    return layout_write_loose(transaction, set, &adding->with_tails, PART_TAIL, error);
}

static Status count_words(Adding *adding, Error *error) {
    Vocabulary *changes = &adding->transaction.word_changes;
    if (adding->if_stored == TRAJDB_IF_STORED_APPEND) {
        TRY(vocabulary_add(changes, &adding->old_words, error));
        TRY(vocabulary_count(changes, &adding->namesakes.set, NULL, 1, error));
    }
    TRY(vocabulary_count(changes, &adding->namesakes.set, &adding->replaced, -1, error));
    return vocabulary_count(changes, adding->set, &adding->as_given, 1, error);
}

static Status add_attribute_rows(void *context, Error *error) {
    Adding *adding = context;
    adding->has_attribute_rows = true;
    return attributes_add_rows(&adding->transaction, &adding->set->ids, adding->attributes->ids_are_trips,
                               error);
}

static Status add_points(Adding *adding, Error *error) {
    Transaction *transaction = &adding->transaction;
    Gatherer *namesakes = &adding->namesakes;
    TRY(gather_stored(namesakes, &adding->set->ids, error));
    TRY(tracks_sort_ids(&namesakes->set, error));
    if (adding->if_stored == TRAJDB_IF_STORED_APPEND)
        TRY(vocabulary_count(&adding->old_words, &namesakes->set, NULL, -1, error));
    for (uint32_t track = 0; track < adding->set->tracks.count; track++) {
        if (track % 256 == 0)
            TRY(monitor_progress(transaction->store->monitor, "comparing", track, adding->set->tracks.count,
                                 error));
        TRY(decide(adding, track, error));
    }
    const size_t grown = adding->extended.count + adding->with_tails.count;
    if (adding->as_given.count + grown == 0)
        return TRAJDB_OK;
    TRY(count_words(adding, error));
    (grown > 0 ? gather_finish : gather_free)(namesakes);
    TRY(upgrade_if_old(transaction, error));
    TRY(remove_tracks(transaction, &adding->outdated, adding->extended.count > 0, error));
    transaction->errand = add_attribute_rows;
    transaction->errand_context = adding;
    TRY(settle_if_worth_it(transaction, adding->set, &adding->as_given, error));
    TRY(settle_if_worth_it(transaction, &namesakes->set, &adding->extended, error));
    return write_tails(adding, error);
}

static Status add_all(Adding *adding, Error *error) {
    Transaction *transaction = &adding->transaction;
    IngestedAttributes *attributes = adding->attributes;
    const bool has_only_attributes = adding->set->tracks.count == 0 && attributes->listed.columns.count > 0;
    TRY(transaction_begin(transaction, has_only_attributes ? ACCESS_WRITE : ACCESS_CREATE, error));
    if (continues_trips(adding->options) && adding->set->tracks.count > 0)
        TRY(rejoin_trips(transaction, adding->options, adding->set, &attributes->kept, adding->report,
                         error));
    TRY(add_points(adding, error));
    if (attributes->kept.columns.count + attributes->listed.columns.count > 0)
        TRY(upgrade_if_old(transaction, error));
    if (transaction->manifest.version < STORE_FORMAT_VERSION)
        return TRAJDB_OK;
    if (!adding->has_attribute_rows)
        TRY(add_attribute_rows(adding, error));
    return attributes_write(transaction, attributes, adding->if_stored == TRAJDB_IF_STORED_REPLACE,
                            adding->report, error);
}

Status store_add(Store *store, TrackSet *set, IngestedAttributes *attributes,
                 const trajdb_ingest_options *options, Pool *pool, trajdb_ingest_report *report,
                 Error *error) {
    const trajdb_if_stored if_stored = options->if_stored;
    Adding adding = {.transaction = {.store = store, .pool = pool},
                     .set = set,
                     .attributes = attributes,
                     .options = options,
                     .if_stored = if_stored,
                     .report = report};
    const bool appends = if_stored == TRAJDB_IF_STORED_APPEND;
    adding.namesakes =
        (Gatherer){.store = store,
                   .manifest = &adding.transaction.manifest,
                   .columns = if_stored == TRAJDB_IF_STORED_FAIL ? READ_CONTENT & ~READ_TERMS : READ_CONTENT,
                   .merges = appends};
    const Status status = add_all(&adding, error);
    gather_free(&adding.namesakes);
    ARRAY_FREE(adding.as_given);
    U32s *lists[] = {&adding.replaced,    &adding.extended,  &adding.with_tails,
                     &adding.first_tails, &adding.new_tails, &adding.tail_starts};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        ARRAY_FREE(*lists[i]);
    strings_free(&adding.outdated_tails);
    vocabulary_free(&adding.old_words);
    strings_free(&adding.outdated);
    return transaction_end_and_tidy(&adding.transaction, status, error);
}
