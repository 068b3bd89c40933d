// trajdb._native, which passes the calls of python/trajdb/ on to trajdb.h.
#include "python/handle.h"
#include "python/map_parts.h"

// ---- Results ----

static PyObject *object_of(trajdb_datum datum) {
    switch (datum.type) {
    case TRAJDB_DATUM_INTEGER:
        return PyLong_FromLongLong(datum.integer);
    case TRAJDB_DATUM_REAL:
        return PyFloat_FromDouble(datum.real);
    case TRAJDB_DATUM_TEXT: // another program may have stored any bytes
        return PyUnicode_DecodeUTF8(datum.text, (Py_ssize_t)strlen(datum.text), "replace");
    case TRAJDB_DATUM_NULL:
        break;
    }
    return Py_NewRef(Py_None);
}

// A list for an attribute, and otherwise the bytes.
static PyObject *cells_of(const Collection *collection, size_t column) {
    const trajdb_heading *heading = collection->rows.columns[column];
    const char *cell = collection->columns[column].bytes;
    if (heading->type != TRAJDB_CELL_DATUM)
        return PyByteArray_FromStringAndSize(cell, (Py_ssize_t)collection->columns[column].length);
    PyObject *list = PyList_New((Py_ssize_t)collection->row_count);
    for (size_t row = 0; list && row < collection->row_count; row++) {
        PyObject *value = object_of(take_cell(heading, &cell));
        if (!value || PyList_SetItem(list, (Py_ssize_t)row, value) != 0)
            Py_CLEAR(list);
    }
    return list;
}

// Returns a list of (name, trajdb_cell_type, cells), or NULL with an exception set. It frees the collection.
static PyObject *take_columns(Collection *collection, trajdb_status status, trajdb_error *error) {
    PyObject *columns = succeeded(collection_status(collection, status, error), error) ? PyList_New(0) : NULL;
    for (size_t i = 0; columns && i < collection->rows.column_count; i++) {
        const trajdb_heading *heading = collection->rows.columns[i];
        PyObject *column = Py_BuildValue("siN", heading->name, (int)heading->type, cells_of(collection, i));
        if (!column || PyList_Append(columns, column) != 0)
            Py_CLEAR(columns);
        Py_XDECREF(column);
    }
    collection_free(collection);
    return columns;
}

// Returns (result, the columns of the statistics). It takes the reference to `result`, which may be NULL.
static PyObject *with_stats(PyObject *result, const trajdb_query_stats *stats) {
    if (!result)
        return NULL;
    Collection row;
    trajdb_error error;
    collection_start(&row, TRAJDB_RESULT_STATS, NULL);
    (void)trajdb_rows_of_stats(&row.rows, stats); // take_columns sees a lack of memory
    return Py_BuildValue("NN", result, take_columns(&row, TRAJDB_OK, &error));
}

// ---- Calls on a database ----

// From call(name, handle, options, ids, more). Each uses what it needs.
typedef struct Call {
    Handle *handle;
    trajdb *db;
    trajdb_settings *settings;
    Strings ids;
    PyObject *more;
    Source source; // if `more` is a tuple

    Collection rows;
    trajdb_query_stats stats;
    trajdb_status status;
    trajdb_error error;
} Call;

static trajdb_rows *start_rows(Call *call, trajdb_result result) {
    collection_start(&call->rows, result, call->settings->query);
    return &call->rows.rows;
}

static PyObject *take_rows(Call *call) {
    return take_columns(&call->rows, call->status, &call->error);
}

static PyObject *ingest(Call *call) {
    const Source *source = &call->source;
    trajdb_ingest_report report = {.size = sizeof report};
    call->settings->ingest->attribute_table = source->attributes.size > 0 ? &source->attributes : NULL;
    WITHOUT_GIL(call->status, source->table.size > 0
                                  ? trajdb_ingest_table(call->db, &source->table, call->settings->ingest,
                                                        &report, &call->error)
                                  : trajdb_ingest(call->db, source->paths.items, source->paths.count,
                                                  call->settings->ingest, &report, &call->error));
    if (!succeeded(call->status, &call->error))
        return NULL;
    return Py_BuildValue("KKKKKKKKKKKKKKKKKK", report.trajectories_added, report.trajectories_replaced,
                         report.trajectories_extended, report.points_added, report.trajectories_unchanged,
                         report.rows_without_fix, report.rows_bad, report.rows_at_zero,
                         report.trajectories_too_short, report.files_skipped, report.files_broken,
                         report.trajectories_reordered, report.attributes_changed, report.points_stray,
                         report.points_in_stops, report.trajectories_below_length, report.points_resampled,
                         report.trajectories_renamed);
}

