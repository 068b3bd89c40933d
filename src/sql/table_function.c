#include "sql/table_function.h"

#include <stdlib.h>
#include <string.h>

#define COPY_OF_TEXT SQLITE_TRANSIENT // NOLINT(performance-no-int-to-ptr): SQLite defines it so

typedef struct Table {
    sqlite3_vtab base;
    Host *host;
    const TableFunction *function;
    trajdb_rows result; // the columns before the arguments, which are those that it has with no options
    const char *arguments[MOST_ARGUMENTS];
    size_t argument_count, positional_count;
} Table;

typedef struct Cursor {
    sqlite3_vtab_cursor base;
    // The values of the arguments, in the order of the plan's text.
    Argument given[MOST_ARGUMENTS];
    size_t given_argument[MOST_ARGUMENTS], given_count;
    bool has_rows; // for those values
    Collection rows;
    size_t row;
    const char *cells[TRAJDB_MOST_COLUMNS];
} Cursor;

static const char *sql_type(const trajdb_heading *column) {
    if (holds_text(column) || column->type == TRAJDB_CELL_TIME)
        return "TEXT";
    return column->type == TRAJDB_CELL_REAL ? "REAL" : "INTEGER";
}

static int connect_table(sqlite3 *connection, void *context, int count, const char *const *words,
                         sqlite3_vtab **connected, char **message) {
    (void)count, (void)words, (void)message;
    const Table *model = context;
    sqlite3_str *text = sqlite3_str_new(connection);
    for (size_t i = 0; i < model->result.column_count; i++)
        sqlite3_str_appendf(text, "%s\"%w\" %s", i == 0 ? "CREATE TABLE x(" : ", ",
                            model->result.columns[i]->name, sql_type(model->result.columns[i]));
    for (size_t i = 0; i < model->argument_count; i++)
        sqlite3_str_appendf(text, ", \"%w\" HIDDEN", model->arguments[i]);
    sqlite3_str_appendall(text, ")");
    char *schema = sqlite3_str_finish(text);
    const int code = schema ? sqlite3_declare_vtab(connection, schema) : SQLITE_NOMEM;
    sqlite3_free(schema);
    Table *table = code == SQLITE_OK ? malloc(sizeof *table) : NULL;
    if (!table)
        return code == SQLITE_OK ? SQLITE_NOMEM : code;
    *table = *model;
    host_retain(table->host);
    *connected = &table->base;
    return SQLITE_OK;
}

static void free_table(void *table) {
    host_release(((Table *)table)->host);
    free(table);
}

static int disconnect_table(sqlite3_vtab *table) {
    free_table(table);
    return SQLITE_OK;
}

// The plan's text has a character for each value that `start` will get, which is this plus its argument's
// index.
enum { FIRST_ARGUMENT = '0' };

// SQLite would take such an argument for NULL, or check it against the rows, and quietly drop every row.
static int refuse_argument(Table *table, size_t argument) {
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg =
        sqlite3_mprintf("%s: %s is an argument; give it once, in the call or with = or IN, and qualify a "
                        "column of another table that has one of this function's names",
                        table->function->name, table->arguments[argument]);
    return SQLITE_ERROR;
}

// Takes the first usable `=` constraint on an argument as its value, and adds the argument to the plan's
// text.
static int take_value(Table *table, size_t argument, sqlite3_index_info *info, char *plan) {
    const size_t count = strlen(plan);
    bool is_wanted = false;
    int constraints = 0;
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        // The constraints for LIMIT and OFFSET have no column, and are numbered above the others.
        if (constraint->iColumn != (int)(table->result.column_count + argument) ||
            constraint->op > SQLITE_INDEX_CONSTRAINT_IS)
            continue;
        constraints++;
        is_wanted |= constraint->op == SQLITE_INDEX_CONSTRAINT_EQ;
        if (constraint->op == SQLITE_INDEX_CONSTRAINT_EQ && constraint->usable && !plan[count]) {
            plan[count] = (char)(FIRST_ARGUMENT + argument);
            info->aConstraintUsage[i] = (struct sqlite3_index_constraint_usage){(int)count + 1, true};
        }
    }
    // SQLite reduces `keyword = 'a' AND keyword = 'b'` to false, so this is the only chance to object. The
    // positional arguments have always allowed a second condition.
    if (constraints > 1 && argument >= table->positional_count)
        return refuse_argument(table, argument);
    // The value may come from a table that this plan would read later.
    return is_wanted && !plan[count] ? SQLITE_CONSTRAINT : SQLITE_OK;
}

