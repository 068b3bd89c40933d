// The outcomes of distances' tables in float64.
#include "gpu/device_block.cuh"
#include "query/arithmetic/scalar_real.h"

#include "query/arithmetic/distance_exact.h"

constexpr unsigned FEWEST_ROWS = 2;
constexpr unsigned MOST_ROWS = 4;
constexpr unsigned RESIDENT_BLOCKS = 4;

static __device__ RealPoint point_at(const Side &side, uint32_t slot) {
    const uint32_t place = side.block.slot_place[slot];
    return {side.block.x[place], side.block.y[place], side.block.z[place]};
}

#include "gpu/distance/traverse.cuh"

namespace {

struct OutcomeKeeper {
    PairSums *sums;

    __device__ void keep(const CellTables & /*tables*/, uint64_t task, Pair /*pair*/, double outcome) const {
        sums[task].outcome = outcome;
        sums[task].member = 0;
    }
};

} // namespace

Status refine_distances(Gpu &gpu, const Job &job, size_t count, Error *error) {
    TRY(gpu.sums.reserve(count, error));
    return traverse(gpu, job, gpu.pairs.items(), count, OutcomeKeeper{gpu.sums.items()}, error);
}
