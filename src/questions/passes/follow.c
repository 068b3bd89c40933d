#include "questions/passes/follow.h"

enum { CELLS_PER_POLL = 1 << 20 };

// A later approach is the closest only if it is closer by this chord, which is a few micrometres.
#define CLEARLY_CLOSER 1e-12

// One of the short arcs that the step after a point is cut into.
typedef struct Stride {
    ShortArc arc;
    uint32_t point;
    size_t number, count;
} Stride;

static Spot spot_on(const Stride *stride, double share_of_arc) {
    const double share = ((double)stride->number + share_of_arc) / (double)stride->count;
    return (Spot){stride->point + (share >= 1), share >= 1 ? 0 : share,
                  arc_point(&stride->arc.arc, share_of_arc)};
}

// `span` is the part of the stride that is near the centre.
static Status note_visit(EndVisits *visits, const Stride *stride, Vector3 centre, Span span, Error *error) {
    const bool goes_on = visits->last_goes_on && span.low == 0;
    visits->last_goes_on = span.high == 1;
    if (span_is_empty(span))
        return TRAJDB_OK;
    if (!goes_on)
        TRY(ARRAY_PUSH(visits->all, ((EndVisit){.chord = INFINITY, .label = NO_NUMBER}), error));
    EndVisit *visit = &visits->all.items[visits->all.count - 1];
    const Spot spot = spot_on(stride, closest_share(&stride->arc.arc, centre));
    const double chord = sqrt(vector_square(vector_difference(spot.unit, centre)));
    if (chord < visit->chord - CLEARLY_CLOSER)
        *visit = (EndVisit){spot, chord, visit->label};
    return TRAJDB_OK;
}

static Status take_stride(Follower *follower, const Route *route, const Stride *stride, Error *error) {
    const Span at_first = span_in_disc(&stride->arc, route->first, &follower->radius);
    const Span at_last = span_in_disc(&stride->arc, route->last, &follower->radius);
    TRY(note_visit(&follower->to_first, stride, route->first, at_first, error));
    TRY(note_visit(&follower->to_last, stride, route->last, at_last, error));
    const uint32_t label = frontier_advance(&follower->frontier, route, &follower->radius, &stride->arc,
                                            at_first, (uint32_t)follower->to_first.all.count - 1);
    follower->unpolled_cells += follower->frontier.at_point.count + 1;
    if (label == NO_NUMBER || span_is_empty(at_last))
        return TRAJDB_OK;
    EndVisit *visit = &follower->to_last.all.items[follower->to_last.all.count - 1];
    visit->label = visit->label == NO_NUMBER ? label : MAX(visit->label, label);
    return TRAJDB_OK;
}

static bool starts_a_line(const Follower *follower, size_t point) {
    const int64_t *times_us = follower->times_us;
    return point == 0 || (follower->max_gap_us > 0 && times_us[point - 1] != TRAJDB_NO_TIME &&
                          times_us[point] != TRAJDB_NO_TIME &&
                          llabs(times_us[point] - times_us[point - 1]) > follower->max_gap_us);
}

// A line starts with a step of no length, so that even a single point is a line.
static Status step_to(Follower *follower, const Route *route, uint32_t point, Error *error) {
    const uint32_t from = starts_a_line(follower, point) ? point : point - 1;
    if (from == point) {
        frontier_clear(&follower->frontier);
        follower->to_first.last_goes_on = follower->to_last.last_goes_on = false;
    }
    const Arc step = arc_between(located_at(&follower->points, from), located_at(&follower->points, point));
    const size_t count = short_arcs_in(&step);
    for (size_t number = 0; number < count; number++)
        TRY(take_stride(
            follower, route,
            &(Stride){short_arc_of(&step, number, count), follower->first_point + from, number, count},
            error));
    return TRAJDB_OK;
}

// Marks the point that each such step leads to. Returns false if the line stays clear of an end.
static bool mark_steps_near_ends(Follower *follower, const Route *route) {
    const size_t steps = follower->points.count - 1;
    char *marks = follower->marks.items;
    marks[0] = 1;
    memset(marks + 1, 0, steps);
    const Units units = follower->points.units;
    return steps == 0 ||
           (follower->kernels->mark_steps(units, steps, route->first, follower->radius.chord, marks + 1) &&
            follower->kernels->mark_steps(units, steps, route->last, follower->radius.chord, marks + 1));
}

Status follower_take(Follower *follower, const TrackSet *set, uint32_t track, PointRange range,
                     Error *error) {
    const size_t first = set->tracks.items[track].first_point + range.first;
    follower->track = track;
    follower->first_point = range.first;
    follower->times_us = set->point_time.items + first;
    TRY(locate_places(&follower->points, follower->kernels, &set->places, set->point_place.items + first,
                      range.end - range.first, error));
    return ARRAY_RESIZE(follower->marks, follower->points.count, error);
}

Status follower_follow(Follower *follower, const Route *route, Passes *passes, Error *error) {
    if (!mark_steps_near_ends(follower, route))
        return TRAJDB_OK;
    TRY(frontier_start(&follower->frontier, route, error));
    follower->to_first.all.count = follower->to_last.all.count = 0;
    for (uint32_t point = 0; point < follower->points.count; point++) {
        if (follower->marks.items[point] || !frontier_is_empty(&follower->frontier))
            TRY(step_to(follower, route, point, error));
        if (follower->unpolled_cells > CELLS_PER_POLL) {
            follower->unpolled_cells = 0;
            if (pool_is_stopping(follower->pool, follower->worker))
                return TRAJDB_OK;
        }
    }
    for (size_t i = 0; i < follower->to_last.all.count; i++) {
        const EndVisit *visit = &follower->to_last.all.items[i];
        if (visit->label == NO_NUMBER)
            continue;
        const Spot enter = follower->to_first.all.items[visit->label].closest;
        const Spot exit = compare_spots(visit->closest, enter) < 0 ? enter : visit->closest;
        TRY(ARRAY_PUSH(*passes, ((Pass){follower->track, route->direction, enter, exit}), error));
    }
    return TRAJDB_OK;
}

void follower_free(Follower *follower) {
    located_free(&follower->points);
    ARRAY_FREE(follower->marks);
    frontier_free(&follower->frontier);
    ARRAY_FREE(follower->to_first.all);
    ARRAY_FREE(follower->to_last.all);
}
