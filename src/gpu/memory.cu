// Shares out the device's memory between the blocks and the scratch, and decides whether the blocks stay
// there.
#include <new>

#include "gpu/gpu.cuh"

namespace {

// The budget is in so many shares. The first kind is for streamed blocks, and the next four are the scratch.
// The last is for small arrays, and for the allocator's rounding.
constexpr size_t BLOCK_SHARES = 19;
constexpr size_t TABLE_SHARES = 24;
constexpr size_t BOUND_SHARES = 13;
constexpr size_t QUERY_SHARES = 4;
constexpr size_t LIST_SHARES = 2;
constexpr size_t SPARE_SHARES = 2;
constexpr size_t SCRATCH_SHARES = TABLE_SHARES + BOUND_SHARES + QUERY_SHARES + LIST_SHARES + SPARE_SHARES;
constexpr size_t SHARES = BLOCK_SHARES + SCRATCH_SHARES;

// With this much scratch a search is about as fast as with any, and it has no use for more than the most.
constexpr size_t AMPLE_SCRATCH_BYTES = size_t{2} << 30;
constexpr size_t MOST_SCRATCH_BYTES = size_t{16} << 30;
// Of the free memory, for kernels that CUDA has yet to load.
constexpr size_t RESERVED_BYTES = size_t{64} << 20;

// A scan through tables works on whole sets of queries.
constexpr size_t SET_QUERIES = 128;
constexpr size_t MOST_BATCH_QUERIES = 1024;

constexpr size_t PAIR_BYTES = sizeof(Pair) + sizeof(PairSums) + sizeof(uint64_t) + sizeof(uint32_t);
constexpr size_t QUERY_SLOT_BYTES = 96; // with a place and a share of the runs and tables of its own
constexpr size_t QUERY_TERM_BYTES = Postings::TERM_BYTES + sizeof(uint32_t) + sizeof(double);

// What the blocks need.
struct Demands {
    size_t resident_bytes = 0;            // of all together
    size_t members = 1, table_places = 0; // the most of any
    bool have_runs = true;

    Demands(const Block *blocks, size_t count) {
        for (const Block *block = blocks; block < blocks + count; block++) {
            resident_bytes += block_copied_bytes(block, block->runs.is_filled) + block_offset_bytes(block);
            have_runs &= block->runs.is_filled;
            members = MAX(members, size_t{block->stat.count});
            if (block->term_count > 0 || block_repeats_places(block))
                table_places = MAX(table_places, size_t{block->place_count});
        }
    }
};

bool can_stay(const Gpu &gpu, const Demands &demands) {
    const size_t scratch_bytes = MIN(gpu.limit / SHARES * SCRATCH_SHARES, AMPLE_SCRATCH_BYTES);
    return !gpu.request.always_streams && demands.resident_bytes <= gpu.limit - scratch_bytes;
}

bool is_ample(size_t left) {
    return left >= 2 * MOST_SCRATCH_BYTES;
}

Status share_out_scratch(Gpu &gpu, const Demands &demands, size_t left, Error *error) {
    gpu.is_tight = !is_ample(left);
    const size_t share = MIN(left, MOST_SCRATCH_BYTES) / SCRATCH_SHARES;
    const size_t fitting = BOUND_SHARES * share / (demands.members * sizeof(uint32_t));
    gpu.batch_queries = fitting < SET_QUERIES ? MAX(fitting, size_t{1})
                                              : MIN(fitting - fitting % SET_QUERIES, MOST_BATCH_QUERIES);
    gpu.batch_slots = MIN(QUERY_SHARES * share / 2 / QUERY_SLOT_BYTES, size_t{GPU_BATCH_SLOTS});
    gpu.batch_terms = QUERY_SHARES * share / 2 / QUERY_TERM_BYTES;
    // A round selects and refines up to twice the results.
    const size_t listed = MAX(LIST_SHARES * share / (PAIR_BYTES + sizeof(RankKey)), size_t{2});
    gpu.batch_results = MIN(listed / 2, size_t{BATCH_RESULTS});
    gpu.most_survivors = MIN(listed, gpu.batch_queries * demands.members);
    gpu.most_swept = left >= AMPLE_SCRATCH_BYTES ? 2 * gpu.batch_results : 0;
    gpu.scratch_limit = TABLE_SHARES * share;
    TRY(gpu.scratch.reserve(MIN(gpu.scratch_limit, demands.table_places * BEST_TABLE_BYTES), error));
    TRY(gpu.pairs.reserve(gpu.most_survivors, error));
    return gpu.bounds.reserve(gpu.batch_queries * demands.members, error);
}

// Keeps the copies that the device has of these blocks, and frees the others before it uploads new blocks.
Status make_resident(Gpu &gpu, const Block *blocks, size_t count, Error *error) {
    std::unique_ptr<DeviceBlock[]> copies(new (std::nothrow) DeviceBlock[count]);
    if (!copies)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
    for (size_t i = 0; i < MIN(count, gpu.resident_count); i++)
        if (gpu.resident[i].is_copy_of(blocks[i]))
            copies[i] = std::move(gpu.resident[i]);
    gpu.resident = std::move(copies);
    gpu.resident_count = count;
    for (size_t i = 0; i < count; i++) {
        TRY(monitor_poll(gpu.monitor, error));
        if (gpu.resident[i].is_copy_of(blocks[i])) {
            TRY(gpu.resident[i].update(blocks[i], error));
            continue;
        }
        TRY(gpu.resident[i].upload(blocks[i], error));
        TRY(gpu.resident[i].compute_offsets(blocks[i].centre, error));
    }
    return TRAJDB_OK;
}

Status open_stream(Gpu &gpu, const Block *blocks, size_t count, Error *error) {
    gpu.stream.reset(new (std::nothrow) BlockStream);
    if (!gpu.stream)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
    return gpu.stream->open(blocks, count, gpu.monitor, error);
}

} // namespace

