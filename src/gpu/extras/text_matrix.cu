#include "gpu/extras/text_matrix.cuh"

#include <algorithm>

#include "gpu/extras/reduction.cuh"

namespace {

constexpr size_t USUAL_PRODUCTS = size_t{1} << 27; // for one matrix, unless a single pair has more
constexpr size_t PRODUCT_BYTES = 64;               // roughly, with cuSPARSE's buffers

__global__ void copy_terms(Block block, const uint64_t *terms_before, uint32_t first_slot, PointTerms to) {
    const size_t point = thread_number();
    if (point > static_cast<size_t>(to.points))
        return;
    auto next = static_cast<int32_t>(terms_before[first_slot + point] - terms_before[first_slot]);
    to.first_term[point] = next;
    if (point == static_cast<size_t>(to.points))
        return;
    const TermRange terms = terms_at(&block, block.slot_place[first_slot + point]);
    for (uint32_t term = terms.first; term < terms.end; term++, next++) {
        to.word[next] = static_cast<int32_t>(block.term_word[term]);
        to.weight[next] = static_cast<float>(block.term_weight[term]);
    }
}

// Gives each slot of a block its own copy of its terms.
class Expander {
  public:
    ~Expander() {
        ARRAY_FREE(host_terms_before_);
    }

    Status open(const DeviceBlock &block, Error *error) {
        block_ = &block;
        const Block &host = *block.host;
        TRY(ARRAY_RESIZE(host_terms_before_, size_t{host.slot_count} + 1, error));
        uint64_t *before = host_terms_before_.items;
        before[0] = 0;
        for (size_t slot = 0; slot < host.slot_count; slot++) {
            const TermRange terms = terms_at(&host, host.slot_place[slot]);
            before[slot + 1] = before[slot] + (terms.end - terms.first);
        }
        return terms_before_.upload(before, host_terms_before_.count, error);
    }

    size_t terms_in(Span slots) const {
        return host_terms_before_.items[slots.end] - host_terms_before_.items[slots.first];
    }

    // `*expanded` lasts until the next call.
    Status expand(Span slots, PointTerms *expanded, Error *error) {
        const size_t points = slots.end - slots.first;
        TRY(first_term_.reserve(points + 1, error));
        TRY(word_.reserve(terms_in(slots), error));
        TRY(weight_.reserve(terms_in(slots), error));
        *expanded = {static_cast<int32_t>(points), static_cast<int32_t>(terms_in(slots)), first_term_.items(),
                     word_.items(), weight_.items()};
        copy_terms<<<blocks_for(points + 1), THREADS>>>(block_->view, terms_before_.items(), slots.first,
                                                        *expanded);
        CHECK_LAUNCH();
        return TRAJDB_OK;
    }

  private:
    const DeviceBlock *block_ = nullptr;
    U64s host_terms_before_ = {};
    DeviceArray<uint64_t> terms_before_;
    DeviceArray<int32_t> first_term_, word_;
    DeviceArray<float> weight_;
};

struct MatrixCells {
    const float *matrix;
    Span query_slots;
    uint32_t first_member_slot;

    __device__ float operator()(uint32_t query_slot, uint32_t member_slot) const {
        return matrix[size_t{member_slot - first_member_slot} * (query_slots.end - query_slots.first) +
                      (query_slot - query_slots.first)];
    }
};

struct MatrixScan {
    Gpu &gpu;
    const Job &job;
    TextMatrixMaker &maker;
    Expander queries, members;
    DeviceArray<float> matrix;

    Status scan_query(uint32_t query, Error *error) {
        const StatInfoTable &asking = gpu.queries.host->stat;
        const StatInfoTable &stat = gpu.block->host->stat;
        const Span slots = {asking.first_slot[query], asking.first_slot[query] + asking.point_count[query]};
        if (queries.terms_in(slots) > MOST_PRODUCTS)
            return refuse_pair(job, error);
        PointTerms own = {};
        TRY(queries.expand(slots, &own, error));
        if (own.terms > 0)
            TRY(maker.set_query(own, gpu.queries.view.word_count, error));

        const size_t width = MAX(maker.products_per_term(own), static_cast<size_t>(own.points));
        const size_t budget = MIN(USUAL_PRODUCTS, gpu.scratch_limit / PRODUCT_BYTES);
        for (uint32_t first = 0, end = 0; first < stat.count; first = end) {
            const auto products_up_to = [&](uint32_t end_slot) {
                const Span span = {stat.first_slot[first], end_slot};
                return width * MAX(members.terms_in(span), size_t{span.end - span.first});
            };
            const uint32_t *too_far =
                std::partition_point(stat.first_slot + first + 2, stat.first_slot + stat.count + 1,
                                     [&](uint32_t slot) { return products_up_to(slot) <= budget; });
            end = static_cast<uint32_t>(too_far - stat.first_slot) - 1;
            if (products_up_to(stat.first_slot[end]) > MOST_PRODUCTS)
                return refuse_pair(job, error);
            TRY(fill_matrix(own, {stat.first_slot[first], stat.first_slot[end]}, error));
            TRY(launch_reduction(gpu, job, query, first, end,
                                 MatrixCells{matrix.items(), slots, stat.first_slot[first]}, error));
        }
        return wait_and_poll(gpu, error);
    }

    Status fill_matrix(const PointTerms &own, Span member_slots, Error *error) {
        const size_t cells = size_t{member_slots.end - member_slots.first} * own.points;
        if (own.terms == 0 || members.terms_in(member_slots) == 0)
            return matrix.fill_with_zeros(cells, error);
        PointTerms others = {};
        TRY(members.expand(member_slots, &others, error));
        TRY(matrix.reserve(cells, error));
        return maker.multiply(others, matrix.items(), error);
    }
};

} // namespace

Status scan_with_matrices(Gpu &gpu, const Job &job, TextMatrixMaker &maker, Error *error) {
    if (!job.strategy.with_words) // the designs differ only in their words
        return scan_pairwise(gpu, job, error);
    gpu.scratch.release(); // its share goes to the matrices
    MatrixScan scan = {gpu, job, maker, {}, {}, {}};
    TRY(scan.queries.open(gpu.queries, error));
    TRY(scan.members.open(*gpu.block, error));
    for (uint32_t query = 0; query < gpu.queries.view.stat.count; query++)
        TRY(scan.scan_query(query, error));
    return TRAJDB_OK;
}
