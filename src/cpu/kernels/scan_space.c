// The kernels that bound scores by place alone, from points or from the balls round runs of them.
#include "cpu/kernels/nearest.h"

// The summed levels of the points in up to `vectors` vectors of the own side, each against its nearest.
SPECIALISED uint32_t nearest_levels(const StsBound *bound, const Side *own, size_t start, const Side *others,
                                    size_t vectors, bool of_runs) {
    Floats least[4];
    find_nearest(own, start, others, vectors, of_runs, least);
    int32_t levels[4 * FLOATS];
    for (size_t v = 0; v < vectors; v++) {
        if (of_runs) {
            const Floats gap =
                floats_max(least[v] - ((const Floats *)(own->at.radius + start))[v], floats_of(0));
            least[v] = gap * gap;
        }
        ((Ints *)levels)[v] = level_of(bound, least[v], floats_of(0));
    }
    uint32_t sum = 0;
    for (size_t i = 0; i < MIN(vectors * FLOATS, own->count - start); i++)
        sum += (uint32_t)levels[i] * (of_runs ? points_in_run(own, start + i) : 1);
    return sum;
}

// One half of a score's bound. It reads up to a vector past the own side, and ignores what it finds there.
SPECIALISED uint32_t directed_bound(const SpaceScan *space, unsigned worker, const Side *own,
                                    const Side *others, bool of_runs) {
    const StsBound *bound = &space->scan.bound;
    uint64_t sum = 0;
    size_t start = 0;
    for (; start + 3 * (size_t)FLOATS < own->count; start += 4 * (size_t)FLOATS) {
        const bool is_long = others->count >= LONG_TRAJECTORY || (start > 0 && start % LONG_TRAJECTORY == 0);
        if (is_long && pool_is_stopping(space->pool, worker))
            return 0;
        sum += nearest_levels(bound, own, start, others, 4, of_runs);
    }
    for (; start < own->count; start += FLOATS)
        sum += nearest_levels(bound, own, start, others, 1, of_runs);
    return half_bound(bound, sum, own->points);
}

static uint32_t pair_bound(const SpaceScan *space, unsigned worker, size_t query, const Side *member) {
    const Side asked = query_side(space, query);
    if (!space->scan.is_coarse)
        return directed_bound(space, worker, &asked, member, false) +
               directed_bound(space, worker, member, &asked, false);
    // If no run of the one is in range of the other, the same holds the other way round.
    const uint32_t half = directed_bound(space, worker, &asked, member, true);
    return half == 0 ? 0 : half + directed_bound(space, worker, member, &asked, true);
}

void VARIANT(scan_space)(void *context, size_t first, size_t end, unsigned worker) {
    const SpaceScan *space = context;
    const StatInfoTable *members = &space->scan.block->stat;
    for (size_t item = first; item < end; item++) {
        const size_t member = item / space->query_parts;
        if (members->trajectory[member] < space->scan.job->first_track)
            continue;
        const Side side = member_side(space, member, worker);
        for (size_t query = item % space->query_parts; query < space->scan.queries->stat.count;
             query += space->query_parts)
            space->scan.bounds[query * members->count + member] = pair_bound(space, worker, query, &side);
    }
}

void VARIANT(tighten_space)(void *context, size_t first, size_t end, unsigned worker) {
    const SpaceScan *space = context;
    for (const Pair *pair = space->pairs + first; pair < space->pairs + end; pair++) {
        const Side side = member_side(space, pair->member, worker);
        lower_bound(&space->scan, *pair, pair_bound(space, worker, pair->query, &side));
    }
}
