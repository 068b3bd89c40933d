// The float64 kernels that go by each point's nearest: for sts where that is the point's best match, and to
// sift the pairs of a distance.
#include "cpu/kernels/refine.h"

#include "cpu/kernels/losses.h"

typedef struct SideSum {
    const StsExact *model;
    uint64_t sum;
} SideSum;

static void add_run(void *context, const Party *own, size_t number, const OwnRun *run) {
    SideSum *side = context;
    const size_t count = points_in_run(own, number);
    double best[RUN_POINTS];
    for (size_t i = 0; i < count; i += DOUBLES)
        *(Doubles *)(best + i) = exact_closeness(side->model, run->least[i / DOUBLES]);
    side->sum += sum_similarities(own->block, own->index, number * RUN_POINTS, count, best);
}

static uint64_t sum_side(const Refining *refining, const Party *own, const Party *other, size_t part,
                         unsigned worker) {
    SideSum side = {&refining->model.exact, 0};
    size_t unpolled = 0;
    for (size_t number = own->runs * part / refining->parts;
         number < own->runs * (part + 1) / refining->parts &&
         !should_stop(refining->pool, worker, other, &unpolled);
         number++) {
        OwnRun run;
        find_nearest(&run, own, number, other, (Reach){side.model->range, 0});
        if (run.is_loaded)
            add_run(&side, own, number, &run);
    }
    return side.sum;
}

void VARIANT(refine_by_chords)(void *context, size_t first, size_t end, unsigned worker) {
    const Refining *refining = context;
    for (size_t item = first; item < end; item++) {
        const size_t number = item / refining->parts;
        const size_t part = item % refining->parts;
        Party query = party_of(refining->queries, refining->pairs[number].query);
        Party member = party_of(refining->block, refining->pairs[number].member);
        fetch_all_balls(&query, &member, refining->scratch + refining->scratch_doubles * worker);
        add_to_sum(&refining->sums[number].query, sum_side(refining, &query, &member, part, worker));
        add_to_sum(&refining->sums[number].member, sum_side(refining, &member, &query, part, worker));
    }
}

// The side whose estimate is the worse is the likelier to rule the pair out.
static size_t worse_side(const Losses *losses) {
    return losses->sums[1] * (double)losses->sides[0].points >
           losses->sums[0] * (double)losses->sides[1].points;
}

void VARIANT(refine_while_sifting)(void *context, size_t first, size_t end, unsigned worker) {
    const PairWork *work = context;
    for (size_t i = first; i < end; i++) {
        Losses losses = losses_of(work, work->pairs[i], worker);
        SideSum sums[] = {{&work->job->model.exact, 0}, {&work->job->model.exact, 0}};
        const size_t side = worse_side(&losses);
        const bool is_whole = correct_side(&losses, side, add_run, &sums[side]) &&
                              correct_side(&losses, 1 - side, add_run, &sums[1 - side]);
        work->sums[i] = is_whole ? (PairSums){.query = sums[0].sum, .member = sums[1].sum} : (PairSums){0};
    }
}

void VARIANT(tighten_by_near_runs)(void *context, size_t first, size_t end, unsigned worker) {
    const PairWork *work = context;
    for (size_t i = first; i < end; i++) {
        Losses losses = losses_of(work, work->pairs[i], worker);
        const size_t side = worse_side(&losses);
        if (correct_side(&losses, side, NULL, NULL))
            correct_side(&losses, 1 - side, NULL, NULL);
        work->bounds[i] = bound_so_far(&losses);
    }
}
