// Between a part's frames and a track set. Nothing here touches the file, so any thread may do it.
#pragma once

#include <zstd.h>

#include "base/vocabulary.h"
#include "store/part.h"

// A thread's scratch. Zeroed, it is ready.
typedef struct PartCodec {
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    ARRAY(uint8_t) encoded;
    U32s counts;
    F64s radii;
    Bytes summaries;
    I64s wide; // first times, last times and stamps
} PartCodec;

// Makes the frames and the header of a part whose kind, dictionary and bases are set. `content` has its own
// entries and its tracks, one after another, and the numbers that the file is to have.
Status part_encode(PartCodec *codec, const TrackSet *content, Part *part, Frames *frames, Error *error);

// The same for a ledger, which has at least one word.
Status part_encode_ledger(PartCodec *codec, const Vocabulary *content, Part *part, Frames *frames,
                          Error *error);

// Sizes the arrays of these columns for so much.
Status part_make_room(TrackSet *set, const Counts *total, unsigned columns, Error *error);

// Decodes frames from pages_fetch into that room, after `before` of each thing. Numbers of the dictionary
// stay as they are, and the part's own become those of the set. Every count and number is checked, so the
// set is safe to use whatever the file held.
Status part_decode(PartCodec *codec, const Part *part, const Frames *frames, unsigned columns, TrackSet *set,
                   const Counts *before, Error *error);

// Both, for a set of this part alone, which keeps the numbers of the file.
Status part_decode_alone(PartCodec *codec, const Part *part, const Frames *frames, unsigned columns,
                         TrackSet *set, Error *error);

// Decodes one slice of a sliced column, counted from the column's first, into a set of this part alone that
// has room for it. `page` is the page that holds the slice.
Status part_decode_slice(PartCodec *codec, const Part *part, ColumnName name, Text page, size_t slice,
                         TrackSet *set, Error *error);

// Fills the empty `ledger` from all the frames of a ledger.
Status part_decode_ledger(PartCodec *codec, const Part *part, const Frames *frames, Vocabulary *ledger,
                          Error *error);

void part_codec_free(PartCodec *codec);
