// trajdb_list and trajdb_export.
#include "api/handle.h"
#include "base/profile.h"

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
    return apply_filter(db, &filter, set, tracks, error);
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
    return status;
}

typedef struct Export {
    TrackSet set;
    U32s tracks;
    F64s lat, lon;
    ARRAY(const char *) keywords, text;
} Export;

static Status gather_columns(Export *export, size_t number, trajdb_trajectory *trajectory, Error *error) {
    const TrackSet *set = &export->set;
    const Track *track = &set->tracks.items[number];
    TRY(ARRAY_RESIZE(export->lat, track->point_count, error));
    TRY(ARRAY_RESIZE(export->lon, track->point_count, error));
    TRY(ARRAY_RESIZE(export->keywords, track->point_count, error));
    TRY(ARRAY_RESIZE(export->text, track->point_count, error));
    for (size_t i = 0; i < track->point_count; i++) {
        const uint32_t place = set->point_place.items[track->first_point + i];
        export->lat.items[i] = set->places.lat.items[place];
        export->lon.items[i] = set->places.lon.items[place];
        export->keywords.items[i] = label_keywords(set, set->places.label.items[place]);
        export->text.items[i] = label_text(set, set->places.label.items[place]);
    }
    *trajectory = (trajdb_trajectory){.id = strings_at(&set->ids, number).bytes,
                                      .point_count = track->point_count,
                                      .time_us = set->point_time.items + track->first_point,
                                      .lat = export->lat.items,
                                      .lon = export->lon.items,
                                      .keywords = export->keywords.items,
                                      .text = export->text.items};
    return TRAJDB_OK;
}

static Status deliver(trajdb *db, Export *export, trajdb_trajectory_callback callback, void *context,
                      Error *error) {
    const size_t count = export->tracks.count;
    for (size_t number = 0; number < count; number++) {
        trajdb_trajectory trajectory;
        TRY(monitor_progress(&db->monitor, "exporting", number, count, error));
        TRY(gather_columns(export, export->tracks.items[number], &trajectory, error));
        TRY(callback_status(callback(context, &trajectory), error));
    }
    return TRAJDB_OK;
}

trajdb_status trajdb_export(trajdb *db, const trajdb_selection *selection,
                            trajdb_trajectory_callback callback, void *context, trajdb_error *error) {
    Export export = {0};
    Status status = read_selection(db, selection, false, &export.set, &export.tracks, error);
    if (status == TRAJDB_OK)
        status = deliver(db, &export, callback, context, error);
    tracks_free(&export.set);
    ARRAY_FREE(export.tracks);
    ARRAY_FREE(export.lat);
    ARRAY_FREE(export.lon);
    ARRAY_FREE(export.keywords);
    ARRAY_FREE(export.text);
    return status;
}
