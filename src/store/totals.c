// What `info` says. From version 2 on, it is all in the headers and the ledgers, as long as no track has a
// tail.
#include "store/attributes/read.h"
#include "store/cache.h"
#include "store/ledger.h"
#include "store/load.h"

typedef struct Totalling {
    TrackSet set;
    Vocabulary vocabulary;
} Totalling;

static Status add_up(Store *store, Totalling *totalling, Pool *pool, StoreTotals *totals,
                     Bytes *attribute_list, Error *error) {
    const Manifest *manifest = NULL;
    TRY(cache_begin_reading(store, &manifest, error));
    TRY(attributes_list_names(store, attribute_list, error));
    *totals = (StoreTotals){manifest->version, stored_tracks(manifest), stored_points(manifest),
                            .span = no_time_span(), .defaults = manifest->defaults};
    TrackSet *set = &totalling->set;
    if (manifest->version < 2) {
        TRY(load_tracks(store, manifest, READ_CONTENT & ~READ_LABELS, true, pool, set, error));
        TRY(tracks_sort(set, NULL, error));
        TRY(vocabulary_count(&totalling->vocabulary, set, NULL, 1, error));
        totals->span = tracks_time_span(set);
    } else {
        TRY(ledger_read(store, manifest, &totalling->vocabulary, error));
        // A chunk's header still counts the radius that a track had before it got its tail.
        const bool has_tails = manifest->parts[PART_TAIL].count > 0;
        if (has_tails)
            TRY(load_tracks(store, manifest, READ_TRACKS, true, pool, set, error));
        for (PartKind kind = PART_CHUNK; kind <= PART_TAIL; kind++) {
            for (size_t i = 0; i < manifest->parts[kind].count; i++) {
                totals->span = join_spans(totals->span, manifest->parts[kind].items[i].span);
                if (!has_tails)
                    radii_add(&totals->radii, &manifest->parts[kind].items[i].radii);
            }
        }
    }
    radii_count(&totals->radii, set);
    totals->words = strings_count(&totalling->vocabulary.words);
    return TRAJDB_OK;
}

Status store_totals(Store *store, Pool *pool, StoreTotals *totals, Bytes *attribute_list, Error *error) {
    Totalling totalling = {0};
    const Status status = add_up(store, &totalling, pool, totals, attribute_list, error);
    tracks_free(&totalling.set);
    vocabulary_free(&totalling.vocabulary);
    return store_end(store, status, error);
}
