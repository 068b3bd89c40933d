// The functions of the extras module, which query/device/gpu_extras.h describes.
#pragma once

#include "gpu/gpu.cuh"

// The three published designs for sts, from the research code at github.com/CokeDong/STTSJ-repo. Each fills
// `bounds`, which start at 0. They share one reduction, and the product's geometry, selection and refining.
Status scan_pairwise(Gpu &gpu, const Job &job, Error *error);
Status scan_staged(Gpu &gpu, const Job &job, Error *error);
Status scan_sparse(Gpu &gpu, const Job &job, Error *error);

// See SelftestKernels.
Status gpu_matmul(Backend *backend, const float *a, const float *b, float *product, size_t side,
                  double *time_ms, Error *error);
Status gpu_sort(Backend *backend, int32_t *values, size_t count, double *time_ms, Error *error);
Status gpu_throw_darts(Backend *backend, uint64_t seed, uint64_t darts, uint64_t *hits, double *time_ms,
                       Error *error);
