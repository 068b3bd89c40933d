#include "query/arithmetic/sts.h"

#include "base/array.h"

// float32 rounds by at most 2^-24 of a value. Each margin below covers several times the roundings it is for.
static StsBound bound_model(Params params, const Block *queries, const Block *block, float one,
                            double arc_margin) {
    const double loss_per_radian = EARTH_RADIUS_M / params.max_dist_m;

    // Every term of the series for an arc is positive, so its first three are a lower bound.
    const double arc = loss_per_radian * (1 - arc_margin);
    const double products = MIN(queries->longest_vector, block->longest_vector);
    return (StsBound){
        // The series rises less than twice as fast as the chord.
        .top = (float)((1 + 2 * offset_error(queries, block) * loss_per_radian) * (1 + 0x1p-20)),
        .arc1 = (float)arc,
        .arc3 = (float)(arc / 24),
        .arc5 = (float)(arc * 3 / 640),
        .space = (float)(one * params.alpha * (1 + 0x1p-20)),
        .text = (float)(one * (1 - params.alpha) * (1 + (products + 16) * 0x1p-23)),
        .one = one,
    };
}

static StsExact exact_model(Params params) {
    const double widest_half_angle = MIN(params.max_dist_m / EARTH_RADIUS_M, M_PI) / 2;
    StsExact exact = {.alpha = params.alpha,
                      .text_weight = 1 - params.alpha,
                      .loss_per_radian = EARTH_RADIUS_M / params.max_dist_m,
                      .range = 2 * sin(widest_half_angle) * (1 + 0x1p-20)};
    while (ldexp(widest_half_angle, -exact.halvings) > 1.0 / 16)
        exact.halvings++;
    return exact;
}

StsModel sts_model(Params params, const Block *queries, const Block *block) {
    return (StsModel){.fine = bound_model(params, queries, block, FINE_ONE, 0x1p-17),
                      .coarse = bound_model(params, queries, block, COARSE_ONE, 0x1p-10),
                      .exact = exact_model(params)};
}
