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

// The observer's callback. It spells an option as a keyword argument.
void spell_option(void *context, const char *name, const char *value, char *text, size_t size);

// From a tuple of (name, text) to a trajdb_settings *.
int read_settings(PyObject *tuple, void *result);

// From (paths, table, file, a table of attributes), each of which may be None. A table is (name, columns,
// usual_time), or has the capsule of Arrow's stream in place of its columns. A column is (name, type,
// values), and its values are a tuple for text, the capsules of Arrow's schema and array, or else (address,
// count, owner). A file is (name, read), and serves the path "-".
typedef struct Source {
    Strings paths;
    trajdb_table table, attributes; // with a size of 0 if there is none
    trajdb_input_hooks hooks;
} Source;

int read_source(PyObject *tuple, void *result);
void source_free(Source *source);
