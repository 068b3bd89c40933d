// Who did this? docs/questions.md defines the score.
#pragma once

#include "query/arithmetic/rank.h"
#include "questions/inquiry.h"
#include "questions/search/itinerary.h"

typedef struct SearchRequest {
    const Itinerary *itinerary; // which has been weighed
    const Lexicon *lexicon;
    double max_dist_m;
    bool is_ordered;
    uint64_t k;
    double least_score; // above 0
    // Is called for each match, best first. `taken` has the index of each stop's point, or -1.
    Status (*sink)(void *context, size_t rank, Match match, const int64_t *taken, Error *error);
    void *context;
} SearchRequest;

Status search_run(Inquiry *inquiry, const SearchRequest *request, Error *error);
