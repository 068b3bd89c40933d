#include "gpu/postings.cuh"

namespace {

constexpr unsigned POINT_THREADS = THREADS / STRIP_POINTS;

// A thread block for each bundle, which makes the table of the strip that starts there, if one does.
__global__ void __launch_bounds__(THREADS)
    post_terms(Block queries, Postings::View index, Postings::Entry *entries, uint32_t *terms_used) {
    __shared__ uint32_t term_count;
    __shared__ uint32_t next_weight;
    const uint32_t first_slot = blockIdx.x * BUNDLE_SLOTS;
    const uint32_t query = queries.bundle_owner[blockIdx.x];
    const uint32_t points_before = first_slot - queries.stat.first_slot[query];
    if (points_before % STRIP_POINTS != 0)
        return;
    const uint32_t point = threadIdx.x / POINT_THREADS;
    const uint32_t bit = 1U << point;
    TermRange terms = {};
    if (points_before + point < queries.stat.length[query])
        terms = terms_at(&queries, queries.slot_place[first_slot + point]);

    if (threadIdx.x == 0)
        term_count = 0;
    __syncthreads();
    if (threadIdx.x % POINT_THREADS == 0)
        atomicAdd(&term_count, terms.end - terms.first);
    __syncthreads();
    if (threadIdx.x == 0)
        next_weight = atomicAdd(terms_used, term_count);
    __syncthreads();
    const Postings::Table table = {entries + size_t{next_weight} * Postings::ENTRIES_PER_TERM,
                                   term_count * Postings::ENTRIES_PER_TERM};
    if (threadIdx.x == 0)
        index.tables[blockIdx.x] = table;

    terms.first += threadIdx.x % POINT_THREADS;
    for (uint32_t term = terms.first; term < terms.end; term += POINT_THREADS) {
        const uint32_t key = queries.term_word[term] + 1;
        uint32_t at = table.home(key - 1);
        for (uint32_t found = 0; (found = atomicCAS(&table.entries[at].key, 0, key)) != 0 && found != key;)
            at = table.after(at);
        atomicOr(&table.entries[at].points, bit);
    }
    __syncthreads();
    for (uint32_t at = threadIdx.x; at < table.size; at += THREADS)
        if (table.entries[at].key != 0)
            table.entries[at].first_weight = atomicAdd(&next_weight, __popc(table.entries[at].points));
    __syncthreads();
    for (uint32_t term = terms.first; term < terms.end; term += POINT_THREADS) {
        const uint32_t word = queries.term_word[term];
        const Postings::Entry entry = table.find(word, table.entries[table.home(word)]);
        index.weights[entry.first_weight + __popc(entry.points & (bit - 1))] = queries.term_weight[term];
    }
}

} // namespace

Status Postings::compute(const DeviceBlock &queries, Error *error) {
    if (is_current_)
        return TRAJDB_OK;
    const Block host = block_of_tally(queries.host);
    size_t count = 0;
    for (size_t slot = 0; slot < host.slot_count; slot++) {
        const TermRange terms = terms_at(&host, host.slot_place[slot]);
        count += terms.end - terms.first;
    }
    if (count > UINT32_MAX)
        return FAIL(error, TRAJDB_GPU_ERROR,
                    "a query is past the GPU's limit of 4 billion words; use ⟦device=cpu⟧");
    const unsigned bundles = host.slot_count / BUNDLE_SLOTS;
    TRY(tables_.reserve(bundles, error));
    TRY(entries_.fill_with_zeros(count * Postings::ENTRIES_PER_TERM, error));
    TRY(weights_.reserve(count, error));
    TRY(terms_used_.fill_with_zeros(1, error));
    post_terms<<<bundles, THREADS>>>(queries.tally_side().block, view(), entries_.items(),
                                     terms_used_.items());
    CHECK_LAUNCH();
    is_current_ = true;
    return TRAJDB_OK;
}
