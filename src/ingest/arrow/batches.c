#include "ingest/arrow/batches.h"

#include <errno.h>

static Status check_stream(ArrowArrayStream *stream, int code, Error *error) {
    if (code == 0)
        return TRAJDB_OK;
    const char *cause = stream->get_last_error(stream);
    Text rest = text_of(cause ? cause : strerror(code));
    const Text line = text_take_line(&rest);
    return FAIL(error, code == ENOMEM ? TRAJDB_NO_MEMORY : TRAJDB_BAD_INPUT,
                "it cannot be read to its end: %.*s", (int)MIN(text_valid_length(line), 300), line.bytes);
}

Status batches_open(Batches *batches, ArrowArrayStream *stream, Error *error) {
    *batches = (Batches){.stream = stream};
    if (!stream->release)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the stream has been released");
    ArrowSchema schema = {0};
    TRY(check_stream(stream, stream->get_schema(stream, &schema), error));
    batches->schema = schema;
    TRY(field_open(&batches->table, &batches->schema, error));
    return batches->table.kind == FIELD_STRUCT
               ? TRAJDB_OK
               : FAIL(error, TRAJDB_BAD_ARGUMENT, "the stream has a single column, and not a table");
}

static void release_first(Batches *batches, size_t count) {
    Batch *held = batches->held.items;
    for (size_t i = 0; i < count; i++)
        held[i].array.release(&held[i].array);
    batches->held.count -= count;
    if (count > 0)
        memmove(held, held + count, batches->held.count * sizeof *held);
}

static Status fetch(Batches *batches, Error *error) {
    TRY(ARRAY_RESERVE(batches->held, batches->held.count + 1, error));
    Batch batch = {.first_row = batches->end_row};
    TRY(check_stream(batches->stream, batches->stream->get_next(batches->stream, &batch.array), error));
    batches->has_ended = !batch.array.release;
    if (batches->has_ended)
        return TRAJDB_OK;
    batches->held.items[batches->held.count++] = batch;
    TRY(field_check(&batches->table, &batch.array, 0, error));
    batches->end_row = batch_end(&batch);
    return TRAJDB_OK;
}

Status batches_hold(Batches *batches, uint64_t first_row, uint64_t end_row, Error *error) {
    size_t passed = 0;
    while (passed < batches->held.count && batch_end(&batches->held.items[passed]) <= first_row)
        passed++;
    release_first(batches, passed);
    while (!batches->has_ended && batches->end_row < end_row)
        TRY(fetch(batches, error));
    return TRAJDB_OK;
}

const Batch *batch_with(const Batches *batches, uint64_t row) {
    size_t low = 0;
    for (size_t high = batches->held.count - 1; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (batch_end(&batches->held.items[middle]) <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return &batches->held.items[low];
}

void batches_close(Batches *batches) {
    release_first(batches, batches->held.count);
    ARRAY_FREE(batches->held);
    field_free(&batches->table);
    if (batches->schema.release)
        batches->schema.release(&batches->schema);
}