static const trajdb_selection *selection_of(const Call *call) {
    trajdb_selection *selection = call->settings->selection;
    selection->ids = call->ids.items;
    selection->id_count = call->ids.count;
    return selection;
}

static PyObject *delete_selection(Call *call) {
    trajdb_delete_report report = {.size = sizeof report};
    WITHOUT_GIL(call->status, trajdb_delete_selection(call->db, selection_of(call), &report, &call->error));
    return succeeded(call->status, &call->error) ? Py_BuildValue("KK", report.trajectories, report.points)
                                                 : NULL;
}

static PyObject *info(Call *call) {
    trajdb_summary summary = {.size = sizeof summary};
    WITHOUT_GIL(call->status, trajdb_info(call->db, &summary, &call->error));
    trajdb_rows *rows = start_rows(call, TRAJDB_RESULT_SUMMARY);
    (void)trajdb_rows_of_summary(rows, &summary); // take_rows sees a lack of memory
    return take_rows(call);
}

static PyObject *defaults(Call *call) {
    trajdb_defaults found = {.size = sizeof found, .measure = "", .stored = ""};
    WITHOUT_GIL(call->status,
                trajdb_defaults_set(call->db, call->settings->query, call->settings->reset, &call->error));
    if (call->status == TRAJDB_OK)
        WITHOUT_GIL(call->status, trajdb_defaults_get(call->db, &found, &call->error));
    (void)trajdb_rows_of_defaults(start_rows(call, TRAJDB_RESULT_DEFAULTS), &found); // as for info
    return take_rows(call);
}

static PyObject *state(Call *call) {
    uint64_t found = 0;
    WITHOUT_GIL(call->status, trajdb_state(call->db, &found, &call->error));
    return succeeded(call->status, &call->error) ? PyLong_FromUnsignedLongLong(found) : NULL;
}

static PyObject *count_stored(Call *call) {
    uint64_t found = 0;
    WITHOUT_GIL(call->status, trajdb_count(call->db, &found, &call->error));
    return succeeded(call->status, &call->error) ? PyLong_FromUnsignedLongLong(found) : NULL;
}

static PyObject *has(Call *call) {
    bool is_stored = false;
    const char *id = call->ids.count == 1 ? call->ids.items[0] : NULL;
    WITHOUT_GIL(call->status, trajdb_has(call->db, id, &is_stored, &call->error));
    return succeeded(call->status, &call->error) ? PyBool_FromLong(is_stored) : NULL;
}

static PyObject *words(Call *call) {
    trajdb_rows *rows = start_rows(call, TRAJDB_RESULT_WORDS);
    WITHOUT_GIL(call->status, trajdb_words(call->db, trajdb_rows_of_words, rows, &call->error));
    return take_rows(call);
}

static PyObject *upgrade(Call *call) {
    trajdb_upgrade_report report = {.size = sizeof report};
    WITHOUT_GIL(call->status, trajdb_upgrade(call->db, &report, &call->error));
    return succeeded(call->status, &call->error) ? PyBool_FromLong(report.old_version != report.new_version)
                                                 : NULL;
}

static PyObject *check(Call *call) {
    trajdb_rows *rows = start_rows(call, TRAJDB_RESULT_PROBLEMS);
    WITHOUT_GIL(call->status, trajdb_check(call->db, trajdb_rows_of_problems, rows, NULL, &call->error));
    // The list of problems is the result, and is no failure.
    if (call->status == TRAJDB_BAD_DATABASE && call->rows.row_count > 0)
        call->status = TRAJDB_OK;
    return take_rows(call);
}

static PyObject *list(Call *call) {
    trajdb_rows *rows = start_rows(call, TRAJDB_RESULT_PROFILES);
    WITHOUT_GIL(call->status,
                trajdb_list(call->db, selection_of(call), trajdb_rows_of_profiles, rows, &call->error));
    return take_rows(call);
}

