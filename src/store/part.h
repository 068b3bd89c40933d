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
    SUMMARY_BYTES,   // which a header has only in its directory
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
    PART_LOOSE,  // a chunk that was written without a look at the dictionary
    PART_TAIL,   // a loose chunk with the newest points of tracks whose other points are in an ordinary chunk
    PART_LEDGER, // words, each with a change in the number of points that have it
    PART_KINDS,
} PartKind;

static inline bool holds_tracks(PartKind kind) {
    return kind >= PART_CHUNK && kind <= PART_TAIL;
}

// A column has this number in the file, so a new column goes last.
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
    COLUMN_SUMMARIES, // the first that version 1 lacks
    COLUMN_FIRST_TIMES,
    COLUMN_LAST_TIMES,
    COLUMN_STAMPS,
    COLUMN_WORD_POINTS,
    COLUMN_COUNT,
} ColumnName;

typedef struct Column {
    ValueType type;
    Counted length;
    unsigned group; // the StoreColumns that ask for it
    bool is_sliced; // so that a few of its values can be read without the others
} Column;

extern const Column COLUMNS[COLUMN_COUNT];

// An entry of a part's directory. A column is cut into pages, and a page into slices, each a zstd frame.
typedef struct Extent {
    uint64_t values;
    uint32_t page_values, slice_values; // in each but the last
    uint64_t first_page;                // counted from the part's first
} Extent;

typedef struct Part {
    uint64_t id; // of its row, and of its first page
    uint64_t checksum;
    Bytes header;

    // What the header says. The pointers lead into it.
    unsigned version;
    PartKind kind;
    uint64_t dictionary_id;
    uint32_t base[ENTRY_KINDS]; // the number of its first own entry; lower ones are the dictionary's
    Counts count;
    const char *first_id, *last_id;
    TimeSpan span; // this and the radii only from version 2 on
    RadiusCounts radii;
    Extent columns[COLUMN_COUNT];
    uint64_t page_count;      // with those of columns that this release does not know
    bool needs_later_release; // for such a column
    const char *page_checksums;
} Part;

// The pages of some columns of a part, in the order of ColumnName. Zeroed, it has none.
typedef StringList Frames;

static inline size_t column_pages(const Part *part, ColumnName name) {
    return part->columns[name].values == 0
               ? 0
               : divide_up(part->columns[name].values, part->columns[name].page_values);
}

// The values in a column's page.
static inline size_t page_values(const Part *part, ColumnName name, size_t page) {
    const Extent *extent = &part->columns[name];
    return MIN(extent->values - page * extent->page_values, extent->page_values);
}

// Fills in the directory of a part that is to be written, from its kind and its counts.
void part_plan_columns(Part *part);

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
