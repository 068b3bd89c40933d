// Input that comes through Python: a file object's bytes, and Parquet files, which pyarrow reads.
#pragma once

#include <Python.h>

#include "trajdb.h"

// `read` is NULL, or a function from a count to bytes, which then serves the path "-" under this name. The
// hooks take the GIL themselves. If `read` fails, its exception stays raised.
trajdb_input_hooks python_hooks(const char *name, PyObject *read);
