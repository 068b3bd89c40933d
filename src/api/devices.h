// The CPU and the GPU of a handle, each opened when it is first wanted.
#pragma once

#include "query/search/topk.h"

typedef struct Device {
    Backend *backend;
    bool is_loaded; // with the blocks as they now are
    bool is_warm;   // it has run the kernels of a search
} Device;

// Zeroed, neither is open.
typedef struct Devices {
    Device cpu, gpu;
    GpuRequest gpu_request;
    bool gpu_is_unusable; // so the automatic choice does not try it again
} Devices;

Status devices_open_cpu(Devices *devices, Error *error);

// Keeps the GPU that is open if the request is the same.
Status devices_open_gpu(Devices *devices, GpuRequest request, Error *error);

// Has the device load the blocks, unless it has them as they now are.
Status device_load(Device *device, const Packed *packed, Error *error);

// CUDA loads each kernel at its first use. A small search does that, and shows that the device works while
// there is still time to choose another. The device must be loaded.
Status device_warm_up(Device *device, Corpus *corpus, Params params, Method method, Error *error);

// Call the first before the blocks change, and the second before they are all dropped.
void devices_release(Devices *devices);
void devices_unload(Devices *devices);

void device_close(Device *device);
void devices_close(Devices *devices);

// Puts the failure to start a GPU in the words that suit an explicit request for one.
Status gpu_unusable(Error *error, Kernel kernel);

Status check_device(trajdb_device device, Error *error);
