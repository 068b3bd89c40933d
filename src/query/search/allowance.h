// Decides, as a search goes along, whether a batch is pruned under PRUNE_IF_FASTER.
//
// Trying costs a coarse bound, which is wasted if too many pairs survive it. So a search starts with an
// allowance, which is a small part of the time that scanning would take, but enough to try a few queries. It
// adds what pruning saves, and tries only what it can afford to lose.
#pragma once

#include "query/search/request.h"

typedef struct Allowance {
    const TopkRequest *request;
    double left_ns;
    // After a try that gained nothing, so many blocks are scanned before the next try.
    unsigned rest_left, rest_length;
} Allowance;

// Starts the allowance of a search. `*first_batch` gets a number of queries that is small enough for the
// allowance to cover a try, or SIZE_MAX if the first batch need not be cut short.
Allowance allowance_for(const Packed *packed, const Backend *backend, const TopkRequest *request,
                        size_t *first_batch);

// Tells whether to try pruning a block. Pruning needs a floor: a threshold, k matches from earlier blocks, or
// else the scores of `*seeds` pairs for each query, which this sets.
bool allowance_permits_try(Allowance *allowance, const Estimate *estimate, bool has_k_matches, size_t *seeds);

// Books the outcome of a try. Returns true to go on with the survivors, and false to scan after all.
bool allowance_book_try(Allowance *allowance, const Estimate *estimate, size_t seeds, Survivors survivors,
                        bool all_listed);
