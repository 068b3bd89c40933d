#include "ingest/time/times.h"

#include <math.h>
#include <time.h>

#include "base/array.h"
#include "base/calendar.h"
#include "base/number.h"

#define SMALL_NUMBER_LIMIT_US (100000000 * SECOND_US)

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
    const size_t fewest_hour_digits = text->length > 1 && is_digit(text->bytes[1]) ? 2 : 1;
    bool has_seconds = false;
    bool has_minutes = false;
    if (!take_number(text, fewest_hour_digits, 2, &parts->tm_hour) ||
        !take_optional_part(text, &parts->tm_min, &has_minutes) ||
        !take_optional_part(text, &parts->tm_sec, &has_seconds))
        return false;
    // ISO 8601 lets hours have a fraction too, but people who write 9.24 mean minutes.
    *fraction_us = has_minutes ? take_fraction(text, SECOND_US) * (has_seconds ? 1 : 60) : 0;
    return true;
}

// ---- After the date ----

// Phones and Java put a narrow no-break space before PM.
static bool skip_gap(Text *text) {
    const char *start = text->bytes;
    while (take_char(text, ' ') || take_char(text, ',') ||
           (text->length > 0 && !is_digit(text->bytes[0]) &&
            (text_take_prefix(text, "\u00A0") || text_take_prefix(text, "\u202F")))) {
    }
    return text->bytes > start;
}

static bool starts_with_letter(Text text) {
    return text.length > 0 && ascii_lower(text.bytes[0]) >= 'a' && ascii_lower(text.bytes[0]) <= 'z';
}

static bool take_half_of_day(Text *text, struct tm *parts) {
    skip_gap(text);
    if (!starts_with_letter(*text))
        return true;
    const bool is_before_noon = text_take_word(text, "am") || text_take_word(text, "a.m.");
    if (!is_before_noon && !text_take_word(text, "pm") && !text_take_word(text, "p.m."))
        return true;
    // "15:24 PM" says the same thing twice.
    const int hour = parts->tm_hour;
    parts->tm_hour = hour % 12 + (is_before_noon ? 0 : 12);
    return is_before_noon ? hour <= 12 : hour >= 1 && hour <= 23;
}

// Sets `tm_zone` if there is a zone.
static bool take_zone(Text *text, struct tm *parts) {
    skip_gap(text);
    if (text->length == 0)
        return true;
    const bool is_zulu = take_char(text, 'z');
    const bool is_named = !is_zulu && (text_take_word(text, "utc") || text_take_word(text, "gmt"));
    const bool west = !is_zulu && (take_char(text, '-') || text_take_prefix(text, "\u2212"));
    const bool has_offset = west || (!is_zulu && take_char(text, '+'));
    if (is_zulu || is_named || has_offset)
        parts->tm_zone = "given";
    if (!has_offset)
        return true;
    int hours = 0;
    int minutes = 0;
    bool has_minutes = false;
    const bool is_short = is_named || (text->length > 1 && text->bytes[1] == ':');
    if (!take_number(text, is_short ? 1 : 2, 2, &hours) || !take_optional_part(text, &minutes, &has_minutes))
        return false;
    parts->tm_gmtoff = (hours * 60L + minutes) * (west ? -60 : 60);
    // Go and JavaScript name the zone as well.
    Text name = *text;
    if (skip_gap(&name) && name.length > 0 &&
        (name.bytes[0] == '('
             ? name.bytes[name.length - 1] == ')'
             : name.length <= 5 && !text_has_digit(name) && !text_is(name, "am") && !text_is(name, "pm")))
        *text = (Text){text_end(name), 0};
    return hours < 24 && minutes < 60;
}

// A time of day and a zone, if there are any. In "2013-01-13-09" it is not clear which the last part is.
static bool take_rest_of_day(Text *text, struct tm *parts, int64_t *fraction_us) {
    const bool is_marked = take_char(text, 't') || take_char(text, ':') || take_char(text, '_');
    const bool has_gap = skip_gap(text);
    if (has_gap && !starts_with_digit(*text) && (text_take_word(text, "at ") || text_take_word(text, "- ")))
        skip_gap(text);
    if (!is_marked && !(has_gap && starts_with_digit(*text)))
        return (text->length != 3 || starts_with_letter(*text)) && take_zone(text, parts);
    return take_clock(text, parts, fraction_us) && take_half_of_day(text, parts) && take_zone(text, parts);
}

