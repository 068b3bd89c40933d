// A summary is a track in a few numbers: its ends, boxes round its points, and its time span. A search rules
// out most tracks by their summaries alone. docs/internals/index.md has a drawing.
#pragma once

#include <stdbool.h>

#include "base/calendar.h"
#include "base/geodesy.h"

// Coordinates are those of unit vectors, in whole ticks. A tick is 76 cm on the ground.
enum { TICKS_PER_RADIUS = 1 << 23 };

// An outline has x, y and z for each of these: two opposite corners of the box round all points, the first
// point, and the last point.
enum { OUTLINE_LOW = 0, OUTLINE_HIGH = 3, OUTLINE_FIRST = 6, OUTLINE_LAST = 9, OUTLINE_SIZE = 12 };

// The points are cut into equal shares, each with a box of its own. The faces of such a box are counted in
// steps across the outline's box.
enum { MOST_BOXES = 8, POINTS_PER_BOX = 16, BOX_STEPS = 255 };

typedef struct Summary {
    int32_t outline[OUTLINE_SIZE];
    uint8_t low[3][MOST_BOXES], high[3][MOST_BOXES]; // [axis][box]; unused boxes repeat the last box
    uint32_t point_count;
    TimeSpan span;
} Summary;

SHARED_INLINE uint32_t boxes_for(uint32_t point_count) {
    const uint32_t boxes = (point_count + POINTS_PER_BOX - 1) / POINTS_PER_BOX;
    return boxes < MOST_BOXES ? boxes : (uint32_t)MOST_BOXES;
}

// The first point of a box. For the box after the last, it is the number of points.
SHARED_INLINE uint32_t box_start(uint32_t point_count, uint32_t box) {
    return (uint32_t)((uint64_t)point_count * box / boxes_for(point_count));
}

#ifndef __cplusplus
#include "base/box.h"

// A summary is within so many ticks of the truth.
#define MOST_ERROR_TICKS 1.5

// What a summary says of a track's positions, before rounding.
typedef struct Figure {
    uint32_t point_count;
    Vector3 first, last;
    Box boxes[MOST_BOXES];
} Figure;

// Rounds a figure.
Summary summary_of(const Figure *figure, TimeSpan span);

// Makes the unused boxes repeat the last box.
void summary_fill_unused_boxes(Summary *summary);

// Tells whether a summary is right for a figure to within a tick and a half, which is what a search allows
// for. It need not equal summary_of, because machines differ in the last bit of a sine.
bool summary_fits(const Summary *summary, const Figure *figure);

// The distance between two steps of the boxes along an axis, in ticks.
static inline double summary_step(const Summary *summary, int axis) {
    return (summary->outline[OUTLINE_HIGH + axis] - summary->outline[OUTLINE_LOW + axis]) / (double)BOX_STEPS;
}

// The box of unit vectors for a box in ticks, with room for a summary's error.
static inline Box box_of_ticks(Vector3 low, Vector3 high) {
    const Box box = box_widened((Box){low, high}, MOST_ERROR_TICKS);
    return (Box){vector_times(box.low, 1.0 / TICKS_PER_RADIUS),
                 vector_times(box.high, 1.0 / TICKS_PER_RADIUS)};
}

// It holds all points of the track.
static inline Box summary_whole_box(const Summary *summary) {
    const int32_t *low = summary->outline + OUTLINE_LOW;
    const int32_t *high = summary->outline + OUTLINE_HIGH;
    return box_of_ticks((Vector3){low[0], low[1], low[2]}, (Vector3){high[0], high[1], high[2]});
}

// Fills a box for each share of the track's points, and returns their number.
uint32_t summary_boxes(const Summary *summary, Box boxes[MOST_BOXES]);
#endif
