#include "gdal/layer_copy.h"

#include <memory>
#include <numeric>
#include <ogr_api.h>
#include <vector>

namespace {

constexpr int FEATURES_AT_ONCE = 1 << 14;

using OwnedFeature = std::unique_ptr<std::remove_pointer_t<OGRFeatureH>, decltype(&OGR_F_Destroy)>;
using OwnedField = std::unique_ptr<std::remove_pointer_t<OGRFieldDefnH>, decltype(&OGR_Fld_Destroy)>;

int field_count(OGRLayerH layer) {
    return OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(layer));
}

OGRFieldDefnH field_at(OGRLayerH layer, int index) {
    return OGR_FD_GetFieldDefn(OGR_L_GetLayerDefn(layer), index);
}

// The names that programs give by themselves only count the rows.
bool has_a_named_key(OGRLayerH layer) {
    const char *name = OGR_L_GetFIDColumn(layer);
    return name[0] && !EQUAL(name, "fid") && !EQUAL(name, "ogc_fid") && !EQUAL(name, "objectid") &&
           OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer), name) < 0;
}

bool add_field(OGRLayerH layer, const char *name, OGRFieldType type, OGRFieldSubType subtype) {
    const OwnedField field(OGR_Fld_Create(name, type == OFTDateTime ? OFTString : type), OGR_Fld_Destroy);
    OGR_Fld_SetSubType(field.get(), subtype);
    return OGR_L_CreateField(layer, field.get(), TRUE) == OGRERR_NONE;
}

} // namespace

bool LayerCopy::is_needed(OGRLayerH layer) {
    for (int i = 0; i < field_count(layer); i++)
        if (OGR_Fld_GetType(field_at(layer, i)) == OFTDateTime)
            return true;
    return has_a_named_key(layer);
}

LayerCopy::~LayerCopy() {
    if (memory)
        GDALClose(memory);
}

OGRLayerH LayerCopy::new_layer() {
    if (memory)
        GDALClose(memory);
    GDALDriverH driver =
        GDALGetDriverByName(GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 11, 0) ? "MEM" : "Memory");
    memory = driver ? GDALCreate(driver, "", 0, 0, 0, GDT_Unknown, nullptr) : nullptr;
    OGRLayerH layer = memory ? GDALDatasetCreateLayer(memory, "copy", nullptr, wkbNone, nullptr) : nullptr;
    if (layer && OGR_L_GetGeomType(source) != wkbNone &&
        OGR_L_CreateGeomField(layer, OGR_FD_GetGeomFieldDefn(OGR_L_GetLayerDefn(source), 0), TRUE) !=
            OGRERR_NONE)
        return nullptr;
    for (int i = 0; layer && i < field_count(source); i++) {
        OGRFieldDefnH field = field_at(source, i);
        if (!add_field(layer, OGR_Fld_GetNameRef(field), OGR_Fld_GetType(field), OGR_Fld_GetSubType(field)))
            return nullptr;
    }
    return !layer || (has_a_named_key(source) &&
                      !add_field(layer, OGR_L_GetFIDColumn(source), OFTInteger64, OFSTNone))
               ? nullptr
               : layer;
}

OGRLayerH LayerCopy::copy_more() {
    OGRLayerH layer = new_layer();
    std::vector<int> same_places(static_cast<size_t>(field_count(source)) + 1);
    std::iota(same_places.begin(), same_places.end(), 0);
    for (int count = 0; layer && count < FEATURES_AT_ONCE; count++) {
        const OwnedFeature feature(OGR_L_GetNextFeature(source), OGR_F_Destroy);
        is_at_end = !feature;
        if (is_at_end)
            break;
        const OwnedFeature copy(OGR_F_Create(OGR_L_GetLayerDefn(layer)), OGR_F_Destroy);
        if (copy && field_count(layer) > field_count(source))
            OGR_F_SetFieldInteger64(copy.get(), field_count(source), OGR_F_GetFID(feature.get()));
        if (!copy ||
            OGR_F_SetFromWithMap(copy.get(), feature.get(), FALSE, same_places.data()) != OGRERR_NONE ||
            OGR_L_CreateFeature(layer, copy.get()) != OGRERR_NONE)
            return nullptr;
    }
    return layer;
}
