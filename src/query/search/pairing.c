#include "query/search/pairing.h"

__extension__ typedef unsigned __int128 Wide;

// Goes through the queries in order.
typedef struct Walk {
    const Pairing *pairing;
    uint64_t all_points, points_left; // of the tracks, and of those after the last query
    size_t tracks_passed;
} Walk;

static uint32_t points_of(const TrackSet *set, uint32_t track) {
    return set->tracks.items[track].point_count;
}

static Walk start_walk(const Pairing *pairing) {
    return (Walk){pairing, pairing->track_points, pairing->track_points, 0};
}

static uint64_t next_point_pairs(Walk *walk, uint32_t query) {
    const Pairing *pairing = walk->pairing;
    const U32s *tracks = pairing->tracks;
    const uint64_t points = points_of(pairing->query_set, query);
    if (pairing->partners == PARTNERS_LATER) {
        while (walk->tracks_passed < tracks->count && tracks->items[walk->tracks_passed] <= query)
            walk->points_left -= points_of(pairing->set, tracks->items[walk->tracks_passed++]);
        return points * walk->points_left;
    }
    const bool meets_itself = pairing->partners == PARTNERS_OTHERS &&
                              (tracks->count == pairing->set->tracks.count || u32s_hold(tracks, query));
    return points * (walk->all_points - (meets_itself ? points : 0));
}

PairingTotals pairing_totals(const Pairing *pairing) {
    Walk walk = start_walk(pairing);
    PairingTotals totals = {0};
    for (size_t i = 0; i < pairing->queries->count; i++) {
        totals.query_points += points_of(pairing->query_set, pairing->queries->items[i]);
        totals.point_pairs += next_point_pairs(&walk, pairing->queries->items[i]);
    }
    return totals;
}

// In a self-join, later queries have fewer partners, but some of a query's cost is the same however few they
// are. So the queries are cut into twice as many ranges by their own points, and a shard takes one from each
// end.
size_t pairing_keep_shard(Pairing *pairing, uint32_t shard, uint32_t count) {
    U32s *queries = pairing->queries;
    if (count <= 1)
        return queries->count;
    const bool folds = pairing->partners == PARTNERS_LATER;
    const PairingTotals totals = pairing_totals(pairing);
    const Wide total = MAX(folds ? totals.query_points : totals.point_pairs, 1);
    const Wide ranges = folds ? 2 * (Wide)count : count;
    Walk walk = start_walk(pairing);
    Wide before = 0;
    size_t kept = 0;
    size_t in_front = 0;
    for (size_t i = 0; i < queries->count; i++) {
        const uint32_t query = queries->items[i];
        const Wide own = folds ? points_of(pairing->query_set, query) : next_point_pairs(&walk, query);
        const Wide range =
            MIN((2 * before + own) * ranges / (2 * total), ranges - 1); // that its middle lies in
        if (range == shard || (folds && range == ranges - 1 - shard))
            queries->items[kept++] = query;
        in_front += range == shard;
        before += own;
    }
    queries->count = kept;
    return in_front;
}
