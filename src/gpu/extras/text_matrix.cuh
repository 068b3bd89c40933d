// The designs that first make a matrix of dot products, point by point, and then reduce it.
#pragma once

#include "gpu/extras/extras.cuh"

// The word vectors of consecutive points, as the rows of a CSR matrix on the device.
struct PointTerms {
    int32_t points, terms;
    int32_t *first_term, *word;
    float *weight;
};

class TextMatrixMaker {
  public:
    virtual ~TextMatrixMaker() = default;

    // The most intermediate products that a term of a member takes.
    virtual size_t products_per_term(const PointTerms &query) const = 0;

    virtual Status set_query(const PointTerms &query, uint32_t word_count, Error *error) = 0;

    // Fills [member's point][query's point]. Both sides have terms.
    virtual Status multiply(const PointTerms &members, float *matrix, Error *error) = 0;
};

// Takes one query and as many members as fit at a time.
Status scan_with_matrices(Gpu &gpu, const Job &job, TextMatrixMaker &maker, Error *error);
