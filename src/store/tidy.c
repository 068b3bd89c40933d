// Each duty waits until the changes since its last turn come to a fixed share of what it costs.
#include "store/tidy.h"

#include "store/gather.h"
#include "store/layout.h"
#include "store/ledger.h"
#include "store/settle.h"

enum {
    FULL_TO_SMALL = 4,     // in the weight of a chunk
    MOST_SMALL_CHUNKS = 7, // of each kind
    POINTS_AN_ENTRY = 8,   // that take as long to load
    LOAD_TO_SURPLUS = 6,   // at which a rebuild pays
};

// Drops the chunks of a kind that weigh less than `limit`, and leaves their tracks in the gatherer.
static Status take_out(Transaction *transaction, PartKind kind, uint64_t limit, Gatherer *gatherer,
                       Error *error) {
    const Parts *chunks = &transaction->manifest.parts[kind];
    for (size_t i = 0; i < chunks->count;) {
        if (chunk_weight(&chunks->items[i].count) >= limit) {
            i++;
            continue;
        }
        TRY(monitor_progress(transaction->store->monitor, "tidying", 0, 0, error));
        TRY(gather_chunk(gatherer, &chunks->items[i], NULL, false, error));
        TRY(manifest_drop(transaction->store, &transaction->manifest, kind, i, error));
    }
    return TRAJDB_OK;
}

// ---- Settling the loose chunks ----

static bool should_settle(const Manifest *manifest, PartKind kind) {
    const Counts loose = manifest_count(manifest, kind, kind);
    return loose.of[TRACKS] > 0 && is_worth_settling(manifest, entry_weight(&loose));
}

static Status settle_all(Transaction *transaction, PartKind kind, Gatherer *gatherer, Error *error) {
    TRY(take_out(transaction, kind, UINT64_MAX, gatherer, error));
    gather_finish(gatherer);
    TRY(tracks_sort_ids(&gatherer->set, error));
    return settle(transaction, &gatherer->set, NULL, false, error);
}

// ---- Merging small chunks ----

static uint64_t small_weight(const Manifest *manifest) {
    return full_chunk_weight(stored_points(manifest)) / FULL_TO_SMALL;
}

static bool should_merge(const Manifest *manifest, PartKind kind) {
    const uint64_t limit = small_weight(manifest);
    size_t small = 0;
    for (size_t i = 0; i < manifest->parts[kind].count; i++)
        small += chunk_weight(&manifest->parts[kind].items[i].count) < limit;
    return small > MOST_SMALL_CHUNKS;
}

static Status merge(Transaction *transaction, PartKind kind, Gatherer *gatherer, Error *error) {
    gatherer->leaves_dictionary = true;
    TRY(take_out(transaction, kind, small_weight(&transaction->manifest), gatherer, error));
    gather_finish(gatherer);
    TRY(tracks_sort_ids(&gatherer->set, error));
    return layout_write(
        transaction,
        &(Shipment){.set = &gatherer->set, .kind = kind, .dictionary_numbers = gatherer->dictionary_numbers},
        error);
}

// ---- Rebuilding, which drops the entries that are unused or held twice ----

static bool should_rebuild(const Manifest *manifest, PartKind kind) {
    (void)kind;
    const uint64_t weight = settled_weight(manifest);
    // Tails hold their own copies of whatever they have in common with the dictionary.
    const Counts tails = manifest_count(manifest, PART_TAIL, PART_TAIL);
    const uint64_t surplus = weight - MIN(manifest->needed_weight, weight) +
                             MIN(entry_weight(&tails), dictionary_weight(manifest));
    return surplus * LOAD_TO_SURPLUS > weight + stored_points(manifest) / POINTS_AN_ENTRY;
}

static Status rebuild(Transaction *transaction, PartKind kind, Gatherer *gatherer, Error *error) {
    (void)kind;
    Manifest *manifest = &transaction->manifest;
    TRY(gather_stored(gatherer, NULL, error));
    gather_finish(gatherer);
    for (PartKind old = PART_WORDS; old <= PART_TAIL; old++)
        while (manifest->parts[old].count > 0)
            TRY(manifest_drop(transaction->store, manifest, old, manifest->parts[old].count - 1, error));
    TRY(ledger_write(transaction->store, manifest, &transaction->word_changes, true, error));
    manifest_start(manifest, transaction->stamp);
    TRY(tracks_sort(&gatherer->set, transaction->pool, error));
    return settle(transaction, &gatherer->set, NULL, false, error);
}

// ---- In turn ----

typedef struct Duty {
    bool (*is_due)(const Manifest *manifest, PartKind kind);
    Status (*run)(Transaction *transaction, PartKind kind, Gatherer *gatherer, Error *error);
    PartKind kind;
} Duty;

static const Duty DUTIES[] = {
    {should_settle, settle_all, PART_LOOSE}, {should_rebuild, rebuild, PART_CHUNK},
    {should_merge, merge, PART_LOOSE},       {should_merge, merge, PART_CHUNK},
    {should_merge, merge, PART_TAIL},
};

static Status tidy(Transaction *transaction, Error *error) {
    TRY(transaction_begin(transaction, ACCESS_WRITE, error));
    if (transaction->manifest.version < STORE_FORMAT_VERSION) // another file has been put in its place
        return TRAJDB_OK;
    for (const Duty *duty = DUTIES; duty < DUTIES + COUNT_OF(DUTIES); duty++) {
        if (!duty->is_due(&transaction->manifest, duty->kind))
            continue;
        Gatherer gatherer = {.store = transaction->store,
                             .manifest = &transaction->manifest,
                             .columns = READ_CONTENT | READ_SUMMARIES,
                             .merges = true};
        const Status status = duty->run(transaction, duty->kind, &gatherer, error);
        gather_free(&gatherer);
        TRY(status);
    }
    return TRAJDB_OK;
}

Status transaction_end_and_tidy(Transaction *transaction, Status status, Error *error) {
    status = transaction_end(transaction, status, error);
    bool is_untidy = false;
    for (size_t i = 0; status == TRAJDB_OK && transaction->has_changes && i < COUNT_OF(DUTIES); i++)
        is_untidy |= DUTIES[i].is_due(&transaction->manifest, DUTIES[i].kind);
    manifest_free(&transaction->manifest);
    if (!is_untidy)
        return status;
    Transaction second = {.store = transaction->store, .pool = transaction->pool};
    Error failure;
    if (transaction_end(&second, tidy(&second, &failure), &failure) != TRAJDB_OK)
        monitor_warn(second.store->monitor,
                     "the change is stored, but tidying the file must wait for the next: %s",
                     failure.message);
    manifest_free(&second.manifest);
    return TRAJDB_OK;
}
