#include "gpu/device_block.cuh"

namespace {

__global__ void offset_places(Block block, Vector3 centre, float4 *offsets) {
    const size_t place = thread_number();
    if (place < block.place_count)
        offsets[place] = make_float4(static_cast<float>(block.x[place] - centre.x),
                                     static_cast<float>(block.y[place] - centre.y),
                                     static_cast<float>(block.z[place] - centre.z), 0);
}

} // namespace

Status DeviceBlock::upload(const Block &block, Error *error) {
    TRY(memory.upload(block.memory, block_copied_bytes(&block, block.runs.is_filled), error));
    attach(block, memory.items());
    return TRAJDB_OK;
}

Status DeviceBlock::upload_hollow(const Block &block, Error *error) {
    attach(block, nullptr);
    TRY(memory.fill_with_zeros(view.memory_bytes, error));
    attach(block, memory.items());
    const auto stat_bytes =
        static_cast<size_t>(reinterpret_cast<const char *>(block.slot_place) - block.memory);
    CUDA_TRY(cudaMemcpy(view.memory, block.memory, stat_bytes, cudaMemcpyHostToDevice));
    return cuda_status(cudaMemcpy(view.runs.first_slot, block.runs.first_slot,
                                  (block.stat.count + size_t{1}) * sizeof(uint32_t), cudaMemcpyHostToDevice),
                       error);
}

void DeviceBlock::attach(const Block &block, char *copy) {
    host = &block;
    view = block;
    block_lay_out(&view, copy);
}

Status DeviceBlock::update(const Block &block, Error *error) {
    const Block before = view;
    attach(block, memory.items());
    if (block.mask_edition != before.mask_edition)
        CUDA_TRY(cudaMemcpy(view.stat.trajectory, block.stat.trajectory, block.stat.count * sizeof(uint32_t),
                            cudaMemcpyHostToDevice));
    if (block.weight_edition != before.weight_edition) {
        const char *start = reinterpret_cast<const char *>(block.first_term);
        const char *end = reinterpret_cast<const char *>(block.term_weight + block.term_count);
        CUDA_TRY(
            cudaMemcpy(view.first_term, start, static_cast<size_t>(end - start), cudaMemcpyHostToDevice));
    }
    return TRAJDB_OK;
}

Status DeviceBlock::compute_offsets(Vector3 centre, Error *error) {
    TRY(offsets.reserve(view.place_count, error));
    offset_places<<<blocks_for(view.place_count), THREADS>>>(view, centre, offsets.items());
    CHECK_LAUNCH();
    return TRAJDB_OK;
}
