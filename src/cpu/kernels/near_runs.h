// Finds each point's nearest on the other side of a pair, in float64. A side is taken a run at a time, and
// meets only those runs of the other side whose balls are within its reach. A long side also has a ball round
// each leg, which is some consecutive runs, so that far legs are passed over whole.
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

// The last ball is repeated up to a whole vector. Each centre is one of the points in its ball.
typedef struct Balls {
    size_t count;
    double *x, *y, *z, *radius;
} Balls;

// One trajectory of a pair.
typedef struct Party {
    const Block *block;
    uint32_t index;
    const uint32_t *places;
    size_t points, runs;
    Balls balls, legs; // it has no legs unless it has more than BALLS_AT_ONCE runs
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

static inline Vector3 centre_of(const Balls *balls, size_t number) {
    return (Vector3){balls->x[number], balls->y[number], balls->z[number]};
}

static inline void set_ball(const Balls *balls, size_t number, Vector3 centre, double radius) {
    balls->x[number] = centre.x;
    balls->y[number] = centre.y;
    balls->z[number] = centre.z;
    balls->radius[number] = radius;
}

static inline Balls balls_in(double **scratch, size_t count) {
    const size_t room = round_up(count, DOUBLES);
    double *start = *scratch;
    *scratch += 4 * room;
    return (Balls){count, start, start + room, start + 2 * room, start + 3 * room};
}

static inline void enclose_legs(const Party *party) {
    for (size_t leg = 0; leg < round_up(party->legs.count, DOUBLES); leg++) {
        const size_t first = MIN(leg, party->legs.count - 1) * LEG_RUNS;
        const size_t end = MIN(first + LEG_RUNS, party->runs);
        const Vector3 centre = centre_of(&party->balls, (first + end) / 2);
        double radius = 0;
        for (size_t run = first; run < end; run++) {
            const double apart =
                sqrt(vector_square(vector_difference(centre_of(&party->balls, run), centre)));
            radius = MAX(radius, apart + party->balls.radius[run]);
        }
        set_ball(&party->legs, leg, centre, radius * (1 + 0x1p-17));
    }
}

// Returns the rest of the scratch.
static inline double *fetch_balls(Party *party, double *scratch) {
    const Block *block = party->block;
    party->balls = balls_in(&scratch, party->runs);
    for (size_t run = 0, slot = block->runs.first_slot[party->index]; run < round_up(party->runs, DOUBLES);
         run++, slot++)
        set_ball(&party->balls, run, place_at(block, block->runs.centre[slot]), block->runs.radius[slot]);
    if (party->runs > BALLS_AT_ONCE) {
        party->legs = balls_in(&scratch, divide_up(party->runs, LEG_RUNS));
        enclose_legs(party);
    }
    return scratch;
}

static inline void load_run(OwnRun *run, const Party *own, size_t number, double range) {
    // Each vector is put together in registers, since loading it after the stores of its lanes would stall.
    for (size_t v = 0; v < RUN_VECTORS; v++) {
        RealPoint points = {0};
        UNROLLED
        for (size_t i = 0; i < DOUBLES; i++) {
            const size_t point = MIN(number * RUN_POINTS + v * DOUBLES + i, own->points - 1);
            const Vector3 place = place_at(own->block, own->places[point]);
            points.x[i] = place.x;
            points.y[i] = place.y;
            points.z[i] = place.z;
        }
        run->points[v] = points;
        run->least[v] = doubles_of(range * range);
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

static inline RealPoint centres_from(const Balls *balls, size_t first) {
    return (RealPoint){*(Doubles *)(balls->x + first), *(Doubles *)(balls->y + first),
                       *(Doubles *)(balls->z + first)};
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

// The squares of some sums of a reach and radii, with the margins of run_is_in_reach.
static inline Doubles square_of_reach(Doubles sums) {
    const Doubles most = sums * (1 + 0x1p-16) + 1e-15;
    return most * most;
}

// Tells whether a ball could hold a nearer point for any point of the run.
static inline bool could_be_nearer(const OwnRun *run, const Doubles *chords, Vector3 centre, double radius) {
    Doubles lead = {0};
    UNROLLED
    for (size_t v = 0; v < RUN_VECTORS; v++)
        lead = doubles_max(lead, square_of_reach(chords[v] + radius) - squares_to(run->points[v], centre));
    return any_double_exceeds(lead, 0);
}

// How far a search for the nearest points has to go.
typedef struct Reach {
    double range;  // a chord; a point with nothing nearer gets its square
    double enough; // a squared chord; the search may end once no point's nearest is farther
} Reach;

// The search for the nearest points of one run.
typedef struct NearSearch {
    OwnRun *run;
    const Party *own, *other;
    size_t number;
    Reach limits;
    Vector3 centre;
    double radius, reach;
    Doubles chords[RUN_VECTORS]; // the roots of the run's least squares, once it is loaded
} NearSearch;

// Meets some consecutive runs of the other side, at most BALLS_AT_ONCE. Returns false if the search is over.
SPECIALISED bool meet_runs(NearSearch *search, size_t first, size_t count) {
    OwnRun *run = search->run;
    const Party *other = search->other;
    const Balls *balls = &other->balls;
    double squares[BALLS_AT_ONCE];
    Doubles least = doubles_of(INFINITY);
    for (size_t i = 0; i < count; i += DOUBLES) {
        *(Doubles *)(squares + i) = squares_to(centres_from(balls, first + i), search->centre);
        least = doubles_min(least, *(Doubles *)(squares + i));
    }
    // A centre is a point too, so the nearest centre limits the reach.
    const double nearest = least_lane(least);
    const double reach = search->reach = MIN(search->reach, sqrt(nearest) + search->radius);
    if (reach * reach * (1 + 0x1p-16) + 1e-15 * reach < search->limits.enough) {
        run->is_loaded = false;
        return false;
    }
    uint64_t farther = 0;
    uint64_t left = 0; // the balls in reach that have yet to be met
    for (size_t i = 0; i < count; i += DOUBLES) {
        const Doubles radii = search->radius + *(Doubles *)(balls->radius + first + i);
        farther |= lanes_exceeding(*(Doubles *)(squares + i), doubles_of(nearest)) << i;
        const uint64_t lanes = (1U << MIN(count - i, DOUBLES)) - 1;
        left |= (lanes & ~lanes_exceeding(*(Doubles *)(squares + i), square_of_reach(reach + radii))) << i;
    }
    // The nearest ball goes first, since its points rule out most of the other balls.
    const uint64_t from_nearest = UINT64_MAX << __builtin_ctzll(~farther);
    while (left != 0) {
        const unsigned i = (unsigned)__builtin_ctzll((left & from_nearest) != 0 ? left & from_nearest : left);
        const size_t ball = first + i;
        left ^= (uint64_t)1 << i;
        if (!run->is_loaded)
            load_run(run, search->own, search->number, search->limits.range);
        else if (!could_be_nearer(run, search->chords, centre_of(balls, ball), balls->radius[ball]))
            continue;
        meet_points(run, other, ball * RUN_POINTS, ball * RUN_POINTS + points_in_run(other, ball));
        if (search->limits.enough > 0 && farthest_square(run) <= search->limits.enough)
            return false;
        for (size_t v = 0; v < RUN_VECTORS; v++)
            search->chords[v] = doubles_sqrt(run->least[v]);
    }
    return true;
}

static inline size_t nearest_ball(const Balls *balls, Vector3 point) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t first = 0; first < balls->count; first += DOUBLES) {
        const Doubles squares = squares_to(centres_from(balls, first), point);
        if (any_double_exceeds(-squares, -least)) {
            least = least_lane(squares);
            best = first + (size_t)__builtin_ctzll(~lanes_exceeding(squares, doubles_of(least)));
        }
    }
    return best;
}

static inline bool meet_leg(NearSearch *search, size_t leg) {
    return meet_runs(search, leg * LEG_RUNS, MIN(search->other->runs - leg * LEG_RUNS, LEG_RUNS));
}

// The nearest leg goes first, as the nearest run does within a leg.
static inline void meet_legs(NearSearch *search) {
    const Balls *legs = &search->other->legs;
    const size_t nearest = nearest_ball(legs, search->centre);
    if (!meet_leg(search, nearest))
        return;
    for (size_t first = 0; first < legs->count; first += DOUBLES) {
        const Doubles leads =
            square_of_reach(search->reach + search->radius + *(Doubles *)(legs->radius + first)) -
            squares_to(centres_from(legs, first), search->centre);
        for (size_t leg = first; any_double_exceeds(leads, 0) && leg < MIN(first + DOUBLES, legs->count);
             leg++) {
            const bool is_wanted =
                leads[leg - first] > 0 && leg != nearest &&
                (!search->run->is_loaded ||
                 could_be_nearer(search->run, search->chords, centre_of(legs, leg), legs->radius[leg]));
            if (is_wanted && !meet_leg(search, leg))
                return;
        }
    }
}

// Fills the run's least squared chords. The run is loaded only if it meets a point; otherwise no point is
// within the range, or all are near enough.
static inline void find_nearest(OwnRun *run, const Party *own, size_t number, const Party *other,
                                Reach limits) {
    run->is_loaded = false;
    if (own->balls.count == 0) {
        load_run(run, own, number, limits.range);
        for (size_t first = 0; first < other->points && farthest_square(run) > limits.enough;
             first += POINTS_AT_ONCE)
            meet_points(run, other, first, MIN(first + POINTS_AT_ONCE, other->points));
        return;
    }
    NearSearch search = {
        run,          own,  other, number, limits, centre_of(&own->balls, number), own->balls.radius[number],
        limits.range, {{0}}};
    if (other->legs.count > 0)
        meet_legs(&search);
    else
        meet_runs(&search, 0, other->runs);
}

// For a loop over the own side's runs to call once for each. `unpolled` starts at 0.
static inline bool should_stop(Pool *pool, unsigned worker, const Party *other, size_t *unpolled) {
    if ((*unpolled += other->runs) <= RUN_PAIRS_PER_POLL)
        return false;
    *unpolled = 0;
    return pool_is_stopping(pool, worker);
}
