// What an option or a column's header says about the times: their pattern, their unit or their zone.
#pragma once

#include "ingest/time/times.h"
#include "ingest/time/zone.h"

// How a clock stands to UTC: by the rules of a zone if it has one, and otherwise by a fixed offset.
typedef struct Clock {
    int64_t offset_us;
    const NamedZone *zone;
} Clock;

// From --timezone, which may be NULL for UTC.
Status clock_from_option(const char *timezone, Clock *clock, Error *error);

// How to read the times of one column.
typedef struct TimeRules {
    const char *format; // as --time-format has it, or NULL
    bool is_pattern;    // the format is one for strptime; otherwise it allows only numbers
    bool prefers_iso;   // a time in ISO 8601 need not fit the format
    TimeScale scale;    // of numbers
    Clock clock;        // of times that have no zone of their own
} TimeRules;

// From --time-format and --timezone. Fails for a pattern that strptime would accept and then misread.
Status time_rules_from_options(const trajdb_ingest_options *options, TimeRules *rules, Error *error);

// The scale that a name such as "time_ms" or a unit such as "days since 1950-01-01" gives, if it gives one.
// False if it names an epoch that cannot be read.
bool time_scale_in_header(Text header, TimeScale *scale);

typedef enum ZoneKind {
    ZONE_UNSTATED,
    ZONE_KNOWN, // UTC, an offset from it, or a zone of the system's database such as Europe/Vienna
    ZONE_LOCAL, // the word "local"
    ZONE_NAMED, // any other name, such as CST, which several zones share
} ZoneKind;

// The zone that a header or a cell mentions, as in "Time (UTC+2)". Sets `*clock` for ZONE_KNOWN.
ZoneKind time_zone_in(Text text, Clock *clock);
