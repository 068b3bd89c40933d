#include "sql/table_function.h"

#include <stdlib.h>
#include <string.h>

#include "sql/cursor.h"

static const char *sql_type(const trajdb_heading *column) {
    if (holds_text(column) || column->type == TRAJDB_CELL_TIME)
        return "TEXT";
    if (column->type == TRAJDB_CELL_DATUM)
        return "";
    return column->type == TRAJDB_CELL_REAL ? "REAL" : "INTEGER";
}

// Returns the number of the result's columns if none has the name.
static size_t result_column(const Table *table, const char *name) {
    size_t column = 0;
    while (column < table->column_count && strcmp(table->columns[column]->name, name) != 0)
        column++;
    return column;
}

// To join the rows of several calls, as for OR or RIGHT JOIN, SQLite needs a key that holds across calls. So
// the table has no true rowid, and its rowid is a column like any other.
static int connect_table(sqlite3 *connection, void *context, int count, const char *const *words,
                         sqlite3_vtab **connected, char **message) {
    (void)count, (void)words, (void)message;
    const Table *model = context;
    sqlite3_str *text = sqlite3_str_new(connection);
    for (size_t i = 0; i < model->column_count; i++)
        sqlite3_str_appendf(text, "%s\"%w\" %s", i == 0 ? "CREATE TABLE x(" : ", ", model->columns[i]->name,
                            sql_type(model->columns[i]));
    for (size_t i = 0; i < model->argument_count; i++)
        sqlite3_str_appendf(text, ", \"%s%w\" HIDDEN",
                            result_column(model, model->arguments[i]) < model->column_count ? "trajdb_" : "",
                            model->arguments[i]);
    sqlite3_str_appendall(text,
                          ", trajdb_point INTEGER HIDDEN, rowid INTEGER HIDDEN, _rowid_ INTEGER HIDDEN");
    for (size_t i = 0; i < MOST_OPTIONAL_COLUMNS && model->function->optional_columns[i]; i++)
        sqlite3_str_appendf(text, ", %s INTEGER HIDDEN", model->function->optional_columns[i]);
    sqlite3_str_appendf(text, ", PRIMARY KEY (%s)) WITHOUT ROWID", model->function->key);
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

static void free_table(void *context) {
    Table *table = context;
    loans_free(&table->loans);
    host_release(table->host);
    free(table);
}

static int disconnect_table(sqlite3_vtab *table) {
    free_table(table);
    return SQLITE_OK;
}

static void add_argument(Table *table, const char *name, bool is_positional) {
    for (size_t i = 0; i < table->argument_count; i++)
        if (strcmp(table->arguments[i], name) == 0)
            return;
    if (table->argument_count == MOST_ARGUMENTS)
        return;
    const size_t column = result_column(table, name);
    table->argument_columns[table->argument_count] =
        column < table->column_count && !is_positional ? column : table->column_count + table->argument_count;
    table->arguments[table->argument_count++] = name;
}

// A table's columns are fixed, so attributes come from a join instead of `show`, and a summary or an
// evaluation has a function of its own. No function changes the database.
static bool takes_option(const TableFunction *function, const trajdb_option *option) {
    static const char *const LEFT_OUT[] = {"show", "summary", "evaluate", "save"};
    for (size_t i = 0; i < COUNT_OF(LEFT_OUT); i++)
        if (strcmp(option->name, LEFT_OUT[i]) == 0)
            return false;
    const bool is_for_batches = strcmp(option->name, "k") == 0 || strcmp(option->name, "shard") == 0;
    return (option->calls & function->call) && !(function->is_lazy && is_for_batches);
}

static void list_columns(Table *table) {
    const TableFunction *function = table->function;
    trajdb_rows result;
    trajdb_rows_start(&result, function->result, &(trajdb_query_options)TRAJDB_QUERY_OPTIONS_INIT, NULL,
                      NULL);
    for (; table->column_count < result.column_count; table->column_count++)
        table->columns[table->column_count] = result.columns[table->column_count];
    for (; function->positional[table->positional_count]; table->positional_count++)
        add_argument(table, function->positional[table->positional_count], true);
    const trajdb_option *option = NULL;
    for (size_t i = 0; (option = trajdb_option_at(i)) != NULL; i++)
        if (takes_option(function, option))
            add_argument(table, option->name, false);
    add_argument(table, DB_ARGUMENT, false);
}

int table_function_register(Host *host, const TableFunction *function) {
    static const sqlite3_module MODULE = {.xConnect = connect_table,
                                          .xBestIndex = table_plan,
                                          .xDisconnect = disconnect_table,
                                          .xOpen = cursor_open,
                                          .xClose = cursor_close,
                                          .xFilter = cursor_start,
                                          .xNext = cursor_next,
                                          .xEof = cursor_is_at_end,
                                          .xColumn = cursor_give_column};
    Table *model = malloc(sizeof *model);
    if (!model)
        return SQLITE_NOMEM;
    *model = (Table){.host = host_retain(host), .function = function};
    list_columns(model);
    return sqlite3_create_module_v2(host->connection, function->name, &MODULE, model, free_table);
}
