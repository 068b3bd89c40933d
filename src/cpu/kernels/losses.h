// A point's loss is the least that it adds to a distance's outcome, or under sts 1 less its closeness. Both
// follow from the chord to its nearest point on the other side.
//
// The gaps between balls give a first estimate of each run's loss. The true losses are then put in run by
// run, so that a pair that is out of the running is given up early.
#pragma once

#include "cpu/kernels/near_runs.h"

// Against a side with more legs, the estimates come from the legs, since the runs would take too long.
enum { MOST_FINE_LEGS = 16 };

typedef struct Losses {
    const PairWork *work;
    unsigned worker;
    uint32_t least_bound;
    Party sides[2];     // the query and the member
    double *of_runs[2]; // lower limits
    double sums[2];
    double *spare_scratch;
} Losses;

// Every term of the series for an arc is positive, so its first three are a lower limit.
static inline Doubles losses_at(const Job *job, Doubles chords) {
    const Doubles zero = {0};
    if (is_distance(job->measure))
        return counts_matches(job->distance.recurrence)
                   ? doubles_exceed(chords, zero + job->distance.eps_chord)
                   : chords;
    const Doubles squares = chords * chords;
    const Doubles arcs = chords * (1.0 + squares * (1.0 / 24 + squares * (3.0 / 640)));
    return doubles_min(arcs * job->model.exact.loss_per_radian, zero + 1.0);
}

// From this chord on, the loss grows no more.
static inline double range_of(const Job *job) {
    if (!is_distance(job->measure))
        return job->model.exact.range;
    return counts_matches(job->distance.recurrence) ? job->distance.eps_chord * (1 + 0x1p-20) : 4;
}

static inline uint32_t bound_so_far(const Losses *losses) {
    const Job *job = losses->work->job;
    const uint32_t points[] = {(uint32_t)losses->sides[0].points, (uint32_t)losses->sides[1].points};
    const double *sums = losses->sums;
    if (is_distance(job->measure))
        return bound_of_sides(&job->distance, (SideLimit){(float)sums[0], points[0]},
                              (SideLimit){(float)sums[1], points[1]});
    const double halves = 2 - sums[0] / points[0] - sums[1] / points[1];
    // The last term covers the rounding of the sums, and of the points' similarities in the score.
    return (uint32_t)((job->model.exact.alpha * halves + 0x1p-26) * (1 << BOUND_FRACTION_BITS));
}

// A vector takes several of the own runs, against one ball of the other side after another.
static inline void estimate_side(Losses *losses, size_t side) {
    const Party *own = &losses->sides[side];
    const Party *other = &losses->sides[1 - side];
    const Balls *balls = other->legs.count > MOST_FINE_LEGS ? &other->legs : &other->balls;
    size_t unpolled = 0;
    for (size_t first = 0;
         first < own->runs && !should_stop(losses->work->pool, losses->worker, other, &unpolled);
         first += DOUBLES) {
        const RealPoint centres = centres_from(&own->balls, first);
        Doubles least = doubles_of(INFINITY);
        for (size_t ball = 0; ball < balls->count; ball++)
            least = doubles_min(least, doubles_sqrt(squares_to(centres, centre_of(balls, ball))) -
                                           balls->radius[ball]);
        const Doubles gaps =
            doubles_max(least - *(Doubles *)(own->balls.radius + first) - 1e-15, (Doubles){0});
        const Doubles each = losses_at(losses->work->job, gaps);
        for (size_t run = first; run < MIN(first + DOUBLES, own->runs); run++)
            losses->sums[side] += losses->of_runs[side][run] =
                each[run - first] * (double)points_in_run(own, run);
    }
}

// With a least bound to fall short of, the losses start as estimates, and otherwise as 0.
static inline Losses losses_of(const PairWork *work, Pair pair, unsigned worker) {
    Losses losses = {.work = work,
                     .worker = worker,
                     .least_bound = least_bound_of(work, pair),
                     .sides = {party_of(work->queries, pair.query), party_of(work->block, pair.member)}};
    Party *sides = losses.sides;
    // Each side has an entry to spare, for its sums from the end.
    losses.of_runs[0] = fetch_all_balls(&sides[0], &sides[1], scratch_of(work, worker));
    losses.of_runs[1] = losses.of_runs[0] + sides[0].runs + 1;
    losses.spare_scratch = losses.of_runs[1] + sides[1].runs + 1;
    memset(losses.of_runs[0], 0, (sides[0].runs + sides[1].runs + 2) * sizeof(double));
    const bool estimates = sides[0].balls.count > 0 && losses.least_bound > 0;
    for (size_t side = 0; estimates && side < 2 && bound_so_far(&losses) >= losses.least_bound; side++)
        estimate_side(&losses, side);
    return losses;
}

// Is shown each run that has met a point, with its least squared chords.
typedef void (*RunVisitor)(void *context, const Party *own, size_t number, const OwnRun *run);

// Puts in the true losses of one side. `visit` may be NULL. Returns false once the bound has fallen short.
static inline bool correct_side(Losses *losses, size_t side, RunVisitor visit, void *context) {
    const Job *job = losses->work->job;
    const Party *own = &losses->sides[side];
    const Party *other = &losses->sides[1 - side];
    const double range = range_of(job);
    const double most_loss = losses_at(job, doubles_of(range))[0];
    size_t unpolled = 0;
    // The runs at the two ends go first, since those are where two trajectories tend to differ.
    for (size_t turn = 0; turn < own->runs; turn++) {
        const size_t number = turn % 2 == 0 ? turn / 2 : own->runs - 1 - turn / 2;
        const size_t count = points_in_run(own, number);
        double *of_run = &losses->of_runs[side][number];
        if (*of_run >= most_loss * (double)count)
            continue;
        if (bound_so_far(losses) < losses->least_bound ||
            should_stop(losses->work->pool, losses->worker, other, &unpolled))
            return false;
        OwnRun run;
        find_nearest(&run, own, number, other, (Reach){range, 0});
        if (visit && run.is_loaded)
            visit(context, own, number, &run);
        double each[RUN_POINTS];
        for (size_t v = 0; v < RUN_VECTORS; v++)
            ((Doubles *)each)[v] =
                losses_at(job, run.is_loaded ? doubles_sqrt(run.least[v]) : doubles_of(range));
        double loss = 0;
        for (size_t i = 0; i < count; i++)
            loss += each[i];
        losses->sums[side] += loss - *of_run;
        *of_run = loss;
    }
    return bound_so_far(losses) >= losses->least_bound;
}
