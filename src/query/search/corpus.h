// What a search looks through: the tracks that its queries may match, with their index and their blocks.
#pragma once

#include "pack/packed.h"
#include "query/index/tree.h"
#include "query/strategy/cost.h"

// A corpus need not have all its partners in blocks. Its owner supplies them when a search asks.
typedef struct Supplier {
    // Packs these ascending partners, which have no seats yet, and has the back end load the blocks.
    Status (*supply)(void *context, const U32s *tracks, Error *error);
    // Is told that the search will ask for no more tracks, and is about to hand over results. It may be NULL.
    void (*finish)(void *context);
    void *context;
} Supplier;

// The owner sets the first group of fields, and calls corpus_restrict whenever the set or the partners have
// changed.
typedef struct Corpus {
    const TrackSet *set;
    U32s partners;   // ascending
    uint64_t places; // roughly the number of distinct places in the set, once it is all loaded
    Supplier supplier;
    Packed packed;

    bool lacks_summaries; // which rules out the index
    Index index;
    U32s summary_track;   // the partner that each summary of the set stands for, or NO_NUMBER
    uint64_t mask_serial; // which is new whenever `summary_track` is
    uint64_t partner_points;
    U32s missing;
} Corpus;

// Fills a zeroed corpus with all tracks of a loaded set, packed. It then needs no supplier.
Status corpus_of_all(Corpus *corpus, const TrackSet *set, Weighting weighting, BlockLimits limits, Pool *pool,
                     Error *error);

// Masks every track that is not a partner, in the index and in the blocks.
Status corpus_restrict(Corpus *corpus, Error *error);

static inline bool corpus_admits(const Corpus *corpus, uint32_t track) {
    return corpus->summary_track.items[corpus->set->tracks.items[track].summary] != NO_NUMBER;
}

static inline Bulk corpus_bulk(const Corpus *corpus) {
    const double tracks = (double)corpus->partners.count;
    const double points = (double)corpus->partner_points;
    return (Bulk){tracks, points, points + tracks * (BUNDLE_SLOTS - 1) / 2,
                  fmin((double)corpus->places, points)};
}

// To ask for some partners, note each with corpus_want, and then call corpus_supply.
static inline Status corpus_want(Corpus *corpus, uint32_t track, Error *error) {
    return packed_holds(&corpus->packed, track) ? TRAJDB_OK : ARRAY_PUSH(corpus->missing, track, error);
}

Status corpus_supply(Corpus *corpus, Error *error);

// Tells whether every partner has a seat, so that the blocks will not change during a search.
bool corpus_is_supplied(const Corpus *corpus);

// Call it before handing over results. With `goes_on`, it first asks for every partner.
Status corpus_finish_supply(Corpus *corpus, bool goes_on, Error *error);

// Leaves it zeroed.
void corpus_free(Corpus *corpus);
