// The best grade that a query can have with some tracks, judging by their summaries.
//
// Every point meets some point of the other track, at best its nearest. So a point costs at least the gap
// between its own box and the nearest box of the other track. docs/internals/margins.md derives the slack.
#pragma once

#include "cpu/kernels/per_box.h"
#include "query/arithmetic/distance.h"
#include "query/index/tree.h"

// The boxes of a summary in ticks, with the points that each box holds.
typedef struct Boxes {
    PerBox low[3], high[3];
    PerBox points;
    uint32_t point_count;
    float per_point; // 1 over that
} Boxes;

// A query's summary and its measure, in the form that grading takes.
typedef struct Probe {
    bool is_distance;
    DistanceModel distance;
    float loss_per_tick, grade_per_half; // of sts
    float eps_ticks;

    float outline[OUTLINE_SIZE];
    float low[3], high[3]; // the outline's box, widened as the boxes are
    Boxes boxes;           // widened by what rounding can have taken from both sides
} Probe;

#define SLACK_TICKS 5.0F
#define CHORD_PER_TICK (1.0F / TICKS_PER_RADIUS)

static inline IntQuad divide_small(IntQuad values, int32_t divisor) {
    return __builtin_convertvector(__builtin_convertvector(values, Quad) / (float)divisor, IntQuad);
}

SPECIALISED void expand_boxes(const Summary *summary, float slack, Boxes *boxes) {
    for (int axis = 0; axis < 3; axis++) {
        const int32_t start = summary->outline[OUTLINE_LOW + axis];
        const float step = (float)(summary->outline[OUTLINE_HIGH + axis] - start) * (1.0F / BOX_STEPS);
        boxes->low[axis] =
            each_times_plus(each_of_bytes(summary->low[axis]), each_of(step), each_of((float)start - slack));
        boxes->high[axis] =
            each_times_plus(each_of_bytes(summary->high[axis]), each_of(step), each_of((float)start + slack));
    }
    const uint32_t points = boxes->point_count = summary->point_count;
    const int32_t count = (int32_t)boxes_for(points);
    boxes->per_point = 1.0F / (float)points;
    // These are box_start of each box and of the next. Short tracks, which alone have fewer boxes, divide in
    // floats.
    Quad shares[2];
    for (int half = 0; half < 2; half++) {
        const IntQuad box = (IntQuad){0, 1, 2, 3} + 4 * half;
        const IntQuad start = box * (int32_t)points;
        const IntQuad end = start + (int32_t)points;
        const IntQuad share = count == MOST_BOXES
                                  ? (end >> 3) - (start >> 3)
                                  : (divide_small(end, count) - divide_small(start, count)) & (box < count);
        shares[half] = __builtin_convertvector(share, Quad);
    }
    boxes->points = each_of_quads(shares[0], shares[1]);
}