static bool finish(const struct tm *parts, int64_t fraction_us, int64_t *time_us) {
    if (!to_microseconds(parts, time_us))
        return false;
    *time_us += fraction_us;
    return true;
}

// ---- Dates ----

static bool read_iso(Text text, SpelledTime *time) {
    struct tm parts = {0};
    int64_t fraction_us = 0;
    if (!take_date(&text, &parts) || !take_rest_of_day(&text, &parts, &fraction_us) || text.length > 0)
        return false;
    time->has_zone = parts.tm_zone != NULL;
    return finish(&parts, fraction_us, &time->us);
}

bool time_parse_iso(Text text, int64_t *time_us) {
    SpelledTime time = {0};
    const bool is_iso = text.length > 4 && text.bytes[4] == '-' && read_iso(text, &time);
    *time_us = time.us;
    return is_iso && time_in_range(time.us);
}

// Takes one of the English names, or at least three letters of it, and returns its number from 1; or 0.
static int take_name(Text *text, const char *names) {
    Text rest = *text;
    while (starts_with_letter(rest))
        rest = (Text){rest.bytes + 1, rest.length - 1};
    const Text word = text_between(text->bytes, rest.bytes);
    Text list = text_of(word.length >= 3 ? names : "");
    int number = 1;
    for (Text name; text_take_field(&list, ' ', &name); number++) {
        if (word.length >= 3 && word.length <= name.length &&
            text_is(word, excerpt((Text){name.bytes, word.length}).string)) {
            *text = rest;
            take_char(text, '.');
            return number;
        }
    }
    return 0;
}

typedef struct DatePart {
    int value;
    size_t digits; // 0 for a month's name
    char mark;     // that follows it, or a space
} DatePart;

static bool take_date_part(Text *text, DatePart *part, bool is_last) {
    const char *start = text->bytes;
    *part = (DatePart){.mark = ' '};
    if (take_number(text, 1, 4, &part->value))
        part->digits = (size_t)(text->bytes - start);
    else
        part->value = take_name(
            text, "january february march april may june july august september october november december");
    if (text->bytes == start || (part->digits > 0 && starts_with_digit(*text)))
        return false;
    if (part->digits > 0 && part->digits <= 2 && starts_with_letter(*text))
        (void)(text_take_word(text, "st") || text_take_word(text, "nd") || text_take_word(text, "rd") ||
               text_take_word(text, "th"));
    if (text->length > 0 && strchr(is_last ? "." : "-/.:", text->bytes[0])) {
        part->mark = text->bytes[0];
        take_char(text, part->mark);
    }
    if (!is_last)
        skip_gap(text);
    return true;
}

static bool is_day(DatePart part) {
    return part.digits == 1 || part.digits == 2;
}

static bool read_as(struct tm parts, DatePart year, DatePart month, DatePart day, int64_t fraction_us,
                    int64_t *time_us) {
    parts.tm_year = year.value - 1900;
    parts.tm_mon = month.value - 1;
    parts.tm_mday = day.value;
    return year.digits == 4 && month.digits <= 2 && is_day(day) && finish(&parts, fraction_us, time_us);
}

