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

static uint32_t bound_pair(const PairWork *work, Pair pair, unsigned worker) {
    const Sides sides = sides_of(work, pair);
    const float outcome =
        traverse(work, sides, work->block->centre, (Limit){useful_limit(work, pair, sides), NULL},
                 scratch_of(work, worker), worker);
    return outcome == INFINITY
               ? 0
               : distance_bound(&work->job->distance, outcome, sides.rows.count, sides.columns.count);
}

void VARIANT(scan_distances)(void *context, size_t first, size_t end, unsigned worker) {
    const PairWork *work = context;
    const StatInfoTable *queries = &work->queries->stat;
    const StatInfoTable *members = &work->block->stat;
    for (size_t i = first; i < end; i++) {
        const Pair pair = {(uint32_t)(i % queries->count), (uint32_t)(i / queries->count)};
        if (are_partners(work->job->partners, queries->trajectory[pair.query],
                         members->trajectory[pair.member]))
            work->bounds[(size_t)pair.query * members->count + pair.member] = bound_pair(work, pair, worker);
    }
}

void VARIANT(tighten_distances)(void *context, size_t first, size_t end, unsigned worker) {
    const PairWork *work = context;
    for (size_t i = first; i < end; i++)
        work->bounds[i] = bound_pair(work, work->pairs[i], worker);
}
