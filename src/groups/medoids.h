// A cluster's medoid is the member with the least sum of distances to the other members. Scoring all pairs of
// a large cluster would cost more than the clustering did, so an even sample of its members stands for it.
#pragma once

#include "base/tracks.h"
#include "groups/clusters.h"
#include "query/measures/measure.h"

// Zeroed, it is empty and valid.
typedef struct MedoidSearch {
    const Measure *measure;
    U32s tracks; // the sample of each cluster in turn
    U32s ends;   // for each of those tracks, the index just past its cluster's sample
    F64s sums;
    uint64_t points, point_pairs;
} MedoidSearch;

// `measure` is set. The clusters are those of `track_count` tracks of the set.
Status medoids_sample(MedoidSearch *search, const Clusters *clusters, const TrackSet *set, size_t track_count,
                      Error *error);

// Takes the scores of the track with this index against the later tracks of its sample.
void medoids_add(MedoidSearch *search, size_t index, const float *scores);

// A tie goes to the first id.
void medoids_choose(const MedoidSearch *search, Clusters *clusters);

void medoids_free(MedoidSearch *search);
