// What the optional module of src/gdal/ does. GDAL brings over a hundred libraries, so it is loaded only for
// a file or a reference system that needs it. Errors do not name the file.
#pragma once

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Dataset Dataset;
typedef struct Conversion Conversion;

// A file that is in memory, and must stay there until its dataset is closed.
typedef struct HeldFile {
    const char *extension;
    const char *bytes;
    size_t length;
} HeldFile;

typedef struct DatasetSource {
    const char *driver; // the only driver that may open it
    const char *path;   // absolute; or NULL for held files, of which the first is the main file
    const HeldFile *held;
    size_t held_count;
    const char *encoding; // of a Shapefile's text, or NULL
} DatasetSource;

typedef struct LayerFacts {
    const char *name;
    bool has_geometry, has_polygons;
    bool is_in_spatial_order; // and not in the order in which it was written
} LayerFacts;

typedef struct GdalModule {
    const char *version; // of trajdb

    bool (*has_driver)(const char *driver);
    Status (*open)(const DatasetSource *source, Dataset **dataset, size_t *layer_count, Error *error);
    LayerFacts (*describe)(Dataset *dataset, size_t layer);
    // Release the stream before the next is opened. `*system` is NULL if the layer names none, and lives as
    // long as the stream.
    Status (*stream)(Dataset *dataset, size_t layer, struct ArrowArrayStream *stream, const char **system,
                     Error *error);
    void (*close)(Dataset *dataset);

    // To WGS 84, from a code, WKT, PROJJSON or a PROJ string. One thread at a time may use a conversion, but
    // several may copy it.
    Status (*open_conversion)(const char *system, Conversion **conversion, Error *error);
    Status (*copy_conversion)(const Conversion *conversion, Conversion **copy, Error *error);
    // It takes a northing and an easting, and returns false if they are nowhere.
    bool (*convert)(Conversion *conversion, double *lat, double *lon);
    void (*close_conversion)(Conversion *conversion);
} GdalModule;

// Loads it for good. The error completes a sentence such as "reading it needs".
Status gdal_module_load(const GdalModule **module, Error *error);

#ifdef __cplusplus
}
#endif
