// Copies a search's kinship to the device, and points the windows at that copy.
#include <new>

#include "gpu/gpu.cuh"

Status send_kinship(Gpu &gpu, const Kinship *kinship, const Kinship **on_device, Error *error) {
    KinshipSpace &space = gpu.kinship;
    if (kinship && space.serial != kinship->serial) {
        space.serial = 0;
        Kinship copy = *kinship;
        for (uint32_t i = 0; i < copy.condition_count; i++) {
            KinCondition &condition = copy.conditions[i];
            const bool is_one_array = condition.query_classes == condition.classes;
            TRY(space.classes[i].upload(condition.classes, copy.track_count, error));
            if (!is_one_array)
                TRY(space.query_classes[i].upload(condition.query_classes, copy.query_track_count, error));
            condition.classes = space.classes[i].items();
            condition.query_classes = (is_one_array ? space.classes : space.query_classes)[i].items();
        }
        TRY(space.copy.upload(&copy, 1, error));
        space.serial = kinship->serial;
    }
    *on_device = kinship ? space.copy.items() : nullptr;
    return TRAJDB_OK;
}

Status send_windows(Gpu &gpu, const KeyWindow *windows, size_t count, Error *error) {
    if (count == 0 || !windows[0].kinship)
        return gpu.windows.upload(windows, count, error);
    const Kinship *on_device = nullptr;
    TRY(send_kinship(gpu, windows[0].kinship, &on_device, error));
    const std::unique_ptr<KeyWindow[]> copies(new (std::nothrow) KeyWindow[count]);
    if (!copies)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
    for (size_t i = 0; i < count; i++) {
        copies[i] = windows[i];
        copies[i].kinship = on_device;
    }
    return gpu.windows.upload(copies.get(), count, error);
}
