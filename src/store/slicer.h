// Decodes only those slices of a chunk's points and places that some of its tracks need.
#pragma once

#include "store/part_codec.h"

// Zeroed, it is ready for slicer_start. Its memory is kept from one chunk to the next.
typedef struct Slicer {
    Store *store;
    PartCodec *codec;
    const Part *chunk;
    TrackSet *set; // of that chunk alone
    struct {
        Bytes has_slice;
        Frames page; // the last that was fetched, if any
        size_t page_number;
    } columns[COLUMN_COUNT];
} Slicer;

// Makes room in the set for the sliced columns among `columns`.
Status slicer_start(Slicer *slicer, Store *store, PartCodec *codec, const Part *chunk, unsigned columns,
                    TrackSet *set, Error *error);

// Decodes a track's points, with their times if `with_times`, and the chunk's own places among them.
Status slicer_read_track(Slicer *slicer, const Track *track, bool with_times, Error *error);

void slicer_free(Slicer *slicer);
