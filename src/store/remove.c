#include "store/remove.h"

#include "store/attributes/write.h"
#include "store/layout.h"
#include "store/roster.h"
#include "store/stat_info.h"
#include "store/tidy.h"
#include "store/upgrade.h"

static Status rewrite_without(Transaction *transaction, PartKind kind, size_t index, const StringList *ids,
                              Gatherer *rest, Error *error) {
    TRY(gather_chunk(rest, &transaction->manifest.parts[kind].items[index], ids, true, error));
    TRY(manifest_drop(transaction->store, &transaction->manifest, kind, index, error));
    return layout_write(
        transaction,
        &(Shipment){.set = &rest->set, .kind = kind, .dictionary_numbers = rest->dictionary_numbers}, error);
}

// From the last, since what is left of a chunk goes to the end.
static Status remove_from(Transaction *transaction, PartKind kind, const StringList *ids, Gatherer *finder,
                          Error *error) {
    for (size_t index = transaction->manifest.parts[kind].count; index-- > 0;) {
        size_t count = 0;
        TRY(gather_count_among(finder, &transaction->manifest.parts[kind].items[index], ids, &count, error));
        if (count == 0)
            continue;
        Gatherer rest = {.store = transaction->store,
                         .manifest = &transaction->manifest,
                         .columns = READ_CONTENT | READ_SUMMARIES,
                         .leaves_dictionary = true};
        const Status status = rewrite_without(transaction, kind, index, ids, &rest, error);
        gather_free(&rest);
        TRY(status);
    }
    return TRAJDB_OK;
}

static void need_less(Manifest *manifest, uint64_t weight) {
    manifest->needed_weight -= MIN(weight, manifest->needed_weight);
}

static Status remove_from_kinds(Transaction *transaction, PartKind first, const StringList *ids,
                                Error *error) {
    Gatherer finder = {.store = transaction->store, .manifest = &transaction->manifest};
    Status status = TRAJDB_OK;
    for (PartKind kind = first; status == TRAJDB_OK && kind <= PART_TAIL; kind++)
        status = remove_from(transaction, kind, ids, &finder, error);
    gather_free(&finder);
    return status;
}

Status remove_tails(Transaction *transaction, const StringList *ids, Error *error) {
    return remove_from_kinds(transaction, PART_TAIL, ids, error);
}

Status remove_tracks(Transaction *transaction, const StringList *ids, bool will_return, Error *error) {
    Manifest *manifest = &transaction->manifest;
    const Counts before = manifest_count(manifest, PART_CHUNK, PART_LOOSE);
    TRY(remove_from_kinds(transaction, PART_CHUNK, ids, error));
    const Counts after = manifest_count(manifest, PART_CHUNK, PART_LOOSE);
    // Nothing says which of the dictionary's entries are still used, so they are taken to go as its uses do.
    const double uses = (double)before.of[DICTIONARY_USES];
    if (!will_return && (double)after.of[DICTIONARY_USES] < uses)
        need_less(manifest, (uint64_t)ceil((1 - (double)after.of[DICTIONARY_USES] / uses) *
                                           (double)dictionary_weight(manifest)));
    return TRAJDB_OK;
}

static Status count_lost_words(Transaction *transaction, const StringList *ids, Roster *roster,
                               VocabularySum *sum, Error *error) {
    const Manifest *manifest = &transaction->manifest;
    if (manifest->parts[PART_LEDGER].count == 0 && transaction->word_changes.word_points.count == 0)
        return TRAJDB_OK;
    TRY(roster_open(roster, transaction->store, manifest, ids, error));
    while (roster_has_next(roster)) {
        Gatherer gatherer = {
            .store = transaction->store, .manifest = manifest, .columns = READ_POINTS | READ_TERMS};
        const StringList *portion = NULL;
        Status status = roster_next(roster, &portion, error);
        if (status == TRAJDB_OK)
            status = gather_stored(&gatherer, portion, error);
        if (status == TRAJDB_OK)
            status = vocabulary_sum_count(sum, &gatherer.set, -1, error);
        gather_free(&gatherer);
        TRY(status);
    }
    return TRAJDB_OK;
}

static Status forget_words(Transaction *transaction, const StringList *ids, Error *error) {
    Roster roster = {0};
    VocabularySum sum = {0};
    const Status status = count_lost_words(transaction, ids, &roster, &sum, error);
    roster_free(&roster);
    return vocabulary_sum_finish(&sum, &transaction->word_changes, status, error);
}

Status remove_wholly(Transaction *transaction, const StringList *ids, Counts *removed, Error *error) {
    Manifest *manifest = &transaction->manifest;
    if (strings_count(ids) == 0)
        return TRAJDB_OK;
    TRY(upgrade_if_old(transaction, error));
    const uint64_t weight = settled_weight(manifest);
    *removed = (Counts){{[TRACKS] = stored_tracks(manifest), [POINTS] = stored_points(manifest)}};
    TRY(forget_words(transaction, ids, error));
    TRY(remove_tracks(transaction, ids, false, error));
    removed->of[TRACKS] -= stored_tracks(manifest);
    removed->of[POINTS] -= stored_points(manifest);
    if (removed->of[TRACKS] < strings_count(ids))
        return FAIL(error, TRAJDB_NOT_FOUND, "some of the ids are not stored, so nothing was deleted");
    need_less(manifest, weight - MIN(settled_weight(manifest), weight));
    return stat_info_delete(transaction->store, ids, error);
}

Status store_delete(Store *store, IdChooser choose, void *context, Pool *pool, trajdb_delete_report *report,
                    Error *error) {
    Transaction transaction = {.store = store, .pool = pool};
    Counts removed = {{0}};
    StringList ids = {0};
    Status status = transaction_begin(&transaction, ACCESS_WRITE, error);
    if (status == TRAJDB_OK) {
        status = choose(context, &ids, error);
        store->is_refused = status != TRAJDB_OK; // since that message is complete
    }
    if (status == TRAJDB_OK)
        status = remove_wholly(&transaction, &ids, &removed, error);
    if (status == TRAJDB_OK && strings_count(&ids) > 0)
        status = attributes_delete(store, &ids, error);
    strings_free(&ids);
    TRY(transaction_end_and_tidy(&transaction, status, error));
    report->trajectories = removed.of[TRACKS];
    report->points = removed.of[POINTS];
    return TRAJDB_OK;
}
