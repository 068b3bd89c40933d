#include "ingest/arrow/typed_rows.h"

#include <math.h>

#include "ingest/arrow/geoarrow.h"
#include "ingest/rows/row_cells.h"
#include "ingest/rows/row_hints.h"
#include "ingest/rows/usual_row.h"

enum { ROWS_PER_PLAN = 4096 };

// C strings are left to be spelled, since they may have the marks of trajdb.h.
static bool is_read_as_a_shape(const TypedRows *typed, uint32_t column) {
    const Rows *rows = typed->rows;
    return has_role(rows, ROLE_GEOMETRY) && rows->columns.roles[ROLE_GEOMETRY].columns[0] == column &&
           typed->batches->table.children[column].kind != FIELD_C_STRINGS;
}

static Status read_shape(void *context, Shape *shape, Error *error) {
    const TypedRows *typed = context;
    const Rows *rows = typed->rows;
    const uint32_t column = rows->columns.roles[ROLE_GEOMETRY].columns[0];
    Value value;
    if (!is_read_as_a_shape(typed, column))
        return geometry_parse(typed->cells[column], rows->geometry_rules, shape, error);
    shape_clear(shape);
    return batch_value(typed->batches, typed->batch, column, typed->row, &value)
               ? geoarrow_read(value, rows->geometry_rules, shape, error)
               : TRAJDB_OK;
}

Status typed_rows_open(TypedRows *typed, const Batches *batches, Rows *rows, Error *error) {
    const size_t count = batches->table.child_count;
    *typed = (TypedRows){.batches = batches, .rows = rows};
    TRY(ALLOCATE(typed->cells, count, error));
    TRY(ALLOCATE(typed->cells_are_numbers, count, error));
    TRY(ALLOCATE(typed->cells_are_local_times, count, error));
    TRY(ALLOCATE(typed->typed_cells, count, error));
    TRY(ALLOCATE(typed->spelled, count, error));
    rows->cells_are_numbers = typed->cells_are_numbers;
    rows->cells_are_local_times = typed->cells_are_local_times;
    rows->typed_cells = typed->typed_cells;
    rows->read_shape = read_shape;
    rows->shape_reader = typed;
    return TRAJDB_OK;
}

// ---- Which cells matter ----

static Status need(TypedRows *typed, Need more, Error *error) {
    for (Need *known = typed->needs.items; known && known < typed->needs.items + typed->needs.count;
         known++) {
        if (known->column == more.column) {
            *known = (Need){more.column, known->must_be_good || more.must_be_good,
                            known->is_an_id || more.is_an_id, false};
            return TRAJDB_OK;
        }
    }
    return more.column == NO_NUMBER ? TRAJDB_OK : ARRAY_PUSH(typed->needs, more, error);
}

static bool may_stay_typed(const TypedRows *typed, Role role, uint32_t column) {
    const FieldKind kind = typed->batches->table.children[column].kind;
    return role == ROLE_TIME ? kind == FIELD_TIME && !typed->rows->times.rules.format
                             : (role == ROLE_LAT || role == ROLE_LON) && kind == FIELD_REAL;
}

static Status plan_needs(TypedRows *typed, Error *error) {
    const Rows *rows = typed->rows;
    typed->needs.count = 0;
    typed->next_plan = rows->count + ROWS_PER_PLAN;
    for (size_t column = 0; column < typed->batches->table.child_count; column++)
        typed->cells[column] = text_of("");
    for (Role role = 0; role < ROLE_COUNT; role++) {
        for (size_t i = 0; i < rows->columns.roles[role].count; i++) {
            const uint32_t column = rows->columns.roles[role].columns[i];
            // The later roles go by vague names, and pass over a cell that does not suit them.
            if (role != ROLE_GEOMETRY || !is_read_as_a_shape(typed, column))
                TRY(need(typed,
                         (Need){column, role < ROLE_HEMISPHERE, role <= ROLE_LINE_ID,
                                may_stay_typed(typed, role, column)},
                         error));
        }
    }
    for (size_t i = 0; i < rows->columns.kept_count; i++)
        TRY(need(typed, (Need){.column = rows->columns.kept[i], .must_be_good = true}, error));
    for (size_t i = 0; i < rows->watches.count; i++)
        TRY(need(typed, (Need){.column = rows->watches.items[i].column}, error));
    return TRAJDB_OK;
}

// ---- Cells ----

static inline bool leave_typed(Value value, TypedCell *cell) {
    if (value.field->kind == FIELD_REAL) {
        cell->real = value_real(value);
        return true;
    }
    cell->has_zone = value.field->has_zone;
    return value_time(value, &cell->time_us);
}

