// Opens a file with one of GDAL's drivers, and gives a layer of it as a stream of Arrow's batches.
#include <atomic>
#include <cerrno>
#include <cpl_conv.h>
#include <cpl_vsi.h>
#include <cstring>
#include <gdal.h>
#include <memory>
#include <mutex>
#include <ogr_api.h>
#include <ogr_srs_api.h>
#include <string>
#include <vector>

#include "gdal/layer_copy.h"
#include "gdal/module.h"
#include "gdal/quiet.h"
#include "ingest/arrow/abi.h"

struct Dataset {
    GDALDatasetH handle = nullptr;
    std::string driver;
    std::vector<std::string> held_paths;

    // Of the stream that is open.
    std::unique_ptr<LayerCopy> copier; // if the layer needs it
    ArrowArrayStream inner{};
    std::string system;
    int64_t rows_promised = -1, rows_given = 0;
    Error failure{};

    ~Dataset() {
        if (handle)
            GDALClose(handle);
        for (const std::string &path : held_paths)
            VSIUnlink(path.c_str());
    }
};

namespace {

void register_drivers() {
    static std::once_flag once;
    std::call_once(once, GDALAllRegister);
}

bool hold_files(const DatasetSource *source, Dataset *dataset) {
    static std::atomic<unsigned> datasets;
    const std::string stem = "/vsimem/trajdb-" + std::to_string(datasets++) + "/file.";
    for (const HeldFile *file = source->held; file < source->held + source->held_count; file++) {
        dataset->held_paths.push_back(stem + file->extension);
        // GDAL does not write to it, since the dataset is opened only for reading.
        auto *bytes = reinterpret_cast<GByte *>(const_cast<char *>(file->bytes));
        VSILFILE *opened =
            VSIFileFromMemBuffer(dataset->held_paths.back().c_str(), bytes, file->length, FALSE);
        if (!opened || VSIFCloseL(opened) != 0)
            return false;
    }
    return true;
}

std::string name_of_system(OGRLayerH layer) {
    OGRSpatialReferenceH system = OGR_L_GetSpatialRef(layer);
    // A GeoPackage has entries that stand for no system.
    if (!system || OSRIsLocal(system) || STARTS_WITH_CI(OSRGetName(system), "Undefined"))
        return "";
    const char *authority = OSRGetAuthorityName(system, nullptr);
    const char *code = OSRGetAuthorityCode(system, nullptr);
    if (authority && code && EQUAL(authority, "EPSG"))
        return std::string(authority) + ":" + code;
    char *text = nullptr;
    const char *const options[] = {"FORMAT=WKT2", nullptr};
    const OGRErr result = OSRExportToWktEx(system, &text, options);
    const std::unique_ptr<char, void (*)(void *)> owned(text, VSIFree);
    return result == OGRERR_NONE ? text : "a system with no name";
}

// GDAL would stop at the end of the shorter file, without a word. A row that is marked as deleted is no
// fault.
bool lacks_its_last_row(OGRLayerH layer) {
    const Quiet quiet;
    const GIntBig count = OGR_L_GetFeatureCount(layer, FALSE);
    OGRFeatureH last = count > 0 ? OGR_L_GetFeature(layer, count - 1) : nullptr;
    OGR_F_Destroy(last);
    Error cause;
    (void)quiet.fail("", &cause);
    return count > 0 && !last && !std::strstr(cause.message, "deleted");
}

// ---- The stream ----

int code_for(Status status) {
    return status == TRAJDB_OK ? 0 : status == TRAJDB_NO_MEMORY ? ENOMEM : EIO;
}

bool open_inner(Dataset *dataset, OGRLayerH layer) {
    const char *options[] = {"INCLUDE_FID=NO", "GEOMETRY_ENCODING=WKB", nullptr};
    return layer && OGR_L_GetArrowStream(layer, &dataset->inner, const_cast<char **>(options));
}

// Each copy of some features has a stream of its own.
int next_of_inner(Dataset *dataset, ArrowArray *array) {
    ArrowArrayStream *inner = &dataset->inner;
    const int code = inner->get_next(inner, array);
    if (code != 0 || array->release || !dataset->copier || dataset->copier->has_ended())
        return code;
    inner->release(inner);
    return open_inner(dataset, dataset->copier->copy_more()) ? inner->get_next(inner, array) : EIO;
}

int get_schema(ArrowArrayStream *stream, ArrowSchema *schema) {
    auto *dataset = static_cast<Dataset *>(stream->private_data);
    return code_for(quietly(&dataset->failure, [&](const Quiet &quiet) {
        return dataset->inner.get_schema(&dataset->inner, schema) == 0
                   ? TRAJDB_OK
                   : quiet.fail("GDAL gives no columns", &dataset->failure);
    }));
}

// For a damaged file, GDAL's own stream reports a failure on the side, or none, and then just ends.
int get_next(ArrowArrayStream *stream, ArrowArray *array) {
    auto *dataset = static_cast<Dataset *>(stream->private_data);
    return code_for(quietly(&dataset->failure, [&](const Quiet &quiet) {
        const int code = next_of_inner(dataset, array);
        const bool has_rows = code == 0 && array->release;
        dataset->rows_given += has_rows ? array->length : 0;
        if (code == 0 && !quiet.has_failed() && (has_rows || dataset->rows_given >= dataset->rows_promised))
            return TRAJDB_OK;
        if (has_rows)
            array->release(array);
        return quiet.fail("it is damaged or cut short", &dataset->failure);
    }));
}

const char *get_last_error(ArrowArrayStream *stream) {
    return static_cast<Dataset *>(stream->private_data)->failure.message;
}

void release_stream(ArrowArrayStream *stream) {
    auto *dataset = static_cast<Dataset *>(stream->private_data);
    const Quiet quiet;
    if (dataset->inner.release)
        dataset->inner.release(&dataset->inner);
    dataset->copier.reset();
    stream->release = nullptr;
}

} // namespace

