#include "query/measures/defaults.h"

#define DEFAULT_EPS_M 100.0
#define FALLBACK_MAX_DIST_M 1000.0

// Tracks of under 100 m, such as a moored ship's, say nothing about how far apart is far.
static size_t moving_tracks(const RadiusCounts *radii) {
    size_t moving = 0;
    for (size_t step = 0; step < ROUND_RADII; step++)
        moving += radii->of[step];
    return moving;
}

// The lower median radius, rounded down. Rounding keeps order, so counting the rounded radii finds it.
static double default_max_dist_m(const RadiusCounts *radii) {
    const size_t moving = moving_tracks(radii);
    for (size_t step = 0, seen = 0; moving > 0 && step < ROUND_RADII; step++) {
        seen += radii->of[step];
        if (seen > (moving - 1) / 2)
            return round_radius_m(step);
    }
    return FALLBACK_MAX_DIST_M;
}

Params default_params(const RadiusCounts *radii, bool has_words) {
    return (Params){
        .alpha = has_words ? 0.5 : 1, .max_dist_m = default_max_dist_m(radii), .eps_m = DEFAULT_EPS_M};
}

void warn_of_shaky_max_dist(const RadiusCounts *radii, const Monitor *monitor) {
    const size_t moving = moving_tracks(radii);
    const size_t tracks = moving + radii->below;
    if (moving > 0 && 100 * moving < tracks)
        monitor_warn(monitor,
                     "the default ⟦max_dist⟧ of %.10g m rests on %zu of the %zu trajectories, since the "
                     "others hardly move; give a ⟦max_dist⟧ that suits the data",
                     default_max_dist_m(radii), moving, tracks);
}
