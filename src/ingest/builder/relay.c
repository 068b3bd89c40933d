#include "ingest/builder/relay.h"

#include <inttypes.h>

enum { BATCH_POINTS = 2048, BATCH_TEXT_BYTES = 256 << 10 };

struct PointBatch {
    size_t count, text_bytes;
    Point points[BATCH_POINTS];
    uint64_t lines[BATCH_POINTS];
    bool starts_a_row[BATCH_POINTS];
    char text[BATCH_TEXT_BYTES + MAX_ID_BYTES + MAX_LABEL_BYTES];
};

void suggest_skip_bad(Error *error) {
    const Error cause = *error;
    error_set(error, cause.status, "%s (⟦skip_bad⟧ skips such rows)", cause.message);
}

// False if the ingest cannot go on.
static bool refuse(Relay *relay, const PointBatch *batch, size_t index, Error *error) {
    error_prefix(error, "%s:%" PRIu64 ": ", relay->file_name, batch->lines[index]);
    const bool is_bad_row = error->status == TRAJDB_BAD_INPUT && !relay->builder->is_past_a_limit;
    if (!is_bad_row || !relay->skips_bad) {
        if (is_bad_row)
            suggest_skip_bad(error);
        relay->failure = *error;
        return false;
    }
    if (batch->starts_a_row[index] && relay->rows_bad++ == 0)
        relay->first_bad_row = *error;
    return true;
}

static void build(void *context, size_t first, size_t end, unsigned worker) {
    (void)first, (void)end, (void)worker;
    Relay *relay = context;
    Builder *builder = relay->builder;
    const PointBatch *batch = relay->building;
    Foresight seen[FORESEEN_POINTS];
    Error error;
    for (size_t i = 0; i < batch->count; i++) {
        if (i % FORESEEN_POINTS == 0)
            place_index_foresee(&builder->place_index, &builder->set, batch->points + i,
                                MIN(batch->count - i, FORESEEN_POINTS), seen);
        if (builder_add_foreseen(builder, &batch->points[i], seen[i % FORESEEN_POINTS], &error) !=
                TRAJDB_OK &&
            !refuse(relay, batch, i, &error))
            return;
    }
}

static Status wait_for_builder(Relay *relay, Error *error) {
    if (relay->is_building) {
        relay->is_building = false;
        TRY(pool_finish(relay->pool, error));
    }
    if (relay->failure.status != TRAJDB_OK)
        *error = relay->failure;
    return relay->failure.status;
}

static Status swap_batches(Relay *relay, Error *error) {
    TRY(wait_for_builder(relay, error));
    PointBatch *full = relay->filling;
    relay->filling = relay->building;
    relay->building = full;
    relay->filling->count = relay->filling->text_bytes = 0;
    return TRAJDB_OK;
}

static Text keep_text(PointBatch *batch, Text text) {
    char *copy = batch->text + batch->text_bytes;
    if (text.length > 0)
        memcpy(copy, text.bytes, text.length);
    batch->text_bytes += text.length;
    return (Text){copy, text.length};
}

Status relay_add(Relay *relay, const Point *point, uint64_t line, bool starts_a_row, Error *error) {
    if (!relay->filling) {
        TRY(memory_allocate_aligned((void *)&relay->building, sizeof(PointBatch), error));
        TRY(memory_allocate_aligned((void *)&relay->filling, sizeof(PointBatch), error));
        relay->filling->count = relay->filling->text_bytes = 0;
    }
    PointBatch *batch = relay->filling;
    batch->lines[batch->count] = line;
    batch->starts_a_row[batch->count] = starts_a_row;
    Point *kept = &batch->points[batch->count++];
    *kept = *point;
    kept->id = keep_text(batch, point->id);
    kept->keywords = keep_text(batch, point->keywords);
    kept->text = keep_text(batch, point->text);
    if (batch->count < BATCH_POINTS && batch->text_bytes <= BATCH_TEXT_BYTES)
        return TRAJDB_OK;
    TRY(swap_batches(relay, error));
    pool_start(relay->pool, 1, 1, build, relay);
    relay->is_building = true;
    return TRAJDB_OK;
}

Status relay_flush(Relay *relay, Error *error) {
    if (!relay->filling)
        return TRAJDB_OK;
    TRY(swap_batches(relay, error));
    build(relay, 0, 1, 0);
    return wait_for_builder(relay, error);
}

void relay_free(Relay *relay) {
    Error ignored; // the ingest has failed already
    (void)wait_for_builder(relay, &ignored);
    free(relay->filling);
    free(relay->building);
}
