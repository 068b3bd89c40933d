#include "groups/graph.h"

#include "base/radix_sort.h"
#include "groups/forest.h"

Status graph_open(Graph *graph, size_t track_count, size_t queries, Error *error) {
    // Each track may be a hub too, and edges are counted in 32 bits.
    if (queries * graph->neighbours > INT32_MAX)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "%zu trajectories with %zu neighbours each are too many; lower ⟦neighbours⟧ to %zu",
                    queries, graph->neighbours, INT32_MAX / queries);
    TRY(ARRAY_RESERVE(graph->edges, queries * graph->neighbours, error));
    TRY(ARRAY_RESIZE(graph->core, track_count, error));
    TRY(ARRAY_RESIZE(graph->reach, track_count, error));
    for (size_t track = 0; track < track_count; track++)
        graph->core.items[track] = graph->reach.items[track] = INFINITY;
    return TRAJDB_OK;
}

static float distance_of(const Graph *graph, const Match *matches, size_t count, size_t rank) {
    return rank < count && is_a_neighbour(graph->measure, matches[rank])
               ? (float)distance_of_score(graph->measure, merit_of(graph->measure, matches[rank].merit))
               : INFINITY;
}

Status graph_add_bridges(Graph *graph, uint32_t hub, const Match *matches, size_t count, Error *error) {
    for (size_t rank = 0; rank < count && is_a_neighbour(graph->measure, matches[rank]); rank++)
        TRY(ARRAY_PUSH(graph->edges,
                       ((Edge){hub, matches[rank].track, distance_of(graph, matches, count, rank)}), error));
    return TRAJDB_OK;
}

// A track counts towards its own core.
Status graph_add_neighbours(Graph *graph, uint32_t track, const Match *matches, size_t count, Error *error) {
    graph->core.items[track] =
        distance_of(graph, matches, count, MIN(graph->min_size - 1, graph->neighbours) - 1);
    graph->reach.items[track] = distance_of(graph, matches, count, graph->neighbours - 1);
    return graph_add_bridges(graph, track, matches, count, error);
}

static Status find_hubs(const Graph *graph, Forest *islands, U32s *densest, U32s *hubs, Error *error) {
    const size_t count = graph->core.count;
    TRY(forest_open(islands, count, error));
    for (size_t i = 0; i < graph->edges.count; i++) {
        const Edge edge = graph->edges.items[i];
        if (edge.distance <= graph->reach.items[edge.b])
            forest_unite(islands, edge.a, edge.b);
    }
    TRY(u32s_fill(densest, count, NO_NUMBER, error));
    for (uint32_t track = 0; track < count; track++) {
        uint32_t *hub = &densest->items[forest_root(islands, track)];
        if (*hub == NO_NUMBER || graph->core.items[track] < graph->core.items[*hub])
            *hub = track;
    }
    const size_t least_size = MAX(MIN(graph->min_size, graph->neighbours), 2);
    for (uint32_t root = 0; root < count; root++)
        if (densest->items[root] != NO_NUMBER && islands->size.items[root] >= least_size)
            TRY(ARRAY_PUSH(*hubs, densest->items[root], error));
    u32s_sort_unique(hubs);
    return TRAJDB_OK;
}

Status graph_find_hubs(const Graph *graph, U32s *hubs, Error *error) {
    Forest islands = {0};
    U32s densest = {0};
    const Status status = find_hubs(graph, &islands, &densest, hubs, error);
    forest_free(&islands);
    ARRAY_FREE(densest);
    return status;
}

Status graph_sort_edges(Graph *graph, Error *error) {
    Edge *spare = NULL;
    TRY(ALLOCATE(spare, graph->edges.count, error));
    ARRAY_SORT_BY(graph->edges, distance, spare);
    free(spare);
    return TRAJDB_OK;
}

void graph_free(Graph *graph) {
    ARRAY_FREE(graph->edges);
    ARRAY_FREE(graph->core);
    ARRAY_FREE(graph->reach);
}
