#include "sql/cursor.h"

#include <stdlib.h>
#include <string.h>

#include "sql/id_list.h"

#define COPY_OF_TEXT SQLITE_TRANSIENT // NOLINT(performance-no-int-to-ptr): SQLite defines it so

// A lazy function finds so many rows at first, and so many times as many whenever they run out. A larger k
// costs little until it is a good share of the trajectories.
enum { FIRST_LAZY_ROWS = 16, LAZY_GROWTH = 8 };

// What the rows depend on. It owns its values.
typedef struct Question {
    sqlite3_value *values[MOST_ARGUMENTS]; // of each argument, or NULL
    bool id_is_a_condition;
    IdList ids;
} Question;

typedef struct Cursor {
    sqlite3_vtab_cursor base;
    Question question;
    bool has_started;
    bool is_second_run; // of a RIGHT JOIN, perhaps; until it starts, `question` is that of the first run
    bool has_rows;      // for that question
    Collection rows;

    // Of a lazy function.
    uint64_t k, last_rank;
    bool larger_is_closer;
    sqlite3_stmt *lock; // which keeps the trajectories as they are between its searches

    size_t row, point, rows_given;
    const char *next_cells[TRAJDB_MOST_COLUMNS];
    trajdb_datum cells[TRAJDB_MOST_COLUMNS];
} Cursor;

static Table *table_of(const Cursor *cursor) {
    return (Table *)cursor->base.pVtab;
}

int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
    Cursor *cursor = ((Table *)base)->just_opened = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    *opened = &cursor->base;
    return SQLITE_OK;
}

static void question_free(Question *question) {
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        sqlite3_value_free(question->values[i]);
    id_list_free(&question->ids);
}

// For the second run of a RIGHT JOIN, SQLite opens a cursor and at once closes that of the first run.
int cursor_close(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    Table *table = table_of(cursor);
    if (table->just_opened && cursor->has_started) {
        table->just_opened->is_second_run = true;
        table->just_opened->question = cursor->question;
        cursor->question = (Question){0};
    }
    table->just_opened = NULL;
    question_free(&cursor->question);
    collection_free(&cursor->rows);
    sqlite3_finalize(cursor->lock);
    free(cursor);
    return SQLITE_OK;
}

// ---- The question ----

static int keep_value(Question *question, size_t argument, sqlite3_value *value) {
    question->values[argument] = sqlite3_value_dup(value);
    return question->values[argument] ? SQLITE_OK : SQLITE_NOMEM;
}

static int borrow_arguments(Table *table, int plan_number, Question *question) {
    const Loan *loan = loans_take(&table->loans, plan_number / LOAN_STEP);
    if (plan_number > 0 && !loan)
        return table_refuse_argument(table, (size_t)(plan_number % LOAN_STEP) - 1);
    int code = SQLITE_OK;
    for (size_t i = 0; loan && code == SQLITE_OK && i < MOST_ARGUMENTS; i++)
        code = loan->values[i] ? keep_value(question, i, loan->values[i]) : SQLITE_OK;
    return code;
}

static int read_question(Cursor *cursor, int plan_number, const char *plan, sqlite3_value **values,
                         Question *question) {
    int code = borrow_arguments(table_of(cursor), plan_number, question);
    cursor->last_rank = UINT64_MAX;
    for (size_t i = 0; code == SQLITE_OK && plan[i]; i++) {
        question->id_is_a_condition |= plan[i] == FIRST_COLUMN;
        if (plan[i] == ID_LIST)
            code = id_list_restrict(&question->ids, values[i]);
        else if (plan[i] != LAST_RANK)
            code = keep_value(question, plan[i] == FIRST_COLUMN ? 0 : (size_t)(plan[i] - FIRST_ARGUMENT),
                              values[i]);
        else if (sqlite3_value_type(values[i]) == SQLITE_INTEGER)
            cursor->last_rank =
                sqlite3_value_int64(values[i]) < 1 ? 1 : (uint64_t)sqlite3_value_int64(values[i]);
    }
    return code;
}

static bool have_same_arguments(const Question *a, const Question *b) {
    bool are_same = a->id_is_a_condition == b->id_is_a_condition;
    for (size_t i = 0; are_same && i < MOST_ARGUMENTS; i++)
        are_same = a->values[i] && b->values[i] ? is_same_value(a->values[i], b->values[i])
                                                : a->values[i] == b->values[i];
    return are_same;
}

