#include "cpu/kernels/tasks.h"

const CpuKernels VARIANT(kernels) = {
    .fill_levels = VARIANT(fill_levels),
    .gather_levels = VARIANT(gather_levels),
    .sum_nearest = VARIANT(sum_nearest),
    .fill_groups = VARIANT(fill_groups),
    .gather_groups = VARIANT(gather_groups),
    .sharpen = VARIANT(sharpen),
    .scan_space = VARIANT(scan_space),
    .tighten_space = VARIANT(tighten_space),
    .tighten_words = VARIANT(tighten_words),
    .refine_by_pairs = VARIANT(refine_by_pairs),
    .refine_by_chords = VARIANT(refine_by_chords),
    .refine_while_sifting = VARIANT(refine_while_sifting),
    .tighten_by_near_runs = VARIANT(tighten_by_near_runs),
    .scan_distances = VARIANT(scan_distances),
    .tighten_distances = VARIANT(tighten_distances),
    .refine_distances = VARIANT(refine_distances),
    .matmul = VARIANT(matmul),
    .order_pairs = VARIANT(order_pairs),
    .walk_index = VARIANT(walk_index),
};
