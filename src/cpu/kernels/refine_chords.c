// The float64 kernel for a model in which a point's best match is its nearest. Each side is taken a run at a
// time, and meets only those runs of the other whose balls are within its reach.
#include "cpu/kernels/refine.h"

enum {
    RUN_VECTORS = RUN_POINTS / DOUBLES,
    BALLS_AT_ONCE = 64,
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

static Party party_of(const Block *block, uint32_t index) {
    const uint32_t points = block->stat.length[index];
    return (Party){.block = block,
                   .index = index,
                   .places = block->slot_place + block->stat.first_slot[index],
                   .points = points,
                   .runs = runs_for(points)};
}

// Returns the rest of the scratch.
static double *fetch_balls(Party *party, double *scratch) {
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

static void load_run(OwnRun *run, const Party *own, size_t number, double range) {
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

static void meet_points(OwnRun *run, const Party *other, size_t first, size_t end) {
    OwnRun held = *run;
    for (size_t j = first; j < end; j++) {
        const Vector3 there = place_at(other->block, other->places[j]);
        UNROLLED
        for (size_t v = 0; v < RUN_VECTORS; v++)
            held.least[v] = doubles_min(held.least[v], exact_chord_squared(held.points[v], there));
    }
    memcpy(run->least, held.least, sizeof held.least);
}

// Fills the squared chords from a point to so many centres, and returns the least.
static double measure_centres(const Party *other, size_t first, size_t count, Vector3 point,
                              double *squares) {
    Doubles least = INFINITY - (Doubles){0};
    for (size_t i = 0; i < count; i += DOUBLES) {
        const RealPoint centres = {*(Doubles *)(other->x + first + i), *(Doubles *)(other->y + first + i),
                                   *(Doubles *)(other->z + first + i)};
        *(Doubles *)(squares + i) = exact_chord_squared(centres, point);
        least = doubles_min(least, *(Doubles *)(squares + i));
    }
    double lowest = least[0];
    for (size_t i = 1; i < DOUBLES; i++)
        lowest = MIN(lowest, least[i]);
    return lowest;
}

// The run is loaded only if it meets a point. A centre is a point too, so the nearest one limits the reach.
static void meet_near_runs(OwnRun *run, const Party *own, size_t number, const Party *other, double range) {
    const Vector3 centre = {own->x[number], own->y[number], own->z[number]};
    const double radius = own->radius[number];
    double reach = range;
    for (size_t first = 0; first < other->runs; first += BALLS_AT_ONCE) {
        const size_t count = MIN(other->runs - first, BALLS_AT_ONCE);
        double squares[BALLS_AT_ONCE];
        const double nearest = sqrt(measure_centres(other, first, count, centre, squares));
        reach = MIN(reach, nearest + radius);
        for (size_t i = 0; i < count; i++) {
            if (!run_is_in_reach((float)squares[i], (float)reach, (float)(radius + other->radius[first + i])))
                continue;
            if (!run->is_loaded)
                load_run(run, own, number, range);
            meet_points(run, other, (first + i) * RUN_POINTS,
                        MIN((first + i + 1) * RUN_POINTS, other->points));
        }
    }
}

static uint64_t sum_side(const Refining *refining, const Party *own, const Party *other, size_t part,
                         unsigned worker) {
    const StsExact *model = &refining->model.exact;
    uint64_t sum = 0;
    size_t unpolled = 0;
    for (size_t number = own->runs * part / refining->parts;
         number < own->runs * (part + 1) / refining->parts; number++) {
        if ((unpolled += other->runs) > RUN_PAIRS_PER_POLL) {
            unpolled = 0;
            if (pool_is_stopping(refining->pool, worker))
                break;
        }
        OwnRun run;
        run.is_loaded = false;
        if (own->radius) {
            meet_near_runs(&run, own, number, other, model->range);
        } else {
            load_run(&run, own, number, model->range);
            meet_points(&run, other, 0, other->points);
        }
        if (!run.is_loaded)
            continue;
        const size_t count = MIN(own->points - number * RUN_POINTS, RUN_POINTS);
        double best[RUN_POINTS];
        for (size_t i = 0; i < count; i += DOUBLES)
            *(Doubles *)(best + i) = exact_closeness(model, run.least[i / DOUBLES]);
        sum += sum_similarities(own->block, own->index, number * RUN_POINTS, count, best);
    }
    return sum;
}

void VARIANT(refine_by_chords)(void *context, size_t first, size_t end, unsigned worker) {
    const Refining *refining = context;
    for (size_t item = first; item < end; item++) {
        const size_t number = item / refining->parts;
        const size_t part = item % refining->parts;
        Party query = party_of(refining->queries, refining->pairs[number].query);
        Party member = party_of(refining->block, refining->pairs[number].member);
        if (query.block->runs.is_in_order && member.block->runs.is_in_order)
            fetch_balls(&member, fetch_balls(&query, refining->scratch + refining->scratch_doubles * worker));
        add_to_sum(&refining->sums[number].query, sum_side(refining, &query, &member, part, worker));
        add_to_sum(&refining->sums[number].member, sum_side(refining, &member, &query, part, worker));
    }
}
