#include "query/search/geo_box.h"

#include "base/array.h"

#define RADIANS_PER_DEGREE (M_PI / 180)

// A crossing that is worked out counts as on the box if it is so near, which is 0.1 mm.
#define SLACK_DEGREES 1e-9

static bool spans(const GeoBox *box, double lon, double slack) {
    const double west = wrap_longitude(box->west);
    const double east = wrap_longitude(box->east);
    return box->east - box->west >= 360 || (west <= east ? west - slack <= lon && lon <= east + slack
                                                         : lon >= west - slack || lon <= east + slack);
}

// A pole has every longitude, and the 180th meridian two.
static bool holds(const GeoBox *box, double lat, double lon, double slack) {
    return lat >= box->south - slack && lat <= box->north + slack &&
           (spans(box, lon, slack) || fabs(lat) >= 90 - slack ||
            (fabs(lon) >= 180 - slack && spans(box, -lon, slack)));
}

bool geo_box_holds(const GeoBox *box, double lat, double lon) {
    return holds(box, lat, lon, 0);
}

// Each coordinate is largest and smallest at the box's edges, or where the box crosses the equator or a
// meridian that is a multiple of 90 degrees.
Box geo_box_hull(const GeoBox *box) {
    const double lats[] = {box->south, box->north, fmin(fmax(0, box->south), box->north)};
    const double lons[] = {box->west, box->east, -180, -90, 0, 90, 180};
    Box hull = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < COUNT_OF(lats); i++)
        for (size_t j = 0; j < COUNT_OF(lons); j++)
            if (j < 2 || spans(box, lons[j], 0))
                box_extend(&hull, unit_vector(lats[i], lons[j]));
    return box_widened(hull, 2.0 / TICKS_PER_RADIUS);
}

bool summary_may_meet(const Summary *summary, const Box *hull, bool by_line) {
    const Box whole = summary_whole_box(summary);
    return box_gap_square(by_line ? box_with_arcs(whole) : whole, *hull) == 0;
}

// The point that lies a share of the way along the chord, as seen from the Earth's centre.
static bool holds_point_at(const GeoBox *box, Vector3 from, Vector3 step, double share) {
    const Vector3 at = {from.x + share * step.x, from.y + share * step.y, from.z + share * step.z};
    return share >= 0 && share <= 1 && vector_square(at) > 0 &&
           holds(box, latitude_of(at), longitude_of(at), SLACK_DEGREES);
}

static bool meets_meridian(const GeoBox *box, double lon, Vector3 from, Vector3 step) {
    const double sine = sin(lon * RADIANS_PER_DEGREE);
    const double cosine = cos(lon * RADIANS_PER_DEGREE);
    return holds_point_at(box, from, step,
                          (from.x * sine - from.y * cosine) / (step.y * cosine - step.x * sine));
}

// How far north of a parallel the point at a share of the chord is, by some measure with the right sign.
static double northing(double lat, Vector3 from, Vector3 step, double share) {
    return (from.z + share * step.z) * cos(lat * RADIANS_PER_DEGREE) -
           hypot(from.x + share * step.x, from.y + share * step.y) * sin(lat * RADIANS_PER_DEGREE);
}

// The latitude only rises or only falls between the two shares, so halving finds any crossing.
static bool meets_parallel(const GeoBox *box, double lat, Vector3 from, Vector3 step, double first,
                           double last) {
    const bool starts_north = northing(lat, from, step, first) > 0;
    if (starts_north == (northing(lat, from, step, last) > 0))
        return false;
    for (int i = 0; i < 60; i++) {
        const double middle = (first + last) / 2;
        *((northing(lat, from, step, middle) > 0) == starts_north ? &first : &last) = middle;
    }
    return holds_point_at(box, from, step, first);
}

// The share of the chord at which the latitude turns, or 1 if it does not.
static double turning_share(Vector3 from, Vector3 step) {
    const double along = from.x * step.x + from.y * step.y + from.z * step.z;
    const double share = (from.z * along - step.z) / (step.z * along - from.z * vector_square(step));
    return share > 0 && share < 1 ? share : 1;
}

bool arc_meets_edge(const GeoBox *box, const Box *hull, Vector3 from, Vector3 to) {
    Box ends = {from, from};
    box_extend(&ends, to);
    if (box_gap_square(box_with_arcs(ends), *hull) > 0)
        return false;
    const Vector3 step = vector_difference(to, from);
    const double turn = turning_share(from, step);
    bool meets = meets_meridian(box, box->west, from, step) || meets_meridian(box, box->east, from, step) ||
                 holds_point_at(box, from, step, turn);
    const double parallels[] = {box->south, box->north};
    for (size_t i = 0; !meets && i < COUNT_OF(parallels); i++)
        meets = meets_parallel(box, parallels[i], from, step, 0, turn) ||
                meets_parallel(box, parallels[i], from, step, turn, 1);
    return meets;
}