// Only the first run of a RIGHT JOIN is offered the lists in ON, and only the second those in WHERE. The two
// runs must find the same rows.
static int agree_with_first_run(const Cursor *cursor, Question *question) {
    if (!cursor->is_second_run || !have_same_arguments(question, &cursor->question))
        return SQLITE_OK;
    if (!cursor->question.ids.is_set)
        id_list_free(&question->ids);
    if (cursor->question.ids.is_set == question->ids.is_set)
        return SQLITE_OK;
    Table *table = table_of(cursor);
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg =
        sqlite3_mprintf("%s: `id IN` cannot stand in the ON of a RIGHT JOIN; give the list as `among`",
                        table->function->name);
    return SQLITE_ERROR;
}

// ---- The rows ----

static trajdb_status work_on_question(const Call *given, void *context, trajdb_error *error) {
    Cursor *cursor = context;
    Call call = *given;
    call.id_is_a_condition = cursor->question.id_is_a_condition;
    call.has_id_list = cursor->question.ids.is_set;
    if (table_of(cursor)->function->is_lazy) {
        call.settings->query->k = cursor->k;
        if (!cursor->lock &&
            host_lock(table_of(cursor)->host, call.schema, &cursor->lock, error) != TRAJDB_OK)
            return error->status;
        const trajdb_measure *measure = trajdb_measure_named(call.settings->query->measure);
        if (!call.settings->query->measure && trajdb_default_measure(call.db, &measure, error) != TRAJDB_OK)
            return error->status;
        cursor->larger_is_closer = measure->scale == TRAJDB_SCALE_SIMILARITY;
    }
    const char **among =
        call.has_id_list ? id_list_apply(&cursor->question.ids, call.settings->filter) : NULL;
    if (call.has_id_list && !among)
        return fail(error, TRAJDB_NO_MEMORY, "out of memory");
    const trajdb_status status = table_of(cursor)->function->work(&call, &cursor->rows, error);
    free((void *)among);
    return status;
}

static int find_rows(Cursor *cursor) {
    Table *table = table_of(cursor);
    Argument arguments[MOST_ARGUMENTS];
    size_t count = 0;
    for (size_t i = 0; i < table->argument_count; i++)
        if (cursor->question.values[i])
            arguments[count++] = (Argument){table->arguments[i], cursor->question.values[i]};
    collection_free(&cursor->rows);
    trajdb_error error;
    trajdb_status status = host_run(table->host, work_on_question, arguments, count, cursor, &error);
    status = collection_status(&cursor->rows, status, &error);
    cursor->has_rows = status == TRAJDB_OK;
    if (status == TRAJDB_OK)
        return SQLITE_OK;
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("%s: %s", table->function->name, error.message);
    return sqlite_code_for(status);
}

static void read_row(Cursor *cursor) {
    const char *before = cursor->row > 0 ? cursor->cells[0].text : NULL;
    for (size_t i = 0; cursor->row < cursor->rows.row_count && i < cursor->rows.rows.column_count; i++)
        cursor->cells[i] = take_cell(cursor->rows.rows.columns[i], &cursor->next_cells[i]);
    cursor->point = before && strcmp(before, cursor->cells[0].text) == 0 ? cursor->point + 1 : 0;
}

static void go_to_first_row(Cursor *cursor) {
    for (size_t i = 0; i < cursor->rows.rows.column_count; i++)
        cursor->next_cells[i] = cursor->rows.columns[i].bytes;
    cursor->row = 0;
    read_row(cursor);
}

// The inner table of a join starts again for each outer row, and need not search again.
int cursor_start(sqlite3_vtab_cursor *base, int plan_number, const char *plan, int count,
                 sqlite3_value **values) {
    (void)count;
    Cursor *cursor = (Cursor *)base;
    table_of(cursor)->just_opened = NULL;
    cursor->has_started = true;
    Question question = {0};
    int code = read_question(cursor, plan_number, plan, values, &question);
    code = code == SQLITE_OK ? agree_with_first_run(cursor, &question) : code;
    cursor->is_second_run = false;
    cursor->rows_given = 0;
    const bool is_repeat = code == SQLITE_OK && cursor->has_rows &&
                           have_same_arguments(&question, &cursor->question) &&
                           id_lists_equal(&question.ids, &cursor->question.ids);
    question_free(&cursor->question);
    cursor->question = question;
    cursor->has_rows = is_repeat;
    if (code == SQLITE_OK && !is_repeat) {
        cursor->k = FIRST_LAZY_ROWS;
        sqlite3_finalize(cursor->lock);
        cursor->lock = NULL;
        code = find_rows(cursor);
    }
    if (code == SQLITE_OK)
        go_to_first_row(cursor);
    return code;
}

