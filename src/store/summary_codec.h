// How the positions in a chunk's summaries become the bytes of its column. docs/format.md is the
// specification.
#pragma once

#include "base/tracks.h"

// Appends those of the set's tracks.
Status summaries_encode(const TrackSet *set, Bytes *bytes, Error *error);

// Fills all of each summary but its span and its stamp. Returns false unless the bytes are exactly `count`
// summaries.
bool summaries_decode(Text bytes, Summary *summaries, size_t count);
