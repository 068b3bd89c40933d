// The staged design: the products of every word with every word, summed to word by point and then to point by
// point.
#include "gpu/extras/text_matrix.cuh"

namespace {

constexpr unsigned TILE_ROWS = THREADS / WARP;
constexpr unsigned PRODUCT_ROWS = 64; // of a thread block

// A thread block has a tile of rows and a warp's width of columns.
struct TileGrid {
    size_t rows, columns;
    unsigned tile_rows;

    unsigned blocks() const {
        return blocks_for(rows, tile_rows) * blocks_for(columns, WARP);
    }
    __device__ size_t top() const {
        return blockIdx.x / ((columns + WARP - 1) / WARP) * tile_rows;
    }
    __device__ size_t left() const {
        return blockIdx.x % ((columns + WARP - 1) / WARP) * WARP;
    }
};

// [member's term][query's term]
__global__ void multiply_terms(PointTerms members, PointTerms query, TileGrid grid, float *products) {
    const size_t column = grid.left() + threadIdx.x % WARP;
    if (column >= grid.columns)
        return;
    const int32_t word = query.word[column];
    const float weight = query.weight[column];
    const size_t end = min(grid.top() + PRODUCT_ROWS, grid.rows);
    for (size_t row = grid.top() + threadIdx.x / WARP; row < end; row += TILE_ROWS)
        products[row * grid.columns + column] =
            __ldg(members.word + row) == word ? members.weight[row] * weight : 0;
}

// Sums the rows of each point's terms, and writes [column][point]. The grid's rows are the points.
__global__ void sum_and_transpose(const float *__restrict__ by_term, const int32_t *first_term, TileGrid grid,
                                  float *transposed) {
    __shared__ float tile[WARP][WARP + 1];
    const unsigned across = threadIdx.x % WARP;
    const size_t top = grid.top();
    const size_t left = grid.left();
    for (unsigned i = threadIdx.x / WARP; i < WARP && top + i < grid.rows && left + across < grid.columns;
         i += TILE_ROWS) {
        float sum = 0;
#pragma unroll 4
        for (int32_t term = first_term[top + i]; term < first_term[top + i + 1]; term++)
            sum += by_term[term * grid.columns + left + across];
        tile[i][across] = sum;
    }
    __syncthreads();
    for (unsigned i = threadIdx.x / WARP; i < WARP && left + i < grid.columns && top + across < grid.rows;
         i += TILE_ROWS)
        transposed[(left + i) * grid.rows + top + across] = tile[across][i];
}

class Staged : public TextMatrixMaker {
  public:
    size_t products_per_term(const PointTerms &query) const override {
        return query.terms;
    }

    Status set_query(const PointTerms &query, uint32_t /*word_count*/, Error * /*error*/) override {
        query_ = query;
        return TRAJDB_OK;
    }

    Status multiply(const PointTerms &members, float *matrix, Error *error) override {
        const auto size = [](int32_t count) { return static_cast<size_t>(count); };
        const TileGrid terms = {size(members.terms), size(query_.terms), PRODUCT_ROWS};
        const TileGrid member_points = {size(members.points), size(query_.terms), WARP};
        const TileGrid query_points = {size(query_.points), size(members.points), WARP};
        TRY(term_by_term_.reserve(terms.rows * terms.columns, error));
        TRY(term_by_point_.reserve(member_points.rows * member_points.columns, error));
        multiply_terms<<<terms.blocks(), THREADS>>>(members, query_, terms, term_by_term_.items());
        CHECK_LAUNCH();
        sum_and_transpose<<<member_points.blocks(), THREADS>>>(term_by_term_.items(), members.first_term,
                                                               member_points, term_by_point_.items());
        CHECK_LAUNCH();
        sum_and_transpose<<<query_points.blocks(), THREADS>>>(term_by_point_.items(), query_.first_term,
                                                              query_points, matrix);
        CHECK_LAUNCH();
        return TRAJDB_OK;
    }

  private:
    PointTerms query_ = {};
    DeviceArray<float> term_by_term_, term_by_point_;
};

} // namespace

Status scan_staged(Gpu &gpu, const Job &job, Error *error) {
    Staged maker;
    return scan_with_matrices(gpu, job, maker, error);
}
