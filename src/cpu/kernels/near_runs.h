// Finds each point's nearest on the other side of a pair, in float64. A side is taken a run at a time, and
// meets only those runs of the other side whose balls are within its reach.
//
// The including file first defines `Real` as Doubles, and includes query/arithmetic/exact_angle.h.
#pragma once

#include "base/array.h"
#include "cpu/kernels/tasks.h"

enum {
    RUN_VECTORS = RUN_POINTS / DOUBLES,
    BALLS_AT_ONCE = 64,
    POINTS_AT_ONCE = 64,
    RUN_PAIRS_PER_POLL = 1 << 16,
};

// One trajectory of a pair. Its balls are repeated up to a whole vector.
typedef struct Party {
    const Block *block;
    uint32_t index;
    const uint32_t *places;
    size_t points, runs;
    double *x, *y, *z, *radius;
} Party;

typedef struct OwnRun {
    bool is_loaded;
    RealPoint points[RUN_VECTORS];
    Doubles least[RUN_VECTORS]; // squared chords
} OwnRun;

static inline Party party_of(const Block *block, uint32_t index) {
    const uint32_t points = block->stat.length[index];
    return (Party){.block = block,
                   .index = index,
                   .places = block->slot_place + block->stat.first_slot[index],
                   .points = points,
                   .runs = runs_for(points)};
}

// Returns the rest of the scratch.
static inline double *fetch_balls(Party *party, double *scratch) {
    const Block *block = party->block;
    const size_t count = round_up(party->runs, DOUBLES);
    party->x = scratch;
    party->y = scratch + count;
    party->z = scratch + 2 * count;
    party->radius = scratch + 3 * count;
    for (size_t run = 0, slot = block->runs.first_slot[party->index]; run < count; run++, slot++) {
        party->x[run] = block->x[block->runs.centre[slot]];
        party->y[run] = block->y[block->runs.centre[slot]];
        party->z[run] = block->z[block->runs.centre[slot]];
        party->radius[run] = block->runs.radius[slot];
    }
    return scratch + 4 * count;
}

static inline void load_run(OwnRun *run, const Party *own, size_t number, double range) {
    for (size_t i = 0; i < RUN_POINTS; i++) {
        const Vector3 place =
            place_at(own->block, own->places[MIN(number * RUN_POINTS + i, own->points - 1)]);
        run->points[i / DOUBLES].x[i % DOUBLES] = place.x;
        run->points[i / DOUBLES].y[i % DOUBLES] = place.y;
        run->points[i / DOUBLES].z[i % DOUBLES] = place.z;
        run->least[i / DOUBLES][i % DOUBLES] = range * range;
    }
    run->is_loaded = true;
}

static inline Doubles squares_to(RealPoint points, Vector3 point) {
    return exact_square(points.x - point.x, points.y - point.y, points.z - point.z);
}

static inline void meet_points(OwnRun *run, const Party *other, size_t first, size_t end) {
    OwnRun held = *run;
    for (size_t j = first; j < end; j++) {
        const Vector3 there = place_at(other->block, other->places[j]);
        UNROLLED
        for (size_t v = 0; v < RUN_VECTORS; v++)
            held.least[v] = doubles_min(held.least[v], squares_to(held.points[v], there));
    }
    memcpy(run->least, held.least, sizeof held.least);
}

// Returns the rest of the scratch. Without runs in order, every point meets every point of the other side.
static inline double *fetch_all_balls(Party *a, Party *b, double *scratch) {
    const bool have_balls = a->block->runs.is_in_order && b->block->runs.is_in_order;
    return have_balls ? fetch_balls(b, fetch_balls(a, scratch)) : scratch;
}

static inline size_t points_in_run(const Party *party, size_t number) {
    return MIN(party->points - number * RUN_POINTS, RUN_POINTS);
}

static inline Vector3 centre_of(const Party *party, size_t number) {
    return (Vector3){party->x[number], party->y[number], party->z[number]};
}

static inline RealPoint centres_from(const Party *party, size_t first) {
    return (RealPoint){*(Doubles *)(party->x + first), *(Doubles *)(party->y + first),
                       *(Doubles *)(party->z + first)};
}

