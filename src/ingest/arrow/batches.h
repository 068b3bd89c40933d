// The batches of a stream that have been fetched, and not yet read. Rows count from 0 across the whole
// stream.
#pragma once

#include "ingest/arrow/field.h"

typedef struct Batch {
    ArrowArray array;
    uint64_t first_row;
} Batch;

typedef struct Batches {
    ArrowArrayStream *stream;
    ArrowSchema schema;
    Field table; // whose children are the columns
    ARRAY(Batch) held;
    uint64_t end_row; // of those
    bool has_ended;
} Batches;

// The stream stays the caller's. Follow with batches_close, after a failure too.
Status batches_open(Batches *batches, ArrowArrayStream *stream, Error *error);

// Lets go of the batches that end before one row, and fetches until it has the rows before another, or there
// are no more.
Status batches_hold(Batches *batches, uint64_t first_row, uint64_t end_row, Error *error);

// The row must be held.
const Batch *batch_with(const Batches *batches, uint64_t row);

static inline uint64_t batch_end(const Batch *batch) {
    return batch->first_row + (uint64_t)batch->array.length;
}

// Returns false for a null.
static inline bool batch_value(const Batches *batches, const Batch *batch, size_t column, uint64_t row,
                               Value *value) {
    return value_at(&batches->table.children[column], batch->array.children[column],
                    batch->array.offset + (int64_t)(row - batch->first_row), value);
}

void batches_close(Batches *batches);
