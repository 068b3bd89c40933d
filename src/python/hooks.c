#include "python/hooks.h"

#include "ingest/arrow/abi.h"

static int read_bytes(void *read, char *bytes, size_t room, size_t *count) {
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = PyErr_Occurred() ? NULL : PyObject_CallFunction(read, "n", (Py_ssize_t)room);
    const Py_ssize_t length = result ? PyBytes_Size(result) : -1;
    if (length > (Py_ssize_t)room)
        PyErr_SetString(PyExc_ValueError, "the file's read gave more than was asked for");
    const bool has_failed = PyErr_Occurred();
    *count = has_failed ? 0 : (size_t)length;
    if (*count > 0)
        memcpy(bytes, PyBytes_AsString(result), *count);
    Py_XDECREF(result);
    PyGILState_Release(state);
    return has_failed;
}

// _trajdb_parquet.open_stream gives a capsule, or None without pyarrow, or the reason why the file is bad.
static trajdb_status take_stream(PyObject *opened, ArrowArrayStream *stream, trajdb_error *error) {
    if (opened == Py_None)
        return TRAJDB_NOT_FOUND;
    const bool is_bad = opened && PyBytes_Check(opened);
    ArrowArrayStream *given = opened && !is_bad ? PyCapsule_GetPointer(opened, "arrow_array_stream") : NULL;
    if (given) {
        *stream = *given;
        given->release = NULL;
        return TRAJDB_OK;
    }
    (void)snprintf(error->message, sizeof error->message, "%s",
                   is_bad ? PyBytes_AsString(opened) : "interrupted");
    return error->status = is_bad ? TRAJDB_BAD_INPUT : TRAJDB_INTERRUPTED;
}

static trajdb_status open_parquet(void *context, const char *path, const char *bytes, size_t length,
                                  ArrowArrayStream *stream, trajdb_error *error) {
    (void)context;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *module = PyErr_Occurred() ? NULL : PyImport_ImportModule("_trajdb_parquet");
    PyObject *opened =
        module ? PyObject_CallMethod(module, "open_stream", "yy#", path, bytes, (Py_ssize_t)length) : NULL;
    const trajdb_status status = take_stream(opened, stream, error);
    Py_XDECREF(opened);
    Py_XDECREF(module);
    PyGILState_Release(state);
    return status;
}

trajdb_input_hooks python_hooks(const char *name, PyObject *read) {
    return (trajdb_input_hooks){sizeof(trajdb_input_hooks), read, name, read ? read_bytes : NULL,
                                open_parquet};
}
