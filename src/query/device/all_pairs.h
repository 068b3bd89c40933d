// What a back end needs in order to bound every pair of the stored tracks by sts, each pair only once.
//
// A cohort is some members of one block. Its nearest table has, for each member and each place, the best
// coarse level that the place has with any point of that member. Summing the entries of member a over the
// points of member b gives b's half of their bound, and the same sum the other way round gives the other
// half. So a pair costs one byte for each of its points, and its bound is as close as a sharpened bound.
//
// The bounds are too many to keep. Each track has a shortlist of its best keys instead.
#pragma once

#include "base/array.h"
#include "query/device/job.h"

// A nearest table is cut into panels of at most so many members, and a cohort starts at a multiple of it.
enum { COHORT_STEP = 128 };

typedef struct Cohort {
    uint32_t block, first, count;
} Cohort;

static inline size_t nearest_table_bytes(uint32_t members, uint32_t places) {
    return round_up(members, COHORT_STEP) * places;
}

// The pairs of two cohorts, or those within one cohort. Each cohort needs a nearest table over the places of
// the other cohort's block.
typedef struct Crossing {
    Cohort cohorts[2];
    StsBound bounds[2]; // for the levels of each table
    bool with_words;
    bool has_first_table; // the crossing before has left it
} Crossing;

SHARED_INLINE bool is_within_one_cohort(const Crossing *crossing) {
    return crossing->cohorts[0].block == crossing->cohorts[1].block &&
           crossing->cohorts[0].first == crossing->cohorts[1].first;
}

typedef struct AllPairs {
    const Crossing *crossings;
    size_t crossing_count;
    size_t table_bytes[2]; // the most that the first and the second table of any crossing take
    Partners partners;
    const Kinship *kinship; // or NULL
    uint32_t track_count;
    uint32_t kept; // a shortlist ends up with at most so many keys
    RankKey floor; // only keys above it are of use
} AllPairs;

// The keys that a shortlist has room for while it is being made.
SHARED_INLINE uint32_t shortlist_room(uint32_t kept) {
    return kept + MAX(2 * kept, 512U);
}

// Every partner of a track either has its key on the track's shortlist, or has a key that is not above the
// track's ceiling. Zeroed, it is empty.
typedef struct Shortlists {
    U64s keys;     // of one track after another
    U64s starts;   // of each track's keys, and then the number of all keys
    U64s ceilings; // of each track
} Shortlists;
