// The kernel that sums a pair's best similarities where a point's best match is its nearest, in either
// precision.
#pragma once

#include "gpu/pair/tasks.cuh"

static_assert(STRIP_POINTS == 2 * RUN_POINTS, "a warp stages two runs");

// As chords. The slack covers what rounding the points can add to a test of reach.
struct Reach {
    float range, slack;
};

// As a warp sees it.
struct Ball {
    uint32_t centre; // as a place
    float square;    // of the chord between the centres
    float radius;
};

// A warp's search for the nearest point of another trajectory, for one point in each thread.
template <typename Precision> struct NearestSearch {
    using Point = typename Precision::Point;
    const Side &side;
    Party other;
    Point *staged;
    Point here;
    typename Precision::Number least;

    __device__ void stage(Point point) {
        __syncwarp();
        staged[threadIdx.x % WARP] = point;
        __syncwarp();
    }

    __device__ void meet_staged() {
#pragma unroll 16
        for (unsigned j = 0; j < STRIP_POINTS; j++)
            least = min(least, Precision::apart(here, staged[j]));
    }

    __device__ void meet_all() {
        Point fetched = Precision::point(side, other.place_in(side, 0));
        for (uint32_t strip = 0; strip < other.strips(); strip++) {
            stage(fetched);
            fetched = Precision::point(side, other.place_in(side, strip + 1));
            meet_staged();
        }
    }

    // `runs` has a bit for each from `first_run` on.
    __device__ void meet_runs(uint32_t first_run, uint32_t runs) {
        const unsigned thread = threadIdx.x % WARP;
        while (runs != 0) {
            const uint32_t rest = runs & (runs - 1);
            const uint32_t run =
                first_run + __ffs(static_cast<int>(thread < RUN_POINTS || rest == 0 ? runs : rest)) - 1;
            stage(Precision::point(side, other.place_of(side, run * RUN_POINTS + thread % RUN_POINTS)));
            meet_staged();
            runs = rest & (rest - 1);
        }
    }

    // Past the last run it is the last one's.
    __device__ Ball ball_of(uint32_t run, Point centre) const {
        const Runs &runs = side.block.runs;
        const uint32_t slot = runs.first_slot[other.index] + min(run, runs_for(other.points) - 1);
        const uint32_t place = runs.centre[slot];
        return {place, static_cast<float>(Precision::apart(centre, Precision::point(side, place))),
                runs.radius[slot]};
    }

    // Each thread has the ball of one run, and `runs` has a bit for each thread. It keeps the runs that could
    // be nearer to some thread's own point than the nearest of their centres is.
    __device__ uint32_t narrow_down(uint32_t runs, Ball ball, Reach limits) {
        if (__popc(runs) <= 2)
            return runs;
        stage(Precision::point(side, ball.centre));
        for (uint32_t left = runs; left != 0; left &= left - 1)
            least = min(least, Precision::apart(here, staged[__ffs(static_cast<int>(left)) - 1]));
        const float reach = fminf(chord_of(static_cast<float>(least)), limits.range);
        uint32_t needed = 0;
        for (; runs != 0; runs &= runs - 1) {
            const int run = __ffs(static_cast<int>(runs)) - 1;
            const float radius = __shfl_sync(ALL_LANES, ball.radius, run) + limits.slack;
            const auto square = static_cast<float>(Precision::apart(here, staged[run]));
            needed |= __any_sync(ALL_LANES, run_is_in_reach(square, reach, radius)) ? 1U << run : 0;
        }
        return needed;
    }

    // Each thread tests AT_ONCE balls against that round the warp's points, so that their reads overlap. A
    // centre is a point too, so the nearest one limits the reach.
    template <unsigned AT_ONCE> __device__ void meet_near_runs(Reach limits) {
        const unsigned thread = threadIdx.x % WARP;
        const uint32_t count = runs_for(other.points);
        stage(here);
        const Point centre = staged[WARP / 2];
        const float radius = chord_of(-warp_least(-static_cast<float>(Precision::apart(here, centre))));
        float reach = limits.range;
        for (uint32_t first = 0; first < count; first += AT_ONCE * WARP) {
            Ball balls[AT_ONCE];
            float nearest = INFINITY;
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++) {
                balls[i] = ball_of(first + i * WARP + thread, centre);
                nearest = fminf(nearest, balls[i].square);
            }
            reach = fminf(reach, chord_of(warp_least(nearest)) + radius);
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++) {
                const bool is_near =
                    first + i * WARP + thread < count &&
                    run_is_in_reach(balls[i].square, reach, radius + balls[i].radius + limits.slack);
                meet_runs(first + i * WARP, narrow_down(__ballot_sync(ALL_LANES, is_near), balls[i], limits));
            }
        }
    }
};

template <typename Precision>
__device__ void add_nearest(const Precision &precision, Reach reach, const Side &own_side, Party own,
                            uint32_t strip, const Side &other_side, Party other,
                            typename Precision::Point *staged, uint64_t *sum) {
    NearestSearch<Precision> search = {other_side, other, staged,
                                       Precision::point(own_side, own.place_in(own_side, strip)),
                                       precision.farthest()};
    if (!other_side.block.runs.is_in_order || other.strips() <= 2)
        search.meet_all();
    else if (runs_for(other.points) < 4 * WARP)
        search.template meet_near_runs<1>(reach);
    else
        search.template meet_near_runs<4>(reach);
    add_strip(precision, own_side.block, own, strip, precision.closeness(search.least), sum);
}

template <typename Precision>
__global__ void __launch_bounds__(WARPS *WARP)
    run_by_chords(const __grid_constant__ Tasks tasks, uint64_t first_task, uint64_t end_task,
                  Precision precision, Reach reach) {
    __shared__ typename Precision::Point staged[WARPS][STRIP_POINTS];
    if (first_task + thread_number() / WARP >= end_task)
        return;
    uint32_t task = 0;
    const size_t index = tasks.find(first_task + thread_number() / WARP, &task);
    const Party query(tasks.queries.block, tasks.pairs[index].query);
    const Party member(tasks.members.block, tasks.pairs[index].member);
    if (task < query.strips())
        add_nearest(precision, reach, tasks.queries, query, task, tasks.members, member,
                    staged[threadIdx.x / WARP], &tasks.sums[index].query);
    else
        add_nearest(precision, reach, tasks.members, member, task - query.strips(), tasks.queries, query,
                    staged[threadIdx.x / WARP], &tasks.sums[index].member);
}
