// The calendar, against the C library's.
#include <time.h>

#include "base/calendar.h"
#include "support.h"

static void every_day_has_the_date_that_gmtime_gives(void **state) {
    (void)state;
    enum { FIRST_DAY = -719529, LAST_DAY = 2932897 }; // one before the year 0, and one after 9999
    for (int64_t day = FIRST_DAY; day <= LAST_DAY; day++) {
        const time_t seconds = day * 86400;
        struct tm expected;
        const CalendarDate date = calendar_date(day);
        if (!gmtime_r(&seconds, &expected) || date.year != expected.tm_year + 1900 ||
            date.month != expected.tm_mon + 1 || date.day != expected.tm_mday)
            fail_msg("day %lld is not %d-%d-%d", (long long)day, date.year, date.month, date.day);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_day_has_the_date_that_gmtime_gives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
