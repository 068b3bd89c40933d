#include "ingest/builder/relay.h"

#include <inttypes.h>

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
    const PointBatch *batch = relay->building;
    Error error;
    for (size_t next = 0, added = 0; next < batch->count;) {
        const Status status = builder_add_some(relay->builder, batch->points + next,
                                               MIN(batch->count - next, FORESEEN_POINTS), &added, &error);
        next += added;
        if (status != TRAJDB_OK && !refuse(relay, batch, next++, &error))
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

Status relay_make_room(Relay *relay, Error *error) {
    if (!relay->filling) {
        TRY(memory_allocate_aligned((void *)&relay->building, sizeof(PointBatch), error));
        TRY(memory_allocate_aligned((void *)&relay->filling, sizeof(PointBatch), error));
        relay->filling->count = relay->filling->text_bytes = 0;
        relay->most_points = relay->pool ? BATCH_POINTS : FORESEEN_POINTS;
        return TRAJDB_OK;
    }
    if (!relay->pool)
        return relay_flush(relay, error);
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

void relay_clear(Relay *relay) {
    if (relay->filling)
        relay->filling->count = relay->filling->text_bytes = 0;
    relay->lasting = (Text){0};
    relay->rows_bad = 0;
    relay->failure.status = TRAJDB_OK;
}

void relay_free(Relay *relay) {
    Error ignored; // the ingest has failed already
    (void)wait_for_builder(relay, &ignored);
    free(relay->filling);
    free(relay->building);
}
