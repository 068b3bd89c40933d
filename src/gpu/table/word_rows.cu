#include "gpu/table/word_rows.cuh"

namespace {

constexpr unsigned SLOT_THREADS = 8;
constexpr uint32_t CLAIMED = 0xFFFFFFFF;

size_t most_rows(const Block &queries) {
    return MIN(size_t{SHEET_COLUMNS} * queries.longest_vector, size_t{queries.word_count});
}

// A few threads for each slot of the pass call visit(the row of the term's word, column of the sheet, term).
template <typename Visit>
__device__ void for_each_term(const Block &queries, Pass pass, WordRows rows, Visit visit) {
    const size_t slot = pass.first + thread_number() / SLOT_THREADS;
    if (slot >= pass.end)
        return;
    const size_t column = slot - pass.first;
    const size_t first_word = column / SHEET_COLUMNS * queries.word_count;
    const TermRange terms = terms_at(&queries, queries.slot_place[slot]);
    for (uint32_t term = terms.first + threadIdx.x % SLOT_THREADS; term < terms.end; term += SLOT_THREADS)
        visit(rows.row_of[first_word + queries.term_word[term]], column % SHEET_COLUMNS, term);
}

__global__ void claim_rows(Block queries, Pass pass, WordRows rows) {
    if (thread_number() < SHEET_COLUMNS)
        rows.weights[threadIdx.x] = 0;
    for_each_term(queries, pass, rows, [&](uint32_t &row, size_t, uint32_t) {
        if (atomicCAS(&row, 0, CLAIMED) != 0)
            return;
        const uint32_t number = atomicAdd(rows.rows_used, 1) + 1;
        atomicExch(&row, number);
        for (unsigned i = 0; i < SHEET_COLUMNS / 4; i++)
            reinterpret_cast<float4 *>(rows.weights + size_t{number} * SHEET_COLUMNS)[i] = {};
    });
}

__global__ void spread_weights(Block queries, Pass pass, WordRows rows) {
    for_each_term(queries, pass, rows, [&](uint32_t row, size_t column, uint32_t term) {
        rows.weights[size_t{row} * SHEET_COLUMNS + column] = static_cast<float>(queries.term_weight[term]);
    });
}

size_t weight_count(const Block &queries, size_t sheets) {
    return (1 + sheets * most_rows(queries)) * SHEET_COLUMNS;
}

} // namespace

size_t word_rows_bytes(const Block &queries, size_t sheets) {
    return weight_count(queries, sheets) * sizeof(float) +
           (1 + sheets * queries.word_count) * sizeof(uint32_t);
}

Status compute_word_rows(const Block &queries, Pass pass, char *memory, WordRows *rows, Error *error) {
    const size_t sheets = divide_up(pass.slots(), SHEET_COLUMNS);
    const unsigned blocks = blocks_for(size_t{pass.end - pass.first} * SLOT_THREADS);
    rows->weights = reinterpret_cast<float *>(memory);
    rows->rows_used = reinterpret_cast<uint32_t *>(rows->weights + weight_count(queries, sheets));
    rows->row_of = rows->rows_used + 1;
    CUDA_TRY(cudaMemsetAsync(rows->rows_used, 0, (1 + sheets * queries.word_count) * sizeof(uint32_t)));
    claim_rows<<<blocks, THREADS>>>(queries, pass, *rows);
    CHECK_LAUNCH();
    spread_weights<<<blocks, THREADS>>>(queries, pass, *rows);
    CHECK_LAUNCH();
    return TRAJDB_OK;
}