Status set_budget(Gpu &gpu, Error *error) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes));
    gpu.limit = free_bytes - MIN(free_bytes / 2, RESERVED_BYTES + free_bytes / 16);
    if (gpu.request.memory_bytes > 0)
        gpu.limit = MIN(gpu.limit, gpu.request.memory_bytes);
    const size_t share = gpu.limit / SHARES;
    // An eighth of the tables is left for words.
    gpu.block_limits = {BOUND_SHARES * share / (SET_QUERIES * sizeof(uint32_t)),
                        SIZE_MAX,
                        SIZE_MAX,
                        TABLE_SHARES * share / 8 * 7 / LEAST_TABLE_BYTES,
                        gpu.limit < AMPLE_SCRATCH_BYTES * 2 ? BLOCK_SHARES * share : SIZE_MAX,
                        false,
                        0};
    return TRAJDB_OK;
}

void gpu_unload(Backend *backend) {
    Gpu *gpu = nullptr;
    Error ignored; // a device that cannot be entered has nothing left to free
    (void)gpu_enter(backend, &gpu, &ignored);
    static_cast<Workspace &>(*gpu) = Workspace();
    gpu->stream.reset();
    gpu->resident.reset();
    gpu->resident_count = 0;
}

void gpu_release(Backend *backend) {
    Gpu *gpu = nullptr;
    Error ignored;
    (void)gpu_enter(backend, &gpu, &ignored);
    gpu->stream.reset();
}

Status gpu_load(Backend *backend, const Block *blocks, size_t count, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    const Demands demands(blocks, count);
    const bool stays = can_stay(*gpu, demands);
    gpu->streams_blocks = !stays;
    gpu->can_fill_queries = stays && demands.have_runs;
    gpu->stream.reset();
    if (!stays)
        gpu_unload(backend);
    // Allocating takes long, so the workspace is kept unless new blocks might need its room.
    const bool keeps_workspace = stays && is_ample(gpu->limit - demands.resident_bytes);
    if (!keeps_workspace)
        static_cast<Workspace &>(*gpu) = Workspace();
    TRY((stays ? make_resident : open_stream)(*gpu, blocks, count, error));
    const size_t left = gpu->limit - (keeps_workspace ? demands.resident_bytes : gpu->used);
    TRY(share_out_scratch(*gpu, demands, gpu->request.scratch_bytes > 0 ? gpu->request.scratch_bytes : left,
                          error));
    // Bounding all pairs may take the workspace's memory too. The sixteenth is for the allocator's rounding.
    const size_t kept_back = tabulating_bytes(blocks, count) + left / 16;
    gpu->all_pairs_bytes = stays ? left - MIN(kept_back, left) : 0;
    return cuda_status(cudaDeviceSynchronize(), error);
}

Status gpu_enter_job(Backend *backend, const Job &job, Gpu **gpu, Error *error) {
    TRY(gpu_enter(backend, gpu, error));
    if ((*gpu)->stream)
        return (*gpu)->stream->bring(job.block, &(*gpu)->block, error);
    (*gpu)->block = &(*gpu)->resident[job.block];
    return TRAJDB_OK;
}