static PyObject *export_points(Call *call) {
    trajdb_rows *rows = start_rows(call, TRAJDB_RESULT_POINTS);
    WITHOUT_GIL(call->status,
                trajdb_export(call->db, selection_of(call), trajdb_rows_of_points, rows, &call->error));
    return take_rows(call);
}

static trajdb_queries queries_of(const Call *call) {
    const Source *source = &call->source;
    return (trajdb_queries){.size = sizeof(trajdb_queries),
                            .ids = call->ids.items,
                            .id_count = call->ids.count,
                            .paths = source->paths.items,
                            .path_count = source->paths.count,
                            .table = source->table.size > 0 ? &source->table : NULL,
                            .read_options = call->settings->ingest};
}

static PyObject *topk(Call *call) {
    const trajdb_queries queries = queries_of(call);
    trajdb_rows *rows = start_rows(call, TRAJDB_RESULT_MATCHES);
    WITHOUT_GIL(call->status, trajdb_topk(call->db, &queries, call->settings->query, trajdb_rows_of_matches,
                                          rows, &call->stats, &call->error));
    return with_stats(take_rows(call), &call->stats);
}

// `more` is the other handle, or None.
static PyObject *join(Call *call) {
    Handle *with = NULL;
    if (!read_handle(call->more, &with))
        return NULL;
    trajdb_rows *rows = start_rows(call, TRAJDB_RESULT_PAIRS);
    WITHOUT_GIL(call->status, trajdb_join(call->db, with ? with->db : NULL, call->settings->query,
                                          trajdb_rows_of_pairs, rows, &call->stats, &call->error));
    return with_stats(take_rows(call), &call->stats);
}

static PyObject *passes(Call *call) {
    const trajdb_queries routes = queries_of(call);
    trajdb_rows *rows = start_rows(call, TRAJDB_RESULT_PASSES);
    WITHOUT_GIL(call->status, trajdb_passes(call->db, &routes, call->settings->query, trajdb_rows_of_passes,
                                            rows, &call->stats, &call->error));
    return with_stats(take_rows(call), &call->stats);
}

// `more` is the other handle, a source, or None.
static PyObject *meet(Call *call) {
    Handle *with = NULL;
    if (!PyTuple_Check(call->more) && !read_handle(call->more, &with))
        return NULL;
    const trajdb_queries queries = queries_of(call);
    trajdb_rows *rows = start_rows(call, TRAJDB_RESULT_MEETINGS);
    WITHOUT_GIL(call->status, trajdb_meet(call->db, with ? with->db : NULL, &queries, call->settings->query,
                                          trajdb_rows_of_meetings, rows, &call->stats, &call->error));
    return with_stats(take_rows(call), &call->stats);
}

static PyObject *search(Call *call) {
    trajdb_rows *rows = start_rows(call, TRAJDB_RESULT_HITS);
    WITHOUT_GIL(call->status, trajdb_search(call->db, call->settings->query, trajdb_rows_of_hits, rows,
                                            &call->stats, &call->error));
    return with_stats(take_rows(call), &call->stats);
}

static PyObject *cluster(Call *call) {
    const trajdb_query_options *options = call->settings->query;
    const bool sums_up = call->settings->summary;
    trajdb_rows *rows = start_rows(call, sums_up ? TRAJDB_RESULT_CLUSTERS : TRAJDB_RESULT_MEMBERS);
    WITHOUT_GIL(call->status, sums_up ? trajdb_cluster_summary(call->db, options, trajdb_rows_of_clusters,
                                                               rows, &call->stats, &call->error)
                                      : trajdb_cluster(call->db, options, trajdb_rows_of_members, rows,
                                                       &call->stats, &call->error));
    return with_stats(take_rows(call), &call->stats);
}

static PyObject *outliers(Call *call) {
    trajdb_rows *rows = start_rows(call, TRAJDB_RESULT_OUTLIERS);
    WITHOUT_GIL(call->status, trajdb_outliers(call->db, call->settings->query, trajdb_rows_of_outliers, rows,
                                              &call->stats, &call->error));
    return with_stats(take_rows(call), &call->stats);
}

