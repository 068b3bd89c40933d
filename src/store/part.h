// A part: some words, labels, places and tracks, as columns. docs/format.md is the specification.
//
// Words, labels and places are entries. The dictionary's parts hold those that several chunks use. A chunk
// holds tracks, and the entries that only they use.
#pragma once

#include "store/codec.h"
#include "store/connection.h"

// What a part counts. The entries come first, and each kind refers only to the one before it.
typedef enum Counted {
    WORDS,
    LABELS,
    PLACES,
    TRACKS,
    WORD_BYTES,
    LABEL_BYTES,
    ID_BYTES,
    TERMS,
    POINTS,
    DICTIONARY_USES, // references to it, where consecutive references to one entry count once
    COUNTED_KINDS,
} Counted;

enum { ENTRY_KINDS = PLACES + 1, MAX_DICTIONARY_PART_ENTRIES = 4096 };

typedef struct Counts {
    uint64_t of[COUNTED_KINDS];
} Counts;

// A part of the dictionary has entries of one kind, and that Counted as its own kind.
typedef enum PartKind {
    PART_WORDS,
    PART_LABELS,
    PART_PLACES,
    PART_CHUNK,
    PART_LOOSE, // a chunk that was written without a look at the dictionary
    PART_KINDS,
} PartKind;

typedef enum ColumnName {
    COLUMN_WORDS,
    COLUMN_LABELS,
    COLUMN_TERM_COUNTS,
    COLUMN_TERM_WORDS,
    COLUMN_TERM_REPEATS,
    COLUMN_TERM_WEIGHTS,
    COLUMN_LATS,
    COLUMN_LONS,
    COLUMN_PLACE_LABELS,
    COLUMN_IDS,
    COLUMN_LENGTHS,
    COLUMN_RADII,
    COLUMN_POINT_PLACES,
    COLUMN_TIMES,
    COLUMN_COUNT,
} ColumnName;

typedef struct Column {
    ValueType type;
    Counted length;
    StoreColumns group;
} Column;

extern const Column COLUMNS[COLUMN_COUNT];

typedef struct Part {
    uint64_t id; // of its row, and of its first page
    uint64_t checksum;
    Bytes header;

    // What the header says. The pointers lead into it.
    PartKind kind;
    uint64_t dictionary_id;
    uint32_t base[ENTRY_KINDS]; // the number of its first own entry; lower ones are the dictionary's
    Counts count;
    const char *first_id, *last_id;
    const char *page_checksums;
} Part;

// The compressed pages of some columns of a part, in order. Zeroed, it has none.
typedef StringList Frames;

static inline size_t column_pages(const Part *part, ColumnName name) {
    return divide_up(part->count.of[COLUMNS[name].length], page_capacity(COLUMNS[name].type));
}

// The values in a column's page.
static inline size_t page_values(const Part *part, ColumnName name, size_t page) {
    const size_t capacity = page_capacity(COLUMNS[name].type);
    return MIN(part->count.of[COLUMNS[name].length] - page * capacity, capacity);
}

size_t part_pages(const Part *part);

bool part_vouches_for(const Part *part, size_t page, Text frame);

// Fills in what `header` says, and checks it as far as that can be done without other parts.
Status part_read_header(Part *part, Error *error);

// Makes `header` from the other fields, and the frames of every column.
Status part_write_header(Part *part, const Frames *frames, Error *error);

// Whether some of the sorted ids lie between a chunk's first and last.
bool part_may_hold(const Part *chunk, const StringList *ids);

Counts counts_of(const TrackSet *set);

static inline void counts_add(Counts *sum, const Counts *more) {
    for (Counted counted = 0; counted < COUNTED_KINDS; counted++)
        sum->of[counted] += more->of[counted];
}

// What loading the entries costs, in values.
static inline uint64_t entry_weight(const Counts *count) {
    return count->of[WORDS] + count->of[LABELS] + count->of[TERMS] + count->of[PLACES];
}
