// The sparse design: the matrix of dot products is a product of two sparse matrices, from cuSPARSE's SpGEMM.
#include <cusparse.h>

#include "gpu/extras/text_matrix.cuh"

namespace {

Status sparse_status(cusparseStatus_t code, Error *error) {
    if (code == CUSPARSE_STATUS_SUCCESS)
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_GPU_ERROR, "cuSPARSE error: %s", cusparseGetErrorString(code));
}

#define SPARSE_TRY(call) TRY(sparse_status((call), error))

// A cuSPARSE object that destroys itself. Nothing could be done about a failure of that.
template <typename Handle, auto DESTROY> struct Owned {
    Handle handle = nullptr;
    ~Owned() {
        if (handle)
            (void)DESTROY(handle);
    }
};
using SparseMatrix = Owned<cusparseSpMatDescr_t, cusparseDestroySpMat>;

Status describe(SparseMatrix &matrix, const PointTerms &rows, int64_t columns, Error *error) {
    return sparse_status(cusparseCreateCsr(&matrix.handle, rows.points, columns, rows.terms, rows.first_term,
                                           rows.word, rows.weight, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                           CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F),
                         error);
}

struct CsrStorage {
    DeviceArray<int32_t> first, column;
    DeviceArray<float> value;

    Status reserve(int32_t rows, int64_t values, PointTerms *view, Error *error) {
        TRY(first.reserve(static_cast<size_t>(rows) + 1, error));
        TRY(column.reserve(values, error));
        TRY(value.reserve(values, error));
        *view = {rows, static_cast<int32_t>(values), first.items(), column.items(), value.items()};
        return TRAJDB_OK;
    }
};

// A thread for each row.
__global__ void scatter(PointTerms product, size_t width, float *matrix) {
    const size_t row = thread_number();
    if (row < static_cast<size_t>(product.points))
        for (int32_t i = product.first_term[row]; i < product.first_term[row + 1]; i++)
            matrix[row * width + product.word[i]] = product.weight[i];
}

class Sparse : public TextMatrixMaker {
  public:
    size_t products_per_term(const PointTerms &query) const override {
        return query.points;
    }

    Status set_query(const PointTerms &query, uint32_t word_count, Error *error) override {
        if (!library_.handle)
            SPARSE_TRY(cusparseCreate(&library_.handle));
        query_points_ = query.points;
        TRY(transposed_storage_.reserve(static_cast<int32_t>(word_count), query.terms, &transposed_, error));
        const auto transpose = [&](auto function, auto last) {
            return function(library_.handle, query.points, transposed_.points, query.terms, query.weight,
                            query.first_term, query.word, transposed_.weight, transposed_.first_term,
                            transposed_.word, CUDA_R_32F, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO,
                            CUSPARSE_CSR2CSC_ALG1, last);
        };
        size_t bytes = 0;
        SPARSE_TRY(transpose(cusparseCsr2cscEx2_bufferSize, &bytes));
        TRY(estimating_.reserve(bytes, error));
        return sparse_status(transpose(cusparseCsr2cscEx2, estimating_.items()), error);
    }

    Status multiply(const PointTerms &members, float *matrix, Error *error) override {
        SparseMatrix left;
        SparseMatrix right;
        SparseMatrix result;
        Owned<cusparseSpGEMMDescr_t, cusparseSpGEMM_destroyDescr> plan;
        PointTerms product = {};
        TRY(product_storage_.reserve(members.points, 0, &product, error));
        TRY(describe(left, members, transposed_.points, error));
        TRY(describe(right, transposed_, query_points_, error));
        TRY(describe(result, product, query_points_, error));
        SPARSE_TRY(cusparseSpGEMM_createDescr(&plan.handle));

        const float one = 1;
        const float zero = 0;
        const auto step = [&](auto function, auto... rest) {
            return function(library_.handle, CUSPARSE_OPERATION_NON_TRANSPOSE,
                            CUSPARSE_OPERATION_NON_TRANSPOSE, &one, left.handle, right.handle, &zero,
                            result.handle, CUDA_R_32F, CUSPARSE_SPGEMM_DEFAULT, plan.handle, rest...);
        };
        // Asked with no buffer, a step says what it needs.
        const auto run = [&](auto function, DeviceArray<char> &buffer) {
            size_t bytes = 0;
            SPARSE_TRY(step(function, &bytes, nullptr));
            TRY(buffer.reserve(bytes, error));
            return sparse_status(step(function, &bytes, buffer.items()), error);
        };
        TRY(run(cusparseSpGEMM_workEstimation, estimating_));
        TRY(run(cusparseSpGEMM_compute, computing_));
        int64_t rows = 0;
        int64_t columns = 0;
        int64_t values = 0;
        SPARSE_TRY(cusparseSpMatGetSize(result.handle, &rows, &columns, &values));
        CUDA_TRY(cudaMemsetAsync(matrix, 0, rows * columns * sizeof(float)));
        if (values == 0)
            return TRAJDB_OK;
        TRY(product_storage_.reserve(members.points, values, &product, error));
        SPARSE_TRY(cusparseCsrSetPointers(result.handle, product.first_term, product.word, product.weight));
        SPARSE_TRY(step(cusparseSpGEMM_copy));
        scatter<<<blocks_for(rows), THREADS>>>(product, columns, matrix);
        CHECK_LAUNCH();
        return TRAJDB_OK;
    }

  private:
    Owned<cusparseHandle_t, cusparseDestroy> library_;
    int32_t query_points_ = 0;
    PointTerms transposed_ = {}; // the query, a row for each word
    CsrStorage transposed_storage_, product_storage_;
    DeviceArray<char> estimating_, computing_;
};

} // namespace

Status scan_sparse(Gpu &gpu, const Job &job, Error *error) {
    Sparse maker;
    return scan_with_matrices(gpu, job, maker, error);
}
