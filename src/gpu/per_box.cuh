// A float for each box of a summary, in the registers of one thread. cpu/kernels/per_box.h has the same
// functions.
#pragma once

#include "gpu/level.cuh"
#include "query/index/ranges.h"

#define GRADE_FUNCTION static __device__ __forceinline__

struct PerBox {
    float of[MOST_BOXES];
};

template <typename Value> GRADE_FUNCTION PerBox for_each_box(Value value) {
    PerBox values;
    UNROLLED
    for (unsigned box = 0; box < MOST_BOXES; box++)
        values.of[box] = value(box);
    return values;
}

template <typename Join> GRADE_FUNCTION float over_boxes(const PerBox &values, Join join) {
    float joined = values.of[0];
    UNROLLED
    for (unsigned box = 1; box < MOST_BOXES; box++)
        joined = join(joined, values.of[box]);
    return joined;
}

GRADE_FUNCTION PerBox each_of(float value) {
    return for_each_box([&](unsigned) { return value; });
}

GRADE_FUNCTION PerBox each_at(const float *values) {
    return for_each_box([&](unsigned box) { return values[box]; });
}

GRADE_FUNCTION PerBox each_of_bytes(const uint8_t *bytes) {
    return for_each_box([&](unsigned box) { return static_cast<float>(bytes[box]); });
}

GRADE_FUNCTION PerBox each_minus(const PerBox &a, const PerBox &b) {
    return for_each_box([&](unsigned box) { return a.of[box] - b.of[box]; });
}

GRADE_FUNCTION PerBox each_times(const PerBox &a, const PerBox &b) {
    return for_each_box([&](unsigned box) { return a.of[box] * b.of[box]; });
}

GRADE_FUNCTION PerBox each_times_plus(const PerBox &a, const PerBox &b, const PerBox &c) {
    return for_each_box([&](unsigned box) { return fmaf(a.of[box], b.of[box], c.of[box]); });
}

GRADE_FUNCTION PerBox each_min(const PerBox &a, const PerBox &b) {
    return for_each_box([&](unsigned box) { return fminf(a.of[box], b.of[box]); });
}

GRADE_FUNCTION PerBox each_max(const PerBox &a, const PerBox &b) {
    return for_each_box([&](unsigned box) { return fmaxf(a.of[box], b.of[box]); });
}

GRADE_FUNCTION PerBox each_sqrt(const PerBox &a) {
    return for_each_box([&](unsigned box) { return chord_of(a.of[box]); });
}

GRADE_FUNCTION PerBox each_if_at_most(const PerBox &keys, float limit, const PerBox &values) {
    return for_each_box([&](unsigned box) { return keys.of[box] <= limit ? values.of[box] : 0; });
}

GRADE_FUNCTION PerBox points_in_boxes(uint32_t points) {
    const uint32_t count = boxes_for(points);
    return for_each_box([&](unsigned box) {
        const uint32_t in_box = points * (box + 1) / count - points * box / count;
        return box < count ? static_cast<float>(in_box) : 0;
    });
}

GRADE_FUNCTION float box_value(const PerBox *values, size_t box) {
    return values->of[box];
}

GRADE_FUNCTION float least_of(const PerBox &values) {
    return over_boxes(values, [](float a, float b) { return fminf(a, b); });
}

GRADE_FUNCTION float largest_of(const PerBox &values) {
    return over_boxes(values, [](float a, float b) { return fmaxf(a, b); });
}

GRADE_FUNCTION float sum_of(const PerBox &values) {
    return over_boxes(values, [](float a, float b) { return a + b; });
}

GRADE_FUNCTION void square_outline_gaps(const float *outline, const Ranges *ranges, float slack,
                                        float *squares) {
    UNROLLED
    for (unsigned i = 0; i < OUTLINE_SIZE; i++) {
        const float gap =
            fmaxf(fmaxf(ranges->least[i] - outline[i], outline[i] - ranges->most[i]) - slack, 0);
        squares[i] = gap * gap;
    }
}
