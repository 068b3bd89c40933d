// Where the options `split_gap` and `split_every` cut, and how a trip is named.
#pragma once

#include "base/tracks.h"
#include "ingest/time/time_options.h"

typedef enum Period { PERIOD_NONE, PERIOD_DAY, PERIOD_WEEK, PERIOD_MONTH, PERIOD_YEAR } Period;

// Zeroed, it never cuts.
typedef struct TripRule {
    int64_t gap_us;
    Period period;
    Clock calendar;
} TripRule;

Status trip_rule_from_options(const trajdb_ingest_options *options, TripRule *rule, Error *error);

static inline bool trip_rule_is_set(const TripRule *rule) {
    return rule->gap_us > 0 || rule->period != PERIOD_NONE;
}

// Between two neighbouring times of a track.
bool trip_rule_cuts(const TripRule *rule, int64_t before_us, int64_t after_us);

typedef struct TripName {
    char text[MAX_ID_BYTES + 1 + TRAJDB_VALUE_TEXT_SIZE];
} TripName;

// The source, a '#' and the time. It fails if that is too long for an id.
Status trip_name(Text source, int64_t start_us, TripName *name, Error *error);

// The reverse. Returns false unless trip_name could have made the id from this source.
bool trip_start(Text id, Text source, int64_t *start_us);
