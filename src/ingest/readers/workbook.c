// The reader for Excel's workbooks. It chooses a sheet, and reads it as a table.
#include "ingest/readers/formats.h"
#include "ingest/readers/header.h"
#include "ingest/readers/layers.h"
#include "ingest/xlsx/sheet.h"

typedef struct Workbook {
    Intake *intake;
    Book book;
} Workbook;

static Status has_a_header(void *context, size_t number, bool *suits, Error *error) {
    const Workbook *workbook = context;
    Sheet sheet;
    CsvRecord record = {0};
    TableLayout layout = {.first_line = 1};
    Columns columns = {.are_attributes = workbook->intake->reads_attributes, .may_grow = true};
    Status status = sheet_open(&sheet, &workbook->book, number, error);
    if (status == TRAJDB_OK)
        status = header_read(&sheet.source, workbook->intake->options, &record, &layout, &columns, error);
    *suits = status == TRAJDB_OK;
    columns_free(&columns);
    csv_free(&record);
    sheet_close(&sheet);
    return layout.has_no_header ? TRAJDB_OK : status;
}

// If no sheet suits, the first is read, so that the error shows its header.
static Status read_workbook(Workbook *workbook, Source *source, Error *error) {
    Intake *intake = workbook->intake;
    TRY(intake_refuse_a_copy(intake, error));
    source->is_binary = !is_a_zip(source);
    if (source->is_binary)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s is not a workbook, or is encrypted; save it again as .xlsx with no password",
                    source->name);
    TRY(book_open(&workbook->book, source, error));
    size_t number = 0;
    TRY(layer_choose(intake, &workbook->book.sheet_names, "sheet", has_a_header, workbook, &number, error));
    intake->file.is_foreign = strings_count(&workbook->book.sheet_names) == 0;
    if (intake->file.is_foreign)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s has no sheet of cells", source->name);
    Sheet sheet;
    Status status = sheet_open(&sheet, &workbook->book, number == NO_NUMBER ? 0 : number, error);
    if (status == TRAJDB_OK)
        status = table_read(intake, &sheet.source, error);
    if (status == TRAJDB_OK && sheet.has_uncalculated_cells)
        status = intake_warn(intake,
                             "some formulas have no results, and were read as " UNCALCULATED
                             "; open and save the workbook",
                             error);
    sheet_close(&sheet);
    return status;
}

Status workbook_read(Intake *intake, Source *source, Error *error) {
    Workbook workbook = {.intake = intake};
    const Status status = read_workbook(&workbook, source, error);
    book_free(&workbook.book);
    return status;
}
