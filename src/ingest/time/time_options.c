#include "ingest/time/time_options.h"

#include "base/array.h"
#include "base/calendar.h"
#include "ingest/cells/name_words.h"

// ---- Scales ----

static int64_t unit_named_ns(Text word) {
    static const struct {
        const char *names;
        int64_t ns;
    } UNITS[] = {{"ns nsec nanos nanosecond nanoseconds", 1},
                 {"us usec micros microsecond microseconds", 1000},
                 {"ms msec millis millisecond milliseconds", 1000000},
                 {"s sec secs second seconds", SECOND_US * 1000},
                 {"min mins minute minutes", SECOND_US * 1000 * 60},
                 {"h hr hrs hour hours", SECOND_US * 1000 * 3600},
                 {"d day days", DAY_US * 1000}};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (text_is_among(word, UNITS[i].names))
            return UNITS[i].ns;
    return 0;
}

static const char *find_since(const Excerpt *text) {
    return strcasestr(text->string, " since ");
}

// As netCDF's conventions write it: "hours since 1900-01-01 00:00".
static bool read_since(Text text, TimeScale *scale) {
    const Excerpt copy = excerpt(text);
    const char *since = find_since(&copy);
    if (!since)
        return false;
    const Excerpt before = name_words(text_between(copy.string, since));
    const Text epoch = text_trim(text_of(since + strlen(" since ")));
    const Excerpt after = name_words(epoch);
    *scale = (TimeScale){unit_named_ns(last_word(&before)), 0};
    return scale->unit_ns > 0 &&
           (text_is_among(last_word(&after), "epoch 1970") || time_parse_iso(epoch, &scale->epoch_us));
}

bool time_scale_in_header(Text header, TimeScale *scale) {
    const Text bracketed = name_bracketed(header);
    const Text unit = bracketed.length > 0 ? bracketed : header;
    const Excerpt copy = excerpt(unit);
    if (find_since(&copy))
        return read_since(unit, scale);
    // In "time_min" the last word is no unit, and in "(hh:mm:ss.ms)" it is not the only one.
    const Excerpt words = name_words(unit);
    const int64_t unit_ns = unit_named_ns(last_word(&words));
    const bool is_alone = !strchr(words.string, ' ');
    if (unit_ns > 0 && (is_alone || (unit_ns <= SECOND_US * 1000 && !strchr(copy.string, ':'))))
        *scale = (TimeScale){unit_ns, 0};
    return true;
}

static bool read_scale_name(Text name, TimeScale *scale) {
    Text unit = name;
    if (text_take_word(&unit, "unix-")) {
        *scale = (TimeScale){unit_named_ns(unit), 0};
        return scale->unit_ns > 0;
    }
    return read_since(text_is(name, "excel") ? text_of("days since 1899-12-30") : name, scale);
}

// ---- Patterns ----

enum { YEAR = 1, MONTH = 2, DAY = 4, HOUR = 8, MINUTE = 16, SECOND = 32, FRACTION = 64 };

static unsigned fields_of_directive(char letter) {
    static const struct {
        const char *letters;
        unsigned fields;
    } DIRECTIVES[] = {{"Yy", YEAR},
                      {"mbBh", MONTH},
                      {"de", DAY},
                      {"HIkl", HOUR},
                      {"M", MINUTE},
                      {"S", SECOND},
                      {"f", FRACTION},
                      {"jUW", MONTH | DAY},
                      {"FDx", YEAR | MONTH | DAY},
                      {"R", HOUR | MINUTE},
                      {"TXr", HOUR | MINUTE | SECOND},
                      {"cs", YEAR | MONTH | DAY | HOUR | MINUTE | SECOND}};
    for (size_t i = 0; letter && i < COUNT_OF(DIRECTIVES); i++)
        if (strchr(DIRECTIVES[i].letters, letter))
            return DIRECTIVES[i].fields;
    return 0;
}

static const char *name_of_first(unsigned fields) {
    static const char *const NAMES[] = {"year (%Y)",   "month (%m)",  "day (%d)",     "hour (%H)",
                                        "minute (%M)", "second (%S)", "fraction (%f)"};
    return NAMES[__builtin_ctz(fields)];
}

