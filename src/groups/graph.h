// The graph of nearest neighbours, on which HDBSCAN works. docs/internals/groups.md explains it.
#pragma once

#include "base/string_list.h"
#include "query/arithmetic/rank.h"

typedef struct Edge {
    uint32_t a, b; // b is a neighbour of a
    float distance;
} Edge;

// The nodes are the numbers of tracks. A zeroed graph is empty and valid.
typedef struct Graph {
    const Measure *measure;
    size_t min_size, neighbours;
    ARRAY(Edge) edges;
    ARRAY(float) core;  // the radius round each track that holds min_size tracks, or infinity
    ARRAY(float) reach; // the distance of each track's last neighbour
} Graph;

// The distance that a score stands for. The best similarity, which is 2, is the distance 0.
static inline double distance_of_score(const Measure *measure, double score) {
    return is_distance(measure) ? score : 2 - score;
}

// The worst score says only that two tracks have nothing in common, so it makes them no neighbours.
static inline bool is_a_neighbour(const Measure *measure, Match match) {
    return match.merit > worst_merit(measure);
}

// The first three fields are set. The set has `track_count` tracks, of which `queries` will be added.
Status graph_open(Graph *graph, size_t track_count, size_t queries, Error *error);

// Takes a track's nearest neighbours, best first.
Status graph_add_neighbours(Graph *graph, uint32_t track, const Match *matches, size_t count, Error *error);

// An island is a set of tracks that hang together by being each other's neighbours, and its hub is its
// densest track. This lists in ascending order the hubs of the islands that could be clusters.
Status graph_find_hubs(const Graph *graph, U32s *hubs, Error *error);

// Takes the hubs that are nearest to a hub. These edges tell how far apart the islands are.
Status graph_add_bridges(Graph *graph, uint32_t hub, const Match *matches, size_t count, Error *error);

// Puts the shortest edge first. Equal edges keep their order.
Status graph_sort_edges(Graph *graph, Error *error);

void graph_free(Graph *graph);
