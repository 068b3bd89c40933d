#include "python/arguments.h"

#include "python/keyword.h"

#include "ingest/arrow/abi.h"
#include "python/hooks.h"

int raise_error(const trajdb_error *error) {
    PyObject *module = PyImport_ImportModule("trajdb._errors");
    PyObject *raised =
        module ? PyObject_CallMethod(module, "error_for", "iy", (int)error->status, error->message) : NULL;
    if (raised)
        PyErr_SetObject((PyObject *)Py_TYPE(raised), raised);
    Py_XDECREF(raised);
    Py_XDECREF(module);
    return 0;
}

static bool allocate(void *pointer, Py_ssize_t count, size_t size) {
    void *memory = count < 0 ? NULL : calloc((size_t)count + 1, size);
    memcpy(pointer, &memory, sizeof memory);
    if (!memory && count >= 0)
        PyErr_NoMemory();
    return memory != NULL;
}

// Text that C cannot hold is replaced by `stand_in`.
static bool read_string(PyObject *item, const char *stand_in, const char **string) {
    Py_ssize_t length = 0;
    if (PyBytes_Check(item)) {
        *string = PyBytes_AsString(item);
        length = PyBytes_Size(item);
    } else if (item != Py_None) {
        *string = PyUnicode_AsUTF8AndSize(item, &length);
    }
    if (item != Py_None && !*string && !PyErr_ExceptionMatches(PyExc_UnicodeError))
        return false;
    if (item != Py_None && (!*string || strlen(*string) != (size_t)length)) {
        PyErr_Clear();
        *string = stand_in;
    }
    return true;
}

static int read_tuple(PyObject *tuple, const char *stand_in, Strings *strings) {
    if (tuple == Py_None)
        return 1;
    const Py_ssize_t count = PyTuple_Size(tuple);
    bool is_read = allocate((void *)&strings->items, count, sizeof *strings->items);
    for (Py_ssize_t i = 0; is_read && i < count; i++)
        is_read = read_string(PyTuple_GetItem(tuple, i), stand_in, &strings->items[i]);
    strings->count = (size_t)count;
    return is_read;
}

// The stand-in is not UTF-8, so it is no trajectory's id. The library's message shows it up to that byte.
int read_strings(PyObject *tuple, void *result) {
    return read_tuple(tuple, "(text with a NUL or half a character)\xFF", result);
}

// ---- Options ----

void spell_option(void *context, const char *name, const char *value, char *text, size_t size) {
    (void)context;
    const trajdb_value_kind kind = trajdb_option_named(name)->kind;
    name = python_keyword_for(name);
    if (kind == TRAJDB_VALUE_FLAG)
        (void)snprintf(text, size, "`%s=True`", name);
    else if (!value)
        (void)snprintf(text, size, "`%s`", name);
    else
        (void)snprintf(text, size, kind == TRAJDB_VALUE_NUMBER ? "`%s=%s`" : "`%s=\"%s\"`", name, value);
}

int read_settings(PyObject *tuple, void *result) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    trajdb_given_option *given = NULL;
    bool is_read = allocate((void *)&given, count, sizeof *given);
    for (Py_ssize_t i = 0; is_read && i < count; i++)
        is_read = PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "ss", &given[i].name, &given[i].value);
    const trajdb_observer observer = {.size = sizeof observer, .spell_option = spell_option};
    trajdb_error error;
    if (is_read && trajdb_settings_read(given, (size_t)count, &observer, result, &error) != TRAJDB_OK)
        is_read = raise_error(&error);
    free(given);
    return is_read;
}

// ---- Tables ----

static int read_arrow_column(PyObject *capsules, trajdb_column *column, size_t *row_count) {
    PyObject *schema = NULL;
    PyObject *array = NULL;
    trajdb_arrow_column *arrow = NULL;
    if (!PyArg_ParseTuple(capsules, "OO", &schema, &array) || !allocate((void *)&arrow, 1, sizeof *arrow))
        return 0;
    column->values = arrow;
    arrow->schema = PyCapsule_GetPointer(schema, "arrow_schema");
    arrow->array = arrow->schema ? PyCapsule_GetPointer(array, "arrow_array") : NULL;
    *row_count = arrow->array ? (size_t)arrow->array->length : 0;
    return arrow->array != NULL;
}

static int read_column(PyObject *tuple, trajdb_column *column, size_t *row_count) {
    PyObject *values = NULL;
    int type = 0;
    if (!PyArg_ParseTuple(tuple, "siO", &column->name, &type, &values))
        return 0;
    column->type = (trajdb_column_type)type;
    if (column->type == TRAJDB_COLUMN_ARROW)
        return read_arrow_column(values, column, row_count);
    if (column->type != TRAJDB_COLUMN_TEXT) {
        PyObject *address = NULL;
        PyObject *owner = NULL;
        Py_ssize_t count = 0;
        if (PyArg_ParseTuple(values, "OnO", &address, &count, &owner))
            column->values = PyLong_AsVoidPtr(address);
        *row_count = (size_t)count;
        return !PyErr_Occurred();
    }
    Strings cells = {0};
    // The library refuses a bad cell, with its place, only if it uses the column.
    const int is_read = read_tuple(values, TRAJDB_BAD_CELL "the text has a NUL, or half a character", &cells);
    column->values = cells.items;
    *row_count = cells.count;
    return is_read;
}

static int read_table(PyObject *parts, trajdb_table *table) {
    PyObject *tuple = NULL;
    trajdb_column *columns = NULL;
    if (!PyArg_ParseTuple(parts, "sOz", &table->name, &tuple, &table->usual_time))
        return 0;
    table->size = sizeof *table;
    if (PyCapsule_CheckExact(tuple)) {
        table->stream = PyCapsule_GetPointer(tuple, "arrow_array_stream");
        return table->stream != NULL;
    }
    if (!allocate((void *)&columns, PyTuple_Size(tuple), sizeof *columns))
        return 0;
    table->columns = columns;
    table->column_count = (size_t)PyTuple_Size(tuple);
    for (size_t i = 0; i < table->column_count; i++) {
        size_t row_count = 0;
        if (!read_column(PyTuple_GetItem(tuple, (Py_ssize_t)i), &columns[i], &row_count))
            return 0;
        if (i > 0 && row_count != table->row_count)
            return raise_error(&(trajdb_error){TRAJDB_BAD_ARGUMENT, "the columns differ in length"});
        table->row_count = row_count;
    }
    return 1;
}

int read_source(PyObject *tuple, void *result) {
    Source *source = result;
    PyObject *table = NULL;
    PyObject *file = NULL;
    PyObject *attributes = NULL;
    const char *name = NULL;
    PyObject *read = NULL;
    const bool is_read =
        PyArg_ParseTuple(tuple, "O&OOO", read_strings, &source->paths, &table, &file, &attributes) &&
        (table == Py_None || read_table(table, &source->table)) &&
        (file == Py_None || PyArg_ParseTuple(file, "yO", &name, &read)) &&
        (attributes == Py_None || read_table(attributes, &source->attributes));
    source->hooks = python_hooks(name, read);
    return is_read;
}

static void free_table(const trajdb_table *table) {
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type == TRAJDB_COLUMN_TEXT || table->columns[i].type == TRAJDB_COLUMN_ARROW)
            free((void *)table->columns[i].values);
    free((void *)table->columns);
}

void source_free(Source *source) {
    free(source->paths.items);
    free_table(&source->table);
    free_table(&source->attributes);
}
