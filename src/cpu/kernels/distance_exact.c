// The outcomes of distances' tables in float64.
#include "cpu/vector.h"

typedef double Scalar;
typedef Doubles Real;
#define REAL_FUNCTION SPECIALISED
#define real_min doubles_min
#define real_max doubles_max
#define real_sqrt doubles_sqrt
#define real_exceeds doubles_exceed
#define real_any_exceeds any_double_exceeds
#define real_choose doubles_choose
#define real_shift_in doubles_shift_in
#define FAR_OFF 1e30
enum { LANE_ROWS = 4 };
#include "query/arithmetic/distance_exact.h"

#include "cpu/kernels/traverse.h"

void VARIANT(refine_distances)(void *context, size_t first, size_t end, unsigned worker) {
    const CellTables *tables = context;
    for (size_t i = first; i < end; i++)
        tables->sums[i] =
            (PairSums){.outcome = traverse(tables, tables->pairs[i], (Vector3){0, 0, 0}, 0, worker)};
}
