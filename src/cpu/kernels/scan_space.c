// The kernels that bound scores by place alone, in float32.
#include "base/hash_index.h"
#include "cpu/kernels/level.h"
#include "cpu/kernels/tasks.h"

enum { LONG_TRAJECTORY = 2048 }; // a pair with one such can take long enough to want interrupting

// One trajectory's points.
typedef struct Side {
    Offsets at;
    uint32_t count;
} Side;

static Side member_side(const SpaceScan *space, size_t member, unsigned worker) {
    const Block *block = space->scan.block;
    float *scratch = space->scratch + 3 * space->column_length * worker;
    const Side side = {{scratch, scratch + space->column_length, scratch + 2 * space->column_length},
                       block->stat.point_count[member]};
    offsets_fill(side.at, block, block->stat.first_slot[member], round_up(side.count, FLOATS), block->centre);
    return side;
}

static Side query_side(const SpaceScan *space, size_t query) {
    const size_t slot = space->scan.queries->stat.first_slot[query];
    const Offsets all = space->queries;
    return (Side){{all.x + slot, all.y + slot, all.z + slot}, space->scan.queries->stat.point_count[query]};
}

// The summed levels of the points in up to `vectors` vectors of the own side, each against its nearest.
SPECIALISED uint32_t nearest_levels(const StsBound *bound, const Side *own, size_t start, const Side *others,
                                    size_t vectors) {
    const Floats *x = (const Floats *)(own->at.x + start);
    const Floats *y = (const Floats *)(own->at.y + start);
    const Floats *z = (const Floats *)(own->at.z + start);
    const Offsets at = others->at;
    Floats least[4];
    for (size_t v = 0; v < vectors; v++)
        least[v] = floats_of(INFINITY);
    for (size_t j = 0; j < others->count; j++)
        for (size_t v = 0; v < vectors; v++)
            least[v] = floats_min(least[v], chord_squared(x[v] - at.x[j], y[v] - at.y[j], z[v] - at.z[j]));
    int32_t levels[4 * FLOATS];
    for (size_t v = 0; v < vectors; v++)
        ((Ints *)levels)[v] = level_of(bound, least[v], floats_of(0));
    uint32_t sum = 0;
    for (size_t i = 0; i < MIN(vectors * FLOATS, own->count - start); i++)
        sum += (uint32_t)levels[i];
    return sum;
}

// One half of a score's bound. It reads up to a vector past the own side, and ignores what it finds there.
static uint32_t directed_bound(const SpaceScan *space, unsigned worker, const Side *own, const Side *others) {
    const StsBound *bound = &space->scan.bound;
    uint64_t sum = 0;
    size_t start = 0;
    for (; start + 3 * (size_t)FLOATS < own->count; start += 4 * (size_t)FLOATS) {
        const bool is_long = others->count >= LONG_TRAJECTORY || (start > 0 && start % LONG_TRAJECTORY == 0);
        if (is_long && pool_is_stopping(space->pool, worker))
            return 0;
        sum += nearest_levels(bound, own, start, others, 4);
    }
    for (; start < own->count; start += FLOATS)
        sum += nearest_levels(bound, own, start, others, 1);
    return half_bound(bound, sum, own->count);
}

static uint32_t pair_bound(const SpaceScan *space, unsigned worker, size_t query, const Side *member) {
    const Side asked = query_side(space, query);
    return directed_bound(space, worker, &asked, member) + directed_bound(space, worker, member, &asked);
}

void VARIANT(scan_space)(void *context, size_t first, size_t end, unsigned worker) {
    const SpaceScan *space = context;
    const StatInfoTable *members = &space->scan.block->stat;
    for (size_t item = first; item < end; item++) {
        const size_t member = item / space->query_parts;
        if (members->trajectory[member] < space->scan.job->first_track ||
            members->trajectory[member] == NO_NUMBER)
            continue;
        const Side side = member_side(space, member, worker);
        for (size_t query = item % space->query_parts; query < space->scan.queries->stat.count;
             query += space->query_parts)
            space->scan.bounds[query * members->count + member] = pair_bound(space, worker, query, &side);
    }
}

void VARIANT(tighten_space)(void *context, size_t first, size_t end, unsigned worker) {
    const SpaceScan *space = context;
    for (size_t i = first; i < end; i++) {
        const Side side = member_side(space, space->pairs[i].member, worker);
        space->scan.bounds[i] = pair_bound(space, worker, space->pairs[i].query, &side);
    }
}
