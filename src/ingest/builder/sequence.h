// Puts a file's points in the order of a column of sequence numbers.
#pragma once

#include "ingest/builder/builder.h"

// Sorts each track's points from `first_point` on by their `order`, and forgets the orders. A track with a
// point that has none stays as it is. So does a track that repeats a number, unless `may_repeat`, since its
// numbers then probably start again with each trip. `*left_unsorted` counts such tracks that are out of
// order.
Status sequence_sort(Builder *builder, size_t first_point, bool may_repeat, size_t *left_unsorted,
                     Error *error);
