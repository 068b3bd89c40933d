#include "gdal/module.h"

extern "C" __attribute__((visibility("default"))) const GdalModule trajdb_gdal_module = {
    TRAJDB_VERSION, has_driver,      dataset_open,    dataset_describe, dataset_stream,
    dataset_close,  conversion_open, conversion_copy, conversion_apply, conversion_close};
