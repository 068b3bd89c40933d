// What the options `same` and `different` ask of a pair. Each condition is about one attribute, whose values
// have been given numbers, called classes. Equal values have one class.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/shared.h"

enum { MOST_KIN_CONDITIONS = 4 };

// The class of a missing value, which equals nothing.
#define NO_CLASS UINT32_MAX

typedef struct KinCondition {
    const uint32_t *classes;       // of the stored tracks
    const uint32_t *query_classes; // of the tracks of the queries' set, which may be the same array
    bool must_equal;
} KinCondition;

typedef struct Kinship {
    uint64_t serial; // a device may keep its copy while this is the same
    uint32_t track_count, query_track_count;
    uint32_t condition_count;
    KinCondition conditions[MOST_KIN_CONDITIONS];
} Kinship;

// Two tracks are kin if they meet every condition. With a NULL kinship, all tracks are. A masked track has
// the number UINT32_MAX, and is then nobody's kin.
SHARED_INLINE bool are_kin(const Kinship *kinship, uint32_t query_track, uint32_t track) {
    if (!kinship)
        return true;
    bool meets = track != UINT32_MAX && query_track != UINT32_MAX;
    for (uint32_t i = 0; meets && i < kinship->condition_count; i++) {
        const KinCondition *condition = &kinship->conditions[i];
        const uint32_t own = condition->query_classes[query_track];
        meets = (own != NO_CLASS && own == condition->classes[track]) == condition->must_equal;
    }
    return meets;
}
