#include "gpu/postings.cuh"

namespace {

constexpr size_t BUCKETS_PER_POSTING = 4;

__global__ void post_terms(Block queries, Postings::View index, uint32_t *postings_used) {
    const auto slot = static_cast<uint32_t>(thread_number());
    if (slot >= queries.slot_count)
        return;
    const uint32_t point = slot - queries.stat.first_slot[queries.lane_owner[slot / LANE_SLOTS]];
    const TermRange terms = terms_at(queries, queries.slot_place[slot]);
    uint32_t number = atomicAdd(postings_used, terms.end - terms.first) + 1;
    for (uint32_t term = terms.first; term < terms.end; term++, number++) {
        const uint32_t word = queries.term_word[term];
        const uint32_t next = atomicExch(&index.bucket(slot - point % STRIP_POINTS, word), number);
        index.postings[number] = {word, slot, term, next};
    }
}

} // namespace

Status Postings::compute(const DeviceBlock &queries, Error *error) {
    if (buckets_per_slot_ > 0)
        return TRAJDB_OK;
    const Block &host = *queries.host;
    size_t count = 1;
    for (size_t slot = 0; slot < host.slot_count; slot++) {
        const TermRange terms = terms_at(host, host.slot_place[slot]);
        count += terms.end - terms.first;
    }
    if (count > UINT32_MAX)
        return FAIL(error, TRAJDB_GPU_ERROR,
                    "a query is past the GPU's limit of 4 billion words; use --device cpu");
    const size_t per_slot = divide_up(BUCKETS_PER_POSTING * count, host.slot_count);
    TRY(numbers_.fill_with_zeros(1 + (size_t{host.slot_count} + STRIP_POINTS) * per_slot, error));
    TRY(postings_.reserve(count, error));
    buckets_per_slot_ = static_cast<uint32_t>(per_slot);
    post_terms<<<blocks_for(host.slot_count), THREADS>>>(queries.view, view(), numbers_.items());
    CHECK_LAUNCH();
    return TRAJDB_OK;
}
