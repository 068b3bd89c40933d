// Hands the rows of Arrow's batches to rows_take. Only the cells that matter are spelled, and the coordinates
// and the time of a usual row are not spelled at all.
#pragma once

#include "ingest/arrow/batches.h"
#include "ingest/arrow/spelling.h"
#include "ingest/rows/rows.h"

// A column whose cells must be filled.
typedef struct Need {
    uint32_t column;
    bool must_be_good; // so a value with no spelling makes a bad row
    bool is_an_id;
    bool may_stay_typed;
} Need;

// Zeroed, it may be freed.
typedef struct TypedRows {
    const Batches *batches;
    Rows *rows;
    Text *cells;
    bool *cells_are_numbers, *cells_are_local_times;
    TypedCell *typed_cells;
    Spelled *spelled;
    ARRAY(Need) needs;
    uint64_t next_plan; // the count of rows at which the needs are worked out again

    const Batch *batch;
    uint64_t row;
} TypedRows;

// `typed` must not move after this.
Status typed_rows_open(TypedRows *typed, const Batches *batches, Rows *rows, Error *error);

// Takes the rows, which must be held. The first row is on `line`.
Status typed_rows_take(TypedRows *typed, uint64_t first_row, uint64_t end_row, uint64_t line, Error *error);

void typed_rows_free(TypedRows *typed);
