// Copies chosen tracks out of the file into a set of their own, reading only the parts that they need.
#pragma once

#include "store/manifest.h"
#include "store/slicer.h"

// What could not be read, and why. An empty id stands for a chunk whose ids are lost too.
typedef struct Losses {
    StringList ids, reasons;
} Losses;

Status losses_add(Losses *losses, Text id, const char *reason, Error *error);
void losses_free(Losses *losses);

// A set that entries are copied from.
typedef struct Origin {
    TrackSet own;
    const Part *part;         // NULL if the set is not from the file
    U32s copies[ENTRY_KINDS]; // of each own entry, its number in the gathered set, or NO_NUMBER
    bool is_read;
    Error damage;
} Origin;

// Set the first group and zero the rest. The manifest's dictionary must not change while it is in use.
typedef struct Gatherer {
    Store *store;
    const Manifest *manifest;
    unsigned columns;       // the StoreColumns besides READ_TRACKS; none for the tracks alone
    bool merges;            // equal entries become one, which needs their labels
    bool leaves_dictionary; // its entries become blanks, which only have their `dictionary_numbers`
    Losses *losses;         // NULL to fail at any damage

    TrackSet set; // not sorted
    U32s dictionary_numbers[ENTRY_KINDS];

    HashIndex by_content[ENTRY_KINDS], by_number[ENTRY_KINDS];
    ARRAY(Origin) dictionary[ENTRY_KINDS];
    Origin chunk, outside, tail;
    struct Gatherer *tails; // with the tails of the tracks that gather_stored takes, sorted
    Losses tail_losses;
    Slicer slicer;
    PartCodec codec;
    Frames frames;
    U32s label_words;
} Gatherer;

// The number of a chunk's tracks that have one of the sorted ids.
Status gather_count_among(Gatherer *gatherer, const Part *chunk, const StringList *ids, size_t *count,
                          Error *error);

// Takes the tracks of a chunk that have one of the sorted `ids`, or with `but` the others. NULL lists them
// all. It takes a track as the chunk has it, without any tail.
Status gather_chunk(Gatherer *gatherer, const Part *chunk, const StringList *ids, bool but, Error *error);

// Takes whole tracks from every chunk, the oldest first. Call it only once.
Status gather_stored(Gatherer *gatherer, const StringList *ids, Error *error);

// The points of a track that gather_stored found in its tail.
uint32_t gather_tail_points(const Gatherer *gatherer, const char *id);

// Appends a track's points to the set's, with no track of their own. Every call must name the same `from`.
Status gather_outside_points(Gatherer *gatherer, const TrackSet *from, size_t track, Error *error);

// Frees all but the set and its dictionary numbers.
void gather_finish(Gatherer *gatherer);

void gather_free(Gatherer *gatherer);
