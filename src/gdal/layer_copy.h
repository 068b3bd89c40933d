// In Arrow's batches, GDAL 3.6 drops the offset of each time, so 09:00+02:00 would become 09:00 UTC. A layer
// that has times is therefore copied, some features at a time, into a layer in memory that has them as text.
#pragma once

#include <gdal.h>

class TimesAsText {
  public:
    static bool has_times(OGRLayerH layer);

    explicit TimesAsText(OGRLayerH layer) : source(layer) {
    }
    ~TimesAsText();
    TimesAsText(const TimesAsText &) = delete;
    TimesAsText &operator=(const TimesAsText &) = delete;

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
