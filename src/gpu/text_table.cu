#include "gpu/text_table.cuh"

#include <cub/device/device_scan.cuh>

namespace {

Status sparse_status(cusparseStatus_t code, Error *error) {
    if (code == CUSPARSE_STATUS_SUCCESS)
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_GPU_ERROR, "cuSPARSE error: %s", cusparseGetErrorString(code));
}

#define SPARSE_TRY(call) TRY(sparse_status((call), error))

struct Descriptors {
    cusparseSpMatDescr_t vectors = nullptr;
    cusparseDnMatDescr_t slots = nullptr, products = nullptr;

    ~Descriptors() {
        // Destroying a valid descriptor only frees host memory.
        if (vectors)
            (void)cusparseDestroySpMat(vectors);
        if (slots)
            (void)cusparseDestroyDnMat(slots);
        if (products)
            (void)cusparseDestroyDnMat(products);
    }
};

// A warp for each slot of the pass calls visit(slot of the pass, term).
template <typename Visit> __device__ void for_each_query_term(const Block &queries, Pass pass, Visit visit) {
    const size_t slot = pass.first + thread_number() / WARP;
    if (slot >= pass.end)
        return;
    const uint32_t vector = queries.place_vector[queries.slot_place[slot]];
    for (uint32_t term = queries.first_term[vector] + threadIdx.x % WARP;
         term < queries.first_term[vector + 1]; term += WARP)
        visit(slot - pass.first, term);
}

__global__ void mark_words(Block queries, Pass pass, int32_t *marks) {
    for_each_query_term(queries, pass, [&](size_t, uint32_t term) { marks[queries.term_word[term]] = 1; });
}

__global__ void spread_weights(Block queries, Pass pass, const int32_t *word_rank, float *slot_weights) {
    for_each_query_term(queries, pass, [&](size_t slot, uint32_t term) {
        const size_t row = word_rank[queries.term_word[term]];
        slot_weights[row * pass.width + slot] = static_cast<float>(queries.term_weight[term]);
    });
}

// Counts each vector's terms whose words the pass has, into `row_start`; or, once the counts have become
// offsets, copies those terms.
template <bool COPY>
__global__ void keep_terms(Block block, const int32_t *word_rank, int32_t *row_start, int32_t *columns,
                           float *values) {
    const size_t vector = thread_number();
    if (vector >= block.vector_count)
        return;
    int32_t next = COPY ? row_start[vector] : 0;
    for (uint32_t term = block.first_term[vector]; term < block.first_term[vector + 1]; term++) {
        const uint32_t word = block.term_word[term];
        if (word_rank[word + 1] == word_rank[word])
            continue;
        if (COPY) {
            columns[next] = word_rank[word];
            values[next] = static_cast<float>(block.term_weight[term]);
        }
        next++;
    }
    if (!COPY)
        row_start[vector] = next;
}

} // namespace

TextTable::~TextTable() {
    if (handle_)
        (void)cusparseDestroy(handle_); // nothing could be done about a failure
}

Status TextTable::prepare(const Block &block, size_t cells, Error *error) {
    if (!handle_)
        SPARSE_TRY(cusparseCreate(&handle_));
    TRY(columns_.reserve(block.term_count, error));
    TRY(values_.reserve(block.term_count, error));
    return products_.reserve(cells, error);
}

// Replaces each value by the sum of those before it.
Status TextTable::running_sum(DeviceArray<int32_t> &values, size_t count, Error *error) {
    size_t bytes = 0;
    CUDA_TRY(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values.items(), values.items(),
                                           static_cast<int>(count)));
    TRY(workspace_.reserve(bytes, error));
    CUDA_TRY(cub::DeviceScan::ExclusiveSum(workspace_.items(), bytes, values.items(), values.items(),
                                           static_cast<int>(count)));
    return TRAJDB_OK;
}

Status TextTable::multiply(int64_t vectors, int64_t words, int64_t terms, int64_t width, Error *error) {
    Descriptors matrices;
    SPARSE_TRY(cusparseCreateCsr(&matrices.vectors, vectors, words, terms, row_start_.items(),
                                 columns_.items(), values_.items(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    SPARSE_TRY(cusparseCreateDnMat(&matrices.slots, words, width, width, slot_weights_.items(), CUDA_R_32F,
                                   CUSPARSE_ORDER_ROW));
    SPARSE_TRY(cusparseCreateDnMat(&matrices.products, vectors, width, width, products_.items(), CUDA_R_32F,
                                   CUSPARSE_ORDER_ROW));
    const float one = 1;
    const float zero = 0;
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    const cusparseSpMMAlg_t for_row_major = CUSPARSE_SPMM_CSR_ALG2;
    size_t bytes = 0;
    SPARSE_TRY(cusparseSpMM_bufferSize(handle_, plain, plain, &one, matrices.vectors, matrices.slots, &zero,
                                       matrices.products, CUDA_R_32F, for_row_major, &bytes));
    TRY(workspace_.reserve(bytes, error));
    SPARSE_TRY(cusparseSpMM(handle_, plain, plain, &one, matrices.vectors, matrices.slots, &zero,
                            matrices.products, CUDA_R_32F, for_row_major, workspace_.items()));
    return TRAJDB_OK;
}

// Only the words of the pass take part, which keeps the dense factor small whatever the vocabulary.
Status TextTable::compute(const Block &block, const Block &queries, Pass pass, Error *error) {
    const size_t cells = size_t{block.vector_count} * pass.width;
    const unsigned slot_blocks = blocks_for(pass.end - pass.first, THREADS / WARP);
    const unsigned vector_blocks = blocks_for(block.vector_count);
    TRY(prepare(block, cells, error));

    TRY(word_rank_.fill_with_zeros(size_t{block.word_count} + 1, error));
    mark_words<<<slot_blocks, THREADS>>>(queries, pass, word_rank_.items());
    CHECK_LAUNCH();
    TRY(running_sum(word_rank_, size_t{block.word_count} + 1, error));
    TRY(row_start_.fill_with_zeros(size_t{block.vector_count} + 1, error));
    keep_terms<false>
        <<<vector_blocks, THREADS>>>(block, word_rank_.items(), row_start_.items(), nullptr, nullptr);
    CHECK_LAUNCH();
    TRY(running_sum(row_start_, size_t{block.vector_count} + 1, error));

    int32_t words = 0;
    int32_t terms = 0;
    TRY(word_rank_.download(&words, 1, error, block.word_count));
    TRY(row_start_.download(&terms, 1, error, block.vector_count));
    if (terms == 0)
        return products_.fill_with_zeros(cells, error);

    keep_terms<true><<<vector_blocks, THREADS>>>(block, word_rank_.items(), row_start_.items(),
                                                 columns_.items(), values_.items());
    CHECK_LAUNCH();
    TRY(slot_weights_.fill_with_zeros(static_cast<size_t>(words) * pass.width, error));
    spread_weights<<<slot_blocks, THREADS>>>(queries, pass, word_rank_.items(), slot_weights_.items());
    CHECK_LAUNCH();
    return multiply(block.vector_count, words, terms, pass.width, error);
}
