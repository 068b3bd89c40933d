#include "collect/collection.h"

#include <stdlib.h>
#include <string.h>

static bool append(Values *values, const void *bytes, size_t length) {
    if (length > values->capacity - values->length) {
        const size_t capacity = values->capacity * 2 + length + 256;
        char *grown = realloc(values->bytes, capacity);
        if (!grown)
            return false;
        values->bytes = grown;
        values->capacity = capacity;
    }
    memcpy(values->bytes + values->length, bytes, length);
    values->length += length;
    return true;
}

static bool append_datum(Values *values, const trajdb_datum *datum) {
    if (!append(values, &(char){(char)datum->type}, 1))
        return false;
    if (datum->type == TRAJDB_DATUM_TEXT)
        return append(values, datum->text, strlen(datum->text) + 1);
    return append(values, datum->type == TRAJDB_DATUM_REAL ? (const void *)&datum->real : &datum->integer,
                  sizeof(int64_t));
}

static bool append_cell(Values *values, const trajdb_heading *heading, trajdb_cell cell) {
    if (heading->type == TRAJDB_CELL_DATUM)
        return append_datum(values, cell.datum);
    return holds_text(heading) ? append(values, cell.text, strlen(cell.text) + 1)
                               : append(values, &cell.integer, sizeof cell.integer);
}

trajdb_datum take_cell(const trajdb_heading *heading, const char **cell) {
    trajdb_datum datum = {.type = holds_text(heading)                 ? TRAJDB_DATUM_TEXT
                                  : heading->type == TRAJDB_CELL_REAL ? TRAJDB_DATUM_REAL
                                                                      : TRAJDB_DATUM_INTEGER};
    if (heading->type == TRAJDB_CELL_DATUM)
        datum.type = (trajdb_datum_type) * (*cell)++;
    if (datum.type == TRAJDB_DATUM_TEXT)
        datum.text = *cell;
    else
        memcpy(datum.type == TRAJDB_DATUM_REAL ? (void *)&datum.real : &datum.integer, *cell,
               sizeof(int64_t));
    *cell += datum.text ? strlen(datum.text) + 1 : sizeof(int64_t);
    return datum;
}

static int add_row(void *context, const trajdb_cell *cells) {
    Collection *collection = context;
    for (size_t i = 0; i < collection->rows.column_count && !collection->is_out_of_memory; i++)
        collection->is_out_of_memory =
            !append_cell(&collection->columns[i], collection->rows.columns[i], cells[i]);
    collection->row_count++;
    return collection->is_out_of_memory;
}

void collection_start(Collection *collection, trajdb_result result, const trajdb_query_options *options) {
    *collection = (Collection){0};
    trajdb_rows_start(&collection->rows, result, options, add_row, collection);
}

trajdb_status collection_status(const Collection *collection, trajdb_status status, trajdb_error *error) {
    if (!collection->is_out_of_memory)
        return status;
    *error = (trajdb_error){TRAJDB_NO_MEMORY, "out of memory for the results; ask for fewer"};
    return error->status;
}

void collection_free(Collection *collection) {
    for (size_t i = 0; i < collection->rows.column_count; i++)
        free(collection->columns[i].bytes);
    *collection = (Collection){0};
}
