// The kernels of one instruction set, which the build names in INSTRUCTIONS.
#pragma once

#include "cpu/kernels.h"
#include "cpu/vector.h"

#define JOIN(name, suffix) name##_##suffix
#define EXPAND_AND_JOIN(name, suffix) JOIN(name, suffix)
#define VARIANT(name) EXPAND_AND_JOIN(name, INSTRUCTIONS)

void VARIANT(fill_levels)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(gather_levels)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(sum_nearest)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(find_near_places)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(fill_groups)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(gather_groups)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(sharpen)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(meet_patches)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(tabulate)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(cross_cohorts)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(scan_space)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(tighten_space)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(tighten_words)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(refine_by_pairs)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(refine_by_chords)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(refine_while_sifting)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(tighten_by_near_runs)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(scan_distances)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(tighten_distances)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(refine_distances)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(matmul)(void *context, size_t first, size_t end, unsigned worker);
void VARIANT(order_pairs)(void *context, size_t first, size_t end, unsigned worker);
Status VARIANT(walk_index)(Walk *walk, Error *error);
void VARIANT(locate)(const Places *places, const uint32_t *numbers, size_t count, Units units);
bool VARIANT(mark_steps)(Units units, size_t steps, Vector3 centre, double chord, char *marks);
void VARIANT(find_nearness)(Units units, size_t count, Vector3 centre, double loss);
