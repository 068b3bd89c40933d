#include "gpu/device_block.cuh"

namespace {

__global__ void offset_places(Block block, Vector3 centre, float4 *offsets) {
    const size_t place = thread_number();
    if (place < block.place_count)
        offsets[place] = make_float4(static_cast<float>(block.x[place] - centre.x),
                                     static_cast<float>(block.y[place] - centre.y),
                                     static_cast<float>(block.z[place] - centre.z), 0);
}

__global__ void offset_runs(Runs runs, const float4 *offsets, float4 *run_offsets) {
    const size_t slot = thread_number();
    if (slot >= size_t{runs.slot_count} + SPARE_SLOTS)
        return;
    const float4 centre = offsets[runs.centre[slot]];
    run_offsets[slot] = make_float4(centre.x, centre.y, centre.z, runs.radius[slot]);
}

} // namespace

Status DeviceBlock::upload(const Block &block, Error *error) {
    TRY(memory.upload(block.memory, block_copied_bytes(&block, block.runs.is_filled), error));
    attach(block, memory.items());
    return TRAJDB_OK;
}

void DeviceBlock::attach(const Block &block, char *copy) {
    host = &block;
    view = block;
    block_lay_out(&view, copy);
}

Status DeviceBlock::compute_own_offsets(Error *error) {
    TRY(compute_offsets(view.centre, error));
    return view.runs.is_filled ? compute_run_offsets(error) : TRAJDB_OK;
}

Status DeviceBlock::compute_offsets(Vector3 centre, Error *error) {
    TRY(offsets.reserve(view.place_count, error));
    offset_places<<<blocks_for(view.place_count), THREADS>>>(view, centre, offsets.items());
    CHECK_LAUNCH();
    return TRAJDB_OK;
}

Status DeviceBlock::compute_run_offsets(Error *error) {
    const size_t count = size_t{view.runs.slot_count} + SPARE_SLOTS;
    TRY(run_offsets.reserve(count, error));
    offset_runs<<<blocks_for(count), THREADS>>>(view.runs, offsets.items(), run_offsets.items());
    CHECK_LAUNCH();
    return TRAJDB_OK;
}
