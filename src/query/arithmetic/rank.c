#include "query/arithmetic/rank.h"

#include "query/arithmetic/distance.h"

static double nearest_millionths(double score) {
    const double product = score * 1e6;
    const double below = floor(product);
    if (product - below != 0.5)
        return rint(product);
    // The product may only have been rounded to the half. What it lost says which side the score is on.
    const double lost = fma(score, 1e6, -product);
    return lost == 0 ? rint(product) : below + (lost > 0);
}

double as_printed(double score) {
    // From here on, no two doubles print alike.
    return score >= 0x1p33 ? score : nearest_millionths(score) / 1e6;
}

RankKey floor_key(const Measure *measure, Match floor) {
    const trajdb_scale scale = measure->traits.scale;
    if (floor.merit == -INFINITY)
        return 0;
    if (scale != TRAJDB_SCALE_SIMILARITY && floor.merit > 0)
        return rank_key(TOP_GRADE + 1, UINT32_MAX);
    // A grade of metres spans many printed values, so it decides a tie only at 0.
    if (scale == TRAJDB_SCALE_METRES)
        return floor.merit == 0
                   ? rank_key(TOP_GRADE, floor.track)
                   : rank_key(grade_of_metres((float)((1e-6 - floor.merit) * (1 + 0x1p-22))), UINT32_MAX);
    const double nearest = copysign(nearest_millionths(fabs(floor.merit)), floor.merit);
    const double grade = nearest + (nearest / 1e6 < floor.merit) + (scale == TRAJDB_SCALE_SHARE ? 1e6 : 0);
    return rank_key((uint32_t)grade, nearest / 1e6 == floor.merit ? floor.track : UINT32_MAX);
}

static void replace_top(Match *matches, size_t count, Match match) {
    size_t hole = 0;
    for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < count && match_beats(matches[child], matches[child + 1]);
        if (!match_beats(match, matches[child]))
            break;
        matches[hole] = matches[child];
    }
    matches[hole] = match;
}

void best_offer(Best *best, Match match) {
    if (best->count == best->capacity) {
        if (match_beats(match, best->matches[0]))
            replace_top(best->matches, best->count, match);
        return;
    }
    size_t hole = best->count++;
    for (; hole > 0 && match_beats(best->matches[(hole - 1) / 2], match); hole = (hole - 1) / 2)
        best->matches[hole] = best->matches[(hole - 1) / 2];
    best->matches[hole] = match;
}

void best_sort(Best *best) {
    for (size_t count = best->count; count > 1; count--) {
        const Match worst = best->matches[0];
        replace_top(best->matches, count - 1, best->matches[count - 1]);
        best->matches[count - 1] = worst;
    }
}
