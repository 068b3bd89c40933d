// trajdb_list and trajdb_export, which take the tracks from the store a portion at a time.
#include "api/handle.h"
#include "api/views.h"
#include "base/profile.h"
#include "query/search/filter.h"

typedef struct Reading Reading;

// Hands the tracks that have passed the filter to the caller.
typedef Status (*Deliverer)(Reading *reading, const TrackSet *set, Error *error);

struct Reading {
    trajdb *db;
    Deliverer deliver;
    trajdb_profile_callback on_profile;
    trajdb_trajectory_callback on_trajectory;
    void *context;

    trajdb_filter filter;
    Pool *pool; // if there is a filter
    U32s passing;
    size_t total, seen, passed;
    bool has_seen_a_time;
    Views views;
};

static Status deliver_profiles(Reading *reading, const TrackSet *set, Error *error) {
    Profiler profiler = {0};
    Status status = profiler_open(&profiler, set, error);
    for (size_t i = 0; status == TRAJDB_OK && i < reading->passing.count; i++) {
        const trajdb_profile profile = profile_of(&profiler, reading->passing.items[i]);
        status = callback_status(reading->on_profile(reading->context, &profile), error);
    }
    profiler_free(&profiler);
    return status;
}

static Status deliver_trajectories(Reading *reading, const TrackSet *set, Error *error) {
    for (size_t i = 0; i < reading->passing.count; i++) {
        TRY(monitor_progress(&reading->db->monitor, "exporting", reading->seen + reading->passing.items[i],
                             reading->total, error));
        views_clear(&reading->views);
        TRY(views_add(&reading->views, set, reading->passing.items[i], error));
        TRY(callback_status(reading->on_trajectory(reading->context, views_finish(&reading->views)), error));
    }
    return TRAJDB_OK;
}

static Status take_portion(void *context, const TrackSet *set, size_t total, Error *error) {
    Reading *reading = context;
    reading->total = total;
    TRY(find_tracks(&set->ids, NULL, 0, &reading->passing, error));
    if (reading->pool) {
        reading->has_seen_a_time |= tracks_time_span(set).first_us != TRAJDB_NO_TIME;
        filter_by_summaries(&reading->filter, set, &reading->passing);
        TRY(filter_by_points(&reading->filter, set, &reading->passing, reading->pool, error));
    }
    TRY(reading->deliver(reading, set, error));
    reading->seen += set->tracks.count;
    reading->passed += reading->passing.count;
    return TRAJDB_OK;
}

static Status read_portions(Reading *reading, const trajdb_selection *given, unsigned columns,
                            StringList *ids, Error *error) {
    trajdb *db = reading->db;
    trajdb_selection selection = {0};
    TRY(sized_read(&selection, sizeof selection, given, error));
    TRY(read_filter(selection.filter, &reading->filter, error));
    if (filter_is_set(&reading->filter))
        TRY(pool_open(1, &db->monitor, &reading->pool, error));
    if (selection.ids)
        TRY(sort_ids(selection.ids, selection.id_count, ids, error));
    const Status status = store_fetch(db->store, selection.ids ? ids : NULL,
                                      columns | (reading->filter.keyword_count > 0 ? READ_TERMS : 0),
                                      selection.skip_damaged, take_portion, reading, error);
    TRY(status == TRAJDB_NOT_FOUND ? explain_unknown_id(db, selection.ids, selection.id_count, error)
                                   : status);
    if (reading->seen > 0 && reading->passed == 0)
        note_that_none_pass(db, &reading->filter, reading->has_seen_a_time);
    return TRAJDB_OK;
}

static Status read_selection(Reading reading, const trajdb_selection *selection, unsigned columns,
                             Error *error) {
    StringList ids = {0};
    const Status status = read_portions(&reading, selection, columns, &ids, error);
    strings_free(&ids);
    pool_close(reading.pool);
    ARRAY_FREE(reading.passing);
    views_free(&reading.views);
    return spell_error(&reading.db->monitor, status, error);
}

trajdb_status trajdb_list(trajdb *db, const trajdb_selection *selection, trajdb_profile_callback callback,
                          void *context, trajdb_error *error) {
    const Reading reading = {
        .db = db, .deliver = deliver_profiles, .on_profile = callback, .context = context};
    return read_selection(reading, selection, READ_TERMS, error);
}

trajdb_status trajdb_export(trajdb *db, const trajdb_selection *selection,
                            trajdb_trajectory_callback callback, void *context, trajdb_error *error) {
    const Reading reading = {
        .db = db, .deliver = deliver_trajectories, .on_trajectory = callback, .context = context};
    return read_selection(reading, selection, READ_LABELS, error);
}
