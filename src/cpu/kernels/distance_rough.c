// Tight bounds on distances, from their tables in float32.
#include "cpu/vector.h"

typedef float Scalar;
typedef Floats Real;
#define REAL_FUNCTION SPECIALISED
#define real_of floats_of
#define real_min floats_min
#define real_max floats_max
#define real_sqrt floats_sqrt
#define real_multiply_add floats_multiply_add
#define real_exceeds floats_exceed
#define real_shift_in floats_shift_in
#define FAR_OFF 1e6F
enum { LANE_ROWS = 4 };
#include "query/arithmetic/distance_rough.h"

#include "cpu/kernels/traverse.h"

static uint32_t bound_pair(const CellTables *tables, Pair pair, uint32_t least_bound, unsigned worker) {
    return distance_bound(
        &tables->job->distance, traverse(tables, pair, tables->block->centre, least_bound, worker),
        tables->queries->stat.point_count[pair.query], tables->block->stat.point_count[pair.member]);
}

void VARIANT(scan_distances)(void *context, size_t first, size_t end, unsigned worker) {
    const CellTables *tables = context;
    const StatInfoTable *queries = &tables->queries->stat;
    const StatInfoTable *members = &tables->block->stat;
    for (size_t i = first; i < end; i++) {
        const Pair pair = {(uint32_t)(i % queries->count), (uint32_t)(i / queries->count)};
        if (are_partners(tables->job->partners, queries->trajectory[pair.query],
                         members->trajectory[pair.member]))
            tables->bounds[(size_t)pair.query * members->count + pair.member] =
                bound_pair(tables, pair, 0, worker);
    }
}

void VARIANT(tighten_distances)(void *context, size_t first, size_t end, unsigned worker) {
    const CellTables *tables = context;
    for (const Pair *pair = tables->pairs + first; pair < tables->pairs + end; pair++) {
        const uint32_t bound = bound_pair(tables, *pair, tables->least_bounds[pair->query], worker);
        uint32_t *kept = &tables->bounds[(size_t)pair->query * tables->block->stat.count + pair->member];
        *kept = MIN(*kept, bound);
    }
}
