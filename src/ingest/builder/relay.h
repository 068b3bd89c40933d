// Hands points to the builder in batches, which another thread adds while the reader goes on.
#pragma once

#include "base/pool.h"
#include "base/shared.h"
#include "ingest/builder/builder.h"

enum { BATCH_POINTS = 2048, BATCH_TEXT_BYTES = 256 << 10 };

typedef struct PointBatch {
    size_t count, text_bytes;
    Point points[BATCH_POINTS];
    uint64_t lines[BATCH_POINTS];
    bool starts_a_row[BATCH_POINTS];
    char text[BATCH_TEXT_BYTES + MAX_ID_BYTES + MAX_LABEL_BYTES];
} PointBatch;

// Set the first three, and zero the rest. The builder, and the fields from `file_name` on, may be touched
// only between relay_flush and the next relay_add.
typedef struct Relay {
    Builder *builder;
    Pool *pool; // or NULL, to build on the reader's thread
    bool skips_bad;

    Text lasting; // text that stays where it is until the next flush, and so is not copied

    PointBatch *filling, *building;
    size_t most_points; // of a batch
    bool is_building;

    const char *file_name;
    uint64_t rows_bad; // whose words the builder refused
    Error first_bad_row, failure;
} Relay;

// These two are parts of relay_add.
Status relay_make_room(Relay *relay, Error *error);

static inline Text relay_keep_text(const Relay *relay, Text text) {
    if (text.length == 0)
        return text_of("");
    if ((uintptr_t)text.bytes - (uintptr_t)relay->lasting.bytes < relay->lasting.length)
        return text;
    char *copy = relay->filling->text + relay->filling->text_bytes;
    memcpy(copy, text.bytes, text.length);
    relay->filling->text_bytes += text.length;
    return (Text){copy, text.length};
}

// Copies the point. An error may be about an earlier one, and names its place.
SPECIALISED Status relay_add(Relay *relay, const Point *point, uint64_t line, bool starts_a_row,
                             Error *error) {
    if (!relay->filling || relay->filling->count == relay->most_points ||
        relay->filling->text_bytes > BATCH_TEXT_BYTES)
        TRY(relay_make_room(relay, error));
    PointBatch *batch = relay->filling;
    batch->lines[batch->count] = line;
    batch->starts_a_row[batch->count] = starts_a_row;
    batch->points[batch->count++] = (Point){.id = relay_keep_text(relay, point->id),
                                            .time_us = point->time_us,
                                            .lat = point->lat,
                                            .lon = point->lon,
                                            .keywords = relay_keep_text(relay, point->keywords),
                                            .text = relay_keep_text(relay, point->text),
                                            .has_order = point->has_order,
                                            .kept_row = point->kept_row,
                                            .order = point->order};
    return TRAJDB_OK;
}

// Waits until the builder has every point.
Status relay_flush(Relay *relay, Error *error);

// Ends the message of a bad row with the option that would skip it.
void suggest_skip_bad(Error *error);

// Forgets the points and the faults so far, and keeps the memory. It is for a relay that has no pool.
void relay_clear(Relay *relay);

void relay_free(Relay *relay);
