// The functions of the module's table, which ingest/gdal_module.h describes.
#pragma once

#include "ingest/gdal_module.h"

bool has_driver(const char *driver);
Status dataset_open(const DatasetSource *source, Dataset **dataset, size_t *layer_count, Error *error);
LayerFacts dataset_describe(Dataset *dataset, size_t layer);
Status dataset_stream(Dataset *dataset, size_t layer, ArrowArrayStream *stream, const char **system,
                      Error *error);
void dataset_close(Dataset *dataset);

Status conversion_open(const char *system, Conversion **conversion, Error *error);
Status conversion_copy(const Conversion *conversion, Conversion **copy, Error *error);
bool conversion_apply(Conversion *conversion, double *lat, double *lon);
void conversion_close(Conversion *conversion);