// A year has four digits, since two could as well be a day.
static bool read_written(Text text, SpelledTime *time) {
    struct tm parts = {0};
    int64_t fraction_us = 0;
    DatePart a;
    DatePart b;
    DatePart c;
    if (take_name(&text, "monday tuesday wednesday thursday friday saturday sunday") > 0)
        skip_gap(&text);
    if (!take_date_part(&text, &a, false) || !take_date_part(&text, &b, false))
        return false;
    // As in "Tue Apr 03 18:00:09 +0000 2012".
    if (a.digits == 0 && memchr(text.bytes, ':', MIN(text.length, 3))) {
        if (!take_clock(&text, &parts, &fraction_us) || !take_half_of_day(&text, &parts) ||
            !take_zone(&text, &parts))
            return false;
        skip_gap(&text);
        time->has_zone = parts.tm_zone != NULL;
        return take_date_part(&text, &c, true) && text.length == 0 &&
               read_as(parts, c, a, b, fraction_us, &time->us);
    }
    if (!take_date_part(&text, &c, true) || !take_rest_of_day(&text, &parts, &fraction_us) || text.length > 0)
        return false;
    if (a.digits > 0 && b.digits > 0 && a.mark != b.mark)
        return false;
    time->has_zone = parts.tm_zone != NULL;
    if (a.digits == 4)
        return read_as(parts, a, b, c, fraction_us, &time->us);
    if (a.digits == 0)
        return read_as(parts, c, a, b, fraction_us, &time->us);
    if (b.digits == 0 || a.mark == '.' || a.value == b.value)
        return read_as(parts, c, b, a, fraction_us, &time->us);
    time->spelling = a.value > 12 ? TIME_DAY_FIRST : b.value > 12 ? TIME_MONTH_FIRST : TIME_EITHER_ORDER;
    if (time->spelling == TIME_DAY_FIRST)
        return read_as(parts, c, b, a, fraction_us, &time->us);
    return read_as(parts, c, a, b, fraction_us, &time->us) &&
           (time->spelling == TIME_MONTH_FIRST || read_as(parts, c, b, a, fraction_us, &time->day_first_us));
}

// ---- Numbers ----

static bool is_like_a_date(Text digits) {
    struct tm parts = {0};
    int64_t ignored = 0;
    const bool of_these_centuries =
        digits.length >= 8 && (memcmp(digits.bytes, "19", 2) == 0 || memcmp(digits.bytes, "20", 2) == 0);
    if (of_these_centuries)
        text_take_suffix(&digits, ".0");
    return of_these_centuries && take_date(&digits, &parts) &&
           (digits.length == 0 || take_clock(&digits, &parts, &ignored)) && digits.length == 0 &&
           to_microseconds(&parts, &ignored);
}

TimeSpelling time_spelling_of_number(Text text, int64_t time_us) {
    return is_like_a_date(text)                     ? TIME_NUMBER_LIKE_DATE
           : llabs(time_us) < SMALL_NUMBER_LIMIT_US ? TIME_SMALL_NUMBER
                                                    : TIME_CLEAR;
}

static bool read_unix(Text text, SpelledTime *time) {
    TimeCount count;
    if (!time_count_read(text, &count))
        return false;
    time->us = time_count_to_us(&count, unix_scale(time_count_unit(&count)));
    time->spelling = time_spelling_of_number(text, time->us);
    time->has_zone = true;
    return true;
}

// ---- Patterns ----

// strptime has no %f, for the digits of a fraction of a second. So that is cut from the text and the pattern.
static bool cut_fraction(char *text, char *format, int64_t *fraction_us) {
    char *mark = strstr(format, "%f");
    if (!mark)
        return true;
    struct tm ignored = {0};
    *mark = '\0';
    char *digits = strptime(text, format, &ignored);
    memmove(mark, mark + 2, strlen(mark + 2) + 1);
    if (!digits || !is_digit(*digits))
        return false;
    const char *end = digits;
    for (int64_t unit_us = SECOND_US; is_digit(*end); end++)
        *fraction_us += (*end - '0') * (unit_us /= 10);
    memmove(digits, end, strlen(end) + 1);
    return true;
}

static bool read_formatted(Text text, const char *format, int64_t *time_us) {
    Excerpt copy = excerpt(text);
    Excerpt pattern = excerpt(text_of(format));
    struct tm parts = {.tm_year = -1901, .tm_mday = 1}; // out of range, unless the pattern gives a year
    int64_t fraction_us = 0;
    if (!text_equal(text_of(copy.string), text) || !cut_fraction(copy.string, pattern.string, &fraction_us))
        return false;
    const char *end = strptime(copy.string, pattern.string, &parts);
    // strptime takes 24 for the year 24.
    const bool year_is_short = parts.tm_year < 100 - 1900;
    return end && *end == '\0' && !year_is_short && parts.tm_year <= 9999 - 1900 &&
           finish(&parts, fraction_us, time_us);
}