static inline double least_lane(Doubles values) {
    double least = values[0];
    for (size_t i = 1; i < DOUBLES; i++)
        least = MIN(least, values[i]);
    return least;
}

// The largest of the run's least squared chords.
static inline double farthest_square(const OwnRun *run) {
    Doubles largest = run->least[0];
    for (size_t v = 1; v < RUN_VECTORS; v++)
        largest = doubles_max(largest, run->least[v]);
    return -least_lane(-largest);
}

// Tells whether a ball could hold a nearer point for any point of the run. It has the margins of
// run_is_in_reach.
static inline bool could_be_nearer(const OwnRun *run, const Doubles *chords, Vector3 centre, double radius) {
    Doubles lead = {0};
    UNROLLED
    for (size_t v = 0; v < RUN_VECTORS; v++) {
        const Doubles most = (chords[v] + radius) * (1 + 0x1p-16) + 1e-15;
        lead = doubles_max(lead, most * most - squares_to(run->points[v], centre));
    }
    return any_double_exceeds(lead, 0);
}

// How far a search for the nearest points has to go.
typedef struct Reach {
    double range;  // a chord; a point with nothing nearer gets its square
    double enough; // a squared chord; the search may end once no point's nearest is farther
} Reach;

// Fills the run's least squared chords. The run is loaded only if it meets a point; otherwise no point is
// within the range, or all are near enough.
static inline void find_nearest(OwnRun *run, const Party *own, size_t number, const Party *other,
                                Reach limits) {
    run->is_loaded = false;
    if (!own->radius) {
        load_run(run, own, number, limits.range);
        for (size_t first = 0; first < other->points && farthest_square(run) > limits.enough;
             first += POINTS_AT_ONCE)
            meet_points(run, other, first, MIN(first + POINTS_AT_ONCE, other->points));
        return;
    }
    const Vector3 centre = centre_of(own, number);
    const double radius = own->radius[number];
    double reach = limits.range;
    Doubles chords[RUN_VECTORS] = {{0}};
    for (size_t first = 0; first < other->runs; first += BALLS_AT_ONCE) {
        const size_t count = MIN(other->runs - first, BALLS_AT_ONCE);
        double squares[BALLS_AT_ONCE];
        Doubles least = doubles_of(INFINITY);
        for (size_t i = 0; i < count; i += DOUBLES) {
            *(Doubles *)(squares + i) = squares_to(centres_from(other, first + i), centre);
            least = doubles_min(least, *(Doubles *)(squares + i));
        }
        // A centre is a point too, so the nearest centre limits the reach.
        const double nearest = least_lane(least);
        reach = MIN(reach, sqrt(nearest) + radius);
        if (reach * reach * (1 + 0x1p-16) + 1e-15 * reach < limits.enough) {
            run->is_loaded = false;
            return;
        }
        // The nearest ball goes first, since its points rule out most of the other balls.
        size_t i = 0;
        while (i + 1 < count && squares[i] != nearest)
            i++;
        for (size_t left = count; left > 0; left--, i = i + 1 < count ? i + 1 : 0) {
            const size_t ball = first + i;
            if (!run_is_in_reach((float)squares[i], (float)reach, (float)(radius + other->radius[ball])))
                continue;
            if (!run->is_loaded)
                load_run(run, own, number, limits.range);
            else if (!could_be_nearer(run, chords, centre_of(other, ball), other->radius[ball]))
                continue;
            meet_points(run, other, ball * RUN_POINTS, ball * RUN_POINTS + points_in_run(other, ball));
            if (limits.enough > 0 && farthest_square(run) <= limits.enough)
                return;
            for (size_t v = 0; v < RUN_VECTORS; v++)
                chords[v] = doubles_sqrt(run->least[v]);
        }
    }
}

// For a loop over the own side's runs to call once for each. `unpolled` starts at 0.
static inline bool should_stop(Pool *pool, unsigned worker, const Party *other, size_t *unpolled) {
    if ((*unpolled += other->runs) <= RUN_PAIRS_PER_POLL)
        return false;
    *unpolled = 0;
    return pool_is_stopping(pool, worker);
}
