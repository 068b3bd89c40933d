// The values of the columns that are kept as attributes. Each point carries the number of its row's values,
// so that each trip can take its own values after the points have been sorted and cut.
#pragma once

#include "base/attributes.h"
#include "base/monitor.h"
#include "base/tracks.h"

// Zeroed, it keeps nothing.
typedef struct Kept {
    AttributeTable table; // its columns hold the classes, and get their rows at the end
    HashIndex id_index;   // where the rows come from a table of attributes
    StringList rows;      // each distinct row of AttributeValues
    HashIndex row_index;
    U32s point_rows, places; // while the points are in disguise
    U32s disagreeing;        // rows of the table, with repeats
} Kept;

static inline bool keeps_values(const Kept *kept) {
    return kept->table.columns.count > 0;
}

// Gives a number from 1 up to a row, which has a value for each column. The number 0 is that of a row with
// none.
Status kept_number_row(Kept *kept, const AttributeValue *values, uint32_t *number, Error *error);

// Gives a zeroed `fork` the same columns, for another thread to number rows in.
Status kept_fork(const Kept *kept, Kept *fork, Error *error);

// Numbers the rows of such a fork. The fork's row i is then row `numbers[i]`.
Status kept_join(Kept *kept, const Kept *fork, U32s *numbers, Error *error);

// Offers a row to the trajectory with this id, as a table of attributes does.
Status kept_offer_to_id(Kept *kept, Text id, const AttributeValue *values, Error *error);

// Sorting and cutting move only a point's time and place. So this takes the points' rows, and puts each
// point's own number in the place of its place.
Status kept_disguise_points(Kept *kept, U32s *point_rows, TrackSet *set, Error *error);

// Undoes that. Each track takes the first value of each column that its points have.
Status kept_take_values(Kept *kept, TrackSet *set, Error *error);

// Moves the sorted table out, and notes how many trajectories have rows that disagree.
Status kept_finish(Kept *kept, const Monitor *monitor, AttributeTable *table, Error *error);

void kept_free(Kept *kept);
