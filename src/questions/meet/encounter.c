// While each of two tracks stays on one step, the vector between them changes almost steadily. Its length is
// then the root of a quadratic in time. Where the great circles bend it by more than the tolerance, the time
// is halved. docs/internals/questions.md derives the limit on the bend.
#include "questions/meet/encounter.h"

#include "base/arc.h"
#include "questions/inquiry.h"

// A later approach is the closest only if it is closer by this chord, which is under a micrometre.
#define CLEARLY_CLOSER 1e-13

// Times count in microseconds from the start of the overlap.
typedef struct Step {
    Vector3 from, to;
    double angle_squared;
    double start, duration;
} Step;

// The time in which both tracks stay on their steps.
typedef struct Overlap {
    Encounters *encounters;
    uint32_t track;
    TimeSpan span;
    Step steps[2]; // the query's, and the track's
} Overlap;

typedef struct Moment {
    double time;
    Vector3 apart;
} Moment;

static inline Step step_of(Movement movement, size_t point, int64_t origin_us) {
    const Vector3 from = units_at(movement.units, point);
    const Vector3 to = units_at(movement.units, point + 1);
    const int64_t *times_us = movement.times_us + point;
    return (Step){from, to, squared_angle(from, to), (double)(times_us[0] - origin_us),
                  (double)(times_us[1] - times_us[0])};
}

static inline Vector3 position_at(const Step *step, double time) {
    return point_between(step->from, step->to, step->angle_squared, (time - step->start) / step->duration);
}

static inline Moment moment_at(const Overlap *overlap, double time) {
    return (Moment){time, vector_difference(position_at(&overlap->steps[0], time),
                                            position_at(&overlap->steps[1], time))};
}

static double time_between(Moment first, Moment last, double share) {
    return share <= 0 ? first.time : share >= 1 ? last.time : first.time + share * (last.time - first.time);
}

static Meeting *meeting_that_ends_at(const Encounters *encounters, uint32_t track, int64_t time_us) {
    const Meetings *meetings = encounters->meetings;
    Meeting *last = meetings->count > 0 ? &meetings->items[meetings->count - 1] : NULL;
    return last && last->track == track && last->span.last_us == time_us ? last : NULL;
}

static void drop_last_if_short(Encounters *encounters) {
    Meetings *meetings = encounters->meetings;
    const Meeting *last = meetings->count > 0 ? &meetings->items[meetings->count - 1] : NULL;
    if (last && last->span.last_us - last->span.first_us < encounters->rules->for_us)
        meetings->count--;
}

// The tracks are near from `start` to `end`, and are closest at `time`.
static Status note_nearness(const Overlap *overlap, double start, double end, double time, double chord,
                            Error *error) {
    Encounters *encounters = overlap->encounters;
    const int64_t start_us = time_within(overlap->span, start);
    if (!meeting_that_ends_at(encounters, overlap->track, start_us)) {
        drop_last_if_short(encounters);
        TRY(ARRAY_PUSH(*encounters->meetings, ((Meeting){.track = overlap->track, .span.first_us = start_us}),
                       error));
        encounters->closest = INFINITY;
    }
    Meeting *meeting = &encounters->meetings->items[encounters->meetings->count - 1];
    meeting->span.last_us = time_within(overlap->span, end);
    if (chord < encounters->closest - CLEARLY_CLOSER) {
        encounters->closest = chord;
        meeting->closest_us = time_within(overlap->span, time);
        meeting->of_query = position_at(&overlap->steps[0], time);
        meeting->of_track = position_at(&overlap->steps[1], time);
    }
    return TRAJDB_OK;
}

// The most by which the vector between the tracks strays from a steady change, if its ends are no longer than
// `chord`.
static inline double bend_within(const Overlap *overlap, double duration, double chord) {
    double turns[2];
    for (size_t side = 0; side < 2; side++) {
        const double share = duration / overlap->steps[side].duration;
        turns[side] = overlap->steps[side].angle_squared * share * share;
    }
    return (MAX(turns[0], turns[1]) * (chord + (turns[0] + turns[1]) / 8) + fabs(turns[0] - turns[1])) / 8;
}

