#include "questions/meet/pieces.h"

#include "base/box.h"

// A unit of space is 5 cm, and a unit of time as short as lets the whole span fit. With these sizes, no
// extent with its margins overflows.
enum { UNITS_PER_RADIUS = 1 << 27, MOST_TIME_UNITS = 1 << 29 };

Grid grid_for(TimeSpan span, const MeetRules *rules) {
    Grid grid = {.first_us = span.first_us};
    while ((span.last_us - span.first_us) >> grid.time_shift >= MOST_TIME_UNITS)
        grid.time_shift++;
    for (size_t axis = 0; axis < TIME_AXIS; axis++)
        grid.margins[axis] = (int32_t)(chord_of_metres(rules->within_m) * UNITS_PER_RADIUS) + 1;
    grid.margins[TIME_AXIS] =
        rules->has_lag ? (int32_t)MIN(rules->lag_us >> grid.time_shift, MOST_TIME_UNITS) + 1 : 0;
    return grid;
}

Extent extent_with_margins(Extent extent, const Grid *grid) {
    *(IntQuad *)extent.low -= *(const IntQuad *)grid->margins;
    *(IntQuad *)extent.high += *(const IntQuad *)grid->margins;
    return extent;
}

bool has_all_times(const TrackSet *set, uint32_t track) {
    const Track *own = &set->tracks.items[track];
    bool lacks_a_time = false;
    for (size_t i = 0; i < own->point_count; i++)
        lacks_a_time |= set->point_time.items[own->first_point + i] == TRAJDB_NO_TIME;
    return !lacks_a_time;
}

static int32_t units_of_time(const Grid *grid, int64_t time_us) {
    // Only a damaged file has a time outside its summary's span.
    return (int32_t)MIN(MAX(time_us - grid->first_us, 0) >> grid->time_shift, MOST_TIME_UNITS);
}

// Conversion rounds towards 0, which the one unit more on each side makes up for.
static Extent extent_of(const Grid *grid, Box box, TimeSpan span) {
    const Vector3 low = vector_times(box.low, UNITS_PER_RADIUS);
    const Vector3 high = vector_times(box.high, UNITS_PER_RADIUS);
    return (Extent){
        {(int32_t)low.x - 1, (int32_t)low.y - 1, (int32_t)low.z - 1, units_of_time(grid, span.first_us)},
        {(int32_t)high.x + 1, (int32_t)high.y + 1, (int32_t)high.z + 1, units_of_time(grid, span.last_us)}};
}

static bool gives_a_position(const MeetRules *rules, const Located *points, const int64_t *times_us,
                             size_t from) {
    const int64_t gap_us = times_us[from + 1] - times_us[from];
    return gap_us <= rules->max_gap_us &&
           (rules->min_speed_m_per_s == 0 ||
            metres_of_step(located_at(points, from), located_at(points, from + 1)) >=
                rules->min_speed_m_per_s * ((double)gap_us / SECOND_US));
}

Status pieces_cut(const TrackSet *set, uint32_t track, const Located *points, const MeetRules *rules,
                  const Grid *grid, Pieces *pieces, Error *error) {
    const int64_t *times_us = set->point_time.items + set->tracks.items[track].first_point;
    const size_t most_steps = rules->has_lag ? 0 : PIECE_STEPS;
    for (uint32_t first = 0; first < points->count;) {
        Box box = {located_at(points, first), located_at(points, first)};
        uint32_t last = first;
        while (last - first < most_steps && last + 1 < points->count &&
               gives_a_position(rules, points, times_us, last))
            box_extend(&box, located_at(points, ++last));
        if (rules->has_lag || times_us[last] > times_us[first]) {
            const Extent extent =
                extent_of(grid, box_with_arcs(box), (TimeSpan){times_us[first], times_us[last]});
            TRY(ARRAY_PUSH(*pieces, ((Piece){extent, track, first, last - first + 1}), error));
        }
        first = MAX(last, first + 1);
    }
    return TRAJDB_OK;
}
