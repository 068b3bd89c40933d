#include "store/append.h"

#include "base/survey.h"

static int compare_by_content(const void *left, const void *right) {
    const Visit *a = left;
    const Visit *b = right;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return compare_visits(a, b);
}

// Of `count` points, the first `stored` are the old ones. It blanks the place of each new one that an old one
// stands for.
static Status blank_known_points(const int64_t *times_us, uint32_t *places, uint32_t stored, uint32_t count,
                                 Error *error) {
    Visit *visits = NULL;
    TRY(ALLOCATE(visits, count, error));
    for (uint32_t i = 0; i < count; i++)
        visits[i] = (Visit){times_us[i], i, places[i]};
    qsort(visits, count, sizeof *visits, compare_by_content);
    for (size_t i = 0, unmatched = 0; i < count; i++) {
        if (i > 0 && (visits[i].place != visits[i - 1].place || visits[i].time_us != visits[i - 1].time_us))
            unmatched = 0;
        if (visits[i].arrival < stored) {
            unmatched++;
        } else if (unmatched > 0) {
            unmatched--;
            places[visits[i].arrival] = NO_NUMBER;
        }
    }
    free(visits);
    return TRAJDB_OK;
}

Status append_points(Gatherer *gatherer, size_t stored, const TrackSet *from, size_t track, Growth *growth,
                     Error *error) {
    TrackSet *set = &gatherer->set;
    const Track old = set->tracks.items[stored];
    Track grown = {.first_point = set->point_place.count, .point_count = old.point_count};
    TRY(ARRAY_RESIZE(set->point_place, grown.first_point + old.point_count, error));
    TRY(ARRAY_RESIZE(set->point_time, grown.first_point + old.point_count, error));
    TRY(gather_outside_points(gatherer, from, track, error));
    const uint32_t count = old.point_count + from->tracks.items[track].point_count;
    int64_t *times_us = set->point_time.items + grown.first_point;
    uint32_t *places = set->point_place.items + grown.first_point;
    memcpy(times_us, set->point_time.items + old.first_point, old.point_count * sizeof *times_us);
    memcpy(places, set->point_place.items + old.first_point, old.point_count * sizeof *places);

    TRY(blank_known_points(times_us, places, old.point_count, count, error));
    for (size_t i = old.point_count; i < count; i++) {
        times_us[grown.point_count] = times_us[i];
        places[grown.point_count] = places[i];
        grown.point_count += places[i] != NO_NUMBER;
    }
    if (grown.point_count > MAX_TRACK_POINTS)
        return FAIL(error, TRAJDB_BAD_INPUT, "trajectory '%s' would be past the limit of 50 million points",
                    excerpt(strings_at(&set->ids, stored)).string);
    TRY(points_put_in_order(times_us, places, grown.point_count, error));
    const Survey survey = survey_track(set, &grown);
    grown.radius_m = survey.radius_m;
    grown.length_m = survey.length_m;
    grown.summary = (uint32_t)set->summaries.count;
    TRY(ARRAY_PUSH(set->summaries, summary_of(&survey.figure, survey.span), error));
    set->tracks.items[stored] = grown;
    *growth = (Growth){.added = grown.point_count - old.point_count};
    while (growth->unmoved < old.point_count &&
           places[growth->unmoved] == set->point_place.items[old.first_point + growth->unmoved] &&
           times_us[growth->unmoved] == set->point_time.items[old.first_point + growth->unmoved])
        growth->unmoved++;
    return TRAJDB_OK;
}