static PyObject *classify(Call *call) {
    const trajdb_query_options *options = call->settings->query;
    const trajdb_queries queries = queries_of(call);
    const bool evaluates = call->settings->evaluate;
    trajdb_rows *rows = start_rows(call, evaluates ? TRAJDB_RESULT_TRIALS : TRAJDB_RESULT_GUESSES);
    WITHOUT_GIL(call->status, evaluates ? trajdb_evaluate(call->db, options, trajdb_rows_of_trials, rows,
                                                          &call->stats, &call->error)
                                        : trajdb_classify(call->db, &queries, options, trajdb_rows_of_guesses,
                                                          rows, &call->stats, &call->error));
    return with_stats(take_rows(call), &call->stats);
}

typedef struct Matrix {
    PyObject *ids, *scores;
    char *bytes; // of the scores
} Matrix;

static bool start_matrix(Matrix *matrix, const trajdb_matrix_row *row) {
    const PyGILState_STATE state = PyGILState_Ensure();
    bool has_room =
        !PyErr_Occurred() &&
        PyByteArray_Resize(matrix->scores, (Py_ssize_t)(row->count * row->count * sizeof(float))) == 0;
    matrix->bytes = PyByteArray_AsString(matrix->scores);
    for (size_t i = 0; has_room && i < row->count; i++) {
        PyObject *id = PyUnicode_FromString(row->ids[i]);
        has_room = id && PyList_Append(matrix->ids, id) == 0;
        Py_XDECREF(id);
    }
    PyGILState_Release(state);
    return has_room;
}

static int keep_row(void *context, const trajdb_matrix_row *row) {
    Matrix *matrix = context;
    if (row->row == 0 && !start_matrix(matrix, row))
        return 1;
    memcpy(matrix->bytes + row->row * row->count * sizeof(float), row->scores, row->count * sizeof(float));
    return 0;
}

static PyObject *matrix(Call *call) {
    Matrix kept = {.ids = PyList_New(0)};
    kept.scores = kept.ids ? PyByteArray_FromStringAndSize("", 0) : NULL;
    if (kept.scores)
        WITHOUT_GIL(call->status,
                    trajdb_matrix(call->db, call->ids.items, call->ids.count, call->settings->query, keep_row,
                                  &kept, &call->stats, &call->error));
    PyObject *result = succeeded(call->status, &call->error) ? PyTuple_Pack(2, kept.ids, kept.scores) : NULL;
    Py_XDECREF(kept.ids);
    Py_XDECREF(kept.scores);
    return with_stats(result, &call->stats);
}

typedef struct Comparison {
    trajdb_rows *links;
    trajdb_comparison numbers; // of its pointers, only the direction lasts
} Comparison;

static int keep_comparison(void *context, const trajdb_comparison *found) {
    Comparison *comparison = context;
    comparison->numbers = *found;
    return trajdb_rows_of_links(comparison->links, found);
}

// With a source, a comes from there, and its id may be None.
static bool names_a_pair(const Call *call) {
    return call->ids.count == 2 || raise_error(&(trajdb_error){TRAJDB_BAD_ARGUMENT, "two ids are needed"});
}

static PyObject *compare(Call *call) {
    if (!names_a_pair(call))
        return NULL;
    collection_start(&call->rows, TRAJDB_RESULT_LINKS, NULL); // a DataFrame has all columns for any measure
    const trajdb_queries outside = queries_of(call);
    const trajdb_queries *from = PyTuple_Check(call->more) ? &outside : NULL;
    Comparison kept = {.links = &call->rows.rows};
    WITHOUT_GIL(call->status,
                trajdb_compare_outside(call->db, from, call->ids.items[0], call->ids.items[1],
                                       call->settings->query, keep_comparison, &kept, &call->error));
    PyObject *links = take_rows(call);
    const trajdb_comparison *found = &kept.numbers;
    return links
               ? Py_BuildValue("NsL(dddddd)", links, found->direction, found->deciding_link, found->score,
                               found->spatial, found->textual, found->alpha, found->max_dist_m, found->eps_m)
               : NULL;
}

static PyObject *score(Call *call) {
    if (!names_a_pair(call))
        return NULL;
    double found = 0;
    const trajdb_queries outside = queries_of(call);
    const trajdb_queries *from = PyTuple_Check(call->more) ? &outside : NULL;
    WITHOUT_GIL(call->status, trajdb_score_outside(call->db, from, call->ids.items[0], call->ids.items[1],
                                                   call->settings->query, &found, &call->error));
    return succeeded(call->status, &call->error) ? PyFloat_FromDouble(found) : NULL;
}

