#include "python/handle.h"

#include <time.h>

// Taking the GIL can mean waiting for another thread, so it is not done at every report.
#define LOOK_EVERY_S 0.05

static const char CAPSULE_NAME[] = "trajdb";

static void keep_note(void *context, trajdb_note_level level, const char *message) {
    const Handle *handle = context;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *note = PyErr_Occurred()
                         ? NULL
                         : Py_BuildValue("Oy", level == TRAJDB_NOTE_WARNING ? Py_True : Py_False, message);
    if (note)
        (void)PyList_Append(handle->notes, note); // a failure stays raised
    Py_XDECREF(note);
    PyGILState_Release(state);
}

static int look_for_signals(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)stage, (void)done, (void)total;
    Handle *handle = context;
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    const double now_s = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    if (now_s < handle->next_look_s)
        return 0;
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool has_raised = PyErr_Occurred() || PyErr_CheckSignals() != 0;
    PyGILState_Release(state);
    handle->next_look_s = has_raised ? 0 : now_s + LOOK_EVERY_S;
    return has_raised;
}

static void free_handle(Handle *handle) {
    trajdb_close(handle->db);
    Py_DECREF(handle->notes);
    free(handle);
}

static void destroy_capsule(PyObject *capsule) {
    free_handle(PyCapsule_GetPointer(capsule, CAPSULE_NAME));
}

PyObject *handle_open(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path = NULL;
    PyObject *notes = NULL;
    int is_read_only = false;
    double timeout_s = 0;
    if (!PyArg_ParseTuple(arguments, "yO!pd", &path, &PyList_Type, &notes, &is_read_only, &timeout_s))
        return NULL;
    Handle *handle = calloc(1, sizeof *handle);
    if (!handle)
        return PyErr_NoMemory();
    handle->notes = Py_NewRef(notes);
    const trajdb_observer observer = {.size = sizeof observer,
                                      .context = handle,
                                      .note_with_level = keep_note,
                                      .progress = look_for_signals,
                                      .spell_option = spell_option};
    trajdb_error error;
    trajdb_status status = TRAJDB_OK;
    const unsigned flags = is_read_only ? TRAJDB_OPEN_READ_ONLY : TRAJDB_OPEN_CREATE;
    WITHOUT_GIL(status, trajdb_open_with_timeout(path, flags, timeout_s, &observer, &handle->db, &error));
    PyObject *capsule =
        succeeded(status, &error) ? PyCapsule_New(handle, CAPSULE_NAME, destroy_capsule) : NULL;
    if (!capsule)
        free_handle(handle);
    return capsule;
}

PyObject *handle_close(PyObject *module, PyObject *capsule) {
    (void)module;
    Handle *handle = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (!handle)
        return NULL;
    trajdb_close(handle->db);
    handle->db = NULL;
    return Py_NewRef(Py_None);
}

PyObject *handle_forget(PyObject *module, PyObject *capsule) {
    (void)module;
    return PyCapsule_SetDestructor(capsule, NULL) == 0 ? Py_NewRef(Py_None) : NULL;
}

int read_handle(PyObject *capsule, void *result) {
    Handle *handle = *(Handle **)result =
        capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (handle && !handle->db)
        return raise_error(&(trajdb_error){TRAJDB_BAD_ARGUMENT, "the database is closed"});
    return handle || capsule == Py_None;
}

bool succeeded(trajdb_status status, const trajdb_error *error) {
    return !PyErr_Occurred() && (status == TRAJDB_OK || raise_error(error));
}
