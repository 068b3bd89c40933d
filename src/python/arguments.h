// Python's values as those of trajdb.h. The package has put them in one form, so these only check types.
//
// Functions that return int are converters for "O&": they give 0 with an exception set. What they fill points
// into their argument. Free it whether or not they ran, so start it zeroed.
#pragma once

#include <Python.h>

#include "collect/collection.h"

// From Python 3.12 on these macros take no reference, which breaks the earlier Pythons that load this module.
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

// Sets the package's exception for the error, and returns 0.
int raise_error(const trajdb_error *error);

// From a tuple of str, bytes and None, or with NULL items from None.
typedef struct Strings {
    const char **items;
    size_t count;
} Strings;

int read_strings(PyObject *tuple, void *result);

// From a dict of options.
typedef struct QueryOptions {
    trajdb_query_options query;
    trajdb_filter filter;
    Strings keywords;
} QueryOptions;

int read_query_options(PyObject *dict, void *result);
void query_options_free(QueryOptions *options);

// From (paths, table, options), where one of the first two is None. A table is (columns, usual_time). A
// column is (name, type, values), and its values a tuple for text and otherwise bytes.
typedef struct Source {
    Strings paths;
    trajdb_table table; // with a size of 0 if there is none
    trajdb_ingest_options options;
} Source;

int read_source(PyObject *tuple, void *result);
void source_free(Source *source);
