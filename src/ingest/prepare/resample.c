#include "ingest/prepare/resample.h"

#include "base/arc.h"
#include "ingest/prepare/course.h"

// A new position is rounded to a millimetre or so, which lets it compress as a measured position does.
#define STEPS_PER_DEGREE 1e8

enum { MOST_NEW_PLACES = 2000000000 };

typedef struct Resampler {
    TrackSet *set;
    double step_m;
    int64_t step_us;
    Course course;
    U32s places;
    I64s times_us;
} Resampler;

// How far a course has come at a point is in metres or in microseconds, as the step is.
static double stride_to(const Resampler *resampler, size_t point) {
    const Course *course = &resampler->course;
    return resampler->step_m > 0 ? course_metres(course, point - 1, point)
                                 : (double)(course->times_us[point] - course->times_us[point - 1]);
}

static double step_of(const Resampler *resampler) {
    return resampler->step_m > 0 ? resampler->step_m : (double)resampler->step_us;
}

// The points between the ends. A point that would all but meet the last point is left out.
static double count_inner_points(const Resampler *resampler) {
    double whole = 0;
    for (size_t point = 1; point < resampler->course.count; point++)
        whole += stride_to(resampler, point);
    return fmax(0, floor((whole - (resampler->step_m > 0 ? MIN_LENGTH_M / 2 : 0.5)) / step_of(resampler)));
}

static double rounded_degrees(double degrees) {
    return rint(degrees * STEPS_PER_DEGREE) / STEPS_PER_DEGREE + 0.0;
}

// The place that lies a share of the way from the point before to `point`, along their great circle.
static Status place_between(Resampler *resampler, size_t point, double share, uint32_t *place, Error *error) {
    const Course *course = &resampler->course;
    Places *places = &resampler->set->places;
    const double metres = course_metres(course, point - 1, point);
    const double angle = metres / EARTH_RADIUS_M;
    *place = course->places[share <= 0.5 ? point - 1 : point];
    // Between antipodes any way is the shortest, so the point stays at an end.
    if (fmin(share, 1 - share) * metres < MIN_LENGTH_M / 2 || M_PI - angle < 1e-9)
        return TRAJDB_OK;
    const Vector3 at =
        point_between(course->units.items[point - 1], course->units.items[point], angle * angle, share);
    const uint32_t label = places->label.items[*place];
    *place = (uint32_t)places->lat.count;
    return places_add(places, rounded_degrees(latitude_of(at)), rounded_degrees(longitude_of(at)), label,
                      error);
}

static Status add_point(Resampler *resampler, uint32_t place, int64_t time_us, Error *error) {
    TRY(ARRAY_PUSH(resampler->places, place, error));
    return ARRAY_PUSH(resampler->times_us, time_us, error);
}

static int64_t time_between(const Resampler *resampler, size_t point, double share, size_t number) {
    const int64_t *times_us = resampler->course.times_us;
    if (resampler->step_m == 0)
        return times_us[0] + (int64_t)number * resampler->step_us;
    if (times_us[point - 1] == TRAJDB_NO_TIME || times_us[point] == TRAJDB_NO_TIME)
        return TRAJDB_NO_TIME;
    return times_us[point - 1] + llrint(share * (double)(times_us[point] - times_us[point - 1]));
}

static Status resample_course(Resampler *resampler, Error *error) {
    const Course *course = &resampler->course;
    const size_t inner = (size_t)count_inner_points(resampler);
    TRY(add_point(resampler, course->places[0], course->times_us[0], error));
    size_t point = 0;
    double passed = 0; // up to the point before `point`
    double stride = 0;
    for (size_t number = 1; number <= inner; number++) {
        const double goal = (double)number * step_of(resampler);
        while (passed + stride < goal && point + 1 < course->count) {
            passed += stride;
            stride = stride_to(resampler, ++point);
        }
        const double share = stride > 0 ? fmin((goal - passed) / stride, 1) : 1;
        uint32_t place = 0;
        TRY(place_between(resampler, point, share, &place, error));
        TRY(add_point(resampler, place, time_between(resampler, point, share, number), error));
    }
    const size_t last = course->count - 1;
    return last == 0 ? TRAJDB_OK : add_point(resampler, course->places[last], course->times_us[last], error);
}

static Status take_course(Resampler *resampler, size_t track, Error *error) {
    Course *course = course_of(&resampler->course, resampler->set, track);
    if (resampler->step_m == 0)
        TRY(course_require_times(course, "resample", error));
    return course_locate(course, &resampler->set->places, NULL, error);
}

// Counting first refuses a step that is too fine before any memory goes to it.
static Status check_sizes(Resampler *resampler, Error *error) {
    double total = (double)resampler->set->places.lat.count;
    for (size_t track = 0; track < resampler->set->tracks.count; track++) {
        TRY(take_course(resampler, track, error));
        const double count = 2 + count_inner_points(resampler);
        total += count;
        if (count > MAX_TRACK_POINTS || total > MOST_NEW_PLACES)
            return FAIL(
                error, TRAJDB_BAD_INPUT,
                "⟦resample⟧ would take trajectory '%s' past the limit of %s points; choose a larger step",
                excerpt(resampler->course.id).string,
                count > MAX_TRACK_POINTS ? "50 million" : "one command, 2 billion");
    }
    return TRAJDB_OK;
}

static Status resample_all(Resampler *resampler, Monitor *monitor, Error *error) {
    TrackSet *set = resampler->set;
    TRY(check_sizes(resampler, error));
    for (size_t track = 0; track < set->tracks.count; track++) {
        const size_t first = resampler->places.count;
        TRY(monitor_progress(monitor, "resampling", track, set->tracks.count, error));
        TRY(take_course(resampler, track, error));
        TRY(resample_course(resampler, error));
        set->tracks.items[track] =
            (Track){.first_point = first, .point_count = (uint32_t)(resampler->places.count - first)};
    }
    SWAP(set->point_place, resampler->places);
    SWAP(set->point_time, resampler->times_us);
    return TRAJDB_OK;
}

Status resample_tracks(TrackSet *set, double step_m, int64_t step_us, Monitor *monitor, Error *error) {
    Resampler resampler = {.set = set, .step_m = step_m, .step_us = step_us};
    const Status status = resample_all(&resampler, monitor, error);
    ARRAY_FREE(resampler.course.units);
    ARRAY_FREE(resampler.places);
    ARRAY_FREE(resampler.times_us);
    return status;
}
