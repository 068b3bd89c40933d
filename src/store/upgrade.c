// Version 2 adds the summaries, the ledgers and the attributes. The dictionary stays as it is, and each chunk
// is written again with its summaries, one at a time, so that a file of any size can be upgraded.
#include "store/upgrade.h"

#include "base/survey.h"
#include "store/cache.h"
#include "store/gather.h"
#include "store/layout.h"
#include "store/schema.h"
#include "store/sql.h"
#include "store/stat_info.h"
#include "store/tidy.h"

typedef struct Rewrite {
    Gatherer whole;     // with the dictionary's entries, for the survey
    Gatherer as_stored; // with references to them, to be written
} Rewrite;

static Status rewrite_first_chunk(Transaction *transaction, PartKind kind, Rewrite *rewrite,
                                  VocabularySum *words, Error *error) {
    const Part *chunk = transaction->manifest.parts[kind].items;
    TrackSet *whole = &rewrite->whole.set;
    TrackSet *as_stored = &rewrite->as_stored.set;
    cache_trim(transaction->store);
    TRY(gather_chunk(&rewrite->whole, chunk, NULL, false, error));
    TRY(gather_chunk(&rewrite->as_stored, chunk, NULL, false, error));
    TRY(survey_tracks(whole, transaction->pool, error));
    TRY(stat_info_write(transaction->store, whole, NULL, true, error));
    TRY(vocabulary_sum_count(words, whole, 1, error));
    SWAP(as_stored->summaries, whole->summaries);
    for (uint32_t track = 0; track < as_stored->tracks.count; track++) {
        as_stored->tracks.items[track].summary = track;
        // A track that the same transaction goes on to alter gets the stamp itself, and must differ.
        as_stored->tracks.items[track].stamp = ~transaction->stamp;
    }
    TRY(manifest_drop(transaction->store, &transaction->manifest, kind, 0, error));
    return layout_write(transaction,
                        &(Shipment){.set = as_stored,
                                    .kind = kind,
                                    .dictionary_numbers = rewrite->as_stored.dictionary_numbers},
                        error);
}

// A chunk that has been written again goes to the end of its kind.
static Status rewrite_chunks(Transaction *transaction, VocabularySum *words, Error *error) {
    const Manifest *manifest = &transaction->manifest;
    const size_t total = manifest->parts[PART_CHUNK].count + manifest->parts[PART_LOOSE].count;
    size_t done = 0;
    for (PartKind kind = PART_CHUNK; kind <= PART_LOOSE; kind++) {
        for (size_t left = manifest->parts[kind].count; left > 0; left--) {
            TRY(monitor_progress(transaction->store->monitor, "upgrading", done++, total, error));
            Rewrite rewrite = {{.store = transaction->store, .manifest = manifest, .columns = READ_CONTENT},
                               {.store = transaction->store,
                                .manifest = manifest,
                                .columns = READ_CONTENT,
                                .leaves_dictionary = true}};
            const Status status = rewrite_first_chunk(transaction, kind, &rewrite, words, error);
            gather_free(&rewrite.whole);
            gather_free(&rewrite.as_stored);
            TRY(status);
        }
    }
    return TRAJDB_OK;
}

Status upgrade_if_old(Transaction *transaction, Error *error) {
    if (transaction->manifest.version == STORE_FORMAT_VERSION)
        return TRAJDB_OK;
    transaction->manifest.version = STORE_FORMAT_VERSION;
    transaction->has_changes = true;
    TRY(schema_upgrade(transaction->store, error));
    VocabularySum words = {0};
    TRY(vocabulary_sum_finish(&words, &transaction->word_changes, rewrite_chunks(transaction, &words, error),
                              error));
    return sql_execute(transaction->store,
                       "INSERT INTO main.trajdb_attribute SELECT id, " SOURCE_IN_VERSION_1
                       " FROM main.stat_info ORDER BY id",
                       error);
}

Status store_upgrade(Store *store, Pool *pool, unsigned *old_version, Error *error) {
    Transaction transaction = {.store = store, .pool = pool};
    Status status = transaction_begin(&transaction, ACCESS_WRITE, error);
    *old_version = transaction.manifest.version;
    if (status == TRAJDB_OK)
        status = upgrade_if_old(&transaction, error);
    return transaction_end_and_tidy(&transaction, status, error);
}