// With DIRECTION_OPPOSITE as `facing`, the probe stands for the reversed query.
static inline Probe probe_for(Params params, const Summary *query, Direction facing) {
    Probe probe = {.is_distance = is_distance(params.measure)};
    if (probe.is_distance) {
        probe.distance = distance_model_with_error(params, 0);
        probe.eps_ticks = probe.distance.eps_chord * TICKS_PER_RADIUS;
    } else {
        probe.loss_per_tick = (float)(EARTH_RADIUS_M / params.max_dist_m / TICKS_PER_RADIUS * (1 - 0x1p-17));
        probe.grade_per_half = (float)(params.alpha * 1e6 * (1 + 0x1p-17));
    }
    const bool swaps_ends = facing == DIRECTION_OPPOSITE;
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

// The probe that ranks tracks by how alike their outlines are.
static inline Probe probe_for_seeds(const Probe *probe, bool is_ordered) {
    Probe seeding = *probe;
    seeding.is_distance = true;
    seeding.distance = (DistanceModel){.recurrence = is_ordered ? RECURRENCE_WORST_LINK : RECURRENCE_NEAREST};
    return seeding;
}

// ---- Gaps ----

// The squared gap between each of the boxes and one other box.
SPECIALISED PerBox measure_gaps(const Boxes *boxes, const float low[3], const float high[3]) {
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

static inline PerBox closeness_at(const Probe *probe, PerBox squares) {
    return each_max(each_times_plus(each_sqrt(squares), each_of(-probe->loss_per_tick), each_of(1)),
                    each_of(0));
}

// The parts of a half of sts that the boxes have.
static inline PerBox shares_of(const Boxes *boxes, PerBox closeness) {
    return each_times(closeness, each_times(boxes->points, each_of(boxes->per_point)));
}

static inline float summed_chords(const Boxes *boxes, PerBox squares) {
    return sum_of(each_times(each_sqrt(squares), boxes->points)) * CHORD_PER_TICK;
}

static inline uint32_t points_in_reach(const Probe *probe, const Boxes *boxes, PerBox squares) {
    // Float32 cannot count the points of a longer track.
    if (boxes->point_count > 1 << 24)
        return boxes->point_count;
    const float most = probe->eps_ticks * probe->eps_ticks;
    return (uint32_t)quad_sum((Quad)((front_of(squares) <= most) & (IntQuad)front_of(boxes->points)) +
                              (Quad)((back_of(squares) <= most) & (IntQuad)back_of(boxes->points)));
}

// ---- Grades ----

static inline uint32_t grade_of_halves(const Probe *probe, float halves) {
    const float grade = halves * probe->grade_per_half;
    return MIN((uint32_t)grade + (halves > 0 && probe->grade_per_half > 0), (uint32_t)TOP_GRADE);
}

static inline uint32_t grade_of_outcome(const Probe *probe, float outcome, uint32_t points) {
    return key_grade(
        bound_key(distance_bound(&probe->distance, outcome, probe->boxes.point_count, points), 0));
}

static inline uint32_t grade_of_matches(const Probe *probe, uint32_t most_matches, uint32_t points) {
    return grade_of_outcome(probe, (float)(MAX(probe->boxes.point_count, points) - most_matches), points);
}

typedef struct OutlineGaps {
    float faces, first, last; // squared
} OutlineGaps;

// Some point lies on each face of a track's box, and is at least as far from the other track as the two faces
// are apart.
static inline OutlineGaps compare_outlines(const Probe *probe, const Ranges *ranges) {
    float squares[OUTLINE_SIZE];
    for (size_t i = 0; i < OUTLINE_SIZE; i += 4) {
        const Quad own = *(const Quad *)(probe->outline + i);
        const Quad apart =
            quad_max(*(const Quad *)(ranges->least + i) - own, own - *(const Quad *)(ranges->most + i));
        const Quad gaps = quad_max(apart - SLACK_TICKS, quad_of(0)) * CHORD_PER_TICK;
        *(Quad *)(squares + i) = gaps * gaps;
    }
    OutlineGaps gaps = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        gaps.faces =
            larger_float(gaps.faces, larger_float(squares[OUTLINE_LOW + axis], squares[OUTLINE_HIGH + axis]));
        gaps.first += squares[OUTLINE_FIRST + axis];
        gaps.last += squares[OUTLINE_LAST + axis];
    }
    return gaps;
}

// No track whose outline lies in the ranges has a better grade than this.
SPECIALISED uint32_t grade_by_outline(const Probe *probe, const Ranges *ranges) {
    const Recurrence recurrence = probe->distance.recurrence;
    if (probe->is_distance && takes_the_worst(recurrence)) {
        const OutlineGaps gaps = compare_outlines(probe, ranges);
        const float ends = pairs_the_ends(recurrence) ? larger_float(gaps.first, gaps.last) : 0;
        return grade_of_outcome(probe, larger_float(gaps.faces, ends), ranges->most_points);
    }
    const Boxes *boxes = &probe->boxes;
    const PerBox squares = measure_gaps(boxes, ranges->least + OUTLINE_LOW, ranges->most + OUTLINE_HIGH);
    if (!probe->is_distance) {
        const PerBox closeness = closeness_at(probe, squares);
        return grade_of_halves(probe, sum_of(shares_of(boxes, closeness)) + largest_of(closeness));
    }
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
SPECIALISED uint32_t grade_of_gaps(const Probe *probe, PerBox ours, const Boxes *boxes, PerBox theirs) {
    const uint32_t points = boxes->point_count;
    if (!probe->is_distance)
        return grade_of_halves(probe, sum_of(shares_of(&probe->boxes, closeness_at(probe, ours))) +
                                          sum_of(shares_of(boxes, closeness_at(probe, theirs))));
    switch (cost_kind(probe->distance.recurrence)) {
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
SPECIALISED uint32_t grade_by_whole_boxes(const Probe *probe, const Summary *summary) {
    Boxes boxes;
    expand_boxes(summary, 0, &boxes);
    const Ranges ranges = ranges_of(summary);
    const PerBox ours = measure_gaps(&probe->boxes, ranges.least + OUTLINE_LOW, ranges.most + OUTLINE_HIGH);
    return grade_of_gaps(probe, ours, &boxes, measure_gaps(&boxes, probe->low, probe->high));
}

// Each box meets each box of the other side.
static inline uint32_t grade_by_boxes(const Probe *probe, const Summary *summary) {
    Boxes boxes;
    expand_boxes(summary, 0, &boxes);
    PerBox ours = each_of(INFINITY);
    float theirs[MOST_BOXES] = {0};
    for (size_t box = 0; box < boxes_for(summary->point_count); box++) {
        const float low[] = {box_value(&boxes.low[0], box), box_value(&boxes.low[1], box),
                             box_value(&boxes.low[2], box)};
        const float high[] = {box_value(&boxes.high[0], box), box_value(&boxes.high[1], box),
                              box_value(&boxes.high[2], box)};
        const PerBox squares = measure_gaps(&probe->boxes, low, high);
        ours = each_min(ours, squares);
        theirs[box] = least_of(squares);
    }
    return grade_of_gaps(probe, ours, &boxes, each_of_quads(*(Quad *)theirs, *(Quad *)(theirs + 4)));
}
