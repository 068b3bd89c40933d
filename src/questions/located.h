// The unit vectors of some places, such as the points of one track.
#pragma once

#include "query/device/line_kernels.h"

// Zeroed, it is empty and valid.
typedef struct Located {
    F64s room;
    Units units;
    size_t count;
} Located;

static inline Status locate_places(Located *located, const LineKernels *kernels, const Places *places,
                                   const uint32_t *numbers, size_t count, Error *error) {
    const size_t length = count + SPARE_UNITS;
    TRY(ARRAY_RESIZE(located->room, 3 * length, error));
    double *room = located->room.items;
    located->units = (Units){room, room + length, room + 2 * length};
    located->count = count;
    kernels->locate(places, numbers, count, located->units);
    return TRAJDB_OK;
}

static inline Status locate_track(Located *located, const LineKernels *kernels, const TrackSet *set,
                                  size_t track, Error *error) {
    const Track *own = &set->tracks.items[track];
    return locate_places(located, kernels, &set->places, set->point_place.items + own->first_point,
                         own->point_count, error);
}

static inline Vector3 units_at(Units units, size_t point) {
    return (Vector3){units.x[point], units.y[point], units.z[point]};
}

static inline Vector3 located_at(const Located *located, size_t point) {
    return units_at(located->units, point);
}

static inline void located_free(Located *located) {
    ARRAY_FREE(located->room);
}
