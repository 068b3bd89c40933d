// Converts coordinates to WGS 84, through PROJ.
#include <cmath>
#include <memory>
#include <mutex>
#include <ogr_spatialref.h>

#include "gdal/module.h"
#include "gdal/quiet.h"

struct Conversion {
    std::unique_ptr<OGRCoordinateTransformation> transformation;
    mutable std::mutex copying;
};

namespace {

Status hand_over(OGRCoordinateTransformation *made, Conversion **conversion) {
    std::unique_ptr<OGRCoordinateTransformation> owned(made);
    *conversion = new Conversion{std::move(owned), {}};
    return TRAJDB_OK;
}

} // namespace

Status conversion_open(const char *system, Conversion **conversion, Error *error) {
    return quietly(error, [&](const Quiet &quiet) {
        OGRSpatialReference from;
        OGRSpatialReference to;
        // With these limits, the text cannot name a file or an address to fetch.
        if (from.SetFromUserInput(system, OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) !=
                OGRERR_NONE ||
            to.SetWellKnownGeogCS("WGS84") != OGRERR_NONE)
            return quiet.fail("GDAL does not know it", error);
        if (!from.IsGeographic() && !from.IsProjected())
            return FAIL(error, TRAJDB_BAD_INPUT, "it is neither a projection nor a system of degrees");
        from.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
        to.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
        OGRCoordinateTransformation *made = OGRCreateCoordinateTransformation(&from, &to);
        return made ? hand_over(made, conversion) : quiet.fail("GDAL knows no way from it to WGS 84", error);
    });
}

Status conversion_copy(const Conversion *conversion, Conversion **copy, Error *error) {
    return quietly(error, [&](const Quiet &quiet) {
        const std::lock_guard<std::mutex> held(conversion->copying);
        OGRCoordinateTransformation *made = conversion->transformation->Clone();
        return made ? hand_over(made, copy) : quiet.fail("GDAL cannot copy a conversion", error);
    });
}

bool conversion_apply(Conversion *conversion, double *lat, double *lon) {
    const Quiet quiet;
    return conversion->transformation->Transform(1, lon, lat) && std::isfinite(*lat) && std::isfinite(*lon);
}

void conversion_close(Conversion *conversion) {
    delete conversion;
}
