#include "ingest/prepare/trips.h"

#include <inttypes.h>

#include "ingest/prepare/stops.h"
#include "ingest/prepare/strays.h"

Status trips_check_options(const trajdb_ingest_options *options, Error *error) {
    const double numbers[] = {(double)options->split_gap_us, (double)options->interval_us,
                              options->max_speed_m_per_s,    options->stop_radius_m,
                              (double)options->stop_us,      options->min_length_m,
                              options->resample_m,           (double)options->resample_us};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!(numbers[i] >= 0 && isfinite(numbers[i])))
            return FAIL(error, TRAJDB_BAD_ARGUMENT,
                        "the options' lengths, durations and speed must be finite, and must not be negative");
    if ((options->stop_radius_m > 0) != (options->stop_us > 0) ||
        (options->resample_m > 0 && options->resample_us > 0))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "set both or neither of stop_radius_m and stop_us, and at most one of resample_m and "
                    "resample_us");
    return TRAJDB_OK;
}

bool trips_count_if_short(const trajdb_ingest_options *options, size_t points, double length_m,
                          trajdb_ingest_report *report) {
    if (points < options->min_points)
        report->trajectories_too_short++;
    else if (length_m < options->min_length_m)
        report->trajectories_below_length++;
    return points < options->min_points || length_m < options->min_length_m;
}

typedef struct Cutter {
    TrackSet *set;
    const uint32_t *true_places;
    const trajdb_ingest_options *options;
    const TripRule *rule;
    trajdb_ingest_report *report;
    Course course;
    TrackSet trips; // only its ids and tracks
    size_t points_kept;
    Strays strays;
    Excerpt first_with_a_jump;
} Cutter;

// The kept points move towards the start of the set, so never onto a point that is still to come.
static Status keep_trip(Cutter *cutter, size_t first, size_t end, Error *error) {
    const Course *course = &cutter->course;
    const trajdb_ingest_options *options = cutter->options;
    const size_t count = end - first;
    const double length_m = options->min_length_m > 0 ? course_length_m(course, first, end) : 0;
    if (!defers_short_trips(options) && trips_count_if_short(options, count, length_m, cutter->report))
        return TRAJDB_OK;
    TripName name;
    if (cuts_into_trips(options))
        TRY(trip_name(course->id, course->times_us[first], &name, error));
    TRY(strings_add(&cutter->trips.ids, cuts_into_trips(options) ? text_of(name.text) : course->id, error));
    TRY(ARRAY_PUSH(cutter->trips.tracks,
                   ((Track){.first_point = cutter->points_kept, .point_count = (uint32_t)count}), error));
    memmove(cutter->set->point_time.items + cutter->points_kept, course->times_us + first,
            count * sizeof(int64_t));
    memmove(cutter->set->point_place.items + cutter->points_kept, course->places + first,
            count * sizeof(uint32_t));
    cutter->points_kept += count;
    return TRAJDB_OK;
}

// Cuts the points between two stops. A stop's end alone is no trip.
static Status cut_by_the_rule(Cutter *cutter, size_t first, size_t end, bool follows_a_stop,
                              bool leads_to_a_stop, Error *error) {
    const int64_t *times_us = cutter->course.times_us;
    for (size_t start = first, next = first + 1; start < end; start = next++) {
        while (next < end && !trip_rule_cuts(cutter->rule, times_us[next - 1], times_us[next]))
            next++;
        const bool is_in_a_stop = (follows_a_stop && start == first) || (leads_to_a_stop && next == end);
        if (next - start == 1 && is_in_a_stop)
            cutter->report->points_in_stops++;
        else
            TRY(keep_trip(cutter, start, next, error));
    }
    return TRAJDB_OK;
}

static Status cut_at_stops(Cutter *cutter, Error *error) {
    const Course *course = &cutter->course;
    const trajdb_ingest_options *options = cutter->options;
    for (size_t first = 0;;) {
        const Stop stop = options->stop_us > 0
                              ? stops_find_next(course, first, options->stop_radius_m, options->stop_us)
                              : (Stop){course->count, course->count};
        const bool is_found = stop.first < course->count;
        TRY(cut_by_the_rule(cutter, first, stop.first + is_found, first > 0, is_found, error));
        if (!is_found)
            return TRAJDB_OK;
        cutter->report->points_in_stops += stop.last - stop.first - 1;
        first = stop.last;
    }
}

static const char *option_that_needs_times(const trajdb_ingest_options *options) {
    return options->max_speed_m_per_s > 0 ? "max_speed"
           : options->stop_us > 0         ? "split_stop"
           : options->split_gap_us > 0    ? "split_gap"
           : options->split_every         ? "split_every"
                                          : NULL;
}

static Status cut_track(Cutter *cutter, size_t number, Error *error) {
    const trajdb_ingest_options *options = cutter->options;
    Course *course = course_of(&cutter->course, cutter->set, number);
    if (option_that_needs_times(options))
        TRY(course_require_times(course, option_that_needs_times(options), error));
    if (options->max_speed_m_per_s > 0 || options->stop_us > 0 || options->min_length_m > 0)
        TRY(course_locate(course, &cutter->set->places, cutter->true_places, error));
    if (cutter->strays.jumps == 0)
        cutter->first_with_a_jump = excerpt(course->id);
    if (options->max_speed_m_per_s > 0)
        TRY(strays_drop(course, options->max_speed_m_per_s, &cutter->strays, error));
    return cut_at_stops(cutter, error);
}

static Status cut_tracks(Cutter *cutter, Monitor *monitor, Error *error) {
    TrackSet *set = cutter->set;
    for (size_t number = 0; number < set->tracks.count; number++) {
        if (number % 256 == 0)
            TRY(monitor_progress(monitor, "preparing", number, set->tracks.count, error));
        TRY(cut_track(cutter, number, error));
    }
    SWAP(set->ids, cutter->trips.ids);
    SWAP(set->tracks, cutter->trips.tracks);
    set->point_time.count = set->point_place.count = cutter->points_kept;
    cutter->report->points_stray = cutter->strays.dropped;
    if (cutter->strays.jumps > 0)
        monitor_warn(monitor,
                     "%" PRIu64
                     " of the steps, as in '%s', are still faster than ⟦max_speed⟧, because dropping up to "
                     "%d fixes does not mend them; the limit may be too low, or two movers may share an id",
                     cutter->strays.jumps, cutter->first_with_a_jump.string, MOST_STRAYS_IN_A_ROW);
    return TRAJDB_OK;
}

Status trips_make(TrackSet *set, const uint32_t *true_places, const trajdb_ingest_options *options,
                  const TripRule *rule, Monitor *monitor, trajdb_ingest_report *report, Error *error) {
    if (!option_that_needs_times(options) && options->min_points <= 1 && options->min_length_m == 0)
        return TRAJDB_OK;
    Cutter cutter = {
        .set = set, .true_places = true_places, .options = options, .rule = rule, .report = report};
    const Status status = cut_tracks(&cutter, monitor, error);
    tracks_free(&cutter.trips);
    ARRAY_FREE(cutter.course.units);
    return status;
}
