#include "groups/medoids.h"

#include "groups/graph.h"

// The samples may have so many pairs for each track, which is a small share of the search for its neighbours.
// A small database gets more: as many pairs as take about a second, but no more than MOST_SPARE_PAIRS.
enum { PAIRS_PER_TRACK = 5, MOST_SPARE_PAIRS = 1000 * 1000 };
#define SPARE_POINT_PAIRS 2e9

static double pairs_in_samples(const Clusters *clusters, uint32_t largest) {
    double pairs = 0;
    for (size_t i = 0; i < clusters->list.count; i++) {
        const double size = MIN(clusters->list.items[i].size, largest);
        pairs += size * (size - 1) / 2;
    }
    return pairs;
}

static uint32_t largest_sample(const Clusters *clusters, const TrackSet *set, size_t track_count) {
    double points = 0;
    for (size_t i = 0; i < clusters->members.count; i++)
        points += set->tracks.items[clusters->members.items[i]].point_count;
    const double mean_points = points / (double)clusters->members.count;
    const double most_pairs = fmax(PAIRS_PER_TRACK * (double)track_count,
                                   fmin(SPARE_POINT_PAIRS / (mean_points * mean_points), MOST_SPARE_PAIRS));
    uint32_t largest = 0;
    for (uint32_t step = UINT32_C(1) << 31; step > 0; step /= 2)
        largest += pairs_in_samples(clusters, largest + step) <= most_pairs ? step : 0;
    return largest;
}

Status medoids_sample(MedoidSearch *search, const Clusters *clusters, const TrackSet *set, size_t track_count,
                      Error *error) {
    const uint32_t largest = clusters->list.count > 0 ? largest_sample(clusters, set, track_count) : 0;
    for (size_t number = 0; number < clusters->list.count; number++) {
        const Cluster *cluster = &clusters->list.items[number];
        const uint64_t size = MIN(cluster->size, largest);
        const uint32_t end = (uint32_t)(search->tracks.count + size);
        const uint64_t points_before = search->points;
        for (uint64_t i = 0; i < size; i++) {
            const uint32_t track = clusters->members.items[cluster->first + i * cluster->size / size];
            TRY(ARRAY_PUSH(search->tracks, track, error));
            TRY(ARRAY_PUSH(search->ends, end, error));
            TRY(ARRAY_PUSH(search->sums, 0, error));
            search->point_pairs += (search->points - points_before) * set->tracks.items[track].point_count;
            search->points += set->tracks.items[track].point_count;
        }
    }
    return TRAJDB_OK;
}

void medoids_add(MedoidSearch *search, size_t index, const float *scores) {
    for (size_t later = index + 1; later < search->ends.items[index]; later++) {
        const double distance = distance_of_score(search->measure, scores[later - index - 1]);
        search->sums.items[index] += distance;
        search->sums.items[later] += distance;
    }
}

void medoids_choose(const MedoidSearch *search, Clusters *clusters) {
    for (size_t first = 0, number = 0; first < search->tracks.count; first = search->ends.items[first]) {
        size_t best = first;
        for (size_t i = first; i < search->ends.items[first]; i++)
            best = search->sums.items[i] < search->sums.items[best] ? i : best;
        clusters->list.items[number++].medoid = search->tracks.items[best];
    }
}

void medoids_free(MedoidSearch *search) {
    ARRAY_FREE(search->tracks);
    ARRAY_FREE(search->ends);
    ARRAY_FREE(search->sums);
}
