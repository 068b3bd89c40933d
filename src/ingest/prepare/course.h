// One track's points as the steps of preparing see them.
#pragma once

#include "base/geodesy.h"
#include "base/tracks.h"

// Zeroed, it is empty. It points into the set, so a step that drops points moves them there.
typedef struct Course {
    Text id;
    uint32_t count;
    int64_t *times_us;
    uint32_t *places;
    ARRAY(Vector3) units; // filled by course_locate
} Course;

Course *course_of(Course *course, const TrackSet *set, size_t track);

// `true_places` is NULL unless the points are in disguise; see builder/kept.h.
Status course_locate(Course *course, const Places *places, const uint32_t *true_places, Error *error);

// Fails unless every point has a time. The message names the option that needs the times.
Status course_require_times(const Course *course, const char *option, Error *error);

static inline double course_metres(const Course *course, size_t from, size_t to) {
    return metres_of_step(course->units.items[from], course->units.items[to]);
}

// Along the points from `first` up to `end`.
double course_length_m(const Course *course, size_t first, size_t end);
