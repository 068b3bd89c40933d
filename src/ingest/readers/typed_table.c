#include "ingest/readers/typed_table.h"

#include "ingest/arrow/geoarrow.h"
#include "ingest/arrow/table_stream.h"
#include "ingest/arrow/typed_rows.h"
#include "ingest/cells/reference_system.h"
#include "ingest/rows/row_cells.h"
#include "ingest/rows/row_pieces.h"

enum { ROWS_LOOKED_AHEAD = 1 << 16, ROWS_PER_REPORT = 1 << 14 };

typedef struct TypedTable {
    TypedTableFacts facts;
    Batches batches;
    Rows rows;
    TypedRows typed;
    trajdb_ingest_options options; // with the geometry that the metadata names
    uint64_t next_row;
    Bytes system;
} TypedTable;

static Status in_table(const TypedTable *table, Status status, Error *error) {
    if (status == TRAJDB_BAD_INPUT || status == TRAJDB_BAD_ARGUMENT)
        error_prefix(error, "%s: ", table->rows.intake->file.source->name);
    return status;
}

// ---- Columns ----

static bool is_a_header(const TypedTable *table) {
    return (table->rows.columns.are_attributes ? names_an_id : names_a_position)(
        table->typed.cells, table->batches.table.child_count, &table->options);
}

// Leaves the names in the cells.
static Status read_names(TypedTable *table, ArrowArrayStream *stream, Error *error) {
    const trajdb_ingest_options *given = table->rows.options;
    Batches *batches = &table->batches;
    TRY(batches_open(batches, stream, error));
    if (batches->table.child_count > MAX_COLUMNS)
        return FAIL(error, TRAJDB_BAD_INPUT, "it is past the limit of 10,000 columns");
    TRY(typed_rows_open(&table->typed, batches, &table->rows, error));
    uint32_t geometry = NO_NUMBER;
    TRY(geoarrow_find_column(&batches->table, &geometry, error));
    table->options = *given;
    if (geometry != NO_NUMBER && !given->lat && !given->lon && !given->position && !given->geometry)
        table->options.geometry = field_name(&batches->table.children[geometry]).bytes;
    for (size_t i = 0; i < batches->table.child_count; i++)
        table->typed.cells[i] = field_name(&batches->table.children[i]);
    return TRAJDB_OK;
}

static Status lacks_columns(const Columns *columns, Error *error) {
    Bytes list = {0};
    Status status = columns_list_unused(&(Columns){.names = columns->names}, NULL, &list, error);
    if (status == TRAJDB_OK)
        status =
            FAIL(error, TRAJDB_BAD_INPUT, "%s; the columns are %s",
                 columns->are_attributes
                     ? "no column gives an id; name it with ⟦id⟧"
                     : "no columns give a position; name them with ⟦lat⟧ and ⟦lon⟧, ⟦position⟧ or ⟦geometry⟧",
                 list.items);
    ARRAY_FREE(list);
    return status;
}

// As far as the stream has been read ahead. row_doubts.c watches the rest.
static bool is_all_empty(TypedTable *table, uint32_t column, Error *error) {
    Spelled *spelled = &table->typed.spelled[column];
    for (uint64_t row = 0; row < table->batches.end_row; row++) {
        Value value;
        if (batch_value(&table->batches, batch_with(&table->batches, row), column, row, &value) &&
            (value_spell(value, spelled, error) != TRAJDB_OK || spelled->text.length > 0))
            return false;
    }
    return true;
}

// A type says more than a name, unless the name is unmistakable or goes with a column of times of day.
static uint32_t find_usual_time(const TypedTable *table) {
    const Field *fields = table->batches.table.children;
    uint32_t found = NO_NUMBER;
    size_t typed = 0;
    bool is_named = false;
    for (uint32_t i = 0; i < table->batches.table.child_count; i++) {
        if (table->facts.usual_time && text_equal(field_name(&fields[i]), text_of(table->facts.usual_time)))
            return i;
        is_named |= text_is_among(field_name(&fields[i]),
                                  "time timestamp datetime basedatetime iso_time utc_time tracked_at t");
        typed += fields[i].kind == FIELD_TIME;
        found = fields[i].kind == FIELD_TIME ? i : found;
    }
    return table->facts.types_show_the_time && typed == 1 && !is_named ? found : NO_NUMBER;
}

