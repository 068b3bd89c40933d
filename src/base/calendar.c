#include "base/calendar.h"

static char *put_digits(char *text, char before, int value, int digits) {
    if (before)
        *text++ = before;
    for (int i = digits - 1; i >= 0; i--, value /= 10)
        text[i] = (char)('0' + value % 10);
    return text + digits;
}

CalendarDate calendar_date(int64_t day) {
    // Years are counted from 1 March, which puts the leap day last, and from 400 years before the year 0.
    enum { DAYS_TO_EPOCH = 865565, DAYS_IN_400_YEARS = 146097, DAYS_IN_4_YEARS = 1461 };
    const int64_t quarter_days = 4 * (day + DAYS_TO_EPOCH) + 3;
    const int64_t in_century = quarter_days % DAYS_IN_400_YEARS / 4 * 4 + 3;
    const int year = (int)(quarter_days / DAYS_IN_400_YEARS * 100 + in_century / DAYS_IN_4_YEARS) - 400;
    const int day_of_year = (int)(in_century % DAYS_IN_4_YEARS / 4);
    // From March on, every five months have 153 days.
    const int month = (5 * day_of_year + 2) / 153;
    return (CalendarDate){year + (month >= 10), (month + 2) % 12 + 1,
                          day_of_year - (153 * month + 2) / 5 + 1};
}

void time_format(int64_t time_us, char *text) {
    *text = '\0';
    if (!time_in_range(time_us))
        return;
    const int64_t day = divide_down(time_us, DAY_US);
    const CalendarDate date = calendar_date(day);
    const int seconds = (int)((time_us - day * DAY_US) / SECOND_US);
    const int fraction_us = (int)((time_us - day * DAY_US) % SECOND_US);
    text = put_digits(text, 0, date.year, 4);
    text = put_digits(text, '-', date.month, 2);
    text = put_digits(text, '-', date.day, 2);
    text = put_digits(text, 'T', seconds / 3600, 2);
    text = put_digits(text, ':', seconds / 60 % 60, 2);
    text = put_digits(text, ':', seconds % 60, 2);
    if (fraction_us % 1000 != 0)
        text = put_digits(text, '.', fraction_us, 6);
    else if (fraction_us != 0)
        text = put_digits(text, '.', fraction_us / 1000, 3);
    text[0] = 'Z';
    text[1] = '\0';
}

TimeSpan time_span(const int64_t *times_us, size_t count) {
    // No time is the least number, and one less than it wraps round to the greatest. So nothing need branch.
    int64_t before_first = INT64_MAX;
    int64_t last = TRAJDB_NO_TIME;
    for (size_t i = 0; i < count; i++) {
        const int64_t before = (int64_t)((uint64_t)times_us[i] - 1);
        before_first = before < before_first ? before : before_first;
        last = times_us[i] > last ? times_us[i] : last;
    }
    return (TimeSpan){(int64_t)((uint64_t)before_first + 1), last};
}
