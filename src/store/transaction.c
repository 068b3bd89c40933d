#include "store/transaction.h"

#include <errno.h>
#include <unistd.h>

#include "store/connection.h"
#include "store/ledger.h"
#include "store/pages.h"
#include "store/sql.h"

// Up to this size, verifying the whole file takes about as long as a commit.
enum { SMALL_FILE_BYTES = 4 << 20 };

static Status verify_pages(Transaction *transaction, Frames *frames, Error *error) {
    for (PartKind kind = 0; kind < PART_KINDS; kind++) {
        const Parts *parts = &transaction->manifest.parts[kind];
        for (size_t i = 0; i < parts->count; i++)
            TRY(pages_fetch(transaction->store, &parts->items[i], READ_ALL, frames, error));
    }
    return TRAJDB_OK;
}

// A write into a damaged b-tree can lose rows that were still readable, so it looks where it can afford to.
static Status verify_if_small(Transaction *transaction, Error *error) {
    int64_t bytes = 0;
    TRY(store_measure(transaction->store, &bytes, error));
    if (bytes > SMALL_FILE_BYTES)
        return TRAJDB_OK;
    Frames frames = {0};
    const Status status = verify_pages(transaction, &frames, error);
    strings_free(&frames);
    return status == TRAJDB_OK ? sql_check_structure(transaction->store, error) : status;
}

Status transaction_begin(Transaction *transaction, Access access, Error *error) {
    TRY(store_begin(transaction->store, access, error));
    // A generator with a state, such as SQLite's, would give the same stamps in each child of a fork.
    if (getentropy(&transaction->stamp, sizeof transaction->stamp) != 0)
        return FAIL(error, TRAJDB_IO_ERROR, "cannot get random bytes: %s", strerror(errno));
    if (transaction->store->is_new) {
        manifest_start(&transaction->manifest, transaction->stamp);
        transaction->manifest.defaults = NO_STORED_DEFAULTS;
        transaction->has_changes = true;
        return TRAJDB_OK;
    }
    TRY(manifest_read(transaction->store, &transaction->manifest, error));
    return verify_if_small(transaction, error);
}

Status transaction_run_errand(Transaction *transaction, Error *error) {
    Status (*const errand)(void *, Error *) = transaction->errand;
    transaction->errand = NULL;
    return errand ? errand(transaction->errand_context, error) : TRAJDB_OK;
}

static Status finish(Transaction *transaction, Error *error) {
    Store *store = transaction->store;
    Manifest *manifest = &transaction->manifest;
    manifest->needed_weight = MIN(manifest->needed_weight, settled_weight(manifest));
    TRY(ledger_write(store, manifest, &transaction->word_changes, false, error));
    manifest->next_id++; // so that the state is new even if only attributes have changed
    TRY(manifest_write(store, manifest, error));
    TRY(sql_execute(store, "PRAGMA incremental_vacuum", error));
    // Every header must still read back, since each stands for many trajectories.
    Manifest written = {0};
    const Status status = manifest_read(store, &written, error);
    manifest_free(&written);
    return status == TRAJDB_OK ? monitor_poll(store->monitor, error) : status;
}

Status transaction_end(Transaction *transaction, Status status, Error *error) {
    if (status == TRAJDB_OK && transaction->has_changes)
        status = finish(transaction, error);
    vocabulary_free(&transaction->word_changes);
    return store_end(transaction->store, status, error);
}
