// The edges are taken from the shortest to the longest, and join the tracks into ever larger sets. A set of
// at least min_size tracks is a candidate, until it meets another candidate and both become the children of a
// new candidate. The clusters are the candidates that last longest.
#include "groups/hdbscan.h"

#include "groups/forest.h"

// Scores have six decimals, so a distance of 0 is one that was at most this.
#define LEAST_DISTANCE 5e-7

enum { EDGES_PER_POLL = 1 << 18 };

// A density is 1 over a distance. A candidate's stability adds up, for each of its tracks, the density at
// which the track joined less the density at which the candidate ended.
typedef struct Candidate {
    uint32_t parent; // NO_NUMBER while it lasts
    double stability;
    double of_children; // the most stability that clusters within it can have together
    uint32_t cluster;   // the chosen candidate that holds it, or NO_NUMBER
} Candidate;

// A set as it was before the edges of the present length.
typedef struct Piece {
    uint32_t root, size, candidate;
} Piece;

typedef struct Hierarchy {
    Graph *graph;
    Forest sets;
    ARRAY(Candidate) candidates; // children come before their parents
    U32s candidate_of;           // for each root; NO_NUMBER while its set is too small
    U32s joined; // for a track that was the root of a small set: the first candidate that took in the set
    ARRAY(Piece) pieces;
    Bytes is_a_piece; // for each track
} Hierarchy;

// An edge is no shorter than the core of either end, which keeps sparse chains from joining dense groups.
static void lengthen_edges(Graph *graph) {
    size_t kept = 0;
    for (size_t i = 0; i < graph->edges.count; i++) {
        Edge edge = graph->edges.items[i];
        const float cores = MAX(graph->core.items[edge.a], graph->core.items[edge.b]);
        edge.distance = MAX(MAX(edge.distance, cores), (float)LEAST_DISTANCE);
        graph->edges.items[kept] = edge;
        kept += isfinite(edge.distance) != 0;
    }
    graph->edges.count = kept;
}

static Status note_piece(Hierarchy *hierarchy, uint32_t root, Error *error) {
    if (hierarchy->is_a_piece.items[root])
        return TRAJDB_OK;
    hierarchy->is_a_piece.items[root] = true;
    const Piece piece = {root, hierarchy->sets.size.items[root], hierarchy->candidate_of.items[root]};
    hierarchy->candidate_of.items[root] = NO_NUMBER;
    return ARRAY_PUSH(hierarchy->pieces, piece, error);
}

static Status take_edge(Hierarchy *hierarchy, Edge edge, Error *error) {
    const uint32_t a = forest_root(&hierarchy->sets, edge.a);
    const uint32_t b = forest_root(&hierarchy->sets, edge.b);
    if (a == b)
        return TRAJDB_OK;
    TRY(note_piece(hierarchy, a, error));
    TRY(note_piece(hierarchy, b, error));
    forest_unite(&hierarchy->sets, a, b);
    return TRAJDB_OK;
}

static Status start_candidate(Hierarchy *hierarchy, uint32_t *number, Error *error) {
    *number = (uint32_t)hierarchy->candidates.count;
    return ARRAY_PUSH(hierarchy->candidates, ((Candidate){.parent = NO_NUMBER}), error);
}

// A new set goes on as the candidate of its only large piece. With several such pieces it is a new candidate.
static Status pass_on_candidates(Hierarchy *hierarchy, Error *error) {
    const size_t first_new = hierarchy->candidates.count;
    for (size_t i = 0; i < hierarchy->pieces.count; i++) {
        const Piece piece = hierarchy->pieces.items[i];
        uint32_t *whole = &hierarchy->candidate_of.items[forest_root(&hierarchy->sets, piece.root)];
        if (piece.candidate != NO_NUMBER && *whole == NO_NUMBER)
            *whole = piece.candidate;
        else if (piece.candidate != NO_NUMBER && *whole < first_new)
            TRY(start_candidate(hierarchy, whole, error));
    }
    return TRAJDB_OK;
}

