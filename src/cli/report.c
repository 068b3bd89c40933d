#include "cli/report.h"

#include <inttypes.h>
#include <strings.h>

#include "cli/console.h"
#include "cli/json.h"

static FieldKind kind_of(trajdb_cell_type type) {
    if (type == TRAJDB_CELL_TEXT || type == TRAJDB_CELL_CODE)
        return FIELD_TEXT;
    return type == TRAJDB_CELL_OPTIONAL_TEXT || type == TRAJDB_CELL_TIME ? FIELD_OPTIONAL : FIELD_LITERAL;
}

// Returns the text, which may be in `number`.
static const char *spell_cell(const trajdb_heading *heading, trajdb_cell cell, NumberCell *number) {
    switch (heading->type) {
    case TRAJDB_CELL_DATUM:
        return "";
    case TRAJDB_CELL_TEXT:
    case TRAJDB_CELL_OPTIONAL_TEXT:
        return cell.text;
    case TRAJDB_CELL_BOOLEAN:
        return cell.integer ? "true" : "false";
    case TRAJDB_CELL_INTEGER:
        *number = count_cell((uint64_t)cell.integer);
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

void spell_row(const trajdb_rows *rows, const trajdb_cell *cells, RowText *text) {
    for (size_t i = 0; i < rows->column_count; i++)
        text->cells[i] = spell_cell(rows->columns[i], cells[i], &text->numbers[i]);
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
    spell_row(&report->rows, cells, &text);
    return output_row(&report->output, text.cells);
}

int report_open(Report *report, const Request *request, trajdb_result result, const Format *usual) {
    const int status = output_open(&report->output, request, usual);
    start_rows(report, result, request, write_row);
    return status;
}

int run_report(const Request *request, trajdb_result result, const Format *usual, ReportWork work) {
    Report report;
    int status = report_open(&report, request, result, usual);
    if (status == 0) {
        trajdb *db = NULL;
        trajdb_error error;
        trajdb_status outcome = trajdb_open(request->db_path, 0, console_observer(), &db, &error);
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
    spell_row(&report->rows, cells, &text);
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
