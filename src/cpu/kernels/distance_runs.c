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
            const float more = run_contribution(model, model->recurrence, least[run - start],
                                                own->at.radius[run], points_in_run(own, run));
            limit.contributions = add_contribution(model->recurrence, limit.contributions, more);
        }
    }
    return limit;
}

SPECIALISED void bound_member(const SpaceScan *space, Recurrence recurrence, size_t item, unsigned worker) {
    const Scan *scan = &space->scan;
    const uint32_t member = (uint32_t)(item / space->query_parts);
    DistanceModel model = scan->job->distance;
    model.recurrence = recurrence;
    const Side stored = member_side(space, member, worker);
    const Ends stored_ends = ends_of(space->member_points, member);
    for (size_t query = item % space->query_parts; query < scan->queries->stat.count;
         query += space->query_parts) {
        if (!are_partners(scan->job->partners, scan->queries->stat.trajectory[query],
                          scan->block->stat.trajectory[member]))
            continue;
        const Side asked = query_side(space, query);
        const Ends ends = ends_of(space->query_points, (uint32_t)query);
        scan->bounds[(size_t)query * scan->block->stat.count + member] =
            coarse_distance_bound(&model, limit_of(space, &model, &asked, &stored, worker),
                                  limit_of(space, &model, &stored, &asked, worker), ends, stored_ends);
    }
}

void VARIANT(bound_distances)(void *context, size_t first, size_t end, unsigned worker) {
    const SpaceScan *space = context;
#define BOUND_MEMBER(recurrence)                                                                             \
    case recurrence:                                                                                         \
        bound_member(space, recurrence, item, worker);                                                       \
        break;
    for (size_t item = first; item < end; item++) {
        switch (space->scan.job->distance.recurrence) { EACH_RECURRENCE(BOUND_MEMBER) }
    }
}
