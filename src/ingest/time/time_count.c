#include "ingest/time/time_count.h"

#include <math.h>

#include "base/number.h"

#define WHOLE_E15 INT64_C(1000000000000000)

bool time_count_read_rest(Text number, const char *at, TimeCount *count) {
    const char *end = text_end(number);
    for (; at < end && is_digit(*at); at++)
        count->whole = count->whole < TIME_COUNT_LIMIT / 10 ? count->whole * 10 + (uint64_t)(*at - '0')
                                                            : TIME_COUNT_LIMIT;
    if (at < end && *at == '-')
        return false;
    if (end - at > 1 && (*at == '.' || *at == ',') && is_digit(at[1])) {
        int64_t place = WHOLE_E15;
        for (at++; at < end && is_digit(*at); at++)
            count->fraction_e15 += (*at - '0') * (place /= 10);
    }
    if (at == end)
        return true;
    double value = 0;
    if (number_scan(number.bytes, end, &value) != end)
        return false;
    value = fmin(value, (double)TIME_COUNT_LIMIT);
    *count = (TimeCount){count->is_negative, true, (uint64_t)value,
                         llrint((value - floor(value)) * (double)WHOLE_E15)};
    return true;
}

int64_t time_count_fraction_us(const TimeCount *count, int64_t unit_us) {
    const double us = (double)count->fraction_e15 / (double)WHOLE_E15 * (double)unit_us;
    if (unit_us > 1000000)
        return llrint(us / 1000) * 1000;
    return count->is_rounded ? llrint(us) : count->fraction_e15 / (WHOLE_E15 / unit_us);
}
