// Clusters as users see them: numbered from 0, largest first, and with equal sizes in the order of their
// first ids.
#pragma once

#include "base/string_list.h"

typedef struct Cluster {
    uint32_t first, size; // of its members
    uint32_t medoid;      // a track
} Cluster;

// Zeroed, it is empty and valid.
typedef struct Clusters {
    ARRAY(Cluster) list;
    U32s members;   // those of each cluster in turn, in ascending order
    U32s number_of; // each track's cluster, or NO_NUMBER
} Clusters;

// Gathers the ascending `tracks` by their marks, which hdbscan or dbscan_finish has given.
Status clusters_gather(Clusters *clusters, const U32s *tracks, const U32s *marks, Error *error);

void clusters_free(Clusters *clusters);
