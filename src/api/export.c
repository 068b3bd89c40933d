#include "api/handle.h"

typedef struct Export {
    bool wants_all;
    StringList wanted; // sorted
    TrackSet set;
    U32s numbers;
    F64s lat, lon;
    ARRAY(const char *) keywords, text;
} Export;

static Status read_wanted(trajdb *db, Export *export, const char *const *ids, size_t id_count, Error *error) {
    const unsigned parts = READ_POINTS | READ_TIMES | READ_LABELS;
    for (size_t i = 0; ids && i < id_count; i++)
        TRY(strings_add(&export->wanted, text_of(ids[i]), error));
    TRY(strings_sort_unique(&export->wanted, &export->numbers, error));
    TRY(store_read(db->store, parts, ids ? &export->wanted : NULL, &export->set, NULL, error));
    const Status status = find_tracks(&export->set.ids, ids, id_count, &export->numbers, error);
    if (status != TRAJDB_NOT_FOUND)
        return status;
    // Only some ids were read. The suggestions should come from all.
    tracks_free(&export->set);
    TRY(store_read(db->store, 0, NULL, &export->set, NULL, error));
    TRY(find_tracks(&export->set.ids, ids, id_count, &export->numbers, error));
    return status;
}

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
    const size_t count = export->set.tracks.count;
    for (size_t number = 0; number < count; number++) {
        const char *id = strings_at(&export->set.ids, number).bytes;
        if (!export->wants_all && strings_find(&export->wanted, id) == NO_NUMBER)
            continue;
        trajdb_trajectory trajectory;
        TRY(monitor_progress(&db->monitor, "exporting", number, count, error));
        TRY(gather_columns(export, number, &trajectory, error));
        TRY(callback_status(callback(context, &trajectory), error));
    }
    return TRAJDB_OK;
}

trajdb_status trajdb_export(trajdb *db, const char *const *ids, size_t id_count,
                            trajdb_trajectory_callback callback, void *context, trajdb_error *error) {
    Export export = {.wants_all = !ids};
    Status status = read_wanted(db, &export, ids, id_count, error);
    if (status == TRAJDB_OK)
        status = deliver(db, &export, callback, context, error);
    strings_free(&export.wanted);
    tracks_free(&export.set);
    ARRAY_FREE(export.numbers);
    ARRAY_FREE(export.lat);
    ARRAY_FREE(export.lon);
    ARRAY_FREE(export.keywords);
    ARRAY_FREE(export.text);
    return status;
}
