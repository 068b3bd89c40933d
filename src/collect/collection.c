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

static int add_row(void *context, const trajdb_cell *cells) {
    Collection *collection = context;
    for (size_t i = 0; i < collection->rows.column_count && !collection->is_out_of_memory; i++)
        collection->is_out_of_memory =
            holds_text(collection->rows.columns[i])
                ? !append(&collection->columns[i], cells[i].text, strlen(cells[i].text) + 1)
                : !append(&collection->columns[i], &cells[i].integer, sizeof cells[i].integer);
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
