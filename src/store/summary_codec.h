// How the positions in a chunk's summaries become the bytes of its column. docs/format.md is the
// specification.
#pragma once

#include "base/tracks.h"

// Appends the summaries of the set's tracks. A tail's summary is that of its whole track.
Status summaries_encode(const TrackSet *set, bool are_tails, Bytes *bytes, Error *error);

// Fills all of each track's summary but its span. Returns false unless the bytes are exactly
// `count` summaries.
bool summaries_decode(Text bytes, const Track *tracks, bool are_tails, Summary *summaries, size_t count);
