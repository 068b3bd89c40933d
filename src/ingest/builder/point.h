// What a reader makes of a row.
#pragma once

#include <stdint.h>

#include "base/text.h"

// By the time it reaches the builder: an id that is not empty, a position in range, and text that is valid
// UTF-8 with no NUL, within the limits.
typedef struct Point {
    Text id;
    int64_t time_us;
    double lat, lon;
    Text keywords, text;
    bool has_order;
    uint32_t kept_row; // see builder/kept.h
    double order;      // its number in a column of sequence numbers
} Point;

// A point at this position with the keywords and the text of a label.
static inline Point point_at(double lat, double lon, Text label) {
    const Text keywords = text_of(label.bytes);
    return (Point){.lat = lat,
                   .lon = lon,
                   .keywords = keywords,
                   .text = text_between(text_end(keywords) + 1, text_end(label))};
}

// Whether these are the point's keywords, a NUL and its text.
static inline bool point_has_label(const Point *point, Text label) {
    const size_t length = point->keywords.length;
    return label.length == length + 1 + point->text.length && label.bytes[length] == '\0' &&
           (length == 0 || memcmp(label.bytes, point->keywords.bytes, length) == 0) &&
           (point->text.length == 0 ||
            memcmp(label.bytes + length + 1, point->text.bytes, point->text.length) == 0);
}
