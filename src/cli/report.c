#include "cli/report.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "cli/console.h"
#include "cli/json.h"

static FieldKind kind_of(trajdb_cell_type type) {
    if (type == TRAJDB_CELL_DATUM)
        return FIELD_NUMBER_VALUE;
    if (type == TRAJDB_CELL_TEXT || type == TRAJDB_CELL_CODE)
        return FIELD_TEXT;
    return type == TRAJDB_CELL_OPTIONAL_TEXT || type == TRAJDB_CELL_TIME ? FIELD_OPTIONAL : FIELD_LITERAL;
}

// Both return the text, which may be in `number`.
static const char *spell_datum(const trajdb_datum *datum, Field *field, NumberCell *number) {
    field->kind = datum->type == TRAJDB_DATUM_TEXT ? FIELD_TEXT_VALUE : FIELD_NUMBER_VALUE;
    *number = datum->type == TRAJDB_DATUM_INTEGER ? integer_cell(datum->integer)
              : datum->type == TRAJDB_DATUM_REAL  ? real_cell(datum->real)
                                                  : (NumberCell){""};
    return datum->type == TRAJDB_DATUM_TEXT ? datum->text : number->text;
}

static const char *spell_cell(const trajdb_heading *heading, trajdb_cell cell, Field *field,
                              NumberCell *number) {
    switch (heading->type) {
    case TRAJDB_CELL_DATUM:
        return spell_datum(cell.datum, field, number);
    case TRAJDB_CELL_TEXT:
    case TRAJDB_CELL_OPTIONAL_TEXT:
        return cell.text;
    case TRAJDB_CELL_BOOLEAN:
        return cell.integer ? "true" : "false";
    case TRAJDB_CELL_INTEGER:
        *number = integer_cell(cell.integer);
        break;
    case TRAJDB_CELL_INDEX:
        *number = index_cell(cell.integer);
        break;
    case TRAJDB_CELL_CODE:
        (void)snprintf(number->text, sizeof number->text, "%016" PRIx64, (uint64_t)cell.integer);
        break;
    case TRAJDB_CELL_TIME:
        *number = time_cell(cell.integer);
        break;
    case TRAJDB_CELL_REAL:
        *number = heading->decimals > 0 ? fixed_cell(cell.real, heading->decimals) : number_cell(cell.real);
        break;
    }
    return number->text;
}

void spell_row(Report *report, const trajdb_cell *cells, RowText *text) {
    for (size_t i = 0; i < report->rows.column_count; i++)
        text->cells[i] = spell_cell(report->rows.columns[i], cells[i], &report->fields[i], &text->numbers[i]);
}

