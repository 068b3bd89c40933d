#include "base/calendar.h"

#include <time.h>

static char *put_digits(char *text, char before, int value, int digits) {
    if (before)
        *text++ = before;
    for (int i = digits - 1; i >= 0; i--, value /= 10)
        text[i] = (char)('0' + value % 10);
    return text + digits;
}

void time_format(int64_t time_us, char *text) {
    *text = '\0';
    if (!time_in_range(time_us))
        return;
    const int fraction_us = (int)((time_us % SECOND_US + SECOND_US) % SECOND_US);
    const time_t seconds = (time_us - fraction_us) / SECOND_US;
    struct tm parts;
    if (!gmtime_r(&seconds, &parts))
        return;
    text = put_digits(text, 0, parts.tm_year + 1900, 4);
    text = put_digits(text, '-', parts.tm_mon + 1, 2);
    text = put_digits(text, '-', parts.tm_mday, 2);
    text = put_digits(text, 'T', parts.tm_hour, 2);
    text = put_digits(text, ':', parts.tm_min, 2);
    text = put_digits(text, ':', parts.tm_sec, 2);
    if (fraction_us % 1000 != 0)
        text = put_digits(text, '.', fraction_us, 6);
    else if (fraction_us != 0)
        text = put_digits(text, '.', fraction_us / 1000, 3);
    text[0] = 'Z';
    text[1] = '\0';
}

TimeSpan time_span(const int64_t *times_us, size_t count) {
    TimeSpan span = {TRAJDB_NO_TIME, TRAJDB_NO_TIME};
    for (size_t i = 0; i < count; i++) {
        const int64_t time = times_us[i];
        if (time != TRAJDB_NO_TIME && (span.first_us == TRAJDB_NO_TIME || time < span.first_us))
            span.first_us = time;
        if (time > span.last_us)
            span.last_us = time;
    }
    return span;
}