static bool ranks_after(const Cursor *cursor, double score, const char *id) {
    const double own = cursor->cells[SCORE_COLUMN].real;
    return own == score ? strcmp(cursor->cells[ID_COLUMN].text, id) > 0
                        : (own < score) == cursor->larger_is_closer;
}

// Goes on after the row in hand. That row's number would not do, since the host may meanwhile have changed
// which trajectories pass the filter.
static int find_more_rows(Cursor *cursor) {
    const double score = cursor->cells[SCORE_COLUMN].real;
    char *id = strdup(cursor->cells[ID_COLUMN].text);
    int code = id ? SQLITE_OK : SQLITE_NOMEM;
    while (code == SQLITE_OK && cursor->row == cursor->k) {
        cursor->k *= LAZY_GROWTH;
        code = find_rows(cursor);
        if (code != SQLITE_OK)
            break;
        for (go_to_first_row(cursor); cursor->row < cursor->rows.row_count && !ranks_after(cursor, score, id);
             read_row(cursor))
            cursor->row++;
    }
    free(id);
    return code;
}

int cursor_next(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    cursor->row++;
    cursor->rows_given++;
    if (table_of(cursor)->function->is_lazy && cursor->row == cursor->k &&
        cursor->rows_given < cursor->last_rank)
        return find_more_rows(cursor);
    read_row(cursor);
    return SQLITE_OK;
}

int cursor_is_at_end(sqlite3_vtab_cursor *base) {
    const Cursor *cursor = (Cursor *)base;
    return cursor->row >= cursor->rows.row_count || cursor->rows_given >= cursor->last_rank;
}

// ---- The columns ----

// A cell that is given no result is NULL.
static void give_cell(const Cursor *cursor, sqlite3_context *context, size_t column) {
    const trajdb_datum cell = cursor->cells[column];
    const trajdb_cell_type type = cursor->rows.rows.columns[column]->type;
    char time[TRAJDB_VALUE_TEXT_SIZE];
    if (cell.type == TRAJDB_DATUM_NULL || (type == TRAJDB_CELL_OPTIONAL_TEXT && !cell.text[0]))
        return;
    if (cell.type == TRAJDB_DATUM_TEXT) {
        sqlite3_result_text(context, cell.text, -1, COPY_OF_TEXT);
    } else if (cell.type == TRAJDB_DATUM_REAL) {
        sqlite3_result_double(context, cell.real);
    } else if (type != TRAJDB_CELL_TIME) {
        sqlite3_result_int64(context, cell.integer);
    } else if (cell.integer != TRAJDB_NO_TIME) {
        trajdb_format_time(cell.integer, time);
        sqlite3_result_text(context, time, -1, COPY_OF_TEXT);
    }
}

// Gives the column with this name that an option has added to the result. Returns false if there is none.
static bool give_added_column(const Cursor *cursor, sqlite3_context *context, const char *name) {
    const trajdb_rows *rows = &cursor->rows.rows;
    for (size_t i = table_of(cursor)->column_count; i < rows->column_count; i++) {
        if (strcmp(rows->columns[i]->name, name) == 0) {
            give_cell(cursor, context, i);
            return true;
        }
    }
    return false;
}

// An argument reads as its value. But if the option adds a column of its own name to the result, as
// `direction` does, the argument reads as that column.
static int give_argument(const Cursor *cursor, sqlite3_context *context, size_t argument) {
    Table *table = table_of(cursor);
    if (give_added_column(cursor, context, table->arguments[argument]))
        return SQLITE_OK;
    sqlite3_value *value = cursor->question.values[argument];
    if (!value || sqlite3_value_type(value) == SQLITE_NULL)
        return table_refuse_argument(table, argument);
    sqlite3_result_value(context, value);
    return SQLITE_OK;
}

int cursor_give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    const Cursor *cursor = (Cursor *)base;
    const Table *table = table_of(cursor);
    const size_t first_counting = table->column_count + table->argument_count;
    if (table->function->is_lazy && column == RANK_COLUMN)
        sqlite3_result_int64(context, (sqlite3_int64)cursor->rows_given + 1);
    else if ((size_t)column < table->column_count)
        give_cell(cursor, context, (size_t)column);
    else if ((size_t)column < first_counting)
        return give_argument(cursor, context, (size_t)column - table->column_count);
    else if ((size_t)column >= first_counting + COUNTING_COLUMNS)
        (void)give_added_column(
            cursor, context,
            table->function->optional_columns[(size_t)column - first_counting - COUNTING_COLUMNS]);
    else
        sqlite3_result_int64(
            context, (sqlite3_int64)((size_t)column == first_counting ? cursor->point : cursor->rows_given));
    return SQLITE_OK;
}
