#include "ingest/times.h"

#include <math.h>
#include <time.h>

#include "base/calendar.h"
#include "base/number.h"

#define SMALL_NUMBER_LIMIT 1e8
#define MILLISECONDS_FROM 1e11

static bool take_char(Text *text, char expected) {
    const bool found = text->length > 0 && ascii_lower(text->bytes[0]) == expected;
    if (found)
        *text = (Text){text->bytes + 1, text->length - 1};
    return found;
}

static bool starts_with_digit(Text text) {
    return text.length > 0 && is_digit(text.bytes[0]);
}

static bool take_number(Text *text, size_t fewest_digits, size_t most_digits, int *value) {
    size_t count = 0;
    for (*value = 0; count < most_digits && count < text->length && is_digit(text->bytes[count]); count++)
        *value = *value * 10 + (text->bytes[count] - '0');
    *text = (Text){text->bytes + count, text->length - count};
    return count >= fewest_digits;
}

// Digits past the microsecond are dropped.
static int64_t take_fraction(Text *text, int64_t unit_us) {
    int64_t fraction_us = 0;
    if (text->length > 1 && is_digit(text->bytes[1]) && (take_char(text, '.') || take_char(text, ',')))
        for (int digit = 0; take_number(text, 1, 1, &digit);)
            fraction_us += digit * (unit_us /= 10);
    return fraction_us;
}

// False for a date or time that does not exist. 24:00:00 and a leap second run into what follows.
static bool to_microseconds(const struct tm *parts, int64_t *time_us) {
    static const int month_days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    const int year = parts->tm_year + 1900;
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    const int64_t day_seconds = (parts->tm_hour * 60 + parts->tm_min) * 60 + parts->tm_sec;
    if (year < 0 || parts->tm_mon < 0 || parts->tm_mon > 11 || parts->tm_mday < 1 ||
        parts->tm_mday > month_days[parts->tm_mon] + (leap && parts->tm_mon == 1) || parts->tm_min > 59 ||
        parts->tm_sec > 60 || day_seconds > 86400)
        return false;
    const int64_t days_to_1970 = 719528;
    int64_t days = year * 365 + (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400 - days_to_1970;
    for (int month = 0; month < parts->tm_mon; month++)
        days += month_days[month] + (leap && month == 1);
    *time_us = ((days + parts->tm_mday - 1) * 86400 + day_seconds - parts->tm_gmtoff) * SECOND_US;
    return true;
}

static bool take_date(Text *text, struct tm *parts) {
    if (!take_number(text, 4, 4, &parts->tm_year))
        return false;
    const bool dashed = take_char(text, '-');
    const size_t fewest_digits = dashed ? 1 : 2;
    const bool found = take_number(text, fewest_digits, 2, &parts->tm_mon) &&
                       take_char(text, '-') == dashed && take_number(text, fewest_digits, 2, &parts->tm_mday);
    parts->tm_year -= 1900;
    parts->tm_mon -= 1;
    return found;
}

// Takes ":05" or "05" if either comes next.
static bool take_optional_part(Text *text, int *value, bool *found) {
    *found = take_char(text, ':') || starts_with_digit(*text);
    return !*found || take_number(text, 2, 2, value);
}

static bool take_clock(Text *text, struct tm *parts, int64_t *fraction_us) {
    const size_t fewest_hour_digits = text->length > 1 && text->bytes[1] == ':' ? 1 : 2;
    bool has_seconds = false;
    bool has_minutes = false;
    if (!take_number(text, fewest_hour_digits, 2, &parts->tm_hour) ||
        !take_optional_part(text, &parts->tm_min, &has_minutes) ||
        !take_optional_part(text, &parts->tm_sec, &has_seconds))
        return false;
    *fraction_us = take_fraction(text, SECOND_US) * (has_seconds ? 1 : has_minutes ? 60 : 3600);
    return true;
}

static bool is_zone(Text text, struct tm *parts) {
    if (text.length == 0 || text_is(text, "z") || text_is(text, "utc") || text_is(text, "gmt"))
        return true;
    const bool west = take_char(&text, '-') || text_take_prefix(&text, "\u2212");
    int hours = 0;
    int minutes = 0;
    bool has_minutes = false;
    const bool found = (west || take_char(&text, '+')) && take_number(&text, 2, 2, &hours) &&
                       take_optional_part(&text, &minutes, &has_minutes);
    parts->tm_gmtoff = (hours * 60L + minutes) * (west ? -60 : 60);
    return found && text.length == 0 && hours < 24 && minutes < 60;
}

static bool read_iso(Text text, int64_t *time_us) {
    struct tm parts = {0};
    int64_t fraction_us = 0;
    if (!take_date(&text, &parts))
        return false;
    if (take_char(&text, 't') || take_char(&text, ' ')) {
        text = text_trim(text);
        if (!take_clock(&text, &parts, &fraction_us))
            return false;
    }
    if (!is_zone(text_trim(text), &parts) || !to_microseconds(&parts, time_us))
        return false;
    *time_us += fraction_us;
    return true;
}

static bool is_like_a_date(Text digits) {
    struct tm parts = {0};
    int64_t ignored = 0;
    const bool of_these_centuries =
        digits.length >= 8 && (memcmp(digits.bytes, "19", 2) == 0 || memcmp(digits.bytes, "20", 2) == 0);
    return of_these_centuries && take_date(&digits, &parts) &&
           (digits.length == 0 || take_clock(&digits, &parts, &ignored)) && digits.length == 0 &&
           to_microseconds(&parts, &ignored);
}

static bool read_unix(Text text, int64_t *time_us, TimeSpelling *spelling) {
    const bool negative = take_char(&text, '-');
    double whole = 0;
    const char *digits_end = text.bytes;
    for (; digits_end < text_end(text) && is_digit(*digits_end); digits_end++)
        whole = whole * 10 + (*digits_end - '0');
    if (digits_end == text.bytes)
        return false;
    // The fraction is read digit by digit where it can be: a double has too few for it.
    Text rest = text_between(digits_end, text_end(text));
    int64_t fraction_us = take_fraction(&rest, whole < MILLISECONDS_FROM ? SECOND_US : 1000);
    if (rest.length > 0) {
        fraction_us = 0;
        if (number_scan(text.bytes, text_end(text), &whole) != text_end(text))
            return false;
    }
    const int64_t unit_us = whole < MILLISECONDS_FROM ? SECOND_US : 1000;
    whole = fmin(whole, 1e15); // out of range either way, and now safe to convert
    *time_us = (int64_t)whole * unit_us + llrint((whole - floor(whole)) * (double)unit_us) + fraction_us;
    *time_us = negative ? -*time_us : *time_us;
    *spelling = is_like_a_date(text)         ? TIME_NUMBER_LIKE_DATE
                : whole < SMALL_NUMBER_LIMIT ? TIME_SMALL_NUMBER
                                             : TIME_CLEAR;
    return true;
}

static bool read_formatted(Text text, const char *format, int64_t *time_us) {
    const Excerpt copy = excerpt(text);
    struct tm parts = {.tm_year = -1901, .tm_mday = 1}; // out of range, unless the pattern gives a year
    const char *end = strptime(copy.string, format, &parts);
    return end == copy.string + text.length && to_microseconds(&parts, time_us);
}

Status time_format_check(const char *format, Error *error) {
    if (format && strstr(format, "%Z"))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "--time-format: %%Z would ignore the zone; use %%z for offsets, or write UTC as it is");
    return TRAJDB_OK;
}

