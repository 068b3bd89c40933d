#include "python/map_parts.h"

#include "map/page.h"

enum { VALUE_SIZE = 8 };

PyObject *map_page_halves(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return Py_BuildValue("ss", MAP_PAGE_START, MAP_PAGE_END);
}

static PackedNumber pack_degrees_at(Packer *packer, const char *bytes) {
    double degrees = 0;
    memcpy(&degrees, bytes, sizeof degrees);
    return pack_degrees(packer, degrees);
}

static PackedNumber pack_time_at(Packer *packer, const char *bytes) {
    int64_t time_us = 0;
    memcpy(&time_us, bytes, sizeof time_us);
    return pack_time(packer, time_us);
}

static PyObject *pack_column(PyObject *bytes, PackedNumber (*pack)(Packer *packer, const char *bytes)) {
    char *values = NULL;
    Py_ssize_t size = 0;
    if (PyBytes_AsStringAndSize(bytes, &values, &size) != 0)
        return NULL;
    const size_t count = (size_t)size / VALUE_SIZE;
    char *text = malloc(count * sizeof(PackedNumber) + 1);
    if (!text)
        return PyErr_NoMemory();
    char *end = text;
    Packer packer = {0};
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, pack(&packer, values + i * VALUE_SIZE).text);
    PyObject *packed = PyUnicode_FromStringAndSize(text, end - text);
    free(text);
    return packed;
}

PyObject *map_pack_degrees(PyObject *module, PyObject *bytes) {
    (void)module;
    return pack_column(bytes, pack_degrees_at);
}

PyObject *map_pack_times(PyObject *module, PyObject *bytes) {
    (void)module;
    return pack_column(bytes, pack_time_at);
}

PyObject *map_measure_json(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name = NULL;
    double alpha = 0;
    double max_dist_m = 0;
    double eps_m = 0;
    if (!PyArg_ParseTuple(arguments, "sddd", &name, &alpha, &max_dist_m, &eps_m))
        return NULL;
    return PyUnicode_FromString(measure_json(name, alpha, max_dist_m, eps_m).text);
}

PyObject *map_names_tiles(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *url = NULL;
    return PyArg_ParseTuple(arguments, "s", &url) ? PyBool_FromLong(names_tiles(url)) : NULL;
}
