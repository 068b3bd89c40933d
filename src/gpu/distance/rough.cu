// Tight bounds on distances, from their tables in float32.
#include "gpu/device_block.cuh"
#include "gpu/level.cuh"

using Real = float;
#define REAL_FUNCTION static __device__ inline
#define real_of static_cast<float>
#define real_min fminf
#define real_max fmaxf
#define real_sqrt chord_of
#define real_multiply_add fmaf

REAL_FUNCTION float real_exceeds(float value, float limit) {
    return value > limit ? 1 : 0;
}

#include "query/arithmetic/distance_rough.h"

constexpr unsigned FEWEST_ROWS = 2;
constexpr unsigned MOST_ROWS = 8;
constexpr unsigned RESIDENT_BLOCKS = 6;

REAL_FUNCTION RealPoint point_at(const Side &side, uint32_t slot) {
    const float4 offset = side.offset_at(slot);
    return {offset.x, offset.y, offset.z};
}

#include "gpu/distance/traverse.cuh"

namespace {

struct BoundKeeper {
    uint32_t *bounds; // for each pair of the list, or else as in a scan

    __device__ void keep(const CellTables &tables, uint64_t task, Pair pair, float outcome) const {
        const StatInfoTable &members = tables.members.block.stat;
        bounds[tables.pairs ? task : size_t{pair.query} * members.count + pair.member] =
            outcome == INFINITY
                ? 0
                : distance_bound(&tables.model, outcome, tables.queries.block.stat.point_count[pair.query],
                                 members.point_count[pair.member]);
    }
};

} // namespace

Status scan_distances(Gpu &gpu, const Job &job, Error *error) {
    const uint64_t count = uint64_t{gpu.queries.view.stat.count} * gpu.block->view.stat.count;
    return traverse(gpu, job, nullptr, count, BoundKeeper{gpu.bounds.items()}, error);
}

Status tighten_distances(Gpu &gpu, const Job &job, size_t count, Error *error) {
    return traverse(gpu, job, gpu.pairs.items(), count, BoundKeeper{gpu.tightened.items()}, error);
}