static Status read_geometry_facts(TypedTable *table, Error *error) {
    Rows *rows = &table->rows;
    const uint32_t column = rows->columns.roles[ROLE_GEOMETRY].columns[0];
    bool has_polygons = false;
    TRY(geoarrow_has_polygons(&table->batches.table, column, &has_polygons, error));
    rows->intake->file.is_foreign = has_polygons;
    if (has_polygons)
        return FAIL(error, TRAJDB_BAD_INPUT, "its geometries are polygons, and not points or lines");
    TRY(geoarrow_find_system(&table->batches.table, column, &table->system, error));
    const char *system = table->facts.system       ? table->facts.system
                         : table->system.count > 0 ? table->system.items
                                                   : NULL;
    return system && !rows->options->crs ? intake_convert_from(rows->intake, system, error) : TRAJDB_OK;
}

static Status assign_columns(TypedTable *table, Error *error) {
    Rows *rows = &table->rows;
    const bool has_header = is_a_header(table);
    rows->intake->file.is_foreign = !has_header;
    TRY(columns_assign(&rows->columns, table->typed.cells, table->batches.table.child_count, &table->options,
                       error));
    if (!has_header)
        return lacks_columns(&rows->columns, error);
    if (rows->columns.are_attributes)
        return TRAJDB_OK;
    const RoleColumns *id = &rows->columns.roles[ROLE_ID];
    while (!rows->options->id && id->count > 0 && is_all_empty(table, id->columns[0], error))
        TRY(columns_pass_over_id(&rows->columns, error));
    const uint32_t time = rows->options->time ? NO_NUMBER : find_usual_time(table);
    if (time != NO_NUMBER) {
        rows->columns.roles[ROLE_TIME] = (RoleColumns){1, {time}};
        rows->columns.time_is_ambiguous = false;
    }
    // Beside a projection's geometry, columns in degrees are in WGS 84. Beside another datum's, they may not
    // be.
    const char *system = table->facts.system;
    if (!has_role(rows, ROLE_GEOMETRY) && system && !rows->options->crs &&
        reference_system_kind(text_of(system)) == SYSTEM_OTHER_DATUM)
        return reference_system_refuse(text_of(reference_system_title(text_of(system)).string), error);
    return has_role(rows, ROLE_GEOMETRY) ? read_geometry_facts(table, error) : TRAJDB_OK;
}

// ---- Rows ----

static uint64_t position_of(const void *table) {
    return ((const TypedTable *)table)->next_row;
}

static uint64_t line_of(const void *table) {
    return position_of(table) + 1;
}

static Status hold_rows(void *context, uint64_t *end, Error *error) {
    TypedTable *table = context;
    TRY(monitor_progress(table->rows.intake->monitor, "reading", table->next_row,
                         table->batches.has_ended ? table->batches.end_row : 0, error));
    TRY(in_table(table, batches_hold(&table->batches, table->next_row, *end, error), error));
    *end = MIN(*end, table->batches.end_row);
    return TRAJDB_OK;
}

static Status read_up_to(void *context, uint64_t position, bool *has_ended, Error *error) {
    TypedTable *table = context;
    while (table->next_row < position && !*has_ended) {
        uint64_t end = MIN(position, table->next_row + ROWS_PER_REPORT);
        TRY(hold_rows(table, &end, error));
        TRY(typed_rows_take(&table->typed, table->next_row, end, line_of(table), error));
        *has_ended = end == table->next_row;
        table->next_row = end;
    }
    return TRAJDB_OK;
}

