// Stands in front of malloc and its kin for the whole process, libraries included, and fails a chosen call.
// Preloaded into a program, it takes the number of that call from TRAJDB_FAULTY_ALLOCATION.
#pragma once

#include <stdatomic.h>

typedef struct FaultyHeap {
    atomic_long calls_left; // the call that takes this to 0 fails
    atomic_long blocks;     // that are live
} FaultyHeap;

extern FaultyHeap faulty_heap;
