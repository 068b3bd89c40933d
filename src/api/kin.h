// Turns the attributes that `same` and `different` name into a search's kinship.
#pragma once

#include "base/attributes.h"
#include "query/arithmetic/kinship.h"

// Zeroed, it is empty.
typedef struct Kin {
    Kinship kinship;
    U32s query_classes[MOST_KIN_CONDITIONS]; // where the queries are not the stored tracks
} Kin;

// Both sets of attributes have a column for each name, and must outlive the kinship. They may be one set.
Status kin_add_conditions(Kin *kin, const AttributeNames *names, bool must_equal, const Attributes *stored,
                          const Attributes *of_queries, Error *error);

// Returns NULL if there is no condition.
static inline const Kinship *kin_kinship(const Kin *kin) {
    return kin->kinship.condition_count > 0 ? &kin->kinship : NULL;
}

void kin_free(Kin *kin);
