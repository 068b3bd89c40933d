// What passes, meet and search are each given: the stored tracks, the queries, and the means to work.
#pragma once

#include "query/device/job.h"
#include "query/device/line_kernels.h"
#include "query/index/vicinity.h"
#include "query/search/corpus.h"

typedef struct Inquiry {
    const Corpus *corpus; // only its set, its partners and its index count
    // Loads the points of some tracks, in any order. Its `finish` must be called before the first result is
    // handed over.
    Supplier loader;
    bool is_loaded; // every track has its points already
    bool no_prune;  // the index and the bounds must rule out nothing

    // For passes and meet. The queries ascend, and have their points.
    const TrackSet *query_set;
    const U32s *queries;
    Partners partners;
    const Kinship *kinship; // or NULL

    const LineKernels *kernels;
    Pool *pool;
    Monitor *monitor;
    uint64_t point_pairs_scored; // a question adds what pruning has left
} Inquiry;

static inline bool inquiry_admits(const Inquiry *inquiry, uint32_t query, uint32_t track) {
    return are_partners(inquiry->partners, query, track) && are_kin(inquiry->kinship, query, track);
}

// Adds the partners in a share of the index that the query admits and that may lie in the vicinity, in any
// order.
Status inquiry_find_candidates(const Inquiry *inquiry, uint32_t query, const Vicinity *vicinity,
                               IndexShare share, U32s *tracks, Error *error);

// The time that lies so many microseconds into a span. Between the span's ends it is a whole millisecond.
int64_t time_within(TimeSpan span, double us);
