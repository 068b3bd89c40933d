#include "base/survey.h"

// About so many points make a task.
enum { TASK_POINTS = 1 << 16 };
// So many unit vectors are found before any is used. That lets the reads overlap, and keeps the sums in
// registers, which a call for a sine would spill.
enum { AT_ONCE = 32 };

typedef struct Surveying {
    TrackSet *set;
    Vector3 *units; // of each place, where places repeat
} Surveying;

static Vector3 unit_at(const TrackSet *set, const Vector3 *units, uint32_t place) {
    return units ? units[place] : unit_vector(set->places.lat.items[place], set->places.lon.items[place]);
}

// It gives the bits of unit_at. All the sines come before any product, which would have to wait for them.
static void find_units(const TrackSet *set, const Vector3 *units, const uint32_t *places, size_t count,
                       Vector3 *found) {
    double sines[2][AT_ONCE];
    double cosines[2][AT_ONCE];
    for (size_t i = 0; !units && i < count; i++) {
        sincos(set->places.lat.items[places[i]] * (M_PI / 180), &sines[0][i], &cosines[0][i]);
        sincos(set->places.lon.items[places[i]] * (M_PI / 180), &sines[1][i], &cosines[1][i]);
    }
    for (size_t i = 0; i < count; i++)
        found[i] = units ? units[places[i]]
                         : (Vector3){cosines[0][i] * cosines[1][i], cosines[0][i] * sines[1][i], sines[0][i]};
}

static Survey survey_with(const TrackSet *set, const Track *track, const Vector3 *units) {
    const uint32_t *places = set->point_place.items + track->first_point;
    // The next track's places are far apart in memory, and can arrive while this track is worked on.
    const size_t end_point = track->first_point + track->point_count;
    for (size_t next = end_point; units && next < MIN(end_point + AT_ONCE, set->point_place.count); next++)
        __builtin_prefetch(&units[set->point_place.items[next]]);
    const Vector3 first = unit_at(set, units, places[0]);
    Survey survey = {.figure = {.point_count = track->point_count, .first = first, .last = first}};
    // Offsets from the first point keep these two sums from cancelling.
    Vector3 sum = {0};
    double squares = 0;
    for (uint32_t number = 0, point = 0; number < boxes_for(track->point_count); number++) {
        Box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
        for (const uint32_t end = box_start(track->point_count, number + 1); point < end;) {
            Vector3 found[AT_ONCE];
            const size_t count = MIN(end - point, AT_ONCE);
            find_units(set, units, places + point, count, found);
            point += (uint32_t)count;
            for (size_t i = 0; i < count; i++) {
                const Vector3 offset = vector_difference(found[i], first);
                sum = vector_sum(sum, offset);
                squares += vector_square(offset);
                box_extend(&box, found[i]);
                survey.length_m += metres_of_step(i == 0 ? survey.figure.last : found[i - 1], found[i]);
            }
            survey.figure.last = found[count - 1];
        }
        survey.figure.boxes[number] = box;
    }
    const double count = track->point_count;
    survey.radius_m = EARTH_RADIUS_M * sqrt(fmax(0, (squares - vector_square(sum) / count) / count));
    survey.span = set->point_time.count > 0
                      ? time_span(set->point_time.items + track->first_point, track->point_count)
                      : no_time_span();
    return survey;
}

Survey survey_track(const TrackSet *set, const Track *track) {
    return survey_with(set, track, NULL);
}

static void find_place_units(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Surveying *surveying = context;
    for (size_t place = first; place < end; place++)
        surveying->units[place] = unit_at(surveying->set, NULL, (uint32_t)place);
}

static void survey_some(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Surveying *surveying = context;
    const TrackSet *set = surveying->set;
    for (size_t number = first; number < end; number++) {
        Track *track = &set->tracks.items[number];
        const Survey survey = survey_with(set, track, surveying->units);
        track->radius_m = survey.radius_m;
        track->length_m = survey.length_m;
        track->summary = (uint32_t)number;
        set->summaries.items[number] = summary_of(&survey.figure, survey.span);
    }
}

static Status survey_all(Surveying *surveying, Pool *pool, Error *error) {
    TrackSet *set = surveying->set;
    TRY(ARRAY_RESIZE(set->summaries, set->tracks.count, error));
    if (tracks_repeat_places(set)) {
        TRY(memory_allocate_aligned((void *)&surveying->units, set->places.lat.count * sizeof(Vector3),
                                    error));
        TRY(pool_run(pool, set->places.lat.count, TASK_POINTS, find_place_units, surveying, error));
    }
    const size_t grain = TASK_POINTS * set->tracks.count / MAX(set->point_place.count, 1) + 1;
    return pool_run(pool, set->tracks.count, grain, survey_some, surveying, error);
}

Status survey_tracks(TrackSet *set, Pool *pool, Error *error) {
    Surveying surveying = {.set = set};
    const Status status = survey_all(&surveying, pool, error);
    free(surveying.units);
    return status;
}
