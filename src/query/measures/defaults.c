#include "query/measures/defaults.h"

// Tracks tighter than this, such as a moored ship's, say nothing about how far apart is far.
#define MIN_RADIUS_M 100.0
#define DEFAULT_EPS_M 100.0
#define FALLBACK_MAX_DIST_M 1000.0

static const double ROUND_LENGTHS_M[] = {1e2, 2e2, 5e2, 1e3, 2e3, 5e3, 1e4, 2e4,
                                         5e4, 1e5, 2e5, 5e5, 1e6, 2e6, 5e6};

// The lower median radius, rounded down. Rounding keeps order, so counting the rounded radii finds it.
static double default_max_dist_m(const TrackSet *set) {
    size_t counts[COUNT_OF(ROUND_LENGTHS_M)] = {0};
    size_t kept = 0;
    for (size_t i = 0; i < set->tracks.count; i++) {
        const double radius_m = set->tracks.items[i].radius_m;
        if (radius_m < MIN_RADIUS_M)
            continue;
        size_t step = 0;
        while (step + 1 < COUNT_OF(ROUND_LENGTHS_M) && ROUND_LENGTHS_M[step + 1] <= radius_m)
            step++;
        counts[step]++;
        kept++;
    }
    for (size_t step = 0, seen = 0; kept > 0 && step < COUNT_OF(ROUND_LENGTHS_M); step++) {
        seen += counts[step];
        if (seen > (kept - 1) / 2)
            return ROUND_LENGTHS_M[step];
    }
    return FALLBACK_MAX_DIST_M;
}

Params default_params(const TrackSet *set, bool has_words) {
    return (Params){
        .alpha = has_words ? 0.5 : 1, .max_dist_m = default_max_dist_m(set), .eps_m = DEFAULT_EPS_M};
}

void warn_of_shaky_max_dist(const TrackSet *set, double max_dist_m, const Monitor *monitor) {
    size_t moving = 0;
    for (size_t i = 0; i < set->tracks.count && 100 * moving < set->tracks.count; i++)
        moving += set->tracks.items[i].radius_m >= MIN_RADIUS_M;
    if (moving > 0 && 100 * moving < set->tracks.count)
        monitor_warn(monitor,
                     "the default ⟦max_dist⟧ of %.10g m rests on %zu of the %zu trajectories, since the "
                     "others hardly move; give a ⟦max_dist⟧ that suits the data",
                     max_dist_m, moving, set->tracks.count);
}