static inline Status fill_cell(TypedRows *typed, Need need, bool is_usual, Error *error) {
    const uint32_t column = need.column;
    Spelled *spelled = &typed->spelled[column];
    Value value;
    const bool is_there = batch_value(typed->batches, typed->batch, column, typed->row, &value);
    typed->cells[column] = text_of("");
    typed->typed_cells[column].is_typed =
        is_there && is_usual && need.may_stay_typed && leave_typed(value, &typed->typed_cells[column]);
    if (!is_there || typed->typed_cells[column].is_typed)
        return TRAJDB_OK;
    // Integers become floats in a column that has a gap, and long ones are then rounded together.
    Status status = value_spell(value, spelled, error);
    if (need.is_an_id && value.field->kind == FIELD_REAL && fabs(value_real(value)) >= 0x1p53)
        status =
            FAIL(error, TRAJDB_BAD_INPUT, "the id is too long for a float to hold; read the column as text");
    if (status == TRAJDB_BAD_INPUT && need.must_be_good)
        error_prefix(error, "column '%s': ", excerpt(strings_at(&typed->rows->columns.names, column)).string);
    if (status != TRAJDB_OK)
        return status == TRAJDB_BAD_INPUT && !need.must_be_good ? TRAJDB_OK : status;
    typed->cells[column] = spelled->text;
    typed->cells_are_numbers[column] = spelled->is_number;
    typed->cells_are_local_times[column] = spelled->is_local_time;
    return TRAJDB_OK;
}

// A value with no spelling gives an empty cell.
static Status fill_all(TypedRows *typed, Error *error) {
    for (uint32_t column = 0; column < typed->batches->table.child_count; column++) {
        typed->cells[column] = text_of("");
        if (!is_read_as_a_shape(typed, column))
            TRY(fill_cell(typed, (Need){.column = column}, false, error));
    }
    return TRAJDB_OK;
}

static inline Status fill_needs(TypedRows *typed, bool is_usual, Error *error) {
    for (size_t i = 0; i < typed->needs.count; i++)
        TRY(fill_cell(typed, typed->needs.items[i], is_usual, error));
    return TRAJDB_OK;
}

// ---- Rows ----

static Status take_row(TypedRows *typed, uint64_t line, Error *error) {
    Rows *rows = typed->rows;
    // The first rows show what the other columns hold, and may change the roles.
    const bool shows_all =
        !rows->is_a_piece && !rows->columns.are_attributes &&
        (rows->point_count + rows->shape_count < ROWS_SAMPLED || row_is_sampled(rows, rows->count + 1));
    if (shows_all || rows->count >= typed->next_plan)
        TRY(plan_needs(typed, error));
    if (shows_all) {
        TRY(fill_all(typed, error));
        typed->next_plan = 0;
    }
    Status status = TRAJDB_OK;
    if (rows->usual.is_possible) {
        TRY(fill_needs(typed, true, error));
        if (usual_row_take(rows, typed->cells, line, &status, error))
            return status;
    }
    TRY(fill_needs(typed, false, error));
    return rows_take(rows, typed->cells, line, error);
}

// The processor does not foresee the reads from so many columns, between those of the builder.
static void fetch_ahead(const TypedRows *typed) {
    enum { ROWS_AHEAD = 64 };
    const Batch *batch = typed->batch;
    for (size_t i = 0; i < typed->needs.count && typed->row + ROWS_AHEAD < batch_end(batch); i++) {
        const Field *field = &typed->batches->table.children[typed->needs.items[i].column];
        const ArrowArray *array = batch->array.children[typed->needs.items[i].column];
        const int64_t index = array->offset + batch->array.offset + (int64_t)(typed->row - batch->first_row);
        if (field->kind >= FIELD_SIGNED && field->kind <= FIELD_BYTES)
            __builtin_prefetch((const char *)array->buffers[1] + (size_t)(index + ROWS_AHEAD) * field->width);
        if (field->kind == FIELD_BYTES && array->buffers[2])
            __builtin_prefetch((const char *)array->buffers[2] +
                               integer_in(array->buffers[1], field->width, index + ROWS_AHEAD / 4));
    }
}

Status typed_rows_take(TypedRows *typed, uint64_t first_row, uint64_t end_row, uint64_t line, Error *error) {
    for (uint64_t row = first_row; row < end_row; row++, line++) {
        if (row == first_row || row == batch_end(typed->batch))
            typed->batch = batch_with(typed->batches, row);
        typed->row = row;
        if (row % 4 == 0)
            fetch_ahead(typed);
        if (take_row(typed, line, error) != TRAJDB_OK)
            TRY(intake_bad_row(typed->rows->intake, line, error));
    }
    return TRAJDB_OK;
}

void typed_rows_free(TypedRows *typed) {
    for (size_t i = 0; typed->spelled && i < typed->batches->table.child_count; i++)
        ARRAY_FREE(typed->spelled[i].room);
    free(typed->cells);
    free(typed->cells_are_numbers);
    free(typed->cells_are_local_times);
    free(typed->typed_cells);
    free(typed->spelled);
    ARRAY_FREE(typed->needs);
}