// strptime takes the least value for a field that the pattern lacks, and the last for one that it repeats.
static Status check_pattern(const char *pattern, Error *error) {
    char letters[sizeof(Excerpt)] = "";
    unsigned fields = 0;
    unsigned repeated = 0;
    const char *at = pattern;
    for (size_t count = 0; count + 1 < sizeof letters && (at = strchr(at, '%')); count++) {
        at += 1 + strspn(at + 1, "_-0123456789^#EO");
        letters[count] = *at;
        repeated |= fields & fields_of_directive(*at);
        fields |= fields_of_directive(*at);
        at += *at != '\0';
    }
    if (strchr(letters, 'Z'))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦time_format⟧: %%Z would ignore the zone; use %%z for offsets, or write UTC as it is");
    if (!strpbrk(letters, "Il") != !strpbrk(letters, "pP"))
        return FAIL(
            error, TRAJDB_BAD_ARGUMENT,
            "⟦time_format⟧: %%I and %%p go together, or AM and PM would be lost; for 24 hours use %%H");
    if (strchr(letters, 'V') || (strpbrk(letters, "UW") && !strpbrk(letters, "aAuw")))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦time_format⟧: the week would be lost; it needs %%U or %%W, and a weekday");
    // A pattern with no year fails at its first time, with an example.
    if ((fields & YEAR) && (fields & (fields + 1)) != 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦time_format⟧ '%s' has no %s, though it has smaller parts",
                    pattern, name_of_first(~fields));
    // A date column and a column of whole times repeat the date, which does no harm.
    if (repeated != 0 && !(repeated & YEAR))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦time_format⟧ '%s' has the %s twice; %%m is the month and %%M the minute", pattern,
                    name_of_first(repeated));
    return TRAJDB_OK;
}

// ---- Zones ----

static ZoneKind offset_in(Text text, int64_t *offset_us) {
    const Excerpt copy = excerpt(text);
    const Excerpt words = name_words(text);
    const char *named = strcasestr(copy.string, "utc");
    named = named ? named : strcasestr(copy.string, "gmt");
    const Text bracketed = name_bracketed(text);
    // In the names of the Etc folder, the sign is the other way round.
    if (named && strcasestr(copy.string, "etc/gmt") && text_has_digit(text))
        return ZONE_NAMED;
    if (time_parse_offset(bracketed.length > 0 ? bracketed : text, offset_us))
        return ZONE_KNOWN;
    if (named && (words_include(&words, "utc gmt utctime utcdate utctimestamp") || named == copy.string)) {
        const Text zone = {named, 3 + strspn(named + 3, " +-\u2212:.0123456789")};
        *offset_us = 0;
        return !text_has_digit(zone) || time_parse_offset(text_trim(zone), offset_us) ? ZONE_KNOWN
                                                                                      : ZONE_NAMED;
    }
    if (words_include(&words,
                      "cet cest mez mesz wet eet eest bst msk est edt cst cdt mst mdt pst pdt akst akdt hst "
                      "ast adt brt ist jst kst sgt hkt aest aedt acst awst nzst nzdt sast") ||
        (strchr(copy.string, '/') &&
         words_include(&words, "africa america antarctica asia atlantic australia europe indian pacific "
                               "eastern central mountain")))
        return ZONE_NAMED;
    return words_include(&words, "local localtime") ? ZONE_LOCAL : ZONE_UNSTATED;
}

ZoneKind time_zone_in(Text text, Clock *clock) {
    Clock found = {0};
    const ZoneKind kind = offset_in(text, &found.offset_us);
    const Text name = name_bracketed(text).length > 0 ? name_bracketed(text) : text;
    if (kind == ZONE_NAMED && memchr(name.bytes, '/', name.length))
        found = (Clock){.zone = zone_named(name.bytes, name.length)};
    if (kind != ZONE_KNOWN && !found.zone)
        return kind;
    *clock = found;
    return ZONE_KNOWN;
}

Status clock_from_option(const char *timezone, Clock *clock, Error *error) {
    const Text name = text_trim(text_of(timezone ? timezone : "UTC"));
    *clock = (Clock){0};
    if (time_parse_offset(name, &clock->offset_us))
        return TRAJDB_OK;
    *clock = (Clock){.zone = zone_named(name.bytes, name.length)};
    if (clock->zone)
        return TRAJDB_OK;
    static const char IN_EVERY_DATABASE[] = "Europe/Vienna";
    if (!zone_named(IN_EVERY_DATABASE, strlen(IN_EVERY_DATABASE)))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦timezone⟧ cannot look up '%s', since this system has no database of zones; install the "
                    "system's package tzdata, or give an offset such as +02:00",
                    excerpt(name).string);
    return FAIL(error, TRAJDB_BAD_ARGUMENT,
                "⟦timezone⟧ takes UTC, an offset such as +02:00, or a zone of this system's tzdata such "
                "as Europe/Vienna, with its capitals; not '%s'",
                excerpt(name).string);
}

Status time_rules_from_options(const trajdb_ingest_options *options, TimeRules *rules, Error *error) {
    const char *format = options->time_format;
    *rules = (TimeRules){.format = format, .is_pattern = format && strchr(format, '%')};
    TRY(clock_from_option(options->timezone, &rules->clock, error));
    if (!format)
        return TRAJDB_OK;
    if (rules->is_pattern)
        return check_pattern(format, error);
    if (strcmp(format, "unix") != 0 && !read_scale_name(text_of(format), &rules->scale))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦time_format⟧ takes a strptime pattern such as '%%d/%%m/%%Y', or unix, unix-s, unix-ms, "
                    "unix-us, unix-ns, excel, or a scale such as 'days since 1950-01-01'; not '%s'",
                    excerpt(text_of(format)).string);
    return TRAJDB_OK;
}
