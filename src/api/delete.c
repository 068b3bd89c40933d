// trajdb_delete and trajdb_delete_selection.
#include "api/selection.h"
#include "store/attributes/read.h"

static Status list_passing(Selection *selection, const TrackSet *set, Error *error) {
    for (size_t i = 0; i < selection->passing.count; i++)
        TRY(strings_add(selection->context, strings_at(&set->ids, selection->passing.items[i]), error));
    return TRAJDB_OK;
}

// A misspelt id would fail to protect its trajectory.
static Status require_excluded_ids(const Selection *selection, Error *error) {
    StringList stored = {0};
    const Status status = attributes_list_ids(selection->db->store, &stored, error);
    const UnknownIds unknown =
        find_unknown_ids(selection->filter.exclude, selection->filter.exclude_count, &stored);
    strings_free(&stored);
    TRY(status);
    return unknown.count == 0
               ? TRAJDB_OK
               : FAIL(error, TRAJDB_BAD_INPUT,
                      "%zu of the ids in ⟦exclude⟧, such as '%s', are not stored, so nothing was deleted",
                      unknown.count, unknown.first.string);
}

static Status choose(void *context, StringList *ids, Error *error) {
    Selection *selection = context;
    selection->context = ids;
    if (selection->filter.exclude_count > 0)
        TRY(require_excluded_ids(selection, error));
    if (filter_is_set(&selection->filter))
        return selection_visit(selection, 0, error);
    SWAP(*ids, selection->named);
    return TRAJDB_OK;
}

static Status delete_chosen(Selection *selection, const trajdb_selection *given, trajdb_delete_report *report,
                            Error *error) {
    TRY(sized_check_output(report, "trajdb_delete_report", error));
    TRY(selection_open(selection, given, error));
    if (!selection->given.ids && !filter_is_set(&selection->filter))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "delete needs an id, or a filter such as ⟦where⟧; an empty ⟦exclude⟧ is no filter");
    selection->shown.count = 0;
    trajdb_delete_report counts = {0};
    TRY(store_delete(selection->db->store, choose, selection, selection->pool, &counts, error));
    sized_write(report, &counts, sizeof counts);
    return TRAJDB_OK;
}

trajdb_status trajdb_delete_selection(trajdb *db, const trajdb_selection *selection,
                                      trajdb_delete_report *report, trajdb_error *error) {
    Selection deletion = {.db = db, .take = list_passing};
    const Status status =
        selection_explain(&deletion, delete_chosen(&deletion, selection, report, error), error);
    selection_free(&deletion);
    return status;
}

trajdb_status trajdb_delete(trajdb *db, const char *const *ids, size_t id_count, trajdb_delete_report *report,
                            trajdb_error *error) {
    const trajdb_selection named = {
        .size = sizeof named, .ids = id_count > 0 ? ids : (const char *[]){""}, .id_count = id_count};
    return trajdb_delete_selection(db, &named, report, error);
}
