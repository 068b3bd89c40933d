#include "ingest/prepare/course.h"

Course *course_of(Course *course, const TrackSet *set, size_t track) {
    const Track *own = &set->tracks.items[track];
    course->id = strings_at(&set->ids, track);
    course->count = own->point_count;
    course->times_us = set->point_time.items + own->first_point;
    course->places = set->point_place.items + own->first_point;
    return course;
}

Status course_locate(Course *course, const Places *places, const uint32_t *true_places, Error *error) {
    TRY(ARRAY_RESIZE(course->units, course->count, error));
    for (size_t i = 0; i < course->count; i++) {
        const uint32_t place = true_places ? true_places[course->places[i]] : course->places[i];
        course->units.items[i] = unit_vector(places->lat.items[place], places->lon.items[place]);
    }
    return TRAJDB_OK;
}

Status course_require_times(const Course *course, const char *option, Error *error) {
    for (size_t i = 0; i < course->count; i++)
        if (course->times_us[i] == TRAJDB_NO_TIME)
            return FAIL(
                error, TRAJDB_BAD_INPUT,
                "trajectory '%s' has a point with no time, which ⟦%s⟧ needs; name the column with ⟦time⟧",
                excerpt(course->id).string, option);
    return TRAJDB_OK;
}

double course_length_m(const Course *course, size_t first, size_t end) {
    double length_m = 0;
    for (size_t i = first + 1; i < end; i++)
        length_m += course_metres(course, i - 1, i);
    return length_m;
}