static Status read_piece(void *context, Piece *piece, unsigned worker, Error *error) {
    (void)worker;
    const TypedTable *table = context;
    TypedRows typed;
    Status status = typed_rows_open(&typed, &table->batches, &piece->rows, error);
    if (status == TRAJDB_OK)
        status = typed_rows_take(&typed, piece->start, piece->end, 1, error);
    typed_rows_free(&typed);
    return status;
}

static Status pass_piece(void *table, const Piece *piece, Error *error) {
    (void)error;
    ((TypedTable *)table)->next_row = piece->end;
    return TRAJDB_OK;
}

static const PieceReader PIECES = {.shortest = 128,
                                   .longest = 8 << 10,
                                   .position = position_of,
                                   .line = line_of,
                                   .prepare = hold_rows,
                                   .read_piece = read_piece,
                                   .pass_piece = pass_piece,
                                   .read_up_to = read_up_to};

// ---- The whole table ----

static Status read_table(TypedTable *table, ArrowArrayStream *stream, Error *error) {
    Rows *rows = &table->rows;
    TRY(in_table(table, read_names(table, stream, error), error));
    TRY(in_table(table, batches_hold(&table->batches, 0, ROWS_LOOKED_AHEAD, error), error));
    if (table->batches.end_row == 0 && intake_may_be_empty(rows->intake))
        return TRAJDB_OK;
    TRY(in_table(table, assign_columns(table, error), error));
    TRY(rows_read_header(rows, error));
    TRY(rows_read_all(rows, &PIECES, table, error));
    if (table->facts.is_in_spatial_order && rows->point_count > 1 &&
        rows->intake->file.times.spellings == 0 && !rows->had_orders && !rows->options->order)
        return REFUSE_FILE(
            rows, error, "%s",
            "its index has sorted the points by place, and no column gives their times or their order; name "
            "such a column with ⟦time⟧ or ⟦order⟧, or accept any order with ⟦order=none⟧");
    return rows_finish(rows, error);
}

static TypedTable new_table(Intake *intake, TypedTableFacts facts) {
    return (TypedTable){.facts = facts,
                        .rows = {.intake = intake,
                                 .options = intake->options,
                                 .is_table = true,
                                 .columns.are_attributes = intake->reads_attributes}};
}

// Passes the status on.
static Status close_table(TypedTable *table, Status status) {
    typed_rows_free(&table->typed);
    rows_free(&table->rows);
    batches_close(&table->batches);
    ARRAY_FREE(table->system);
    return status;
}

Status typed_table_read(Intake *intake, ArrowArrayStream *stream, TypedTableFacts facts, Error *error) {
    if (intake->options->columns)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦columns⟧ has no effect on %s, which names its own columns",
                    intake->file.source->name);
    TypedTable table = new_table(intake, facts);
    return close_table(&table, read_table(&table, stream, error));
}

Status typed_table_suits(Intake *intake, ArrowArrayStream *stream, bool *suits, Error *error) {
    TypedTable table = new_table(intake, (TypedTableFacts){0});
    const Status status = in_table(&table, read_names(&table, stream, error), error);
    *suits = status == TRAJDB_OK && is_a_header(&table);
    return close_table(&table, status);
}

Status memory_table_read(Intake *intake, const trajdb_table *table, Error *error) {
    if (!table->name || !table->name[0])
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the table needs a name");
    if (intake->options->columns || intake->options->encoding)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦columns⟧ and ⟦encoding⟧ are for files, not for a table in memory");
    ArrowArrayStream own = {0};
    if (!table->stream)
        TRY(table_stream_open(table, &own, error));
    const Source source = {.name = table->name};
    intake_begin_file(intake, &source, text_of(table->name));
    const Status status = typed_table_read(
        intake, table->stream ? table->stream : &own,
        (TypedTableFacts){.usual_time = table->usual_time, .types_show_the_time = table->stream != NULL},
        error);
    intake->file.source = NULL;
    if (own.release)
        own.release(&own);
    return status;
}
