// What trajdb_classify and trajdb_evaluate share.
#pragma once

#include "api/grouping.h"
#include "groups/vote.h"

// Zeroed, it is ready for query_begin.
typedef struct Labelling {
    Grouping grouping;
    U32s labelled; // the tracks that pass the filter and have a label
    Ballot ballot;
} Labelling;

// After the side has been found. It makes the labelled tracks the partners, and fails if there are none.
Status labelling_open(Labelling *labelling, Error *error);

// The number of neighbours that vote.
static inline uint64_t labelling_k(const Labelling *labelling) {
    return MIN(MAX(labelling->grouping.call.options.k, 1), INT64_MAX);
}

// NO_NUMBER for a stored track with no label.
static inline uint32_t labelling_class(const Labelling *labelling, uint32_t track) {
    return labelling->ballot.labels->classes.items[track];
}

// As grouping_end.
trajdb_status labelling_end(Labelling *labelling, Status status, trajdb_query_stats *stats, Error *error);
