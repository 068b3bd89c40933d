#include "store/ledger.h"

#include "store/pages.h"
#include "store/part_codec.h"

// A loss is merged into any ledger of up to so many words at once, so that a deleted word leaves the file.
enum { QUICKLY_MERGED_WORDS = 1 << 17 };

typedef struct Clerk {
    Store *store;
    PartCodec codec;
    Frames frames;
    Vocabulary ledger;
    Part part;
} Clerk;

static void clerk_free(Clerk *clerk) {
    part_codec_free(&clerk->codec);
    strings_free(&clerk->frames);
    vocabulary_free(&clerk->ledger);
    ARRAY_FREE(clerk->part.header);
}

static Status add_ledger(Clerk *clerk, const Part *part, Vocabulary *sum, Error *error) {
    const bool is_first = sum->word_points.count == 0;
    TRY(pages_fetch(clerk->store, part, READ_ALL, &clerk->frames, error));
    TRY(part_decode_ledger(&clerk->codec, part, &clerk->frames, is_first ? sum : &clerk->ledger, error));
    return is_first ? TRAJDB_OK : vocabulary_add(sum, &clerk->ledger, error);
}

// The newest ledgers are the smallest, and go first.
static Status read_all(Clerk *clerk, const Manifest *manifest, Vocabulary *vocabulary, Error *error) {
    const Parts *ledgers = &manifest->parts[PART_LEDGER];
    for (size_t i = ledgers->count; i-- > 0;)
        TRY(add_ledger(clerk, &ledgers->items[i], vocabulary, error));
    vocabulary->points = stored_points(manifest);
    bool valid = true;
    for (size_t word = 0; word < vocabulary->word_points.count; word++)
        valid &= vocabulary->word_points.items[word] > 0 &&
                 (uint64_t)vocabulary->word_points.items[word] <= vocabulary->points;
    return valid ? TRAJDB_OK : DAMAGED(error, "its counts of words are malformed");
}

Status ledger_read(Store *store, const Manifest *manifest, Vocabulary *vocabulary, Error *error) {
    Clerk clerk = {.store = store};
    const Status status = read_all(&clerk, manifest, vocabulary, error);
    clerk_free(&clerk);
    return status;
}

// A ledger is merged into a new one of at least half its size, so there are only a few, and each word is
// written only a few times.
static Status merge_and_write(Clerk *clerk, Manifest *manifest, Vocabulary *changes, bool merges_all,
                              Error *error) {
    const Parts *ledgers = &manifest->parts[PART_LEDGER];
    size_t least_merged = 0;
    for (size_t word = 0; word < changes->word_points.count; word++)
        least_merged = changes->word_points.items[word] < 0 ? QUICKLY_MERGED_WORDS : least_merged;
    least_merged = merges_all ? SIZE_MAX : least_merged;
    while (ledgers->count > 0 && ledgers->items[ledgers->count - 1].count.of[WORDS] <=
                                     MAX(2 * changes->word_points.count, least_merged)) {
        TRY(add_ledger(clerk, &ledgers->items[ledgers->count - 1], changes, error));
        TRY(manifest_drop(clerk->store, manifest, PART_LEDGER, ledgers->count - 1, error));
    }
    if (changes->word_points.count == 0)
        return TRAJDB_OK;
    clerk->part = (Part){.kind = PART_LEDGER};
    strings_clear(&clerk->frames);
    TRY(part_encode_ledger(&clerk->codec, changes, &clerk->part, &clerk->frames, error));
    return manifest_add(clerk->store, manifest, &clerk->part, &clerk->frames, error);
}

Status ledger_write(Store *store, Manifest *manifest, Vocabulary *changes, bool merges_all, Error *error) {
    Clerk clerk = {.store = store};
    const Status status = merge_and_write(&clerk, manifest, changes, merges_all, error);
    clerk_free(&clerk);
    vocabulary_free(changes);
    return status;
}
