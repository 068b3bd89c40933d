#include "query/search/corpus.h"

#include "base/serial.h"

Status corpus_restrict(Corpus *corpus, Error *error) {
    const TrackSet *set = corpus->set;
    TRY(u32s_fill(&corpus->summary_track, set->summaries.count, NO_NUMBER, error));
    corpus->mask_serial = new_serial();
    corpus->partner_points = corpus->missing.count = 0;
    for (size_t i = 0; i < corpus->partners.count; i++) {
        const Track *track = &set->tracks.items[corpus->partners.items[i]];
        corpus->summary_track.items[track->summary] = corpus->partners.items[i];
        corpus->partner_points += track->point_count;
    }
    packed_mask(&corpus->packed, &corpus->summary_track);
    return TRAJDB_OK;
}

Status corpus_of_all(Corpus *corpus, const TrackSet *set, Weighting weighting, BlockLimits limits, Pool *pool,
                     Error *error) {
    *corpus = (Corpus){.set = set, .places = set->places.lat.count, .packed.limits = limits};
    for (uint32_t track = 0; track < set->tracks.count; track++)
        TRY(ARRAY_PUSH(corpus->partners, track, error));
    TRY(corpus_restrict(corpus, error));
    TRY(packer_open(&corpus->packed.packer, set, weighting, error));
    return packed_add(&corpus->packed, &corpus->partners, pool, error);
}

static Status supply_missing(Corpus *corpus, Error *error) {
    const Supplier *supplier = &corpus->supplier;
    const Status status =
        corpus->missing.count > 0 ? supplier->supply(supplier->context, &corpus->missing, error) : TRAJDB_OK;
    corpus->missing.count = 0;
    return status;
}

Status corpus_supply(Corpus *corpus, Error *error) {
    u32s_sort_unique(&corpus->missing);
    return supply_missing(corpus, error);
}

bool corpus_is_supplied(const Corpus *corpus) {
    uint64_t packed_points = 0;
    for (size_t i = 0; i < corpus->packed.unmasked_points.count; i++)
        packed_points += corpus->packed.unmasked_points.items[i];
    return packed_points >= corpus->partner_points;
}

static Status supply_all(Corpus *corpus, Error *error) {
    const bool is_supplied = corpus_is_supplied(corpus);
    corpus->missing.count = 0;
    if (!is_supplied)
        TRY(ARRAY_RESERVE(corpus->missing, corpus->partners.count, error));
    for (size_t i = 0; !is_supplied && i < corpus->partners.count; i++)
        TRY(corpus_want(corpus, corpus->partners.items[i], error));
    return supply_missing(corpus, error);
}

Status corpus_finish_supply(Corpus *corpus, bool goes_on, Error *error) {
    if (goes_on)
        TRY(supply_all(corpus, error));
    if (corpus->supplier.finish)
        corpus->supplier.finish(corpus->supplier.context);
    return TRAJDB_OK;
}

void corpus_free(Corpus *corpus) {
    ARRAY_FREE(corpus->partners);
    packed_free(&corpus->packed);
    index_free(&corpus->index);
    ARRAY_FREE(corpus->summary_track);
    ARRAY_FREE(corpus->missing);
    *corpus = (Corpus){0};
}
