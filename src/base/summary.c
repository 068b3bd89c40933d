#include "base/summary.h"

#include "base/array.h"

static void put_ticks(Vector3 unit, int32_t *ticks) {
    ticks[0] = (int32_t)lrint(unit.x * TICKS_PER_RADIUS);
    ticks[1] = (int32_t)lrint(unit.y * TICKS_PER_RADIUS);
    ticks[2] = (int32_t)lrint(unit.z * TICKS_PER_RADIUS);
}

static double ticks_along(Vector3 unit, int axis) {
    return (axis == 0 ? unit.x : axis == 1 ? unit.y : unit.z) * TICKS_PER_RADIUS;
}

static Box whole_box(const Figure *figure) {
    Box whole = figure->boxes[0];
    for (uint32_t box = 1; box < boxes_for(figure->point_count); box++) {
        box_extend(&whole, figure->boxes[box].low);
        box_extend(&whole, figure->boxes[box].high);
    }
    return whole;
}

void summary_fill_unused_boxes(Summary *summary) {
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t box = MAX(boxes_for(summary->point_count), 1); box < MOST_BOXES; box++) {
            summary->low[axis][box] = summary->low[axis][box - 1];
            summary->high[axis][box] = summary->high[axis][box - 1];
        }
    }
}

Summary summary_of(const Figure *figure, TimeSpan span) {
    Summary summary = {.point_count = figure->point_count, .span = span};
    const Box whole = whole_box(figure);
    put_ticks(whole.low, summary.outline + OUTLINE_LOW);
    put_ticks(whole.high, summary.outline + OUTLINE_HIGH);
    put_ticks(figure->first, summary.outline + OUTLINE_FIRST);
    put_ticks(figure->last, summary.outline + OUTLINE_LAST);
    for (uint32_t box = 0; box < boxes_for(figure->point_count); box++) {
        int32_t low[3];
        int32_t high[3];
        put_ticks(figure->boxes[box].low, low);
        put_ticks(figure->boxes[box].high, high);
        for (int axis = 0; axis < 3; axis++) {
            const int32_t start = summary.outline[OUTLINE_LOW + axis];
            const uint32_t extent = (uint32_t)(summary.outline[OUTLINE_HIGH + axis] - start);
            const uint32_t divisor = MAX(extent, 1);
            summary.low[axis][box] = (uint8_t)((uint32_t)(low[axis] - start) * BOX_STEPS / divisor);
            summary.high[axis][box] =
                (uint8_t)(BOX_STEPS - (extent - (uint32_t)(high[axis] - start)) * BOX_STEPS / divisor);
        }
    }
    summary_fill_unused_boxes(&summary);
    return summary;
}

uint32_t summary_boxes(const Summary *summary, Box boxes[MOST_BOXES]) {
    const int32_t *start = summary->outline + OUTLINE_LOW;
    const Vector3 step = {summary_step(summary, 0), summary_step(summary, 1), summary_step(summary, 2)};
    const uint32_t count = boxes_for(summary->point_count);
    for (uint32_t box = 0; box < count; box++)
        boxes[box] = box_of_ticks(
            (Vector3){start[0] + step.x * summary->low[0][box], start[1] + step.y * summary->low[1][box],
                      start[2] + step.z * summary->low[2][box]},
            (Vector3){start[0] + step.x * summary->high[0][box], start[1] + step.y * summary->high[1][box],
                      start[2] + step.z * summary->high[2][box]});
    return count;
}

bool summary_fits(const Summary *summary, const Figure *figure) {
    const Box whole = whole_box(figure);
    const Vector3 corners[] = {whole.low, whole.high, figure->first, figure->last};
    bool fits = summary->point_count == figure->point_count;
    for (int i = 0; i < OUTLINE_SIZE; i++)
        fits &= fabs(summary->outline[i] - ticks_along(corners[i / 3], i % 3)) <= MOST_ERROR_TICKS;
    for (int axis = 0; axis < 3; axis++) {
        const double start = summary->outline[OUTLINE_LOW + axis];
        const double step = summary_step(summary, axis);
        for (uint32_t box = 0; box < boxes_for(figure->point_count); box++)
            fits &= start + step * summary->low[axis][box] - MOST_ERROR_TICKS <=
                        ticks_along(figure->boxes[box].low, axis) &&
                    start + step * summary->high[axis][box] + MOST_ERROR_TICKS >=
                        ticks_along(figure->boxes[box].high, axis);
    }
    return fits;
}
