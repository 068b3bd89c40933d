// What the planning and the reading of a table function share.
#pragma once

#include "sql/loans.h"
#include "sql/table_function.h"

// The table's columns are those of the result, then the arguments, then `trajdb_point` and two for the rowid,
// and last the optional columns.
enum { COUNTING_COLUMNS = 3 };

// In a result of matches.
enum { RANK_COLUMN = 1, ID_COLUMN = 2, SCORE_COLUMN = 3 };

typedef struct Table {
    sqlite3_vtab base;
    Host *host;
    const TableFunction *function;
    const trajdb_heading *columns[TRAJDB_MOST_COLUMNS]; // of the result, when it has no options
    size_t column_count;
    const char *arguments[MOST_ARGUMENTS];
    size_t argument_count, positional_count;
    // The column whose conditions give each argument. Unless the argument is positional, that is a column of
    // the result if it has the same name.
    size_t argument_columns[MOST_ARGUMENTS];
    Loans loans;
    struct Cursor *just_opened;
} Table;

// A plan's text has a character for each value that the cursor will get.
enum {
    FIRST_ARGUMENT = '0', // plus the index of an argument
    FIRST_COLUMN = 'q',   // the id that the first column must equal, which then serves as the first argument
    ID_LIST = 'i',        // the right side of `id IN (...)`
    LAST_RANK = 'r',      // beyond which no row is wanted
    MOST_PLAN_VALUES = MOST_ARGUMENTS + 16,
};

// A plan's number is 0 unless the statement mentions an argument that the plan lacks. It is then 1 plus the
// index of that argument, plus this times the number of a loan.
enum { LOAN_STEP = 64 };

// SQLite's xBestIndex.
int table_plan(sqlite3_vtab *base, sqlite3_index_info *info);

// Sets the table's message, and returns SQLITE_ERROR.
int table_refuse_argument(Table *table, size_t argument);
