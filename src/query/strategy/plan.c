#include "query/strategy/plan.h"

// Of a scan's time. It is less than the fifth that is promised, since estimates are rough.
#define ALLOWANCE_SHARE 0.12

enum {
    // Coarse bounds rank poorly, those of runs most of all. So more than k are refined to find a good floor.
    SPARE_SEEDS_FOR_TABLES = 14,
    SPARE_SEEDS_FOR_RUNS = 40,
    FIRST_REST = 2,
    LONGEST_REST = 64,
};

// A distance's coarse bound costs about a hundredth of its scan, and scoring a list no more than scanning.
static Pruning pruning_of(const TopkRequest *request) {
    const Pruning asked = request->method.pruning;
    return asked == PRUNE_IF_FASTER && is_distance(request->params.measure) ? PRUNE_ALWAYS : asked;
}

static size_t seeds_for(const TopkRequest *request, const Estimate *estimate) {
    if (request->k >= estimate->block->stat.count)
        return 0;
    // Without spares, even a small set leaves something to prune.
    if (request->method.pruning == PRUNE_ALWAYS)
        return request->k;
    return request->k + (estimate->through_tables ? SPARE_SEEDS_FOR_TABLES : SPARE_SEEDS_FOR_RUNS);
}

static bool is_worth_trying(const Plan *plan, const Estimate *estimate, size_t seeds) {
    return trying_ns(estimate, seeds) <= plan->allowance_ns &&
           pruning_ns(estimate, seeds) < scan_ns(estimate);
}

Plan plan_search(const Packed *packed, const Backend *backend, const TopkRequest *request,
                 size_t *first_batch) {
    const QueryList *list = &request->queries;
    const double count = (double)list->count;
    const double points = (double)query_list_points(list);
    Plan plan = {.request = request};
    *first_batch = SIZE_MAX;
    if (pruning_of(request) != PRUNE_IF_FASTER || packed->blocks.count == 0)
        return plan;
    for (size_t i = 0; i < packed->blocks.count && !packed->blocks.items[i].is_giant; i++) {
        const Estimate whole = estimate_on(backend, request->params, &packed->blocks.items[i], count, points);
        plan.allowance_ns +=
            ALLOWANCE_SHARE * scan_ns(&whole) * (request->partners == PARTNERS_LATER ? 0.5 : 1);
    }
    for (size_t parts = 1; parts <= MIN(list->count, 8); parts *= 2) {
        const size_t size = MIN(divide_up(list->count, parts), backend->batch_queries);
        const QueryList head = {list->packer, list->tracks, size};
        const Estimate part = estimate_on(backend, request->params, packed->blocks.items, (double)size,
                                          (double)query_list_points(&head));
        // Another batch has costs of its own.
        Plan split = plan;
        split.allowance_ns -= parts > 1 ? batch_ns(&part) : 0;
        if (is_worth_trying(&split, &part, seeds_for(request, &part))) {
            *first_batch = size;
            return split;
        }
    }
    return plan;
}

bool plan_prunes(Plan *plan, const Estimate *estimate, bool has_k_matches, size_t *seeds) {
    const TopkRequest *request = plan->request;
    *seeds = has_k_matches ? 0 : seeds_for(request, estimate);
    if (pruning_of(request) != PRUNE_IF_FASTER || estimate->block->is_giant)
        return pruning_of(request) != PRUNE_NEVER;
    if (plan->rest_left > 0) {
        plan->rest_left--;
        return false;
    }
    if (*seeds > 0 && is_worth_trying(plan, estimate, *seeds))
        return true;
    *seeds = 0;
    return (has_k_matches || topk_has_threshold(request)) && is_worth_trying(plan, estimate, 0);
}

bool plan_tightens(Plan *plan, const Estimate *estimate, size_t seeds, Survivors survivors, bool all_listed) {
    const double saved_ns =
        scan_ns(estimate) - tighten_ns(estimate, (double)survivors.pairs, (double)survivors.point_pairs);
    const bool scores = all_listed && (saved_ns > 0 || pruning_of(plan->request) == PRUNE_ALWAYS ||
                                       plan_refines_at_once(estimate));
    if (estimate->block->is_giant)
        return scores;
    const double gained_ns = (scores ? saved_ns : 0) - trying_ns(estimate, seeds);
    plan->allowance_ns += gained_ns;
    plan->rest_length = gained_ns > 0 ? 0 : MIN(MAX(2 * plan->rest_length, FIRST_REST), LONGEST_REST);
    plan->rest_left = plan->rest_length;
    return scores;
}

bool plan_refines_at_once(const Estimate *estimate) {
    return estimate->block->is_giant && !estimate->fills_cells &&
           (estimate->through_tables || estimate->near_runs_cost < 1);
}