// The plan's number is 0, or 1 plus the index of an argument that the statement mentions but does not give.
static int plan(sqlite3_vtab *base, sqlite3_index_info *info) {
    Table *table = (Table *)base;
    char text[MOST_ARGUMENTS + 1] = "";
    for (size_t argument = 0; argument < table->argument_count; argument++) {
        const int code = take_value(table, argument, info, text);
        if (code != SQLITE_OK)
            return code;
        const bool is_mentioned = info->colUsed >> (table->result.column_count + argument) & 1;
        if (is_mentioned && info->idxNum == 0 && !strchr(text, (int)(FIRST_ARGUMENT + argument)))
            info->idxNum = (int)argument + 1;
    }
    info->idxStr = sqlite3_mprintf("%s", text);
    info->needToFreeIdxStr = true;
    // So dear that SQLite runs it as seldom as it can, and not once for each row of another table.
    info->estimatedCost = 1e12;
    info->estimatedRows = 100;
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **opened) {
    (void)table;
    Cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    *opened = &cursor->base;
    return SQLITE_OK;
}

static void empty_cursor(Cursor *cursor) {
    while (cursor->given_count > 0)
        sqlite3_value_free(cursor->given[--cursor->given_count].value);
    collection_free(&cursor->rows);
    cursor->has_rows = false;
}

static int close_cursor(sqlite3_vtab_cursor *cursor) {
    empty_cursor((Cursor *)cursor);
    free(cursor);
    return SQLITE_OK;
}

static bool is_same_value(sqlite3_value *a, sqlite3_value *b) {
    if (sqlite3_value_type(a) != sqlite3_value_type(b))
        return false;
    if (sqlite3_value_type(a) == SQLITE_NULL)
        return true;
    const void *a_text = sqlite3_value_text(a);
    const void *b_text = sqlite3_value_text(b);
    return a_text && b_text && sqlite3_value_bytes(a) == sqlite3_value_bytes(b) &&
           memcmp(a_text, b_text, (size_t)sqlite3_value_bytes(a)) == 0 &&
           sqlite3_value_double(a) == sqlite3_value_double(b);
}

static int keep_values(Cursor *cursor, const char *plan, size_t count, sqlite3_value **values) {
    Table *table = (Table *)cursor->base.pVtab;
    empty_cursor(cursor);
    for (size_t i = 0; i < count; i++) {
        const size_t argument = (size_t)(plan[i] - FIRST_ARGUMENT);
        const trajdb_option *option = trajdb_option_named(table->arguments[argument]);
        cursor->given[i] = (Argument){option, sqlite3_value_dup(values[i])};
        if (!cursor->given[i].value)
            return SQLITE_NOMEM;
        cursor->given_argument[cursor->given_count++] = argument;
    }
    return SQLITE_OK;
}

static int run_function(Cursor *cursor) {
    Table *table = (Table *)cursor->base.pVtab;
    trajdb_error error;
    trajdb_status status = host_run(table->host, table->function->work, cursor->given, cursor->given_count,
                                    &cursor->rows, &error);
    status = collection_status(&cursor->rows, status, &error);
    cursor->has_rows = status == TRAJDB_OK;
    if (status == TRAJDB_OK)
        return SQLITE_OK;
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("%s: %s", table->function->name, error.message);
    return sqlite_code_for(status);
}

// The inner table of a join starts again for each outer row, and need not search again.
static int start(sqlite3_vtab_cursor *base, int missing, const char *plan, int count,
                 sqlite3_value **values) {
    Cursor *cursor = (Cursor *)base;
    if (missing > 0)
        return refuse_argument((Table *)base->pVtab, (size_t)missing - 1);
    bool is_repeat = cursor->has_rows && cursor->given_count == (size_t)count;
    for (size_t i = 0; is_repeat && i < cursor->given_count; i++)
        is_repeat = cursor->given_argument[i] == (size_t)(plan[i] - FIRST_ARGUMENT) &&
                    is_same_value(values[i], cursor->given[i].value);
    int code = is_repeat ? SQLITE_OK : keep_values(cursor, plan, (size_t)count, values);
    if (!is_repeat && code == SQLITE_OK)
        code = run_function(cursor);
    cursor->row = 0;
    for (size_t i = 0; i < cursor->rows.rows.column_count; i++)
        cursor->cells[i] = cursor->rows.columns[i].bytes;
    return code;
}

