#include "questions/meet/meeter.h"

#include "base/radix_sort.h"

enum {
    EXTENTS_PER_POLL = 1 << 10,
    CANDIDATES_PER_POLL = 1 << 14,
    MOST_LAGGED_CANDIDATES = 1 << 16,
    CANDIDATES_AHEAD = 8, // whose points are fetched while earlier candidates are worked on
};

// Both tracks' pieces follow each other in time, so the pairs that overlap in time are then in its order.
static Status sort_candidates(Meeter *meeter, Error *error) {
    TRY(ARRAY_RESERVE(meeter->spare, meeter->candidates.count, error));
    ARRAY_SORT_BY(meeter->candidates, own_piece, meeter->spare.items);
    ARRAY_SORT_BY(meeter->candidates, first, meeter->spare.items);
    ARRAY_SORT_BY(meeter->candidates, track, meeter->spare.items);
    return TRAJDB_OK;
}

static size_t first_point_of(const TrackSet *set, const Candidate *candidate) {
    return set->tracks.items[candidate->track].first_point + candidate->first;
}

// A point's position is found through its place, so the places are fetched a turn earlier.
static void fetch_ahead(const Meeter *meeter, size_t number) {
    const TrackSet *set = meeter->inquiry->corpus->set;
    const Candidate *candidates = meeter->candidates.items;
    const size_t last = meeter->candidates.count - 1;
    const size_t far = first_point_of(set, &candidates[MIN(number + CANDIDATES_AHEAD, last)]);
    __builtin_prefetch(&set->point_place.items[far]);
    __builtin_prefetch(&set->point_time.items[far]);
    const uint32_t place =
        set->point_place.items[first_point_of(set, &candidates[MIN(number + CANDIDATES_AHEAD / 2, last)])];
    __builtin_prefetch(&set->places.lat.items[place]);
    __builtin_prefetch(&set->places.lon.items[place]);
}

static Status meet_candidates(Meeter *meeter, Error *error) {
    TRY(sort_candidates(meeter, error));
    const Inquiry *inquiry = meeter->inquiry;
    const TrackSet *set = inquiry->corpus->set;
    const int64_t *own_times_us =
        inquiry->query_set->point_time.items + inquiry->query_set->tracks.items[meeter->query].first_point;
    const Units own = meeter->points.units;
    for (size_t i = 0; i < meeter->candidates.count; i++) {
        if ((i + 1) % CANDIDATES_PER_POLL == 0 && pool_is_stopping(inquiry->pool, meeter->worker))
            break;
        fetch_ahead(meeter, i);
        const Candidate *candidate = &meeter->candidates.items[i];
        const size_t first = first_point_of(set, candidate);
        if (i == 0 || first != first_point_of(set, candidate - 1))
            TRY(locate_places(&meeter->other_points, inquiry->kernels, &set->places,
                              set->point_place.items + first, candidate->count, error));
        const Piece *piece = &meeter->pieces.items[candidate->own_piece];
        const Movement query = {{own.x + piece->first, own.y + piece->first, own.z + piece->first},
                                own_times_us + piece->first,
                                piece->count};
        const Movement other = {meeter->other_points.units, set->point_time.items + first, candidate->count};
        meeter->point_pairs += query.count * other.count;
        TRY(encounters_add(&meeter->encounters, query, candidate->track, other, error));
    }
    meeter->candidates.count = 0;
    return TRAJDB_OK;
}

typedef struct Gathering {
    Meeter *meeter;
    size_t first_piece;
} Gathering;

static Status add_candidate(void *context, size_t extent, const Piece *piece, Error *error) {
    const Gathering *gathering = context;
    Meeter *meeter = gathering->meeter;
    if (!inquiry_admits(meeter->inquiry, meeter->query, piece->track))
        return TRAJDB_OK;
    const Candidate candidate = {piece->track, piece->first, piece->count,
                                 (uint32_t)(gathering->first_piece + extent)};
    TRY(ARRAY_PUSH(meeter->candidates, candidate, error));
    // Under a lag, a point may have any number of candidates, but they need not wait for each other.
    return meeter->rules->has_lag && meeter->candidates.count == MOST_LAGGED_CANDIDATES
               ? meet_candidates(meeter, error)
               : TRAJDB_OK;
}

static Status gather_candidates(Meeter *meeter, Error *error) {
    const Inquiry *inquiry = meeter->inquiry;
    // Under a lag, all points of a parked track are near each other, and need not be gone through.
    const bool shuns_itself =
        meeter->rules->has_lag && !are_partners(inquiry->partners, meeter->query, meeter->query);
    const size_t count = meeter->pieces.count;
    TRY(ARRAY_RESIZE(meeter->extents, count, error));
    for (size_t i = 0; i < count; i++) {
        Extent *extent = &meeter->extents.items[i];
        *extent = extent_with_margins(meeter->pieces.items[i].extent, meeter->grid);
        for (size_t axis = 0; inquiry->no_prune && axis < TIME_AXIS; axis++) {
            extent->low[axis] = INT32_MIN;
            extent->high[axis] = INT32_MAX;
        }
    }
    meeter->candidates.count = 0;
    for (size_t first = 0; first < count; first += EXTENTS_PER_POLL) {
        if (first > 0 && pool_is_stopping(inquiry->pool, meeter->worker))
            break;
        TRY(piece_tree_find(meeter->tree, meeter->extents.items + first, MIN(count - first, EXTENTS_PER_POLL),
                            shuns_itself ? meeter->query : NO_NUMBER, add_candidate,
                            &(Gathering){meeter, first}, error));
    }
    return TRAJDB_OK;
}

Status meeter_find(Meeter *meeter, uint32_t query, Meetings *meetings, Error *error) {
    const Inquiry *inquiry = meeter->inquiry;
    meeter->query = query;
    meeter->pieces.count = 0;
    TRY(locate_track(&meeter->points, inquiry->kernels, inquiry->query_set, query, error));
    TRY(pieces_cut(inquiry->query_set, query, &meeter->points, meeter->rules, meeter->grid, &meeter->pieces,
                   error));
    meeter->encounters = encounters_start(meeter->rules, meetings);
    TRY(gather_candidates(meeter, error));
    TRY(meet_candidates(meeter, error));
    encounters_finish(&meeter->encounters);
    return TRAJDB_OK;
}

void meeter_free(Meeter *meeter) {
    located_free(&meeter->points);
    located_free(&meeter->other_points);
    ARRAY_FREE(meeter->pieces);
    ARRAY_FREE(meeter->extents);
    ARRAY_FREE(meeter->candidates);
    ARRAY_FREE(meeter->spare);
}
