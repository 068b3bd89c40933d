#include "base/number.h"

#include <charconv>
#include <cmath>
#include <fast_float/fast_float.h>

const char *number_scan(const char *start, const char *end, double *value) {
    if (number_scan_coordinate(start, static_cast<size_t>(end - start), value))
        return end;
    const bool negative = start < end && *start == '-';
    if (start < end && (negative || *start == '+'))
        start++;
    if (start == end || (*start != '.' && (*start < '0' || *start > '9')))
        return nullptr;
    // Out of range, fast_float stores infinity or zero; only some versions also flag it.
    const auto result = fast_float::from_chars(start, end, *value);
    if (result.ec == std::errc::invalid_argument)
        return nullptr;
    if (negative)
        *value = -*value;
    return result.ptr;
}

void number_format(double value, char *text, size_t size) {
    const bool ordinary = std::fabs(value) >= 1e-7 && std::fabs(value) < 1e15;
    const auto format = ordinary ? std::chars_format::fixed : std::chars_format::general;
    *std::to_chars(text, text + size - 1, value, format).ptr = '\0';
}
