// The manifest: the segments of a database, their chunks, and the pages and checksum of every column.
//
// One ingest writes one segment: a dictionary of the words, labels and places that its chunks share, then its
// tracks in id order, cut into chunks. So an ingest never reads or rewrites an earlier one's dictionary.
#pragma once

#include "store/codec.h"
#include "store/connection.h"

typedef enum ColumnName {
    // Of a dictionary.
    COLUMN_WORDS,
    COLUMN_LABELS,
    COLUMN_TERM_COUNTS,
    COLUMN_TERM_WORDS,
    COLUMN_TERM_REPEATS,
    COLUMN_TERM_WEIGHTS,
    // Of both.
    COLUMN_LATS,
    COLUMN_LONS,
    COLUMN_PLACE_LABELS,
    // Of a chunk.
    COLUMN_IDS,
    COLUMN_LENGTHS,
    COLUMN_RADII,
    COLUMN_POINT_PLACES,
    COLUMN_TIMES,
    COLUMN_COUNT,
} ColumnName;

ValueType column_type(ColumnName name);

// Its pages have consecutive ids, and consecutive entries in the manifest's `checksums`.
typedef struct Column {
    uint64_t value_count;
    uint64_t first_page;
    size_t first_checksum;
} Column;

// A dictionary, or a chunk of the dictionary that last came before it.
typedef struct Part {
    bool is_chunk;
    Column columns[COLUMN_COUNT];
} Part;

typedef struct Manifest {
    uint64_t database_id; // random
    uint64_t generation;  // counts the changes
    uint64_t next_page;
    ARRAY(Part) parts;
    StringList id_ranges; // each part's first and last id; "" for a dictionary
    U64s checksums;
    StoreState state; // the checksum of all this as it was read
} Manifest;

// Adds a part whose columns are still empty.
Status manifest_add_part(Manifest *manifest, bool is_chunk, Text first_id, Text last_id, Error *error);

// Fills a zeroed manifest, which the caller frees, after a failure too.
Status manifest_read(Store *store, Manifest *manifest, Error *error);
void manifest_create(Manifest *manifest);

// Stores it as the next generation.
Status manifest_write(Store *store, Manifest *manifest, Error *error);

void manifest_free(Manifest *manifest);
