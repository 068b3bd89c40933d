#include "ingest/time/time_count.h"

#include <math.h>

#include "base/number.h"

#define WHOLE_E15 INT64_C(1000000000000000)

bool time_count_read(Text text, TimeCount *count) {
    *count = (TimeCount){.is_negative = text.length > 0 && text.bytes[0] == '-'};
    const char *start = text.bytes + count->is_negative;
    const char *end = text_end(text);
    const char *at = start;
    uint64_t whole = 0;
    for (; at < end && is_digit(*at) && whole < TIME_COUNT_LIMIT / 10; at++)
        whole = whole * 10 + (uint64_t)(*at - '0');
    for (; at < end && is_digit(*at); at++)
        whole = TIME_COUNT_LIMIT;
    count->whole = whole;
    if (at == start || (at < end && *at == '-'))
        return false;
    if (end - at > 1 && (*at == '.' || *at == ',') && is_digit(at[1])) {
        int64_t place = WHOLE_E15;
        for (at++; at < end && is_digit(*at); at++)
            count->fraction_e15 += (*at - '0') * (place /= 10);
    }
    if (at == end)
        return true;
    double value = 0;
    if (number_scan(start, end, &value) != end)
        return false;
    value = fmin(value, (double)TIME_COUNT_LIMIT);
    *count = (TimeCount){count->is_negative, true, (uint64_t)value,
                         llrint((value - floor(value)) * (double)WHOLE_E15)};
    return true;
}

UnixUnit time_count_unit(const TimeCount *count) {
    UnixUnit unit = UNIX_SECONDS;
    for (uint64_t next_from = UINT64_C(100000000000); unit < UNIX_NANOSECONDS && count->whole >= next_from;
         next_from *= 1000)
        unit++;
    return unit;
}

TimeScale unix_scale(UnixUnit unit) {
    static const int64_t UNITS_NS[UNIX_UNITS] = {1000000000, 1000000, 1000, 1};
    return (TimeScale){UNITS_NS[unit], 0};
}

static int64_t fraction_to_us(const TimeCount *count, int64_t unit_us) {
    const double us = (double)count->fraction_e15 / (double)WHOLE_E15 * (double)unit_us;
    if (unit_us > 1000000)
        return llrint(us / 1000) * 1000;
    return count->is_rounded ? llrint(us) : count->fraction_e15 / (WHOLE_E15 / unit_us);
}

int64_t time_count_to_us(const TimeCount *count, TimeScale scale) {
    const int64_t far_out_us = INT64_C(1) << 60;
    const int64_t unit_us = scale.unit_ns / 1000;
    int64_t us = (int64_t)(count->whole / 1000);
    if (count->whole == TIME_COUNT_LIMIT || (double)count->whole * (double)unit_us > (double)far_out_us)
        us = far_out_us;
    else if (unit_us > 0)
        us = (int64_t)count->whole * unit_us + (count->fraction_e15 > 0 ? fraction_to_us(count, unit_us) : 0);
    return scale.epoch_us + (count->is_negative ? -us : us);
}
