#include "base/profile.h"

#include "base/calendar.h"

typedef struct PlaceFacts {
    double lat, lon;
    uint64_t keywords;
} PlaceFacts;

static PlaceFacts facts_of(const TrackSet *set, size_t place) {
    return (PlaceFacts){set->places.lat.items[place], set->places.lon.items[place],
                        terms_count(&set->terms, set->places.label.items[place])};
}

Status profiler_open(Profiler *profiler, const TrackSet *set, Error *error) {
    *profiler = (Profiler){.set = set};
    if (!tracks_repeat_places(set))
        return TRAJDB_OK;
    TRY(memory_allocate_aligned((void *)&profiler->places, set->places.lat.count * sizeof(PlaceFacts),
                                error));
    for (size_t place = 0; place < set->places.lat.count; place++)
        profiler->places[place] = facts_of(set, place);
    return TRAJDB_OK;
}

trajdb_profile profile_of(const Profiler *profiler, size_t track) {
    const TrackSet *set = profiler->set;
    const Track own = set->tracks.items[track];
    const uint32_t *numbers = set->point_place.items + own.first_point;
    for (size_t i = 0; profiler->places && i < MIN(own.point_count, 64); i++)
        __builtin_prefetch(&profiler->places[numbers[i]]);
    const TimeSpan span = track_time_span(set, track);
    trajdb_profile profile = {.id = strings_at(&set->ids, track).bytes,
                              .points = own.point_count,
                              .min_lat = INFINITY,
                              .max_lat = -INFINITY,
                              .min_lon = INFINITY,
                              .max_lon = -INFINITY,
                              .first_time_us = span.first_us,
                              .last_time_us = span.last_us,
                              .radius_m = own.radius_m,
                              .length_m = own.length_m,
                              .duration_s = span.first_us == TRAJDB_NO_TIME
                                                ? NAN
                                                : (double)(span.last_us - span.first_us) / SECOND_US};
    for (size_t i = 0; i < own.point_count; i++) {
        const PlaceFacts place = profiler->places ? profiler->places[numbers[i]] : facts_of(set, numbers[i]);
        profile.keywords += place.keywords;
        profile.min_lat = MIN(profile.min_lat, place.lat);
        profile.max_lat = MAX(profile.max_lat, place.lat);
        profile.min_lon = MIN(profile.min_lon, place.lon);
        profile.max_lon = MAX(profile.max_lon, place.lon);
    }
    return profile;
}

void profiler_free(Profiler *profiler) {
    free(profiler->places);
}