static int next_row(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    const trajdb_rows *rows = &cursor->rows.rows;
    for (size_t i = 0; i < rows->column_count; i++)
        cursor->cells[i] += holds_text(rows->columns[i]) ? strlen(cursor->cells[i]) + 1 : sizeof(int64_t);
    cursor->row++;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base) {
    const Cursor *cursor = (Cursor *)base;
    return cursor->row >= cursor->rows.row_count;
}

// A cell that is given no result is NULL.
static void give_cell(sqlite3_context *context, const trajdb_heading *column, const char *cell) {
    char time[TRAJDB_VALUE_TEXT_SIZE];
    if (holds_text(column)) {
        sqlite3_result_text(context, cell, -1, COPY_OF_TEXT);
    } else if (column->type == TRAJDB_CELL_REAL) {
        sqlite3_result_double(context, *(const double *)cell);
    } else if (column->type != TRAJDB_CELL_TIME) {
        sqlite3_result_int64(context, *(const int64_t *)cell);
    } else if (*(const int64_t *)cell != TRAJDB_NO_TIME) {
        trajdb_format_time(*(const int64_t *)cell, time);
        sqlite3_result_text(context, time, -1, COPY_OF_TEXT);
    }
}

// An argument reads as its value. But if the option adds a column of its own name to the result, as
// `direction` does, the argument reads as that column.
static int give_argument(const Cursor *cursor, sqlite3_context *context, size_t argument) {
    Table *table = (Table *)cursor->base.pVtab;
    const trajdb_rows *rows = &cursor->rows.rows;
    for (size_t i = table->result.column_count; i < rows->column_count; i++) {
        if (strcmp(rows->columns[i]->name, table->arguments[argument]) == 0) {
            give_cell(context, rows->columns[i], cursor->cells[i]);
            return SQLITE_OK;
        }
    }
    for (size_t i = 0; i < cursor->given_count; i++) {
        if (cursor->given_argument[i] == argument &&
            sqlite3_value_type(cursor->given[i].value) != SQLITE_NULL) {
            sqlite3_result_value(context, cursor->given[i].value);
            return SQLITE_OK;
        }
    }
    return refuse_argument(table, argument);
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    const Cursor *cursor = (Cursor *)base;
    const trajdb_rows *result = &((Table *)base->pVtab)->result;
    if ((size_t)column >= result->column_count)
        return give_argument(cursor, context, (size_t)column - result->column_count);
    give_cell(context, result->columns[column], cursor->cells[column]);
    return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid) {
    *rowid = (sqlite3_int64)((Cursor *)cursor)->row;
    return SQLITE_OK;
}

static void add_argument(Table *table, const char *name) {
    for (size_t i = 0; i < table->argument_count; i++)
        if (strcmp(table->arguments[i], name) == 0)
            return;
    if (table->argument_count < MOST_ARGUMENTS)
        table->arguments[table->argument_count++] = name;
}

static void list_columns(Table *table) {
    const TableFunction *function = table->function;
    trajdb_rows_start(&table->result, function->result, &(trajdb_query_options)TRAJDB_QUERY_OPTIONS_INIT,
                      NULL, NULL);
    for (; function->positional[table->positional_count]; table->positional_count++)
        add_argument(table, function->positional[table->positional_count]);
    const trajdb_option *option = NULL;
    for (size_t i = 0; (option = trajdb_option_at(i)) != NULL; i++)
        if (option->calls & function->call)
            add_argument(table, option->name);
}

int table_function_register(Host *host, const TableFunction *function) {
    static const sqlite3_module MODULE = {.xConnect = connect_table,
                                          .xBestIndex = plan,
                                          .xDisconnect = disconnect_table,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = start,
                                          .xNext = next_row,
                                          .xEof = is_at_end,
                                          .xColumn = give_column,
                                          .xRowid = give_rowid};
    Table *model = malloc(sizeof *model);
    if (!model)
        return SQLITE_NOMEM;
    *model = (Table){.host = host_retain(host), .function = function};
    list_columns(model);
    return sqlite3_create_module_v2(host->connection, function->name, &MODULE, model, free_table);
}
