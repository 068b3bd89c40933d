#include "questions/search/stop_matching.h"

static double match_at(const StopMatcher *matcher, const Stop *stop, const uint32_t *places, size_t point) {
    const double coverage = coverage_at(matcher->itinerary, stop, places[point]);
    if (coverage == 0 || stop->place == NO_NUMBER)
        return coverage;
    return coverage /
           (1 + metres_of_step(located_at(&matcher->points, point), stop->unit) / matcher->max_dist_m);
}

static double sum_in_any_order(const StopMatcher *matcher, const uint32_t *places, size_t count,
                               int64_t *taken) {
    double sum = 0;
    for (size_t stop = 0; stop < matcher->itinerary->stop_count; stop++) {
        double best = 0;
        int64_t best_point = -1;
        for (size_t point = 0; point < count; point++) {
            const double match = match_at(matcher, &matcher->itinerary->stops[stop], places, point);
            best_point = match > best ? (int64_t)point : best_point;
            best = MAX(best, match);
        }
        sum += best;
        if (taken)
            taken[stop] = best_point;
    }
    return sum;
}

// For each number of stops, the best sum that the first so many stops make of the points so far.
typedef struct Choices {
    double sums[MOST_STOPS + 1];
    int64_t taken[MOST_STOPS + 1][MOST_STOPS];
    bool keeps_points;
} Choices;

// The choice for the stops before this stop, and then this point, is the best so far.
static void choose(Choices *choices, size_t stop, double sum, int64_t point) {
    choices->sums[stop + 1] = sum;
    if (!choices->keeps_points)
        return;
    memcpy(choices->taken[stop + 1], choices->taken[stop], stop * sizeof(int64_t));
    choices->taken[stop + 1][stop] = point;
}

static double sum_in_order(const StopMatcher *matcher, const uint32_t *places, size_t count, int64_t *taken) {
    const size_t stops = matcher->itinerary->stop_count;
    Choices choices;
    choices.keeps_points = taken != NULL;
    choices.sums[0] = 0;
    for (size_t stop = 0; stop < stops; stop++)
        choose(&choices, stop, 0, -1);
    for (size_t point = 0; point < count; point++) {
        // The last stop goes first, so that no two stops take this point.
        for (size_t stop = stops; stop-- > 0;) {
            const double match = match_at(matcher, &matcher->itinerary->stops[stop], places, point);
            if (choices.sums[stop] + match > choices.sums[stop + 1])
                choose(&choices, stop, choices.sums[stop] + match, (int64_t)point);
        }
        for (size_t stop = 1; stop < stops; stop++)
            if (choices.sums[stop] > choices.sums[stop + 1])
                choose(&choices, stop, choices.sums[stop], -1);
    }
    if (taken)
        memcpy(taken, choices.taken[stops], stops * sizeof *taken);
    return choices.sums[stops];
}

Status match_stops(StopMatcher *matcher, uint32_t track, double *score, int64_t *taken, Error *error) {
    const Track *own = &matcher->set->tracks.items[track];
    if (matcher->itinerary->places.lat.count > 0)
        TRY(locate_track(&matcher->points, matcher->kernels, matcher->set, track, error));
    const uint32_t *places = matcher->set->point_place.items + own->first_point;
    *score =
        (matcher->is_ordered ? sum_in_order : sum_in_any_order)(matcher, places, own->point_count, taken) /
        (double)matcher->itinerary->stop_count;
    return TRAJDB_OK;
}
