#include "api/selection.h"

#include "store/attributes/read.h"

Status selection_open(Selection *selection, const trajdb_selection *given, Error *error) {
    TRY(sized_read(&selection->given, sizeof selection->given, given, error));
    TRY(read_filter(selection->given.filter, &selection->filter, error));
    TRY(attribute_names_read(selection->given.show, "show", &selection->shown, NULL, error));
    TRY(pool_open(1, &selection->db->monitor, &selection->pool, error));
    return selection->given.ids
               ? sort_ids(selection->given.ids, selection->given.id_count, &selection->named, error)
               : TRAJDB_OK;
}

static Status choose_among(Selection *selection, Store *store, const StringList *ids, Error *error) {
    TRY(filter_by_ids(&selection->filter, store, ids, !selection->given.ids, &selection->db->monitor,
                      &selection->passing, error));
    for (size_t i = 0; i < selection->passing.count; i++)
        TRY(strings_add(&selection->chosen.ids, strings_at(ids, selection->passing.items[i]), error));
    return attributes_read(store, &selection->shown, "show", &selection->chosen.ids,
                           &selection->chosen.columns, error);
}

static Status choose(void *context, Store *store, const StringList **only, Error *error) {
    Selection *selection = context;
    if (!filter_needs_ids(&selection->filter) && selection->shown.count == 0)
        return TRAJDB_OK;
    if (selection->given.ids)
        return choose_among(selection, store, &selection->named, error);
    *only = filter_needs_ids(&selection->filter) ? &selection->chosen.ids : NULL;
    StringList all = {0};
    Status status = attributes_list_ids(store, &all, error);
    if (status == TRAJDB_OK)
        status = choose_among(selection, store, &all, error);
    strings_free(&all);
    return status;
}

static Status take_portion(void *context, const TrackSet *set, size_t total, Error *error) {
    Selection *selection = context;
    const trajdb_filter *filter = &selection->filter;
    U32s *passing = &selection->passing;
    selection->total = total;
    passing->count = 0;
    size_t hint = 0;
    for (uint32_t track = 0; track < set->tracks.count; track++)
        if (!filter_needs_ids(filter) ||
            strings_find_next(&selection->chosen.ids, strings_at(&set->ids, track).bytes, &hint) != NO_NUMBER)
            TRY(ARRAY_PUSH(*passing, track, error));
    selection->has_seen_a_time |=
        filter_needs_times(filter) && tracks_time_span(set).first_us != TRAJDB_NO_TIME;
    filter_by_summaries(filter, set, passing);
    TRY(filter_by_points(filter, set, passing, selection->pool, error));
    TRY(selection->take(selection, set, error));
    selection->seen += set->tracks.count;
    selection->passed += passing->count;
    return TRAJDB_OK;
}

Status selection_visit(Selection *selection, unsigned columns, Error *error) {
    const FetchRequest request = {.ids = selection->given.ids ? &selection->named : NULL,
                                  .columns = columns | (selection->filter.keyword_count > 0 ? READ_TERMS : 0),
                                  .skips_damage = selection->given.skip_damaged,
                                  .prepare = choose,
                                  .visit = take_portion,
                                  .context = selection};
    TRY(store_fetch(selection->db->store, request, error));
    if ((selection->seen > 0 || filter_needs_ids(&selection->filter)) && selection->passed == 0)
        note_that_none_pass(selection->db, &selection->filter,
                            selection->has_seen_a_time || selection->seen == 0);
    return TRAJDB_OK;
}

Status selection_explain(const Selection *selection, Status status, Error *error) {
    if (status == TRAJDB_NOT_FOUND && selection->given.ids)
        status = explain_unknown_id(selection->db, selection->given.ids, selection->given.id_count, error);
    return spell_error(&selection->db->monitor, status, error);
}

void selection_show(Selection *selection, Text id, trajdb_datum *datums) {
    attributes_of_row(&selection->chosen.columns, &selection->shown,
                      strings_find_next(&selection->chosen.ids, id.bytes, &selection->hint), datums);
}

void selection_free(Selection *selection) {
    strings_free(&selection->named);
    attribute_table_free(&selection->chosen);
    pool_close(selection->pool);
    ARRAY_FREE(selection->passing);
}
