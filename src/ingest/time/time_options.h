// What an option or a column's header says about the times: their pattern, their unit or their zone.
#pragma once

#include "ingest/time/times.h"

// How to read the times of one column.
typedef struct TimeRules {
    const char *format; // as --time-format has it, or NULL
    bool is_pattern;    // the format is one for strptime; otherwise it allows only numbers
    bool prefers_iso;   // a time in ISO 8601 need not fit the format
    TimeScale scale;    // of numbers
    int64_t offset_us;  // from UTC, of times that have no zone of their own
} TimeRules;

// From --time-format and --timezone. Fails for a pattern that strptime would accept and then misread.
Status time_rules_from_options(const trajdb_ingest_options *options, TimeRules *rules, Error *error);

// The scale that a name such as "time_ms" or a unit such as "days since 1950-01-01" gives, if it gives one.
// False if it names an epoch that cannot be read.
bool time_scale_in_header(Text header, TimeScale *scale);

typedef enum ZoneKind {
    ZONE_UNSTATED,
    ZONE_OFFSET, // UTC itself, or an offset from it
    ZONE_LOCAL,  // the word "local"
    ZONE_NAMED,  // such as CET or Europe/Vienna, whose offset depends on the date
} ZoneKind;

// The zone that a header or a cell mentions, as in "Time (UTC+2)". Sets `*offset_us` for ZONE_OFFSET.
ZoneKind time_zone_in(Text text, int64_t *offset_us);