Status time_parse(Text text, const char *format, int64_t *time_us, TimeSpelling *spelling, Error *error) {
    *spelling = TIME_CLEAR;
    if (format) {
        const bool is_unix = strcmp(format, "unix") == 0;
        TimeSpelling ignored = TIME_CLEAR;
        if (is_unix ? !read_unix(text, time_us, &ignored) : !read_formatted(text, format, time_us))
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "time '%s' does not fit --time-format '%s' as a valid date with a year",
                        excerpt(text).string, format);
    } else if (!read_unix(text, time_us, spelling) && !read_iso(text, time_us)) {
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "'%s' is not a valid ISO 8601 or Unix time; give its pattern with --time-format, as in "
                    "'%%d/%%m/%%Y %%H:%%M:%%S', or ignore it with --time none",
                    excerpt(text).string);
    }
    if (!time_in_range(*time_us))
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "time '%s' is outside the years 0 to 9999; Unix times are seconds or milliseconds",
                    excerpt(text).string);
    return TRAJDB_OK;
}

bool is_time_of_day(Text text) {
    struct tm parts = {0};
    int64_t fraction_us = 0;
    if (!memchr(text.bytes, ':', text.length < 3 ? text.length : 3) ||
        !take_clock(&text, &parts, &fraction_us))
        return false;
    text = text_trim(text);
    return is_zone(text, &parts) || text_is(text, "am") || text_is(text, "pm");
}
