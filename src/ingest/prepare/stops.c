#include "ingest/prepare/stops.h"

// A moving track is out of reach again when the time is up, and an outlier that has spoilt one start mostly
// spoils the next too. Testing those two points first spares the scan of the points between.
Stop stops_find_next(const Course *course, size_t from, double radius_m, int64_t least_us) {
    size_t time_is_up = from;
    size_t outlier = from;
    for (size_t first = from; first < course->count; first++) {
        while (time_is_up < course->count &&
               course->times_us[time_is_up] - course->times_us[first] < least_us)
            time_is_up++;
        if (time_is_up == course->count)
            break;
        if (course_metres(course, first, time_is_up) > radius_m ||
            (outlier > first && course_metres(course, first, outlier) > radius_m))
            continue;
        outlier = first + 1;
        while (outlier < course->count && course_metres(course, first, outlier) <= radius_m)
            outlier++;
        if (outlier > time_is_up)
            return (Stop){first, outlier - 1};
    }
    return (Stop){course->count, course->count};
}
