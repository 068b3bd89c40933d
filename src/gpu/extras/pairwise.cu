// The pairwise design: each thread of the reduction matches the word lists of its two points.
#include "gpu/extras/reduction.cuh"

namespace {

struct MergedLists {
    Block queries, members;
    bool with_words;

    __device__ float operator()(uint32_t query_slot, uint32_t member_slot) const {
        if (!with_words)
            return 0;
        TermRange a = terms_at(&queries, queries.slot_place[query_slot]);
        TermRange b = terms_at(&members, members.slot_place[member_slot]);
        float dot = 0;
        while (a.first < a.end && b.first < b.end) {
            const uint32_t a_word = __ldg(queries.term_word + a.first);
            const uint32_t b_word = __ldg(members.term_word + b.first);
            if (a_word == b_word)
                dot = fmaf(static_cast<float>(queries.term_weight[a.first]),
                           static_cast<float>(members.term_weight[b.first]), dot);
            a.first += a_word <= b_word;
            b.first += b_word <= a_word;
        }
        return dot;
    }
};

} // namespace

Status scan_pairwise(Gpu &gpu, const Job &job, Error *error) {
    const Block &members = gpu.block->view;
    if (size_t{members.longest} * gpu.queries.view.longest > MOST_PRODUCTS)
        return refuse_pair(job, error);
    const MergedLists text = {gpu.queries.view, members, job.strategy.with_words};
    for (uint32_t query = 0; query < gpu.queries.view.stat.count; query++) {
        TRY(launch_reduction(gpu, job, query, 0, members.stat.count, text, error));
        TRY(wait_and_poll(gpu, error));
    }
    return TRAJDB_OK;
}
