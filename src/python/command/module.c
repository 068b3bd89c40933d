// _trajdb_program, which is the command line inside Python, so that it can read Parquet through pyarrow.
#include "python/hooks.h"

#include "cli/program.h"

// From a tuple of bytes, returns the exit status.
static PyObject *run(PyObject *module, PyObject *arguments) {
    (void)module;
    const Py_ssize_t count = PyTuple_Size(arguments);
    const char **words = (const char **)calloc((size_t)count + 1, sizeof *words);
    if (!words)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        words[i] = PyBytes_AsString(PyTuple_GetItem(arguments, i));
    int status = EXIT_FAILURE;
    if (!PyErr_Occurred()) {
        const trajdb_input_hooks hooks = python_hooks(NULL, NULL);
        PyThreadState *thread = PyEval_SaveThread();
        status = program_run((int)count, words, &hooks);
        PyEval_RestoreThread(thread);
    }
    free((void *)words);
    return PyErr_Occurred() ? NULL : PyLong_FromLong(status);
}

PyMODINIT_FUNC PyInit__trajdb_program(void) {
    static PyMethodDef functions[] = {{"run", run, METH_VARARGS, NULL}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_trajdb_program", .m_methods = functions};
    return PyModuleDef_Init(&module);
}