bool has_driver(const char *driver) {
    Error ignored;
    return quietly(&ignored, [&](const Quiet & /*quiet*/) {
               register_drivers();
               return GDALGetDriverByName(driver) ? TRAJDB_OK : TRAJDB_NOT_FOUND;
           }) == TRAJDB_OK;
}

Status dataset_open(const DatasetSource *source, Dataset **dataset, size_t *layer_count, Error *error) {
    return quietly(error, [&](const Quiet &quiet) {
        register_drivers();
        auto opened = std::make_unique<Dataset>();
        opened->driver = source->driver;
        if (!hold_files(source, opened.get()))
            return quiet.fail("GDAL cannot hold it in memory", error);
        const std::string encoding = std::string("ENCODING=") + (source->encoding ? source->encoding : "");
        const char *const drivers[] = {source->driver, nullptr};
        const char *const options[] = {source->encoding ? encoding.c_str() : nullptr, nullptr};
        opened->handle = GDALOpenEx(source->path ? source->path : opened->held_paths[0].c_str(),
                                    GDAL_OF_VECTOR | GDAL_OF_READONLY, drivers, options, nullptr);
        *layer_count = opened->handle ? static_cast<size_t>(GDALDatasetGetLayerCount(opened->handle)) : 0;
        if (!opened->handle || quiet.has_failed())
            return quiet.fail("it is damaged, or is not what its name says", error);
        *dataset = opened.release();
        return TRAJDB_OK;
    });
}

LayerFacts dataset_describe(Dataset *dataset, size_t layer) {
    const Quiet quiet;
    OGRLayerH handle = GDALDatasetGetLayer(dataset->handle, static_cast<int>(layer));
    const OGRwkbGeometryType type = wkbFlatten(OGR_L_GetGeomType(handle));
    return {OGR_L_GetName(handle), type != wkbNone,
            OGR_GT_IsSurface(type) || OGR_GT_IsSubClassOf(type, wkbMultiSurface),
            dataset->driver == "FlatGeobuf" && OGR_L_TestCapability(handle, OLCFastSpatialFilter)};
}

Status dataset_stream(Dataset *dataset, size_t layer, ArrowArrayStream *stream, const char **system,
                      Error *error) {
    *stream = {get_schema, get_next, get_last_error, release_stream, dataset};
    const Status status = quietly(error, [&](const Quiet &quiet) {
        OGRLayerH handle = GDALDatasetGetLayer(dataset->handle, static_cast<int>(layer));
        dataset->system = name_of_system(handle);
        *system = dataset->system.empty() ? nullptr : dataset->system.c_str();
        // The other formats' counts may be stale, or may take in deleted rows.
        dataset->rows_promised = dataset->driver == "FlatGeobuf" ? OGR_L_GetFeatureCount(handle, FALSE) : -1;
        dataset->rows_given = 0;
        if (dataset->driver == "ESRI Shapefile" && lacks_its_last_row(handle))
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "its .dbf file has fewer rows than it has shapes, or it is cut short");
        OGR_L_ResetReading(handle);
        if (LayerCopy::is_needed(handle))
            dataset->copier = std::make_unique<LayerCopy>(handle);
        const bool is_open = open_inner(dataset, dataset->copier ? dataset->copier->copy_more() : handle);
        return is_open && !quiet.has_failed() ? TRAJDB_OK : quiet.fail("GDAL cannot read the layer", error);
    });
    if (status != TRAJDB_OK)
        release_stream(stream);
    return status;
}

void dataset_close(Dataset *dataset) {
    const Quiet quiet;
    delete dataset;
}
