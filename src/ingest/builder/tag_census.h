// Notices keywords such as hour:9, whose number is part of a tag but is read as a weight.
#pragma once

#include "base/monitor.h"
#include "base/string_list.h"

// A zeroed census is empty and valid. It counts distinct labels. A weight is suspect if it is a whole number
// other than 1 that is written straight after a colon, with no decimal point.
typedef struct TagCensus {
    uint64_t weighted_labels;
    uint64_t lone_labels; // whose only weight is suspect
    U32s word_labels;     // for each word, the labels in which its weight is suspect
    uint32_t commonest_word;
    double example_weight; // of the commonest word

    size_t weights, suspects; // of the label in hand
} TagCensus;

// Counts a written weight of the label in hand.
Status tag_census_add(TagCensus *census, uint32_t word, double weight, bool is_suspect, Error *error);

void tag_census_end_label(TagCensus *census);

// Warns if most labels with weights have a single suspect one, or have a suspect one on the same word. Counts
// of words, as in "cafe:2 bar:3", show neither pattern.
void tag_census_warn(const TagCensus *census, const StringList *words, const Monitor *monitor);

void tag_census_free(TagCensus *census);
