// When a search prunes. Trying costs a coarse bound, which is wasted if too much survives it. So a search
// starts with an allowance, a small part of what scanning would take, adds what pruning saves, and tries only
// what it can afford to lose. A giant is always tried, and its outcome, which says nothing of the other
// blocks, is not counted.
#pragma once

#include "query/search/topk.h"
#include "query/strategy/cost.h"

typedef struct Plan {
    const TopkRequest *request;
    double allowance_ns;
    // After a failure, so many blocks are scanned before the next try.
    unsigned rest_left, rest_length;
} Plan;

// Gives the queries of a first batch that is small enough to try, if there is one.
Plan plan_search(const Packed *packed, const Backend *backend, const TopkRequest *request,
                 size_t *first_batch);

// Pruning needs a floor: a threshold, k matches from earlier blocks, or else the scores of `*seeds` pairs for
// each query.
bool plan_prunes(Plan *plan, const Estimate *estimate, bool has_k_matches, size_t *seeds);

// After a try: whether to score the survivors, rather than scan.
bool plan_tightens(Plan *plan, const Estimate *estimate, size_t seeds, Survivors survivors, bool all_listed);

// Whether the survivors are a giant that would take about as long to score as to refine.
bool plan_refines_at_once(const Estimate *estimate);
