#include "ingest/builder/trips.h"

#include <math.h>
#include <stdio.h>

#include "base/calendar.h"

typedef enum Period { PERIOD_DAY, PERIOD_WEEK, PERIOD_MONTH, PERIOD_YEAR, PERIOD_NONE } Period;

static Period period_named(const char *name) {
    static const char *const NAMES[] = {"day", "week", "month", "year"};
    Period period = name ? PERIOD_DAY : PERIOD_NONE;
    while (period < PERIOD_NONE && strcmp(name, NAMES[period]) != 0)
        period++;
    return period;
}

Status trips_check_options(const trajdb_ingest_options *options, Error *error) {
    if (options->split_every && period_named(options->split_every) == PERIOD_NONE)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦split_every⟧ takes day, week, month or year, not '%s'",
                    excerpt(text_of(options->split_every)).string);
    if (options->split_gap_us < 0 || options->interval_us < 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "split_gap_us and interval_us must not be negative");
    return TRAJDB_OK;
}

// The same for two days exactly if they are in the same period. Weeks start on Monday.
static int64_t period_number(int64_t day, Period period) {
    enum { DAYS_FROM_MONDAY_TO_EPOCH = 3 };
    if (period == PERIOD_DAY || period == PERIOD_WEEK)
        return period == PERIOD_DAY ? day : divide_down(day + DAYS_FROM_MONDAY_TO_EPOCH, 7);
    const CalendarDate date = calendar_date(day);
    return period == PERIOD_YEAR ? date.year : date.year * 12L + date.month;
}

typedef struct Cutter {
    TrackSet *set;
    const trajdb_ingest_options *options;
    Period period;
    int64_t calendar_offset_us;
    bool splits;
    TrackSet trips; // only its ids and tracks
    size_t points_kept;
    uint64_t dropped;
} Cutter;

static bool cuts_between(const Cutter *cutter, int64_t before_us, int64_t after_us) {
    const int64_t gap_us = cutter->options->split_gap_us;
    const int64_t days[] = {divide_down(before_us + cutter->calendar_offset_us, DAY_US),
                            divide_down(after_us + cutter->calendar_offset_us, DAY_US)};
    return (gap_us > 0 && after_us - before_us > gap_us) ||
           (cutter->period != PERIOD_NONE && days[0] != days[1] &&
            period_number(days[0], cutter->period) != period_number(days[1], cutter->period));
}

static Status keep_trip(Cutter *cutter, Text id, size_t first, size_t count, Error *error) {
    TrackSet *set = cutter->set;
    if (count < cutter->options->min_points) {
        cutter->dropped++;
        return TRAJDB_OK;
    }
    char name[MAX_ID_BYTES + 1 + TRAJDB_VALUE_TEXT_SIZE];
    if (cutter->splits) {
        memcpy(name, id.bytes, id.length);
        name[id.length] = '#';
        time_format(set->point_time.items[first], name + id.length + 1);
        id = text_of(name);
    }
    if (id.length > MAX_ID_BYTES)
        return FAIL(error, TRAJDB_BAD_INPUT, "with its trip's start, the id '%s' is past the limit of 1 KiB",
                    excerpt(id).string);
    TRY(strings_add(&cutter->trips.ids, id, error));
    TRY(ARRAY_PUSH(cutter->trips.tracks,
                   ((Track){.first_point = cutter->points_kept, .point_count = (uint32_t)count}), error));
    memmove(set->point_time.items + cutter->points_kept, set->point_time.items + first,
            count * sizeof(int64_t));
    memmove(set->point_place.items + cutter->points_kept, set->point_place.items + first,
            count * sizeof(uint32_t));
    cutter->points_kept += count;
    return TRAJDB_OK;
}

static Status cut_track(Cutter *cutter, size_t number, Error *error) {
    const Track track = cutter->set->tracks.items[number];
    const Text id = strings_at(&cutter->set->ids, number);
    const int64_t *times_us = cutter->set->point_time.items;
    const size_t end = track.first_point + track.point_count;
    size_t start = track.first_point;
    for (size_t point = start; cutter->splits && point < end; point++) {
        if (times_us[point] == TRAJDB_NO_TIME)
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "trajectory '%s' has a point with no time, so it cannot be split; name the column "
                        "with ⟦time⟧, or leave out ⟦split_gap⟧ and ⟦split_every⟧",
                        excerpt(id).string);
        if (point > start && cuts_between(cutter, times_us[point - 1], times_us[point])) {
            TRY(keep_trip(cutter, id, start, point - start, error));
            start = point;
        }
    }
    return keep_trip(cutter, id, start, end - start, error);
}

static Status cut_tracks(Cutter *cutter, Error *error) {
    TrackSet *set = cutter->set;
    for (size_t number = 0; number < set->tracks.count; number++)
        TRY(cut_track(cutter, number, error));
    const TrackSet uncut = *set;
    set->ids = cutter->trips.ids;
    set->tracks = cutter->trips.tracks;
    set->point_time.count = set->point_place.count = cutter->points_kept;
    cutter->trips = (TrackSet){.ids = uncut.ids, .tracks = uncut.tracks};
    return TRAJDB_OK;
}

Status trips_make(TrackSet *set, const trajdb_ingest_options *options, int64_t calendar_offset_us,
                  trajdb_ingest_report *report, Error *error) {
    Cutter cutter = {.set = set,
                     .options = options,
                     .period = period_named(options->split_every),
                     .calendar_offset_us = calendar_offset_us};
    cutter.splits = cuts_into_trips(options);
    if (!cutter.splits && options->min_points <= 1)
        return TRAJDB_OK;
    const Status status = cut_tracks(&cutter, error);
    report->trajectories_too_short = cutter.dropped;
    tracks_free(&cutter.trips);
    return status;
}
