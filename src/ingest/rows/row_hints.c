#include "ingest/rows/row_hints.h"

#include "ingest/cells/missing.h"

// A column still counts as constant if one repeat in so many has another value.
enum { REPEATS_PER_GLITCH = 100 };

// Text has a word of three letters or more. A number with its unit, or a code such as WYR3371, has none.
static bool is_text(Text cell) {
    size_t start = 0;
    while (start < cell.length && strchr("+-.,", cell.bytes[start]))
        start++;
    if (start < cell.length && is_digit(cell.bytes[start]))
        return false;
    for (Text word; text_take_field(&cell, ' ', &word);)
        if (word.length >= 3 && !text_has_digit(word) && !text_is_among(word, "true false"))
            return true;
    return false;
}

// Values and ids are told apart by their hashes alone, which is good enough for a hint.
static Status sample_cell(RowHints *hints, Text id, uint32_t column, Text cell, Error *error) {
    ColumnSample *sample = &hints->columns.items[column];
    const uint32_t value = hash_probe(cell.bytes, cell.length).hash;
    HashProbe probe = hash_probe_more(hash_probe(id.bytes, id.length), &column, sizeof column);
    uint32_t number = hash_index_next(&hints->index, &probe);
    sample->has_text |= is_text(cell);
    sample->has_values = true;
    if (number == NO_NUMBER) {
        TRY(hash_index_add(&hints->index, probe, &number, error));
        return ARRAY_PUSH(hints->last_values, value, error);
    }
    sample->repeats++;
    sample->changes += hints->last_values.items[number] != value;
    hints->last_values.items[number] = value;
    return TRAJDB_OK;
}

static Status pad_samples(Rows *rows, Error *error) {
    while (rows->hints.columns.count < strings_count(&rows->columns.names))
        TRY(ARRAY_PUSH(rows->hints.columns, (ColumnSample){0}, error));
    return TRAJDB_OK;
}

Status row_hints_sample(Rows *rows, Text id, Error *error) {
    TRY(pad_samples(rows, error));
    for (uint32_t column = 0; column < strings_count(&rows->columns.names); column++)
        if (!is_missing(rows->cells[column]) && !column_is_used(&rows->columns, column))
            TRY(sample_cell(&rows->hints, id, column, rows->cells[column], error));
    return TRAJDB_OK;
}

static Status list_candidates(const Rows *rows, bool *wanted, Error *error) {
    const size_t count = strings_count(&rows->columns.names);
    const ColumnSample *samples = rows->hints.columns.items;
    for (size_t column = 0; column < count; column++) {
        const ColumnSample sample = samples[column];
        wanted[column] = rows->point_count == 0
                             ? sample.has_values
                             : sample.repeats > 0 && sample.changes * REPEATS_PER_GLITCH <= sample.repeats;
    }
    TRY(columns_list_unused(&rows->columns, wanted, &rows->intake->keep_candidates, error));
    for (size_t column = 0; column < count; column++)
        wanted[column] = samples[column].has_text && !wanted[column];
    return columns_list_unused(&rows->columns, wanted, &rows->intake->text_candidates, error);
}

Status row_hints_finish(Rows *rows, Error *error) {
    if (rows->intake->has_hints)
        return TRAJDB_OK;
    rows->intake->has_hints = true;
    bool *wanted = NULL;
    TRY(pad_samples(rows, error));
    TRY(ALLOCATE(wanted, rows->hints.columns.count, error));
    const Status status = list_candidates(rows, wanted, error);
    free(wanted);
    return status;
}

void row_hints_free(RowHints *hints) {
    ARRAY_FREE(hints->columns);
    hash_index_free(&hints->index);
    ARRAY_FREE(hints->last_values);
}
