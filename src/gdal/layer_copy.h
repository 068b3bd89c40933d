// Copies a layer, some features at a time, into a layer in memory whose batches lose nothing. It has the
// times as text, since in a batch GDAL 3.6 turns 09:00+02:00 into 09:00 UTC. And it has the user's own
// primary key as a column.
#pragma once

#include <gdal.h>

class LayerCopy {
  public:
    static bool is_needed(OGRLayerH layer);

    explicit LayerCopy(OGRLayerH layer) : source(layer) {
    }
    ~LayerCopy();
    LayerCopy(const LayerCopy &) = delete;
    LayerCopy &operator=(const LayerCopy &) = delete;

    // The next features, which stay until the next call. It returns null if GDAL fails.
    OGRLayerH copy_more();

    bool has_ended() const {
        return is_at_end;
    }

  private:
    OGRLayerH source;
    GDALDatasetH memory = nullptr;
    bool is_at_end = false;

    OGRLayerH new_layer();
};
