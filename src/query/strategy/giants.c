#include "query/strategy/giants.h"

enum {
    // A long track has so many points, and so many times the points of the median track. For that, the median
    // is rounded down to a power of two.
    LEAST_GIANT_POINTS = 1 << 14,
    GIANT_TIMES = 256,
    // It also has at least this share of all points, since a stored giant costs each batch a round of its
    // own.
    MOST_GIANTS = 64,
    // One query with so many points keeps a device busy by itself, if its pairs can be shared out.
    BUSY_QUERY_POINTS = 1 << 16,
};

LongTracks find_long_tracks(const TrackSet *set, uint64_t points) {
    enum { ORDERS = 32 };
    size_t of_order[ORDERS] = {0};
    LongTracks found = {0};
    for (size_t i = 0; i < set->tracks.count; i++) {
        of_order[ORDERS - 1 - __builtin_clz(set->tracks.items[i].point_count)]++;
        found.most_points = MAX(found.most_points, set->tracks.items[i].point_count);
    }
    size_t median_order = 0;
    for (size_t shorter = of_order[0]; 2 * shorter < set->tracks.count;)
        shorter += of_order[++median_order];
    const size_t least =
        MAX(MAX((size_t)GIANT_TIMES << median_order, LEAST_GIANT_POINTS), points / MOST_GIANTS);
    for (size_t i = 0; found.most_points >= least && i < set->tracks.count; i++)
        found.count += set->tracks.items[i].point_count >= least;
    found.least_points = found.count > 0 ? least : 0;
    return found;
}

GiantRule giant_rule(LongTracks long_tracks, const Measure *measure) {
    const size_t points = long_tracks.least_points;
    if (!is_distance(measure))
        return (GiantRule){points, points > 0 ? MIN(points, BUSY_QUERY_POINTS) : BUSY_QUERY_POINTS};
    // One thread or warp fills a whole cell table. The table of two giants would leave all the others idle,
    // so several long tracks stay in ordinary blocks, where their tables are filled side by side.
    return long_tracks.count > 1 ? (GiantRule){0, 0} : (GiantRule){points, points};
}
