// The best grade that a query can have with some tracks, judging by their summaries.
//
// Every point meets some point of the other track, at best its nearest. So a point costs at least the gap
// between its own box and the nearest box of the other track. docs/internals/margins.md derives the slack.
//
// The including file first defines `PerBox` with its functions, as cpu/kernels/per_box.h does; GRADE_FUNCTION
// for the qualifiers; and UNROLLED.
#pragma once

#include "base/array.h"
#include "query/index/gauge.h"
#include "query/index/ranges.h"

// The boxes of a summary in ticks, with the points that each box holds.
typedef struct Boxes {
    PerBox low[3], high[3];
    PerBox points;
    uint32_t point_count;
    float per_point; // 1 over that
} Boxes;

// A query's summary and its measure, in the form that grading takes.
typedef struct Probe {
    Gauge gauge;
    float outline[OUTLINE_SIZE];
    float low[3], high[3]; // the outline's box, widened as the boxes are
    Boxes boxes;           // widened by what rounding can have taken from both sides
} Probe;

// It covers the tolerance of two summaries, and float32 rounding. docs/internals/margins.md derives it.
#define SLACK_TICKS 7.0F
#define CHORD_PER_TICK (1.0F / TICKS_PER_RADIUS)

GRADE_FUNCTION void expand_boxes(const Summary *summary, float slack, Boxes *boxes) {
    for (int axis = 0; axis < 3; axis++) {
        const int32_t start = summary->outline[OUTLINE_LOW + axis];
        const float step = (float)(summary->outline[OUTLINE_HIGH + axis] - start) * (1.0F / BOX_STEPS);
        boxes->low[axis] =
            each_times_plus(each_of_bytes(summary->low[axis]), each_of(step), each_of((float)start - slack));
        boxes->high[axis] =
            each_times_plus(each_of_bytes(summary->high[axis]), each_of(step), each_of((float)start + slack));
    }
    boxes->point_count = summary->point_count;
    boxes->per_point = 1.0F / (float)summary->point_count;
    boxes->points = points_in_boxes(summary->point_count);
}

GRADE_FUNCTION Probe probe_for(Gauge gauge, const Summary *query) {
    Probe probe;
    probe.gauge = gauge;
    const bool swaps_ends = gauge.facing == DIRECTION_OPPOSITE;
    for (size_t i = 0; i < OUTLINE_SIZE; i++)
        probe.outline[i] = (float)query->outline[i < OUTLINE_FIRST || !swaps_ends ? i
                                                 : i < OUTLINE_LAST               ? i + 3
                                                                                  : i - 3];
    for (size_t axis = 0; axis < 3; axis++) {
        probe.low[axis] = probe.outline[OUTLINE_LOW + axis] - SLACK_TICKS;
        probe.high[axis] = probe.outline[OUTLINE_HIGH + axis] + SLACK_TICKS;
    }
    expand_boxes(query, SLACK_TICKS, &probe.boxes);
    return probe;
}

// ---- Gaps ----

// The squared gap between each of the boxes and one other box.
GRADE_FUNCTION PerBox measure_gaps(const Boxes *boxes, const float low[3], const float high[3]) {
    PerBox squares = each_of(0);
    UNROLLED
    for (size_t axis = 0; axis < 3; axis++) {
        const PerBox before = each_minus(each_of(low[axis]), boxes->high[axis]);
        const PerBox after = each_minus(boxes->low[axis], each_of(high[axis]));
        const PerBox gaps = each_max(each_max(before, after), each_of(0));
        squares = each_times_plus(gaps, gaps, squares);
    }
    return squares;
}

// ---- What one side comes to, given each of its boxes' squared gap to the other side ----

GRADE_FUNCTION PerBox closeness_at(const Probe *probe, PerBox squares) {
    return each_max(each_times_plus(each_sqrt(squares), each_of(-probe->gauge.loss_per_tick), each_of(1)),
                    each_of(0));
}

// The parts of a half of sts that the boxes have.
GRADE_FUNCTION PerBox shares_of(const Boxes *boxes, PerBox closeness) {
    return each_times(closeness, each_times(boxes->points, each_of(boxes->per_point)));
}

GRADE_FUNCTION float summed_chords(const Boxes *boxes, PerBox squares) {
    return sum_of(each_times(each_sqrt(squares), boxes->points)) * CHORD_PER_TICK;
}

GRADE_FUNCTION uint32_t points_in_reach(const Probe *probe, const Boxes *boxes, PerBox squares) {
    // Float32 cannot count the points of a longer track.
    if (boxes->point_count > 1 << 24)
        return boxes->point_count;
    return (uint32_t)sum_of(
        each_if_at_most(squares, probe->gauge.eps_ticks * probe->gauge.eps_ticks, boxes->points));
}

// ---- Grades ----

