// The order of the dictionary's labels and places. It changes no result, but it makes searches with words
// quicker.
#pragma once

#include "base/tracks.h"

// Reorders two ascending lists of the set's entries. The label of each listed place may or may not be listed.
Status order_for_dictionary(const TrackSet *set, U32s *labels, U32s *places, Error *error);
