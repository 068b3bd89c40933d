// What an expression or a name may refer to: the attributes of each track, and the columns of `list`.
#pragma once

#include "store/sql.h"

// Prepares `SELECT id, <columns> FROM <that view> <tail>`, where `columns` is "" or starts with a comma. The
// view is named trajdb_attribute. A mistake in the two texts fails as a bad argument of the option, with
// SQLite's reason and the list of columns. The caller finalizes the statement.
Status view_prepare(Store *store, const char *columns, const char *tail, const char *option,
                    sqlite3_stmt **statement, Error *error);

// Spells the names of the statement's columns from `first` on, with a NUL, in place of what `list` had.
Status view_list_columns(sqlite3_stmt *statement, int first, const char *separator, Bytes *list,
                         Error *error);

// The text of a column of the current row, which lives until the statement moves on. NULL is "".
Status view_text(Store *store, sqlite3_stmt *row, int column, const char **text, Error *error);

// The same as a datum. A blob is taken as text.
Status view_datum(Store *store, sqlite3_stmt *row, int column, trajdb_datum *datum, Error *error);

// Binds a datum whose text outlives the binding. Returns an SQLite code.
int view_bind(sqlite3_stmt *statement, int parameter, trajdb_datum datum);