GRADE_FUNCTION uint32_t grade_of_halves(const Probe *probe, float halves) {
    const float grade = halves * probe->gauge.grade_per_half;
    return MIN((uint32_t)grade + (halves > 0 && probe->gauge.grade_per_half > 0), (uint32_t)TOP_GRADE);
}

GRADE_FUNCTION uint32_t grade_of_outcome(const Probe *probe, float outcome, uint32_t points) {
    return key_grade(
        bound_key(distance_bound(&probe->gauge.distance, outcome, probe->boxes.point_count, points), 0));
}

GRADE_FUNCTION uint32_t grade_of_matches(const Probe *probe, uint32_t most_matches, uint32_t points) {
    return grade_of_outcome(probe, (float)(MAX(probe->boxes.point_count, points) - most_matches), points);
}

typedef struct OutlineGaps {
    float faces, first, last; // squared
} OutlineGaps;

// Some point lies on each face of a track's box, and is at least as far from the other track as the two faces
// are apart.
GRADE_FUNCTION OutlineGaps compare_outlines(const Probe *probe, const Ranges *ranges) {
    float squares[OUTLINE_SIZE];
    square_outline_gaps(probe->outline, ranges, SLACK_TICKS, squares);
    OutlineGaps gaps = {0, 0, 0};
    for (size_t axis = 0; axis < 3; axis++) {
        gaps.faces =
            larger_float(gaps.faces, larger_float(squares[OUTLINE_LOW + axis], squares[OUTLINE_HIGH + axis]));
        gaps.first += squares[OUTLINE_FIRST + axis];
        gaps.last += squares[OUTLINE_LAST + axis];
    }
    const float scale = CHORD_PER_TICK * CHORD_PER_TICK;
    gaps.faces *= scale;
    gaps.first *= scale;
    gaps.last *= scale;
    return gaps;
}

// Against a part of a track only the query's points count. `squares` has each of the query's boxes' squared
// gap to the track, and `known_square` is that of any one point.
GRADE_FUNCTION uint32_t grade_of_part(const Probe *probe, PerBox squares, float known_square,
                                      uint32_t points) {
    const float scale = CHORD_PER_TICK * CHORD_PER_TICK;
    const float outcome =
        takes_the_worst(probe->gauge.distance.recurrence)
            ? larger_float(largest_of(squares), known_square) * scale
            : larger_float(summed_chords(&probe->boxes, squares), sqrtf(known_square * scale));
    return grade_of_outcome(probe, outcome, points);
}

// Some point of the query lies on each face of its box. This is how far a face juts out of the ranges' boxes.
GRADE_FUNCTION float square_of_overhang(const Probe *probe, const Ranges *ranges) {
    float overhang = SLACK_TICKS;
    for (size_t axis = 0; axis < 3; axis++) {
        const float below = ranges->least[OUTLINE_LOW + axis] - probe->outline[OUTLINE_LOW + axis];
        const float above = probe->outline[OUTLINE_HIGH + axis] - ranges->most[OUTLINE_HIGH + axis];
        overhang = larger_float(overhang, larger_float(below, above));
    }
    return (overhang - SLACK_TICKS) * (overhang - SLACK_TICKS);
}

// The squared gap from the query's first or last point, whichever is farther, to the nearest of the boxes.
GRADE_FUNCTION float square_of_ends(const Probe *probe, const Boxes *boxes) {
    float square = 0;
    for (size_t end = OUTLINE_FIRST; end <= OUTLINE_LAST; end += 3) {
        const float *at = probe->outline + end;
        const float low[] = {at[0] - SLACK_TICKS, at[1] - SLACK_TICKS, at[2] - SLACK_TICKS};
        const float high[] = {at[0] + SLACK_TICKS, at[1] + SLACK_TICKS, at[2] + SLACK_TICKS};
        square = larger_float(square, least_of(measure_gaps(boxes, low, high)));
    }
    return square;
}

// No track whose outline lies in the ranges has a better grade than this.
GRADE_FUNCTION uint32_t grade_by_outline(const Probe *probe, const Ranges *ranges) {
    const Recurrence recurrence = probe->gauge.distance.recurrence;
    if (probe->gauge.is_distance && goes_by_outlines(recurrence)) {
        const OutlineGaps gaps = compare_outlines(probe, ranges);
        const float ends = pairs_the_ends(recurrence) ? larger_float(gaps.first, gaps.last) : 0;
        return grade_of_outcome(probe, larger_float(gaps.faces, ends), ranges->most_points);
    }
    const Boxes *boxes = &probe->boxes;
    const PerBox squares = measure_gaps(boxes, ranges->least + OUTLINE_LOW, ranges->most + OUTLINE_HIGH);
    if (!probe->gauge.is_distance) {
        const PerBox closeness = closeness_at(probe, squares);
        return grade_of_halves(probe, sum_of(shares_of(boxes, closeness)) + largest_of(closeness));
    }
    if (matches_a_part(recurrence))
        return grade_of_part(probe, squares, square_of_overhang(probe, ranges), ranges->most_points);
    // So many matches count for most in the shortest track.
    if (counts_matches(recurrence))
        return grade_of_matches(probe, points_in_reach(probe, boxes, squares), ranges->fewest_points);
    const OutlineGaps gaps = compare_outlines(probe, ranges);
    const bool has_two_links = MAX(probe->boxes.point_count, ranges->fewest_points) > 1;
    const float ends =
        pairs_the_ends(recurrence) ? sqrtf(gaps.first) + (has_two_links ? sqrtf(gaps.last) : 0) : 0;
    const float theirs = sqrtf(least_of(squares)) * CHORD_PER_TICK * (float)ranges->fewest_points;
    const float ours = summed_chords(boxes, squares);
    return grade_of_outcome(probe, larger_float(ends, larger_float(ours, theirs)), ranges->most_points);
}