// All edges of one length count at once, so the outcome does not depend on their order.
static Status settle_pieces(Hierarchy *hierarchy, double density, Error *error) {
    TRY(pass_on_candidates(hierarchy, error));
    for (size_t i = 0; i < hierarchy->pieces.count; i++) {
        const Piece piece = hierarchy->pieces.items[i];
        const uint32_t root = forest_root(&hierarchy->sets, piece.root);
        uint32_t *whole = &hierarchy->candidate_of.items[root];
        hierarchy->is_a_piece.items[piece.root] = false;
        if (*whole == NO_NUMBER && hierarchy->sets.size.items[root] >= hierarchy->graph->min_size)
            TRY(start_candidate(hierarchy, whole, error));
        if (*whole == piece.candidate)
            continue;
        Candidate *candidates = hierarchy->candidates.items;
        candidates[*whole].stability += piece.size * density;
        if (piece.candidate == NO_NUMBER) {
            hierarchy->joined.items[piece.root] = *whole;
        } else {
            candidates[piece.candidate].parent = *whole;
            candidates[piece.candidate].stability -= piece.size * density;
        }
    }
    hierarchy->pieces.count = 0;
    return TRAJDB_OK;
}

static Status grow(Hierarchy *hierarchy, const Monitor *monitor, Error *error) {
    const Edge *edges = hierarchy->graph->edges.items;
    const size_t count = hierarchy->graph->edges.count;
    for (size_t i = 0; i < count; i++) {
        TRY(take_edge(hierarchy, edges[i], error));
        if (hierarchy->pieces.count > 0 && (i + 1 == count || edges[i + 1].distance != edges[i].distance))
            TRY(settle_pieces(hierarchy, 1.0 / edges[i].distance, error));
        if (i % EDGES_PER_POLL == 0)
            TRY(monitor_poll(monitor, error));
    }
    return TRAJDB_OK;
}

// A candidate is chosen unless the clusters within it are more stable together, or a chosen candidate holds
// it. A candidate that holds all others is the data as a whole, and is never chosen.
static void choose(Candidate *candidates, size_t count) {
    size_t tops = 0;
    for (size_t i = 0; i < count; i++) {
        const Candidate *candidate = &candidates[i];
        tops += candidate->parent == NO_NUMBER;
        if (candidate->parent != NO_NUMBER)
            candidates[candidate->parent].of_children += fmax(candidate->stability, candidate->of_children);
    }
    for (size_t i = count; i-- > 0;) {
        Candidate *candidate = &candidates[i];
        const bool is_top = candidate->parent == NO_NUMBER;
        candidate->cluster = is_top ? NO_NUMBER : candidates[candidate->parent].cluster;
        if (candidate->cluster == NO_NUMBER && candidate->stability >= candidate->of_children &&
            !(is_top && tops == 1))
            candidate->cluster = (uint32_t)i;
    }
}

static uint32_t mark_of(const Hierarchy *hierarchy, uint32_t track) {
    while (hierarchy->joined.items[track] == NO_NUMBER && hierarchy->sets.parent.items[track] != track)
        track = hierarchy->sets.parent.items[track];
    const uint32_t joined = hierarchy->joined.items[track];
    return joined < hierarchy->candidates.count ? hierarchy->candidates.items[joined].cluster : NO_NUMBER;
}

static Status find_marks(Hierarchy *hierarchy, const Monitor *monitor, U32s *marks, Error *error) {
    const size_t count = hierarchy->graph->core.count;
    lengthen_edges(hierarchy->graph);
    TRY(graph_sort_edges(hierarchy->graph, error));
    TRY(forest_open(&hierarchy->sets, count, error));
    TRY(u32s_fill(&hierarchy->candidate_of, count, NO_NUMBER, error));
    TRY(u32s_fill(&hierarchy->joined, count, NO_NUMBER, error));
    TRY(ALLOCATE(hierarchy->is_a_piece.items, count, error));
    TRY(grow(hierarchy, monitor, error));
    choose(hierarchy->candidates.items, hierarchy->candidates.count);
    TRY(ARRAY_RESIZE(*marks, count, error));
    for (uint32_t track = 0; track < count; track++)
        marks->items[track] = mark_of(hierarchy, track);
    return TRAJDB_OK;
}

Status hdbscan(Graph *graph, const Monitor *monitor, U32s *marks, Error *error) {
    Hierarchy hierarchy = {.graph = graph};
    const Status status = find_marks(&hierarchy, monitor, marks, error);
    forest_free(&hierarchy.sets);
    ARRAY_FREE(hierarchy.candidates);
    ARRAY_FREE(hierarchy.candidate_of);
    ARRAY_FREE(hierarchy.joined);
    ARRAY_FREE(hierarchy.pieces);
    ARRAY_FREE(hierarchy.is_a_piece);
    return status;
}
