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

#include "cpu/kernels/losses.h"
#include "cpu/kernels/paths.h"

// Up to a right angle, a remoteness is a squared chord. The shortcuts know no other costs.
#define RIGHT_ANGLE_SQUARE 2.0

// Returns the largest squared chord from a point to its nearest on the other side, or any such chord that is
// above the limit. A run is done as soon as all its points are nearer than the farthest point so far.
static double farthest_nearest(const PairWork *work, Pair pair, double limit, unsigned worker) {
    Party sides[] = {party_of(work->queries, pair.query), party_of(work->block, pair.member)};
    fetch_all_balls(&sides[0], &sides[1], scratch_of(work, worker));
    double farthest = 0;
    size_t unpolled = 0;
    for (size_t side = 0; side < 2; side++) {
        const Party *own = &sides[side];
        const Party *other = &sides[1 - side];
        // The last run goes first, since the farthest point tends to lie at one of the ends.
        for (size_t turn = 0; turn < own->runs && farthest <= limit; turn++) {
            if (should_stop(work->pool, worker, other, &unpolled))
                return 0;
            OwnRun run;
            find_nearest(&run, own, turn == 0 ? own->runs - 1 : turn - 1, other, (Reach){4, farthest});
            farthest = run.is_loaded ? fmax(farthest, farthest_square(&run)) : farthest;
        }
    }
    return farthest;
}

// The losses of the rows say what is still to come after each strip, which makes the band narrow.
static double sum_within_band(const PairWork *work, Pair pair, Sides sides, double limit, unsigned worker) {
    Losses losses = losses_of(work, pair, worker);
    const size_t side = losses.sides[0].points > losses.sides[1].points ? 0 : 1;
    if (!correct_side(&losses, side, NULL, NULL))
        return INFINITY;
    double *still_to_come = losses.of_runs[side];
    for (size_t run = losses.sides[side].runs; run-- > 0;)
        still_to_come[run] = (still_to_come[run] + still_to_come[run + 1]) * (1 - 0x1p-40);
    const Limit limits = {limit < INFINITY ? limit : sum_greedily(sides), still_to_come};
    return traverse(work, sides, (Vector3){0, 0, 0}, limits, losses.spare_scratch, worker);
}

static double find_outcome(const PairWork *work, Pair pair, unsigned worker) {
    const Recurrence recurrence = work->job->distance.recurrence;
    const Sides sides = sides_of(work, pair);
    double limit = useful_limit(work, pair, sides);
    if (work->job->strategy.sifts_while_refining)
        return sum_within_band(work, pair, sides, limit, worker);
    if (goes_by_outlines(recurrence) && sides.rows.count > STRIP_ROWS) {
        Interval square = {0, INFINITY};
        if (pairs_the_ends(recurrence))
            square = enclose_worst_link(sides, limit);
        else
            square.least = square.most = farthest_nearest(work, pair, limit, worker);
        if (square.least > limit)
            return INFINITY;
        if (square.least == square.most && square.most <= RIGHT_ANGLE_SQUARE)
            return square.most;
        limit = square.most <= RIGHT_ANGLE_SQUARE ? fmin(limit, square.most) : limit;
    }
    return traverse(work, sides, (Vector3){0, 0, 0}, (Limit){limit, NULL}, scratch_of(work, worker), worker);
}

void VARIANT(refine_distances)(void *context, size_t first, size_t end, unsigned worker) {
    const PairWork *work = context;
    for (size_t i = first; i < end; i++)
        work->sums[i] = (PairSums){.outcome = find_outcome(work, work->pairs[i], worker)};
}
