#include "ingest/builder/placeholders.h"

#include "base/array.h"
#include "base/calendar.h"

#define TEN_YEARS_US (3653 * DAY_US)

static bool could_be_a_placeholder(int64_t time_us) {
    // Days from 1970, with a day on either side for a zone, and for a clock that runs on from its epoch.
    static const int64_t EPOCHS[] = {
        -134774, // 1601-01-01, Windows
        -79257,  // 1753-01-01, SQL Server
        -25568,  // 1899-12-31, between the first days of spreadsheets
        -24856,  // 1901-12-13, the least time of 32 bits
        -24107,  // 1904-01-01, Apple
        0,       // Unix
        3652,    // 1980-01-01, FAT
        3657,    // 1980-01-06, GPS
        7304,    // 1989-12-31, Garmin
        24855,   // 2038-01-19, the greatest time of 32 bits
        49710,   // 2106-02-07, the same without a sign
    };
    const int64_t day = divide_down(time_us, DAY_US);
    for (size_t i = 0; i < COUNT_OF(EPOCHS); i++)
        if (day >= EPOCHS[i] - 1 && day <= EPOCHS[i] + 1)
            return true;
    const int year = calendar_date(day).year;
    return year <= 1 || year == 9999;
}

bool is_a_placeholder_beside(int64_t time_us, int64_t other_us) {
    return llabs(time_us - other_us) > TEN_YEARS_US && could_be_a_placeholder(time_us) &&
           !could_be_a_placeholder(other_us);
}

uint32_t placeholders_remove(int64_t *times_us, size_t count) {
    const TimeSpan all = time_span(times_us, count);
    if (all.first_us == TRAJDB_NO_TIME || all.last_us - all.first_us <= TEN_YEARS_US)
        return 0;
    TimeSpan real = {INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < count; i++)
        if (times_us[i] != TRAJDB_NO_TIME && !could_be_a_placeholder(times_us[i]))
            real = (TimeSpan){MIN(real.first_us, times_us[i]), MAX(real.last_us, times_us[i])};
    uint32_t removed = 0;
    for (size_t i = 0; i < count && real.first_us <= real.last_us; i++) {
        if (times_us[i] != TRAJDB_NO_TIME &&
            (times_us[i] < real.first_us - TEN_YEARS_US || times_us[i] > real.last_us + TEN_YEARS_US)) {
            times_us[i] = TRAJDB_NO_TIME;
            removed++;
        }
    }
    return removed;
}