// `ours` and `theirs` have, for each box of the one side, at most the squared gap to the other side.
GRADE_FUNCTION uint32_t grade_of_gaps(const Probe *probe, PerBox ours, const Boxes *boxes, PerBox theirs) {
    const uint32_t points = boxes->point_count;
    if (!probe->gauge.is_distance)
        return grade_of_halves(probe, sum_of(shares_of(&probe->boxes, closeness_at(probe, ours))) +
                                          sum_of(shares_of(boxes, closeness_at(probe, theirs))));
    if (matches_a_part(probe->gauge.distance.recurrence))
        return grade_of_part(probe, ours, square_of_ends(probe, boxes), points);
    switch (cost_kind(probe->gauge.distance.recurrence)) {
    case COST_REMOTENESS:
        return grade_of_outcome(probe, largest_of(each_max(ours, theirs)) * CHORD_PER_TICK * CHORD_PER_TICK,
                                points);
    case COST_ANGLE:
        return grade_of_outcome(
            probe, larger_float(summed_chords(&probe->boxes, ours), summed_chords(boxes, theirs)), points);
    case COST_MISMATCH: {
        const uint32_t of_ours = points_in_reach(probe, &probe->boxes, ours);
        const uint32_t of_theirs = points_in_reach(probe, boxes, theirs);
        return grade_of_matches(probe, MIN(of_ours, of_theirs), points);
    }
    }
    __builtin_unreachable();
}

// Each side's boxes meet only the box round the whole other side.
GRADE_FUNCTION uint32_t grade_by_whole_boxes(const Probe *probe, const Summary *summary) {
    Boxes boxes;
    expand_boxes(summary, 0, &boxes);
    const Ranges ranges = ranges_of(summary);
    const PerBox ours = measure_gaps(&probe->boxes, ranges.least + OUTLINE_LOW, ranges.most + OUTLINE_HIGH);
    return grade_of_gaps(probe, ours, &boxes, measure_gaps(&boxes, probe->low, probe->high));
}

// Each box meets each box of the other side.
GRADE_FUNCTION uint32_t grade_by_boxes(const Probe *probe, const Summary *summary) {
    Boxes boxes;
    expand_boxes(summary, 0, &boxes);
    PerBox ours = each_of(INFINITY);
    float theirs[MOST_BOXES] = {0};
    const size_t count = boxes_for(summary->point_count);
    UNROLLED
    for (size_t box = 0; box < MOST_BOXES; box++) {
        if (box == count)
            break;
        const float low[] = {box_value(&boxes.low[0], box), box_value(&boxes.low[1], box),
                             box_value(&boxes.low[2], box)};
        const float high[] = {box_value(&boxes.high[0], box), box_value(&boxes.high[1], box),
                              box_value(&boxes.high[2], box)};
        const PerBox squares = measure_gaps(&probe->boxes, low, high);
        ours = each_min(ours, squares);
        theirs[box] = least_of(squares);
    }
    return grade_of_gaps(probe, ours, &boxes, each_at(theirs));
}

GRADE_FUNCTION uint32_t grade_by_own_outline(const Probe *probe, const Summary *summary) {
    const Ranges ranges = ranges_of(summary);
    return grade_by_outline(probe, &ranges);
}

// Where one pair of points decides, the outlines rule out most tracks. Otherwise they say less than the whole
// boxes.
GRADE_FUNCTION uint32_t first_grade(const Probe *probe, const Summary *summary) {
    return probe->gauge.is_distance && goes_by_outlines(probe->gauge.distance.recurrence)
               ? grade_by_own_outline(probe, summary)
               : grade_by_whole_boxes(probe, summary);
}

// For the tracks that the first grade leaves. Either grade may be the lower.
GRADE_FUNCTION uint32_t second_grade(const Probe *probe, const Summary *summary) {
    const uint32_t by_boxes = grade_by_boxes(probe, summary);
    if (!probe->gauge.is_distance || probe->gauge.distance.recurrence != RECURRENCE_SUMMED_LINKS)
        return by_boxes;
    const uint32_t with_ends = grade_by_own_outline(probe, summary);
    return MIN(by_boxes, with_ends);
}
