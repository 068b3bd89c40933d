// Bounds the scores of a search. A stop with words is bounded through the lexicon, which leads only to the
// tracks that have one of its words. A stop without words is bounded by the tracks' summaries.
#pragma once

#include "query/arithmetic/bound.h"
#include "questions/inquiry.h"
#include "questions/search/itinerary.h"

// Fills the empty `keys` with the partners' keys that are above the floor. The bounds ignore the order of the
// stops.
Status bound_partners(const Inquiry *inquiry, const Itinerary *itinerary, const Lexicon *lexicon,
                      double max_dist_m, RankKey floor, U64s *keys, Error *error);
