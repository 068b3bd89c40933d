// A database as Python holds it, and how a call on it runs without the GIL.
#pragma once

#include "python/arguments.h"

typedef struct Handle {
    trajdb *db;
    PyObject *notes;    // a list that gets each of the library's notes as (is_warning, bytes)
    double next_look_s; // for signals
} Handle;

// open(path, notes, read_only, timeout) gives a capsule. close(capsule) frees its database at once, and
// forget(capsule) never will.
PyObject *handle_open(PyObject *module, PyObject *arguments);
PyObject *handle_close(PyObject *module, PyObject *capsule);
PyObject *handle_forget(PyObject *module, PyObject *capsule);

// A converter to a Handle *, or to NULL from None.
int read_handle(PyObject *capsule, void *result);

// Evaluates a call to the library into `status`, while other threads run Python.
#define WITHOUT_GIL(status, call)                                                                            \
    do {                                                                                                     \
        PyThreadState *thread = PyEval_SaveThread();                                                         \
        (status) = (call);                                                                                   \
        PyEval_RestoreThread(thread);                                                                        \
    } while (0)

// False with an exception set, which is a callback's or a signal handler's if there was one.
bool succeeded(trajdb_status status, const trajdb_error *error);
