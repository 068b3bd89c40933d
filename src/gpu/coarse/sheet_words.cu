#include "gpu/coarse/sheet_words.cuh"

namespace {

constexpr unsigned COLUMN_THREADS = 8;

// A word takes more than one entry only if it occurs twice. The first entries are left out, and so is any
// claim that would cross the end of a page.
size_t most_halves(const Block &block, size_t sheets) {
    const size_t entries =
        WARP + sheets * WARP * MIN(size_t{COARSE_SHEET / 2} * block.longest_vector, size_t{block.word_count});
    return divide_up(entries, PAGE_ENTRIES - WARP) * 2 * PAGE_ENTRIES;
}

// A few threads for each column call visit(the sheet's record of a term's word, column of the sheet, term).
template <typename Visit>
__device__ void for_each_term(const TableColumns &columns, SheetWords words, Visit visit) {
    const size_t column = thread_number() / COLUMN_THREADS;
    if (column >= columns.pass.slots())
        return;
    const size_t first_word = column / COARSE_SHEET * columns.block.word_count;
    const TermRange terms = terms_at(&columns.block, columns.place_at(column));
    for (uint32_t term = terms.first + threadIdx.x % COLUMN_THREADS; term < terms.end; term += COLUMN_THREADS)
        visit(words.words[first_word + columns.block.term_word[term]],
              static_cast<unsigned>(column % COARSE_SHEET), term);
}

__global__ void mark_bundles(const __grid_constant__ TableColumns columns, SheetWords words) {
    for_each_term(columns, words, [](SheetWord &word, unsigned column, uint32_t) {
        atomicOr(&word.bundles, 1U << column / BUNDLE_SLOTS);
    });
}

__global__ void claim_weights(const __grid_constant__ TableColumns columns, SheetWords words) {
    for_each_term(columns, words, [&](SheetWord &word, unsigned, uint32_t) {
        if (atomicCAS(&word.first, 0, UINT32_MAX) != 0)
            return;
        const int bundles = static_cast<int>(word.bundles);
        const unsigned lowest = __ffs(bundles) - 1;
        const unsigned count = WARP - __clz(bundles) - lowest;
        uint32_t entry = 0;
        do
            entry = WARP + atomicAdd(words.entries_used, count);
        while (entry % PAGE_ENTRIES + count > PAGE_ENTRIES);
        const uint32_t first = entry + entry / PAGE_ENTRIES * PAGE_ENTRIES - lowest;
        atomicExch(&word.first, first);
        for (int left = bundles; left != 0; left &= static_cast<int>(left - 1U)) {
            float4 *half = words.halves + first + __ffs(left) - 1;
            half[0] = half[PAGE_ENTRIES] = {};
        }
    });
}

__global__ void spread_weights(const __grid_constant__ TableColumns columns, SheetWords words, float scale) {
    for_each_term(columns, words, [&](const SheetWord &word, unsigned column, uint32_t term) {
        float4 *half = words.halves + word.first + column / BUNDLE_SLOTS +
                       (column % BUNDLE_SLOTS < HALF_BUNDLE_SLOTS ? 0 : PAGE_ENTRIES);
        reinterpret_cast<float *>(half)[column % HALF_BUNDLE_SLOTS] =
            static_cast<float>(columns.block.term_weight[term] * scale);
    });
}

} // namespace

size_t coarse_words_bytes(const Block &block, size_t sheets) {
    return most_halves(block, sheets) * sizeof(float4) + (1 + sheets * block.word_count) * sizeof(SheetWord);
}

Status list_words(const CoarseFill &fill, char *memory, SheetWords *words, Error *error) {
    const TableColumns &columns = fill.columns;
    const size_t sheets = divide_up(columns.pass.slots(), COARSE_SHEET);
    const size_t word_count = sheets * columns.block.word_count;
    words->halves = reinterpret_cast<float4 *>(memory);
    words->words = reinterpret_cast<SheetWord *>(words->halves + most_halves(columns.block, sheets));
    words->entries_used = reinterpret_cast<uint32_t *>(words->words + word_count);
    CUDA_TRY(cudaMemsetAsync(words->words, 0, (word_count + 1) * sizeof(SheetWord), fill.stream));
    const unsigned blocks = blocks_for(size_t{columns.pass.slots()} * COLUMN_THREADS);
    mark_bundles<<<blocks, THREADS, 0, fill.stream>>>(columns, *words);
    CHECK_LAUNCH();
    claim_weights<<<blocks, THREADS, 0, fill.stream>>>(columns, *words);
    CHECK_LAUNCH();
    spread_weights<<<blocks, THREADS, 0, fill.stream>>>(columns, *words, fill.bound.text);
    CHECK_LAUNCH();
    return TRAJDB_OK;
}
