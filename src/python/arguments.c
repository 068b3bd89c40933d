#include "python/arguments.h"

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

// What C cannot hold becomes a bad cell, which the library refuses, with its place, if it uses the cell.
static bool read_string(PyObject *item, const char **string) {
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
        *string = TRAJDB_BAD_CELL "the text has a NUL, or half a character";
    }
    return true;
}

int read_strings(PyObject *tuple, void *result) {
    Strings *strings = result;
    if (tuple == Py_None)
        return 1;
    const Py_ssize_t count = PyTuple_Size(tuple);
    bool is_read = allocate((void *)&strings->items, count, sizeof *strings->items);
    for (Py_ssize_t i = 0; is_read && i < count; i++)
        is_read = read_string(PyTuple_GetItem(tuple, i), &strings->items[i]);
    strings->count = (size_t)count;
    return is_read;
}

// ---- Options ----

#define PARSE_DICT(dict, format, names, ...) parse_dict(dict, format, (char **)(names), __VA_ARGS__)

static int parse_dict(PyObject *dict, const char *format, char **names, ...) {
    PyObject *nothing = PyTuple_New(0);
    va_list values;
    va_start(values, names);
    const int is_parsed = nothing && PyArg_VaParseTupleAndKeywords(nothing, dict, format, names, values);
    va_end(values);
    Py_XDECREF(nothing);
    return is_parsed;
}

int read_query_options(PyObject *dict, void *result) {
    static const char *const NAMES[] = {"measure",  "kernel",     "k",        "threads", "alpha",   "no_idf",
                                        "no_prune", "threshold",  "max_dist", "eps",     "device",  "since",
                                        "until",    "gpu_memory", "shard",    "bbox",    "keyword", NULL};
    QueryOptions *options = result;
    trajdb_query_options *query = &options->query;
    trajdb_filter *filter = &options->filter;
    *query = (trajdb_query_options)TRAJDB_QUERY_OPTIONS_INIT;
    int no_idf = 0, no_prune = 0;
    const char *threshold = NULL, *max_dist = NULL, *eps = NULL, *device = NULL, *since = NULL, *until = NULL;
    const char *gpu_memory = NULL, *shard = NULL;
    if (!PARSE_DICT(dict, "|ssKIdppssssssss(dddd)O&", NAMES, &query->measure, &query->kernel, &query->k,
                    &query->threads, &query->alpha, &no_idf, &no_prune, &threshold, &max_dist, &eps, &device,
                    &since, &until, &gpu_memory, &shard, &filter->west, &filter->south, &filter->east,
                    &filter->north, read_strings, &options->keywords))
        return 0;
    query->no_idf = no_idf;
    query->no_prune = no_prune;
    query->filter = filter;
    filter->size = sizeof *filter;
    filter->has_box = PyDict_GetItemString(dict, "bbox") != NULL;
    filter->has_since = since != NULL;
    filter->has_until = until != NULL;
    filter->keywords = options->keywords.items;
    filter->keyword_count = options->keywords.count;
    trajdb_error error;
    const bool failed =
        (threshold && trajdb_parse_threshold(threshold, query->measure, &query->threshold, &error)) ||
        (max_dist && trajdb_parse_length(max_dist, &query->max_dist_m, &error)) ||
        (eps && trajdb_parse_length(eps, &query->eps_m, &error)) ||
        (device && trajdb_parse_device(device, &query->device, &query->gpu_index, &error)) ||
        (gpu_memory && trajdb_parse_size(gpu_memory, &query->gpu_memory, &error)) ||
        (shard && trajdb_parse_shard(shard, &query->shard, &query->shard_count, &error)) ||
        (since && trajdb_parse_time(since, &filter->since_us, &error)) ||
        (until && trajdb_parse_time(until, &filter->until_us, &error));
    return failed ? raise_error(&error) : 1;
}

void query_options_free(QueryOptions *options) {
    free(options->keywords.items);
}

static int read_ingest_options(PyObject *dict, trajdb_ingest_options *options) {
    static const char *const NAMES[] = {"id",       "lat",         "lon",       "position",   "geometry",
                                        "time",     "keywords",    "text",      "columns",    "time_format",
                                        "encoding", "split_every", "split_gap", "min_points", "threads",
                                        "skip_bad", "skip_zero",   "replace",   "append",     "hemisphere",
                                        "order",    "timezone",    "interval",  NULL};
    *options = (trajdb_ingest_options)TRAJDB_INGEST_OPTIONS_INIT;
    const char *split_gap = NULL, *interval = NULL;
    int skip_bad = 0, skip_zero = 0, replace = 0, append = 0;
    if (!PARSE_DICT(dict, "|sssssssssssssKIppppssss", NAMES, &options->id, &options->lat, &options->lon,
                    &options->position, &options->geometry, &options->time, &options->keywords,
                    &options->text, &options->columns, &options->time_format, &options->encoding,
                    &options->split_every, &split_gap, &options->min_points, &options->threads, &skip_bad,
                    &skip_zero, &replace, &append, &options->hemisphere, &options->order, &options->timezone,
                    &interval))
        return 0;
    options->skip_bad = skip_bad;
    options->skip_zero = skip_zero;
    options->if_stored = replace  ? TRAJDB_IF_STORED_REPLACE
                         : append ? TRAJDB_IF_STORED_APPEND
                                  : TRAJDB_IF_STORED_FAIL;
    trajdb_error error;
    const bool failed = (split_gap && trajdb_parse_duration(split_gap, &options->split_gap_us, &error)) ||
                        (interval && trajdb_parse_duration(interval, &options->interval_us, &error));
    return failed ? raise_error(&error) : 1;
}

// ---- Tables ----

static int read_column(PyObject *tuple, trajdb_column *column, size_t *row_count) {
    PyObject *values = NULL;
    int type = 0;
    if (!PyArg_ParseTuple(tuple, "siO", &column->name, &type, &values))
        return 0;
    column->type = (trajdb_column_type)type;
    if (column->type != TRAJDB_COLUMN_TEXT) {
        column->values = PyBytes_AsString(values);
        *row_count = column->values ? (size_t)PyBytes_Size(values) / sizeof(int64_t) : 0;
        return column->values != NULL;
    }
    Strings cells = {0};
    const int is_read = read_strings(values, &cells);
    column->values = cells.items;
    *row_count = cells.count;
    return is_read;
}

static int read_table(PyObject *pair, trajdb_table *table) {
    PyObject *tuple = NULL;
    const char *usual_time = NULL;
    trajdb_column *columns = NULL;
    if (!PyArg_ParseTuple(pair, "Oz", &tuple, &usual_time) ||
        !allocate((void *)&columns, PyTuple_Size(tuple), sizeof *columns))
        return 0;
    *table = (trajdb_table){sizeof *table, "DataFrame", columns, (size_t)PyTuple_Size(tuple), 0, usual_time};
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
    PyObject *columns = NULL;
    PyObject *options = NULL;
    return PyArg_ParseTuple(tuple, "O&OO", read_strings, &source->paths, &columns, &options) &&
           (columns == Py_None || read_table(columns, &source->table)) &&
           read_ingest_options(options, &source->options);
}

void source_free(Source *source) {
    free(source->paths.items);
    for (size_t i = 0; i < source->table.column_count; i++)
        if (source->table.columns[i].type == TRAJDB_COLUMN_TEXT)
            free((void *)source->table.columns[i].values);
    free((void *)source->table.columns);
}
