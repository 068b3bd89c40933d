// trajdb_list and trajdb_export.
#include "api/selection.h"
#include "api/views.h"
#include "base/profile.h"
#include "base/survey.h"

typedef struct Reading {
    trajdb_profile_callback on_profile;
    trajdb_trajectory_callback on_trajectory;
    void *context;
    Views views;
    trajdb_datum attributes[TRAJDB_MOST_ATTRIBUTES];
} Reading;

static Status deliver_profiles(Selection *selection, const TrackSet *set, Error *error) {
    Reading *reading = selection->context;
    Profiler profiler = {0};
    Status status = profiler_open(&profiler, set, error);
    for (size_t i = 0; status == TRAJDB_OK && i < selection->passing.count; i++) {
        const uint32_t track = selection->passing.items[i];
        trajdb_profile profile = profile_of(&profiler, track);
        profile.length_m = survey_track(set, &set->tracks.items[track]).length_m;
        profile.attributes = reading->attributes;
        selection_show(selection, strings_at(&set->ids, track), reading->attributes);
        status = callback_status(reading->on_profile(reading->context, &profile), error);
    }
    profiler_free(&profiler);
    return status;
}

static Status deliver_trajectories(Selection *selection, const TrackSet *set, Error *error) {
    Reading *reading = selection->context;
    for (size_t i = 0; i < selection->passing.count; i++) {
        const uint32_t track = selection->passing.items[i];
        TRY(monitor_progress(&selection->db->monitor, "exporting", selection->seen + track, selection->total,
                             error));
        views_clear(&reading->views);
        TRY(views_add(&reading->views, set, track, error));
        selection_show(selection, strings_at(&set->ids, track), reading->attributes);
        const trajdb_exported exported = {*views_finish(&reading->views), reading->attributes};
        TRY(callback_status(reading->on_trajectory(reading->context, &exported.trajectory), error));
    }
    return TRAJDB_OK;
}

static Status read_selection(trajdb *db, const trajdb_selection *given, unsigned columns, PortionTaker take,
                             Reading *reading, Error *error) {
    Selection selection = {.db = db, .take = take, .context = reading};
    Status status = selection_open(&selection, given, error);
    if (status == TRAJDB_OK)
        status = selection_visit(&selection, columns, error);
    status = selection_explain(&selection, status, error);
    selection_free(&selection);
    views_free(&reading->views);
    return status;
}

trajdb_status trajdb_list(trajdb *db, const trajdb_selection *selection, trajdb_profile_callback callback,
                          void *context, trajdb_error *error) {
    Reading reading = {.on_profile = callback, .context = context};
    return read_selection(db, selection, READ_TERMS, deliver_profiles, &reading, error);
}

trajdb_status trajdb_export(trajdb *db, const trajdb_selection *selection,
                            trajdb_trajectory_callback callback, void *context, trajdb_error *error) {
    Reading reading = {.on_trajectory = callback, .context = context};
    return read_selection(db, selection, READ_LABELS, deliver_trajectories, &reading, error);
}
