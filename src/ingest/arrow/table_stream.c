#include "ingest/arrow/table_stream.h"

#include "ingest/arrow/field.h"

typedef struct OwnColumn {
    ArrowSchema schema;
    ArrowArray array;
    const void *buffers[2];
} OwnColumn;

typedef struct TableStream {
    size_t column_count, row_count;
    OwnColumn *columns;
    ArrowSchema **schemas;
    ArrowArray **arrays;
    const void *no_validity;
    bool has_given_its_batch;
} TableStream;

// The stream has all the memory.
static void release_schema(ArrowSchema *schema) {
    schema->release = NULL;
}

static void release_array(ArrowArray *array) {
    array->release = NULL;
}

static int get_schema(ArrowArrayStream *stream, ArrowSchema *schema) {
    const TableStream *own = stream->private_data;
    *schema = (ArrowSchema){.format = "+s",
                            .n_children = (int64_t)own->column_count,
                            .children = own->schemas,
                            .release = release_schema};
    return 0;
}

static int get_next(ArrowArrayStream *stream, ArrowArray *array) {
    TableStream *own = stream->private_data;
    *array = (ArrowArray){.length = (int64_t)own->row_count,
                          .n_buffers = 1,
                          .n_children = (int64_t)own->column_count,
                          .buffers = &own->no_validity,
                          .children = own->arrays,
                          .release = own->has_given_its_batch ? NULL : release_array};
    own->has_given_its_batch = true;
    return 0;
}

static void release_stream(ArrowArrayStream *stream) {
    TableStream *own = stream->private_data;
    free(own->columns);
    free((void *)own->schemas);
    free((void *)own->arrays);
    free(own);
    stream->release = NULL;
}

static Status add_columns(TableStream *own, const trajdb_table *table, Error *error) {
    static const char *const FORMATS[] = {[TRAJDB_COLUMN_TEXT] = C_STRINGS_FORMAT,
                                          [TRAJDB_COLUMN_INTEGER] = "l",
                                          [TRAJDB_COLUMN_REAL] = "g",
                                          [TRAJDB_COLUMN_TIME] = "tsu:UTC",
                                          [TRAJDB_COLUMN_LOCAL_TIME] = "tsu:",
                                          [TRAJDB_COLUMN_ARROW] = NULL};
    TRY(ALLOCATE(own->columns, table->column_count, error));
    TRY(memory_allocate((void *)&own->schemas, table->column_count, sizeof(void *), error));
    TRY(memory_allocate((void *)&own->arrays, table->column_count, sizeof(void *), error));
    for (size_t i = 0; i < table->column_count; i++) {
        const trajdb_column *given = &table->columns[i];
        if (!given->name || (unsigned)given->type >= COUNT_OF(FORMATS) ||
            (!given->values && (table->row_count > 0 || given->type == TRAJDB_COLUMN_ARROW)))
            return FAIL(error, TRAJDB_BAD_ARGUMENT, "column %zu of %s needs a name, a known type and values",
                        i + 1, table->name);
        OwnColumn *column = &own->columns[i];
        *column =
            (OwnColumn){{.format = FORMATS[given->type]},
                        {.length = (int64_t)table->row_count, .n_buffers = 2, .buffers = column->buffers},
                        {NULL, given->values}};
        if (given->type == TRAJDB_COLUMN_ARROW) {
            const trajdb_arrow_column *arrow = given->values;
            *column = (OwnColumn){.schema = *arrow->schema, .array = *arrow->array};
        }
        column->schema.name = given->name;
        own->schemas[i] = &column->schema;
        own->arrays[i] = &column->array;
    }
    return TRAJDB_OK;
}

Status table_stream_open(const trajdb_table *table, ArrowArrayStream *stream, Error *error) {
    TableStream *own = NULL;
    TRY(ALLOCATE(own, 1, error));
    *own = (TableStream){.column_count = table->column_count, .row_count = table->row_count};
    *stream = (ArrowArrayStream){
        .get_schema = get_schema, .get_next = get_next, .release = release_stream, .private_data = own};
    const Status status = add_columns(own, table, error);
    if (status != TRAJDB_OK)
        release_stream(stream);
    return status;
}
