// Hands points to the builder in batches, which another thread adds while the reader goes on.
#pragma once

#include "base/pool.h"
#include "ingest/builder/builder.h"

typedef struct PointBatch PointBatch;

// Set the first three, and zero the rest. The builder, and the fields from `file_name` on, may be touched
// only between relay_flush and the next relay_add.
typedef struct Relay {
    Builder *builder;
    Pool *pool;
    bool skips_bad;

    PointBatch *filling, *building;
    bool is_building;

    const char *file_name;
    uint64_t rows_bad; // whose words the builder refused
    Error first_bad_row, failure;
} Relay;

// Copies the point. An error may be about an earlier one, and names its place.
Status relay_add(Relay *relay, const Point *point, uint64_t line, bool starts_a_row, Error *error);

// Waits until the builder has every point.
Status relay_flush(Relay *relay, Error *error);

// Ends the message of a bad row with the option that would skip it.
void suggest_skip_bad(Error *error);

void relay_free(Relay *relay);
