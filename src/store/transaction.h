// A transaction that writes.
#pragma once

#include "base/vocabulary.h"
#include "store/manifest.h"

// Set `store` and `pool`, and zero the rest.
typedef struct Transaction {
    Store *store;
    Pool *pool;
    Manifest manifest;
    bool has_changes;
    uint64_t stamp;          // for the tracks that it adds or alters
    Vocabulary word_changes; // which go into a ledger at the end

    // Statements that can run at any time, and so are kept for a time when other threads are busy.
    Status (*errand)(void *context, Error *error);
    void *errand_context;
} Transaction;

// Does the errand, if it is still to be done.
Status transaction_run_errand(Transaction *transaction, Error *error);

// Takes the write lock and reads the manifest. Follow it with transaction_end, after a failure too.
Status transaction_begin(Transaction *transaction, Access access, Error *error);

// If `status` is TRAJDB_OK, stores the manifest, gives free space back and commits. The manifest stays for
// the caller to free.
Status transaction_end(Transaction *transaction, Status status, Error *error);

// The entry_weight of the dictionary and of the chunks that are not loose.
static inline uint64_t settled_weight(const Manifest *manifest) {
    const Counts count = manifest_count(manifest, PART_WORDS, PART_CHUNK);
    return entry_weight(&count);
}

static inline uint64_t dictionary_weight(const Manifest *manifest) {
    const Counts count = manifest_count(manifest, PART_WORDS, PART_PLACES);
    return entry_weight(&count);
}