static bool pattern_has_zone(const char *pattern) {
    Text end = text_of(pattern);
    return strstr(pattern, "%z") || strstr(pattern, "%s") || strstr(pattern, "UTC") ||
           strstr(pattern, "GMT") || text_take_suffix(&end, "Z");
}

Status time_out_of_range(Text text, Error *error) {
    return FAIL(error, TRAJDB_BAD_INPUT, "time '%s' is outside the years 0 to 9999", excerpt(text).string);
}

Status time_parse(Text text, const char *pattern, SpelledTime *time, Error *error) {
    *time = (SpelledTime){.spelling = TIME_CLEAR, .has_zone = pattern && pattern_has_zone(pattern)};
    if (pattern && !read_formatted(text, pattern, &time->us))
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "time '%s' does not fit ⟦time_format⟧ '%s' as a valid date with a year (%%Y has four "
                    "digits, %%y two)",
                    excerpt(text).string, pattern);
    if (!pattern && !read_unix(text, time) && !read_iso(text, time) && !read_written(text, time))
        return FAIL(
            error, TRAJDB_BAD_INPUT,
            "'%s' is not a valid time with a four-digit year, in UTC or with an offset; give its pattern "
            "with ⟦time_format⟧, as in '%%d/%%m/%%y %%H:%%M:%%S', or ignore it with ⟦time=none⟧",
            excerpt(text).string);
    return time_in_range(time->us) && time_in_range(time->day_first_us) ? TRAJDB_OK
                                                                        : time_out_of_range(text, error);
}

bool time_parse_offset(Text text, int64_t *offset_us) {
    struct tm parts = {0};
    Text rest = text;
    if (take_zone(&rest, &parts) && rest.length == 0 && parts.tm_zone &&
        labs(parts.tm_gmtoff) <= 14 * 3600L) {
        *offset_us = parts.tm_gmtoff * SECOND_US;
        return true;
    }
    // A signed number of hours, which may have a fraction.
    double hours = 0;
    (void)(text_take_word(&text, "utc") || text_take_word(&text, "gmt"));
    text = text_trim(text);
    if (text.length == 0 || !strchr("+-", text.bytes[0]) ||
        number_scan(text.bytes, text_end(text), &hours) != text_end(text) || fabs(hours) > 14 ||
        4 * hours != rint(4 * hours))
        return false;
    *offset_us = llrint(hours * 3600) * SECOND_US;
    return true;
}

bool is_time_of_day(Text text) {
    struct tm parts = {0};
    int64_t fraction_us = 0;
    return memchr(text.bytes, ':', MIN(text.length, 3)) && take_clock(&text, &parts, &fraction_us) &&
           take_half_of_day(&text, &parts) && take_zone(&text, &parts) && text.length == 0;
}

bool has_date_and_clock(Text text) {
    SpelledTime time = {.spelling = TIME_CLEAR};
    if (memchr(text.bytes, ':', MIN(text.length, 3)))
        return false;
    // A number of nine digits is no time of day, so it is Unix time.
    if (read_unix(text, &time))
        return time.spelling == TIME_CLEAR && time.us >= INT64_C(240000000) * SECOND_US;
    return memchr(text.bytes, ':', text.length) && (read_iso(text, &time) || read_written(text, &time));
}

bool dates_disagree(Text a, Text b) {
    const Text texts[] = {a, b};
    int64_t readings_us[2][2];
    for (size_t i = 0; i < 2; i++) {
        SpelledTime time;
        Error ignored;
        if (time_parse(texts[i], NULL, &time, &ignored) != TRAJDB_OK ||
            (time.spelling & (TIME_SMALL_NUMBER | TIME_NUMBER_LIKE_DATE)))
            return false;
        readings_us[i][0] = time.us;
        readings_us[i][1] = time.spelling == TIME_EITHER_ORDER ? time.day_first_us : time.us;
    }
    for (size_t i = 0; i < 4; i++)
        if (llabs(readings_us[0][i / 2] - readings_us[1][i % 2]) < SECOND_US * 2 * 86400)
            return false;
    return true;
}
