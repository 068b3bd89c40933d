// trajdb_list and trajdb_export.
#include "api/handle.h"
#include "api/views.h"
#include "base/profile.h"
#include "base/survey.h"
#include "query/search/filter.h"

// Gives the numbers of the chosen tracks in a set that may have more. The caller frees both, after a failure
// too.
static Status read_selection(trajdb *db, const trajdb_selection *given, bool with_terms, TrackSet *set,
                             U32s *tracks, Error *error) {
    trajdb_selection selection = {0};
    TRY(sized_read(&selection, sizeof selection, given, error));
    trajdb_filter filter;
    TRY(read_filter(selection.filter, &filter, error));
    StringList wanted = {0};
    Status status = selection.ids ? sort_ids(selection.ids, selection.id_count, &wanted, error) : TRAJDB_OK;
    if (status == TRAJDB_OK)
        status = store_fetch(db->store, selection.ids ? &wanted : NULL,
                             with_terms || filter.keyword_count > 0, selection.skip_damaged, set, error);
    strings_free(&wanted);
    TRY(status == TRAJDB_NOT_FOUND ? explain_unknown_id(db, selection.ids, selection.id_count, error)
                                   : status);
    TRY(find_tracks(&set->ids, NULL, 0, tracks, error));
    if (tracks->count == 0 || !filter_is_set(&filter))
        return TRAJDB_OK;
    Pool *pool = NULL;
    TRY(pool_open(1, &db->monitor, &pool, error));
    status = survey_tracks(set, pool, error);
    if (status == TRAJDB_OK) {
        filter_by_summaries(&filter, set, tracks);
        status = filter_by_points(&filter, set, tracks, pool, error);
    }
    pool_close(pool);
    if (status == TRAJDB_OK && tracks->count == 0)
        note_that_none_pass(db, &filter, tracks_time_span(set).first_us != TRAJDB_NO_TIME);
    return status;
}

trajdb_status trajdb_list(trajdb *db, const trajdb_selection *selection, trajdb_profile_callback callback,
                          void *context, trajdb_error *error) {
    TrackSet set = {0};
    U32s tracks = {0};
    Profiler profiler = {0};
    Status status = read_selection(db, selection, true, &set, &tracks, error);
    if (status == TRAJDB_OK)
        status = profiler_open(&profiler, &set, error);
    for (size_t i = 0; status == TRAJDB_OK && i < tracks.count; i++) {
        const trajdb_profile profile = profile_of(&profiler, tracks.items[i]);
        status = callback_status(callback(context, &profile), error);
    }
    profiler_free(&profiler);
    tracks_free(&set);
    ARRAY_FREE(tracks);
    return spell_error(&db->monitor, status, error);
}

static Status deliver(trajdb *db, const TrackSet *set, const U32s *tracks, Views *views,
                      trajdb_trajectory_callback callback, void *context, Error *error) {
    for (size_t i = 0; i < tracks->count; i++) {
        TRY(monitor_progress(&db->monitor, "exporting", i, tracks->count, error));
        views_clear(views);
        TRY(views_add(views, set, tracks->items[i], error));
        TRY(callback_status(callback(context, views_finish(views)), error));
    }
    return TRAJDB_OK;
}

trajdb_status trajdb_export(trajdb *db, const trajdb_selection *selection,
                            trajdb_trajectory_callback callback, void *context, trajdb_error *error) {
    TrackSet set = {0};
    U32s tracks = {0};
    Views views = {0};
    Status status = read_selection(db, selection, false, &set, &tracks, error);
    if (status == TRAJDB_OK)
        status = deliver(db, &set, &tracks, &views, callback, context, error);
    tracks_free(&set);
    ARRAY_FREE(tracks);
    views_free(&views);
    return spell_error(&db->monitor, status, error);
}
