#include "gdal/times_as_text.h"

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

} // namespace

bool TimesAsText::has_times(OGRLayerH layer) {
    for (int i = 0; i < field_count(layer); i++)
        if (OGR_Fld_GetType(field_at(layer, i)) == OFTDateTime)
            return true;
    return false;
}

TimesAsText::~TimesAsText() {
    if (memory)
        GDALClose(memory);
}

OGRLayerH TimesAsText::new_layer() {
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
        const OGRFieldType type = OGR_Fld_GetType(field);
        const OwnedField copy(
            OGR_Fld_Create(OGR_Fld_GetNameRef(field), type == OFTDateTime ? OFTString : type),
            OGR_Fld_Destroy);
        OGR_Fld_SetSubType(copy.get(), OGR_Fld_GetSubType(field));
        if (OGR_L_CreateField(layer, copy.get(), TRUE) != OGRERR_NONE)
            return nullptr;
    }
    return layer;
}

OGRLayerH TimesAsText::copy_more() {
    OGRLayerH layer = new_layer();
    std::vector<int> same_places(static_cast<size_t>(field_count(source)));
    std::iota(same_places.begin(), same_places.end(), 0);
    for (int count = 0; layer && count < FEATURES_AT_ONCE; count++) {
        const OwnedFeature feature(OGR_L_GetNextFeature(source), OGR_F_Destroy);
        is_at_end = !feature;
        if (is_at_end)
            break;
        const OwnedFeature copy(OGR_F_Create(OGR_L_GetLayerDefn(layer)), OGR_F_Destroy);
        if (!copy ||
            OGR_F_SetFromWithMap(copy.get(), feature.get(), FALSE, same_places.data()) != OGRERR_NONE ||
            OGR_L_CreateFeature(layer, copy.get()) != OGRERR_NONE)
            return nullptr;
    }
    return layer;
}
