#include "questions/inquiry.h"

Status inquiry_find_candidates(const Inquiry *inquiry, uint32_t query, const Vicinity *vicinity,
                               IndexShare share, U32s *tracks, Error *error) {
    const Corpus *corpus = inquiry->corpus;
    size_t kept = tracks->count;
    if (!inquiry->no_prune)
        TRY(index_find_in_vicinity(&corpus->index, share, corpus->set, corpus->summary_track.items, vicinity,
                                   tracks, error));
    else if (share.number == 0)
        TRY(ARRAY_APPEND(*tracks, corpus->partners, error));
    for (size_t i = kept; i < tracks->count; i++)
        if (inquiry_admits(inquiry, query, tracks->items[i]))
            tracks->items[kept++] = tracks->items[i];
    tracks->count = kept;
    return TRAJDB_OK;
}

int64_t time_within(TimeSpan span, double us) {
    if (us == 0)
        return span.first_us;
    if (us == (double)(span.last_us - span.first_us))
        return span.last_us;
    const int64_t rounded_us = divide_down(span.first_us + llrint(us) + 500, 1000) * 1000;
    // The points of a track that lacks some times need not be in the order of the others.
    return MIN(MAX(rounded_us, MIN(span.first_us, span.last_us)), MAX(span.first_us, span.last_us));
}
