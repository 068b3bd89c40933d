// Bounds the scores of a search. A stop is bounded through the lexicon, which leads from the places that
// match it best to the tracks that visit them. Where places hardly repeat, a stop without words is bounded by
// the tracks' summaries instead.
#pragma once

#include "query/arithmetic/bound.h"
#include "questions/inquiry.h"
#include "questions/search/itinerary.h"

// Tells whether the lexicon must be built for these stops.
bool stops_need_the_lexicon(const Itinerary *itinerary, const Corpus *corpus, bool has_words);

// Fills the empty `keys` with the partners' keys that are above the floor. The bounds ignore the order of the
// stops.
Status bound_partners(const Inquiry *inquiry, const Itinerary *itinerary, const Lexicon *lexicon,
                      double max_dist_m, RankKey floor, U64s *keys, Error *error);
