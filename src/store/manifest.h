// Which parts make up the database: their headers, and the one row that vouches for them all.
#pragma once

#include "store/census.h"
#include "store/part.h"

typedef ARRAY(Part) Parts;

typedef struct Manifest {
    StoreState state; // as it was read
    unsigned version;
    uint64_t next_id;
    uint64_t dictionary_id;  // random, and new whenever the entries are numbered anew
    Parts parts[PART_KINDS]; // each in order of id

    StoredDefaults defaults;

    // To tell when a rebuild would pay. No answer depends on them.
    uint64_t needed_weight; // the entry_weight that a rebuild would leave, roughly, loose chunks aside
    Census census;          // of the entries that have come since the last

    Error damage;        // the first, after manifest_salvage; its status is TRAJDB_OK if there is none
    bool has_strangers;  // a part is sound in itself but may be from another state
    bool may_lack_tails; // so a track that seems whole may have lost its newest points
} Manifest;

Status manifest_read_state(Store *store, StoreState *state, Error *error);

// These fill a zeroed manifest, which the caller frees, after a failure too.
Status manifest_read(Store *store, Manifest *manifest, Error *error);
// Takes the parts that are sound in themselves, whatever else is damaged.
Status manifest_salvage(Store *store, Manifest *manifest, Error *error);

// Starts a manifest that has no parts, be it zeroed or emptied, on a new dictionary.
void manifest_start(Manifest *manifest, uint64_t dictionary_id);

// The sum over the kinds from `first` to `last`.
Counts manifest_count(const Manifest *manifest, PartKind first, PartKind last);

// The number of tracks, and of their points.
static inline uint64_t stored_tracks(const Manifest *manifest) {
    return manifest_count(manifest, PART_CHUNK, PART_LOOSE).of[TRACKS];
}

static inline uint64_t stored_points(const Manifest *manifest) {
    return manifest_count(manifest, PART_CHUNK, PART_TAIL).of[POINTS];
}

// Stores a part that has its header, with all its frames, and takes the header from it.
Status manifest_add(Store *store, Manifest *manifest, Part *part, const Frames *frames, Error *error);

// Deletes a part and its pages. The later ones of its kind move down.
Status manifest_drop(Store *store, Manifest *manifest, PartKind kind, size_t index, Error *error);

Status manifest_write(Store *store, const Manifest *manifest, Error *error);

// Leaves it zeroed.
void manifest_free(Manifest *manifest);