// The other properties that a feature may have.
static bool is_a_property(const char *name) {
    static const char *const NAMES[] = {"role",          "id",       "measure", "direction", "coordTimes",
                                        "coordKeywords", "coordText"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (strcasecmp(name, NAMES[i]) == 0)
            return true;
    return false;
}

int draw_with_attributes(Report *report, Record properties, const trajdb_datum *attributes,
                         const trajdb_trajectory *shape) {
    Field fields[MAX_FIELDS];
    RowText text;
    char names[TRAJDB_MOST_ATTRIBUTES][32];
    memcpy(fields, properties.fields, properties.count * sizeof *fields);
    memcpy((void *)text.cells, (const void *)properties.cells, properties.count * sizeof *text.cells);
    size_t count = properties.count;
    for (size_t i = 0; i < report->rows.attribute_count; i++, count++) {
        const char *name = report->rows.attributes[i].name;
        fields[count].name =
            is_a_property(name) && snprintf(names[i], sizeof names[i], "attribute_%s", name) > 0 ? names[i]
                                                                                                 : name;
        text.cells[count] = spell_datum(&attributes[i], &fields[count], &text.numbers[count]);
    }
    return output_feature(&report->output, (Record){fields, text.cells, count}, shape);
}

int draw_row(Report *report, const char *role, const trajdb_cell *cells, const trajdb_trajectory *shape) {
    const size_t own_count = report->rows.column_count - report->rows.attribute_count;
    RowText row;
    spell_row(report, cells, &row);
    Field fields[MAX_FIELDS] = {{"role", FIELD_TEXT}};
    const char *texts[MAX_FIELDS] = {role};
    memcpy(fields + 1, report->fields, own_count * sizeof *fields);
    memcpy((void *)(texts + 1), (const void *)row.cells, own_count * sizeof *texts);
    trajdb_datum attributes[2 * TRAJDB_MOST_ATTRIBUTES];
    for (size_t i = 0; i < report->rows.attribute_count; i++)
        attributes[i] = *cells[own_count + i].datum;
    return draw_with_attributes(report, (Record){fields, texts, own_count + 1}, attributes, shape);
}

static int draw_writers_row(void *context, const trajdb_cell *cells) {
    const RowWriter *writer = context;
    return draw_row(writer->report, writer->role, cells, writer->shape);
}

void row_writer_start(RowWriter *writer, Report *report, const Request *request, const char *role) {
    *writer = (RowWriter){report, role, NULL, report->rows};
    request->settings->query->with_points = output_is_map(&report->output);
    if (!output_is_map(&report->output))
        return;
    writer->rows.callback = draw_writers_row;
    writer->rows.context = writer;
}

trajdb_rows *row_writer_for(RowWriter *writer, const trajdb_trajectory *shape) {
    writer->shape = shape;
    return &writer->rows;
}

int draw_trajectory(Report *report, const char *role, const trajdb_trajectory *trajectory) {
    static const Field PROPERTIES[] = {{"role", FIELD_TEXT}, {"id", FIELD_TEXT}};
    return output_feature(&report->output,
                          (Record){PROPERTIES, (const char *[]){role, trajectory->id}, COUNT_OF(PROPERTIES)},
                          trajectory);
}

trajdb_queries query_files_of(const Request *request) {
    return (trajdb_queries){.size = sizeof(trajdb_queries),
                            .paths = (const char *const *)request->query_paths.items,
                            .path_count = request->query_paths.count,
                            .read_options = request->settings->ingest};
}

trajdb_queries queries_of(const Request *request) {
    trajdb_queries queries = query_files_of(request);
    queries.ids = (const char *const *)request->ids.items;
    queries.id_count = request->ids.count;
    return queries;
}

static void start_rows(Report *report, trajdb_result result, const Request *request,
                       trajdb_row_callback write) {
    trajdb_rows_start(&report->rows, result, request->settings->query, write, report);
    for (size_t i = 0; i < report->rows.column_count; i++)
        report->fields[i] = (Field){report->rows.columns[i]->name, kind_of(report->rows.columns[i]->type)};
    report->output.fields = report->fields;
    report->output.field_count = report->rows.column_count;
}

static int write_row(void *context, const trajdb_cell *cells) {
    Report *report = context;
    RowText text;
    spell_row(report, cells, &text);
    return output_row(&report->output, text.cells);
}

int report_open(Report *report, const Request *request, trajdb_result result, const Format *usual) {
    const int status = output_open(&report->output, request, usual);
    start_rows(report, result, request, write_row);
    return status;
}

// The columns and the maps of a query depend on its measure.
static trajdb_status name_the_measure(trajdb *db, const Request *request, trajdb_error *error) {
    trajdb_query_options *options = request->settings->query;
    if (options->measure || !(request->command->call & (TRAJDB_CALL_TOPK | TRAJDB_CALL_COMPARE)))
        return TRAJDB_OK;
    const trajdb_measure *measure = NULL;
    const trajdb_status status = trajdb_default_measure(db, &measure, error);
    if (status == TRAJDB_OK && measure != trajdb_measure_at(0))
        options->measure = measure->name;
    return status;
}

int run_report(const Request *request, trajdb_result result, const Format *usual, ReportWork work) {
    Report report;
    int status = output_open(&report.output, request, usual);
    if (status == 0) {
        trajdb *db = NULL;
        trajdb_error error;
        trajdb_status outcome = trajdb_open(request->db_path, 0, console_observer(), &db, &error);
        if (outcome == TRAJDB_OK)
            outcome = name_the_measure(db, request, &error);
        start_rows(&report, result, request, write_row);
        if (outcome == TRAJDB_OK)
            outcome = work(db, request, &report, &error);
        trajdb_close(db);
        status = exit_status_for(outcome, &error);
    }
    return output_close(&report.output, status);
}

bool shows_direction(const Request *request) {
    const char *direction = request->settings->query->direction;
    return direction && strcasecmp(direction, "either") == 0;
}

static int write_stats(void *context, const trajdb_cell *cells) {
    Report *report = context;
    RowText text;
    spell_row(report, cells, &text);
    write_json_members(&report->output, (Record){report->fields, text.cells, report->rows.column_count});
    fputs("}\n", report->output.file);
    return 0;
}

trajdb_status finish_query(const Request *request, trajdb_status status, const trajdb_query_stats *stats) {
    if (status != TRAJDB_OK || !request->wants_stats)
        return status;
    console_clear();
    Report report = {.output.file = stderr};
    start_rows(&report, TRAJDB_RESULT_STATS, request, write_stats);
    (void)trajdb_rows_of_stats(&report.rows, stats);
    return status;
}

trajdb_status finish_report(Report *report, const Request *request, trajdb_status status,
                            const trajdb_query_stats *stats) {
    if (status == TRAJDB_OK)
        report->output.measure = measure_json(stats->measure, stats->alpha, stats->max_dist_m, stats->eps_m);
    return finish_query(request, status, stats);
}
