// Coarse bounds on distances, from the balls round runs of points.
#include "cpu/kernels/nearest.h"

SPECIALISED SideLimit limit_of(const SpaceScan *space, const DistanceModel *model, const Side *own,
                               const Side *others, unsigned worker) {
    SideLimit limit = {0, own->points};
    for (size_t start = 0; start < own->count; start += FLOATS) {
        if (others->count >= LONG_TRAJECTORY && pool_is_stopping(space->pool, worker))
            break;
        Floats least;
        find_nearest(own, start, others, 1, true, &least);
        for (size_t run = start; run < MIN(start + FLOATS, own->count); run++) {
            const float more =
                run_contribution(model, least[run - start], own->at.radius[run], points_in_run(own, run));
            limit.contributions = add_contribution(model->measure, limit.contributions, more);
        }
    }
    return limit;
}

SPECIALISED void bound_member(const SpaceScan *space, Measure measure, uint32_t member, unsigned worker) {
    const Scan *scan = &space->scan;
    DistanceModel model = scan->job->distance;
    model.measure = measure;
    const Side stored = member_side(space, member, worker);
    const Ends stored_ends = ends_of(space->member_points, member);
    for (uint32_t query = 0; query < scan->queries->stat.count; query++) {
        if (!are_partners(scan->job->partners, scan->queries->stat.trajectory[query],
                          scan->block->stat.trajectory[member]))
            continue;
        const Side asked = query_side(space, query);
        const Ends ends = ends_of(space->query_points, query);
        scan->bounds[(size_t)query * scan->block->stat.count + member] =
            coarse_distance_bound(&model, limit_of(space, &model, &asked, &stored, worker),
                                  limit_of(space, &model, &stored, &asked, worker), ends, stored_ends);
    }
}

void VARIANT(bound_distances)(void *context, size_t first, size_t end, unsigned worker) {
    const SpaceScan *space = context;
#define BOUND_MEMBER(measure)                                                                                \
    case measure:                                                                                            \
        bound_member(space, measure, (uint32_t)member, worker);                                              \
        break;
    for (size_t member = first; member < end; member++) {
        switch (space->scan.job->measure) {
            EACH_DISTANCE(BOUND_MEMBER)
        default:
            break;
        }
    }
}
