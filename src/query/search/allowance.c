#include "query/search/allowance.h"

// A search that pruning cannot help loses about this share of its time by trying.
#define ALLOWANCE_SHARE 0.12

// So many queries may be tried in any case. Pruning nearly always gains, and a small search has little to
// lose.
enum { ALWAYS_TRIED_QUERIES = 8 };

enum { FIRST_REST = 2, LONGEST_REST = 64, MOST_FIRST_BATCH_PARTS = 8 };

static size_t seeds_for(const TopkRequest *request, const Estimate *estimate) {
    return (double)request->k >= estimate->members.tracks ? 0 : request->k + estimate->strategy.spare_seeds;
}

static bool is_worth_trying(const Allowance *allowance, const Estimate *estimate, size_t seeds) {
    return trying_ns(estimate, seeds) <= allowance->left_ns &&
           pruning_ns(estimate, seeds) < scan_ns(estimate);
}

static Estimate estimate_for(const Backend *backend, const TopkRequest *request, const Block *block,
                             size_t queries, uint64_t query_points) {
    const Situation situation =
        situation_of(backend->can, request->params, request->method.pruning, NULL, block);
    return (Estimate){&backend->costs, backend_threads(backend), bulk_of(block), choose_strategy(&situation),
                      (double)queries, (double)query_points};
}

Allowance allowance_for(const Packed *packed, const Backend *backend, const TopkRequest *request,
                        size_t *first_batch) {
    const QueryList *list = &request->queries;
    const uint64_t points = query_list_points(list);
    const double share_of_pairs = request->partners == PARTNERS_LATER ? 0.5 : 1;
    Allowance allowance = {.request = request};
    *first_batch = SIZE_MAX;
    for (size_t i = 0; i < packed->blocks.count; i++) {
        const Estimate whole = estimate_for(backend, request, &packed->blocks.items[i], list->count, points);
        if (whole.strategy.pruning == PRUNE_IF_FASTER)
            allowance.left_ns += ALLOWANCE_SHARE * scan_ns(&whole) * share_of_pairs;
    }
    QueryList head = *list;
    head.count = MIN(list->count, MIN(ALWAYS_TRIED_QUERIES, backend->batch_queries));
    if (allowance.left_ns > 0) {
        const Estimate few =
            estimate_for(backend, request, packed->blocks.items, head.count, query_list_points(&head));
        const double spare_ns = list->count > head.count ? batch_ns(&few) : 0;
        allowance.left_ns =
            fmax(allowance.left_ns, 1.01 * (trying_ns(&few, seeds_for(request, &few)) + spare_ns));
    }
    for (size_t parts = 1; allowance.left_ns > 0 && parts <= MIN(list->count, MOST_FIRST_BATCH_PARTS);
         parts *= 2) {
        head.count = MIN(divide_up(list->count, parts), backend->batch_queries);
        const Estimate part =
            estimate_for(backend, request, packed->blocks.items, head.count, query_list_points(&head));
        // Another batch has costs of its own.
        Allowance split = allowance;
        split.left_ns -= parts > 1 ? batch_ns(&part) : 0;
        if (is_worth_trying(&split, &part, seeds_for(request, &part))) {
            *first_batch = head.count;
            return split;
        }
    }
    return allowance;
}

bool allowance_permits_try(Allowance *allowance, const Estimate *estimate, bool has_k_matches,
                           size_t *seeds) {
    const TopkRequest *request = allowance->request;
    *seeds = has_k_matches ? 0 : seeds_for(request, estimate);
    if (estimate->strategy.pruning != PRUNE_IF_FASTER)
        return estimate->strategy.pruning == PRUNE_ALWAYS;
    if (allowance->rest_left > 0) {
        allowance->rest_left--;
        return false;
    }
    if (*seeds > 0 && is_worth_trying(allowance, estimate, *seeds))
        return true;
    *seeds = 0;
    return (has_k_matches || topk_has_threshold(request)) && is_worth_trying(allowance, estimate, 0);
}

bool allowance_book_try(Allowance *allowance, const Estimate *estimate, size_t seeds, Survivors survivors,
                        bool all_listed) {
    const double saved_ns =
        scan_ns(estimate) - tighten_ns(estimate, (double)survivors.pairs, (double)survivors.point_pairs);
    const bool goes_on = all_listed && (saved_ns > 0 || !estimate->strategy.may_scan_instead);
    if (estimate->strategy.pruning != PRUNE_IF_FASTER)
        return goes_on;
    const double gained_ns = (goes_on ? saved_ns : 0) - trying_ns(estimate, seeds);
    allowance->left_ns += gained_ns;
    allowance->rest_length =
        gained_ns > 0 ? 0 : MIN(MAX(2 * allowance->rest_length, FIRST_REST), LONGEST_REST);
    allowance->rest_left = allowance->rest_length;
    return goes_on;
}
