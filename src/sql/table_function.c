#include "sql/table_function.h"

#include <stdlib.h>
#include <string.h>

#define COPY_OF_TEXT SQLITE_TRANSIENT // NOLINT(performance-no-int-to-ptr): SQLite defines it so

typedef struct Table {
    sqlite3_vtab base;
    Host *host;
    const TableFunction *function;
    int result_count; // the columns before the arguments
} Table;

typedef struct Cursor {
    sqlite3_vtab_cursor base;
    sqlite3_value *arguments[MOST_ARGUMENTS];
    bool has_rows; // for those arguments
    Collection rows;
    size_t row;
    const char *cells[MOST_COLUMNS];
} Cursor;

static int connect_table(sqlite3 *connection, void *model, int count, const char *const *words,
                         sqlite3_vtab **connected, char **message) {
    (void)count, (void)words, (void)message;
    static const char *const TYPES[] = {[TRAJDB_COLUMN_TEXT] = "TEXT",
                                        [TRAJDB_COLUMN_INTEGER] = "INTEGER",
                                        [TRAJDB_COLUMN_REAL] = "REAL",
                                        [TRAJDB_COLUMN_TIME] = "TEXT"};
    const TableFunction *function = ((Table *)model)->function;
    sqlite3_str *text = sqlite3_str_new(connection);
    for (const Heading *column = function->layout; column->name; column++)
        sqlite3_str_appendf(text, "%s\"%w\" %s", column == function->layout ? "CREATE TABLE x(" : ", ",
                            column->name, TYPES[column->type]);
    for (const char *const *name = function->arguments; *name; name++)
        sqlite3_str_appendf(text, ", \"%w\" HIDDEN", *name);
    sqlite3_str_appendall(text, ")");
    char *schema = sqlite3_str_finish(text);
    const int code = schema ? sqlite3_declare_vtab(connection, schema) : SQLITE_NOMEM;
    sqlite3_free(schema);
    Table *table = code == SQLITE_OK ? malloc(sizeof *table) : NULL;
    if (!table)
        return code == SQLITE_OK ? SQLITE_NOMEM : code;
    *table = *(Table *)model;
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

// The plan's number has a bit for each argument that is given, which then come in order; and above those, one
// for each that the statement mentions.
static int plan(sqlite3_vtab *base, sqlite3_index_info *info) {
    const Table *table = (Table *)base;
    int given = 0;
    for (int argument = 0; argument < MOST_ARGUMENTS; argument++) {
        bool is_wanted = false;
        for (int i = 0; i < info->nConstraint && !(info->idxNum >> argument); i++) {
            const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
            if (constraint->iColumn != table->result_count + argument ||
                constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
                continue;
            is_wanted = true;
            if (constraint->usable) {
                info->aConstraintUsage[i] = (struct sqlite3_index_constraint_usage){++given, true};
                info->idxNum |= 1 << argument;
            }
        }
        // It comes from a table that this plan would read later.
        if (is_wanted && !(info->idxNum >> argument))
            return SQLITE_CONSTRAINT;
    }
    info->idxNum |= (int)(info->colUsed >> table->result_count & ((1U << MOST_ARGUMENTS) - 1))
                    << MOST_ARGUMENTS;
    // So dear that SQLite runs it as seldom as it can, and not once for each row of another table.
    info->estimatedCost = 1e12;
    info->estimatedRows = 100;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **opened) {
    Cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->rows.layout = ((Table *)table)->function->layout;
    *opened = &cursor->base;
    return SQLITE_OK;
}

static void empty_cursor(Cursor *cursor) {
    for (int i = 0; i < MOST_ARGUMENTS; i++) {
        sqlite3_value_free(cursor->arguments[i]);
        cursor->arguments[i] = NULL;
    }
    collection_free(&cursor->rows);
    cursor->has_rows = false;
}

static int close_cursor(sqlite3_vtab_cursor *cursor) {
    empty_cursor((Cursor *)cursor);
    free(cursor);
    return SQLITE_OK;
}

static bool is_same_value(sqlite3_value *a, sqlite3_value *b) {
    if (!a || !b)
        return a == b;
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

static int run_function(Cursor *cursor, sqlite3_value **arguments) {
    Table *table = (Table *)cursor->base.pVtab;
    empty_cursor(cursor);
    for (int i = 0; i < MOST_ARGUMENTS; i++) {
        cursor->arguments[i] = sqlite3_value_dup(arguments[i]);
        if (arguments[i] && !cursor->arguments[i])
            return SQLITE_NOMEM;
    }
    trajdb_error error;
    const trajdb_status status = collection_status(
        &cursor->rows, host_run(table->host, table->function->work, arguments, &cursor->rows, &error),
        &error);
    cursor->has_rows = status == TRAJDB_OK;
    if (status == TRAJDB_OK)
        return SQLITE_OK;
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("%s: %s", table->function->name, error.message);
    return sqlite_code_for(status);
}

// SQLite would take such an argument for NULL, and quietly drop every row.
static int refuse_argument(Table *table, int argument) {
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg =
        sqlite3_mprintf("%s: %s is an argument; give it once, in the call or with = or IN, and qualify a "
                        "column of another table that has one of this function's names",
                        table->function->name, table->function->arguments[argument]);
    return SQLITE_ERROR;
}

// The inner table of a join starts again for each outer row, and need not search again.
static int start(sqlite3_vtab_cursor *base, int given, const char *unused, int count,
                 sqlite3_value **values) {
    (void)unused, (void)count;
    Cursor *cursor = (Cursor *)base;
    sqlite3_value *arguments[MOST_ARGUMENTS] = {0};
    bool is_repeat = cursor->has_rows;
    for (int i = 0; i < MOST_ARGUMENTS; i++) {
        if ((given >> MOST_ARGUMENTS & ~given) >> i & 1)
            return refuse_argument((Table *)base->pVtab, i);
        arguments[i] = given >> i & 1 ? *values++ : NULL;
        is_repeat &= is_same_value(arguments[i], cursor->arguments[i]);
    }
    const int code = is_repeat ? SQLITE_OK : run_function(cursor, arguments);
    cursor->row = 0;
    for (int i = 0; i < MOST_COLUMNS; i++)
        cursor->cells[i] = cursor->rows.columns[i].bytes;
    return code;
}

static int next_row(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    for (int i = 0; cursor->rows.layout[i].name; i++)
        cursor->cells[i] += cursor->rows.layout[i].type == TRAJDB_COLUMN_TEXT ? strlen(cursor->cells[i]) + 1
                                                                              : sizeof(int64_t);
    cursor->row++;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base) {
    const Cursor *cursor = (Cursor *)base;
    return cursor->row >= cursor->rows.row_count;
}

// What is given no result is NULL.
static void give_cell(sqlite3_context *context, trajdb_column_type type, const char *cell) {
    char time[TRAJDB_VALUE_TEXT_SIZE];
    if (type == TRAJDB_COLUMN_TEXT) {
        sqlite3_result_text(context, cell, -1, COPY_OF_TEXT);
    } else if (type == TRAJDB_COLUMN_REAL) {
        sqlite3_result_double(context, *(const double *)cell);
    } else if (type == TRAJDB_COLUMN_INTEGER) {
        sqlite3_result_int64(context, *(const int64_t *)cell);
    } else if (*(const int64_t *)cell != TRAJDB_NO_TIME) {
        trajdb_format_time(*(const int64_t *)cell, time);
        sqlite3_result_text(context, time, -1, COPY_OF_TEXT);
    }
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    const Cursor *cursor = (Cursor *)base;
    const int argument = column - ((Table *)base->pVtab)->result_count;
    if (argument < 0)
        give_cell(context, cursor->rows.layout[column].type, cursor->cells[column]);
    else if (!cursor->arguments[argument] || sqlite3_value_type(cursor->arguments[argument]) == SQLITE_NULL)
        return refuse_argument((Table *)base->pVtab, argument);
    else
        sqlite3_result_value(context, cursor->arguments[argument]);
    return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid) {
    *rowid = (sqlite3_int64)((Cursor *)cursor)->row;
    return SQLITE_OK;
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
    while (function->layout[model->result_count].name)
        model->result_count++;
    return sqlite3_create_module_v2(host->connection, function->name, &MODULE, model, free_table);
}