// NOLINTNEXTLINE(misc-no-recursion)
static Status examine(const Overlap *overlap, Moment first, Moment last, Error *error) {
    const Encounters *encounters = overlap->encounters;
    const double radius = encounters->radius;
    const Vector3 drift = vector_difference(last.apart, first.apart);
    const double drift_square = vector_square(drift);
    const double turning = drift_square > 0 ? -vector_dot(first.apart, drift) / drift_square : 0;
    const double closest = MIN(MAX(turning, 0), 1);
    const double least = sqrt(vector_square(vector_sum(first.apart, vector_times(drift, closest))));
    const double squares[] = {vector_square(first.apart), vector_square(last.apart)};
    const double most = sqrt(MAX(squares[0], squares[1]));
    const double bend = bend_within(overlap, last.time - first.time, most);
    if (least - bend > radius)
        return TRAJDB_OK;
    const double middle = (first.time + last.time) / 2;
    const bool needs_halving =
        bend > encounters->tolerance && middle > first.time && middle < last.time &&
        (most + bend > radius || least - bend < encounters->closest ||
         !meeting_that_ends_at(encounters, overlap->track, time_within(overlap->span, first.time)));
    if (needs_halving) {
        const Moment halfway = moment_at(overlap, middle);
        TRY(examine(overlap, first, halfway, error));
        return examine(overlap, halfway, last, error);
    }
    if (least > radius)
        return TRAJDB_OK;
    double shares[] = {0, 1};
    if (most > radius && drift_square > 0) {
        const double room =
            radius * radius - vector_square(vector_sum(first.apart, vector_times(drift, turning)));
        const double half = sqrt(MAX(room, 0) / drift_square);
        shares[0] = sqrt(squares[0]) > radius ? MIN(turning - half, closest) : 0;
        shares[1] = sqrt(squares[1]) > radius ? MAX(turning + half, closest) : 1;
    }
    return note_nearness(overlap, time_between(first, last, shares[0]), time_between(first, last, shares[1]),
                         time_between(first, last, closest), least, error);
}

// Under a lag, each piece is a recorded point.
static Status add_points(Encounters *encounters, Movement query, uint32_t track, Movement other,
                         Error *error) {
    const int64_t own_us = query.times_us[0];
    const int64_t other_us = other.times_us[0];
    const Meeting meeting = {track,
                             {MIN(own_us, other_us), MAX(own_us, other_us)},
                             own_us,
                             units_at(query.units, 0),
                             units_at(other.units, 0)};
    const bool is_near = llabs(own_us - other_us) <= encounters->rules->lag_us &&
                         metres_of_step(meeting.of_query, meeting.of_track) <= encounters->rules->within_m;
    return is_near ? ARRAY_PUSH(*encounters->meetings, meeting, error) : TRAJDB_OK;
}

Encounters encounters_start(const MeetRules *rules, Meetings *meetings) {
    // From the antipode on, every chord is near.
    const double radius = rules->within_m < M_PI * EARTH_RADIUS_M ? chord_of_metres(rules->within_m) : 3;
    return (Encounters){rules, radius, MIN(MIN_LENGTH_M / EARTH_RADIUS_M, radius / 1000), meetings, INFINITY};
}

Status encounters_add(Encounters *encounters, Movement query, uint32_t track, Movement other, Error *error) {
    if (encounters->rules->has_lag)
        return add_points(encounters, query, track, other, error);
    for (size_t i = 0, j = 0; i + 1 < query.count && j + 1 < other.count;) {
        const TimeSpan span = {MAX(query.times_us[i], other.times_us[j]),
                               MIN(query.times_us[i + 1], other.times_us[j + 1])};
        if (span.first_us < span.last_us) {
            const Overlap overlap = {encounters,
                                     track,
                                     span,
                                     {step_of(query, i, span.first_us), step_of(other, j, span.first_us)}};
            TRY(examine(&overlap, moment_at(&overlap, 0),
                        moment_at(&overlap, (double)(span.last_us - span.first_us)), error));
        }
        const bool query_ends_first = query.times_us[i + 1] <= other.times_us[j + 1];
        i += query_ends_first;
        j += !query_ends_first;
    }
    return TRAJDB_OK;
}

// Meetings that tie in all their times are ordered by their positions, so that only equal rows tie.
static int compare_meetings(const void *left, const void *right) {
    const Meeting *a = left;
    const Meeting *b = right;
    const int64_t keys[][2] = {{a->track, b->track},
                               {a->span.first_us, b->span.first_us},
                               {a->span.last_us, b->span.last_us},
                               {a->closest_us, b->closest_us}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    const double places[][2] = {{a->of_query.z, b->of_query.z}, {a->of_query.y, b->of_query.y},
                                {a->of_query.x, b->of_query.x}, {a->of_track.z, b->of_track.z},
                                {a->of_track.y, b->of_track.y}, {a->of_track.x, b->of_track.x}};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i][0] != places[i][1])
            return places[i][0] < places[i][1] ? -1 : 1;
    return 0;
}

void encounters_finish(Encounters *encounters) {
    Meetings *meetings = encounters->meetings;
    if (!encounters->rules->has_lag)
        drop_last_if_short(encounters);
    else if (meetings->count > 1)
        qsort(meetings->items, meetings->count, sizeof *meetings->items, compare_meetings);
}
