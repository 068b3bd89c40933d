// Copies chosen tracks out of the file into a set of their own, reading only the parts that they need.
#pragma once

#include "store/manifest.h"
#include "store/part_codec.h"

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
    bool with_terms;
    bool merges;            // equal entries become one
    bool leaves_dictionary; // its entries become blanks, which only have their `dictionary_numbers`
    Losses *losses;         // NULL to fail at any damage

    TrackSet set; // not sorted
    U32s dictionary_numbers[ENTRY_KINDS];

    HashIndex by_content[ENTRY_KINDS], by_number[ENTRY_KINDS];
    ARRAY(Origin) dictionary[ENTRY_KINDS];
    Origin chunk, outside;
    PartCodec codec;
    Frames frames;
    U32s label_words;
} Gatherer;

// The number of a chunk's tracks that have one of the sorted ids.
Status gather_count_among(Gatherer *gatherer, const Part *chunk, const StringList *ids, size_t *count,
                          Error *error);

// Takes the tracks of a chunk that have one of the sorted `ids`, or with `but` the others. NULL lists them
// all.
Status gather_chunk(Gatherer *gatherer, const Part *chunk, const StringList *ids, bool but, Error *error);

// The same, from every chunk, the oldest first.
Status gather_stored(Gatherer *gatherer, const StringList *ids, Error *error);

// Appends a track's points to the set's, with no track of their own. Every call must name the same `from`.
Status gather_outside_points(Gatherer *gatherer, const TrackSet *from, size_t track, Error *error);

// Reads a part of the dictionary, unless that has been done, and fails if it is damaged.
Status gather_read_dictionary(Gatherer *gatherer, Counted kind, size_t index, Error *error);

// Frees all but the set and its dictionary numbers.
void gather_finish(Gatherer *gatherer);

void gather_free(Gatherer *gatherer);
