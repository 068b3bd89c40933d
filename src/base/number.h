// Decimal text and float64, exactly and in any locale.
#pragma once

#include "base/digits.h"

#ifdef __cplusplus
extern "C" {
#endif

// Reads the signed decimal, with any exponent, that starts at `start`, and returns its end; NULL if there is
// none. "inf" and "nan" are not decimals, but one too large for a double reads as infinity.
const char *number_scan(const char *start, const char *end, double *value);

// Reads a usual coordinate, such as -73.885793, and returns false for any other text: it must have 8 bytes or
// more, up to 3 digits before its point, and up to 8 after it. Such a number is one exact division.
static inline bool number_scan_coordinate(const char *start, size_t length, double *value) {
    if (length < 8)
        return false;
    const size_t sign = start[0] == '-';
    size_t point = sign;
    int64_t whole = 0;
    for (; point < sign + 3 && (unsigned char)(start[point] - '0') <= 9; point++)
        whole = whole * 10 + (start[point] - '0');
    const size_t decimals = length - point - 1;
    if (start[point] != '.' || decimals > 8)
        return false;
    const uint64_t last = digit_values(load_eight_bytes(start + length - 8)) & UINT64_MAX
                                                                                   << 8 * (8 - decimals);
    const double size = (double)(whole * POWER_OF_TEN[decimals] + (int64_t)number_of_eight_digits(last)) /
                        (double)POWER_OF_TEN[decimals];
    *value = sign ? -size : size;
    return are_eight_digits(last);
}

// Writes the shortest decimal that reads back as `value`, and a NUL. `size` is at least 32.
void number_format(double value, char *text, size_t size);

#ifdef __cplusplus
}
#endif
