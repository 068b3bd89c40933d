#include "base/number.h"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <fast_float/fast_float.h>

namespace {

// Up to 15 digits with a point among them are one exact division, as in fast_float, but with half the work.
const char *scan_short_decimal(const char *at, const char *end, double *value) {
    static const double POWERS[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    if (end - at > 16)
        return nullptr;
    int64_t digits = 0;
    const auto take_digits = [&] {
        for (; at < end && *at >= '0' && *at <= '9'; at++)
            digits = digits * 10 + (*at - '0');
    };
    take_digits();
    if (at == end || *at != '.')
        return nullptr;
    const char *fraction = ++at;
    take_digits();
    if (at != end || at == fraction || at - fraction > 14)
        return nullptr;
    *value = static_cast<double>(digits) / POWERS[at - fraction];
    return end;
}

} // namespace

const char *number_scan(const char *start, const char *end, double *value) {
    const bool negative = start < end && *start == '-';
    if (start < end && (negative || *start == '+'))
        start++;
    if (start == end || (*start != '.' && (*start < '0' || *start > '9')))
        return nullptr;
    if (scan_short_decimal(start, end, value)) {
        *value = negative ? -*value : *value;
        return end;
    }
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