static const struct {
    const char *name;
    PyObject *(*run)(Call *call);
} CALLS[] = {{"ingest", ingest},      {"delete", delete_selection},
             {"defaults", defaults},  {"info", info},
             {"state", state},        {"check", check},
             {"list", list},          {"export", export_points},
             {"topk", topk},          {"join", join},
             {"matrix", matrix},      {"compare", compare},
             {"score", score},        {"upgrade", upgrade},
             {"passes", passes},      {"meet", meet},
             {"search", search},      {"cluster", cluster},
             {"outliers", outliers},  {"classify", classify},
             {"count", count_stored}, {"has", has},
             {"words", words}};

static PyObject *call_by_name(PyObject *module, PyObject *arguments) {
    (void)module;
    Call call = {.stats.size = sizeof call.stats};
    const char *name = NULL;
    PyObject *result = NULL;
    const bool is_read =
        PyArg_ParseTuple(arguments, "sO&O&O&O", &name, read_handle, &call.handle, read_settings,
                         &call.settings, read_strings, &call.ids, &call.more) &&
        (!PyTuple_Check(call.more) || read_source(call.more, &call.source));
    for (size_t i = 0; is_read && call.handle && i < COUNT_OF(CALLS); i++) {
        call.db = call.handle->db;
        call.settings->ingest->hooks = call.source.hooks.size > 0 ? &call.source.hooks : NULL;
        if (strcmp(name, CALLS[i].name) == 0)
            result = CALLS[i].run(&call);
    }
    trajdb_settings_free(call.settings);
    free(call.ids.items);
    source_free(&call.source);
    return result || PyErr_Occurred() ? result : PyErr_Format(PyExc_ValueError, "cannot call %s", name);
}

// Returns a list of (name, bits of trajdb_call, trajdb_value_kind).
static PyObject *list_options(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    PyObject *options = PyList_New(0);
    const trajdb_option *option = NULL;
    for (size_t i = 0; options && (option = trajdb_option_at(i)) != NULL; i++) {
        PyObject *row = Py_BuildValue("sIi", option->name, option->calls, (int)option->kind);
        if (!row || PyList_Append(options, row) != 0)
            Py_CLEAR(options);
        Py_XDECREF(row);
    }
    return options;
}

// From (trajdb_result, options), returns the columns of that result with no rows.
static PyObject *empty_result(PyObject *module, PyObject *arguments) {
    (void)module;
    int result = 0;
    trajdb_settings *settings = NULL;
    if (!PyArg_ParseTuple(arguments, "iO&", &result, read_settings, &settings))
        return NULL;
    Collection rows;
    trajdb_error error;
    collection_start(&rows, (trajdb_result)result, settings->query);
    trajdb_settings_free(settings);
    return take_columns(&rows, TRAJDB_OK, &error);
}

static PyObject *version(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return PyUnicode_FromString(trajdb_version());
}

static PyObject *gpu_count(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    uint32_t count = 0;
    WITHOUT_GIL(count, trajdb_gpu_count());
    return PyLong_FromUnsignedLong(count);
}

PyMODINIT_FUNC PyInit__native(void) {
    static PyMethodDef functions[] = {{"open", handle_open, METH_VARARGS, NULL},
                                      {"close", handle_close, METH_O, NULL},
                                      {"forget", handle_forget, METH_O, NULL},
                                      {"call", call_by_name, METH_VARARGS, NULL},
                                      {"options", list_options, METH_NOARGS, NULL},
                                      {"empty_result", empty_result, METH_VARARGS, NULL},
                                      {"page_halves", map_page_halves, METH_NOARGS, NULL},
                                      {"pack_degrees", map_pack_degrees, METH_O, NULL},
                                      {"pack_times", map_pack_times, METH_O, NULL},
                                      {"measure_json", map_measure_json, METH_VARARGS, NULL},
                                      {"names_tiles", map_names_tiles, METH_VARARGS, NULL},
                                      {"gpu_count", gpu_count, METH_NOARGS, NULL},
                                      {"version", version, METH_NOARGS, NULL},
                                      {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "trajdb._native", .m_methods = functions};
    return PyModuleDef_Init(&module);
}
