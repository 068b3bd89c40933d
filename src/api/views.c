#include "api/views.h"

void views_clear(Views *views) {
    views->trajectories.count = views->lat.count = 0;
}

Status views_add(Views *views, const TrackSet *set, uint32_t track, Error *error) {
    const Track *points = &set->tracks.items[track];
    const size_t first = views->lat.count;
    const size_t end = first + points->point_count;
    TRY(ARRAY_RESIZE(views->lat, end, error));
    TRY(ARRAY_RESIZE(views->lon, end, error));
    TRY(ARRAY_RESIZE(views->keywords, end, error));
    TRY(ARRAY_RESIZE(views->text, end, error));
    for (size_t i = first; i < end; i++) {
        const uint32_t place = set->point_place.items[points->first_point + i - first];
        views->lat.items[i] = set->places.lat.items[place];
        views->lon.items[i] = set->places.lon.items[place];
        views->keywords.items[i] = label_keywords(set, set->places.label.items[place]);
        views->text.items[i] = label_text(set, set->places.label.items[place]);
    }
    const trajdb_trajectory trajectory = {.id = strings_at(&set->ids, track).bytes,
                                          .point_count = points->point_count,
                                          .time_us = set->point_time.items + points->first_point};
    return ARRAY_PUSH(views->trajectories, trajectory, error);
}

const trajdb_trajectory *views_finish(Views *views) {
    for (size_t i = 0, first = 0; i < views->trajectories.count; i++) {
        trajdb_trajectory *trajectory = &views->trajectories.items[i];
        trajectory->lat = views->lat.items + first;
        trajectory->lon = views->lon.items + first;
        trajectory->keywords = views->keywords.items + first;
        trajectory->text = views->text.items + first;
        first += trajectory->point_count;
    }
    return views->trajectories.items;
}

void views_free(Views *views) {
    ARRAY_FREE(views->trajectories);
    ARRAY_FREE(views->lat);
    ARRAY_FREE(views->lon);
    ARRAY_FREE(views->keywords);
    ARRAY_FREE(views->text);
}
