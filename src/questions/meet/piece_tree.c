#include "questions/meet/piece_tree.h"

#include "base/random.h"

enum {
    LEAF_PIECES = 8, // at most
    SAMPLES = 16,    // from which a node's axis is chosen
    // The nodes down to this level are each a task, and then each branch below is a task.
    CROWN_LEVELS = 8,
    // So many searches go down the tree side by side, so that their reads of memory overlap.
    SEARCHES_AT_ONCE = 16,
    MOST_LEVELS = 64,
};

typedef struct Building {
    PieceTree *tree;
    const Grid *grid;
    unsigned level; // in hand
} Building;

// The first piece of a node of this level. That of the next node is the node's end.
static size_t first_piece(const PieceTree *tree, size_t node, unsigned level) {
    __extension__ typedef unsigned __int128 Wide;
    return (size_t)((Wide)(node - ((size_t)1 << level)) * tree->pieces.count >> level);
}

static int32_t middle_of(const Piece *piece, size_t axis) {
    return (piece->extent.low[axis] >> 1) + (piece->extent.high[axis] >> 1);
}

static size_t choose_axis(const Piece *pieces, size_t count, const Grid *grid) {
    const size_t samples = MIN(count, SAMPLES);
    size_t chosen = 0;
    double widest = 0;
    for (size_t axis = 0; axis < AXES; axis++) {
        int32_t least = INT32_MAX;
        int32_t most = INT32_MIN;
        double sizes = 0;
        for (size_t i = 0; i < samples; i++) {
            const Piece *piece = &pieces[i * (count / samples)];
            least = MIN(least, middle_of(piece, axis));
            most = MAX(most, middle_of(piece, axis));
            sizes += (double)piece->extent.high[axis] - piece->extent.low[axis] + grid->margins[axis] + 1;
        }
        const double spread = ((double)most - least) / sizes;
        chosen = spread > widest ? axis : chosen;
        widest = MAX(widest, spread);
    }
    return chosen;
}

// Moves the pieces below `limit` to the front, with no branch that depends on them, and returns their number.
static size_t move_below_to_front(Piece *pieces, size_t count, size_t axis, int32_t limit) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const Piece piece = pieces[i];
        pieces[i] = pieces[below];
        pieces[below] = piece;
        below += middle_of(&piece, axis) < limit;
    }
    return below;
}

// Reorders the pieces so that the lowest `wanted` along the axis come first.
static void select_lowest(Piece *pieces, size_t count, size_t wanted, size_t axis) {
    Random random = {count};
    while (wanted > 0 && wanted < count) {
        int32_t tried[3];
        for (size_t i = 0; i < 3; i++)
            tried[i] = middle_of(&pieces[random_below(&random, (uint32_t)MIN(count, UINT32_MAX))], axis);
        const int32_t pivot = MAX(MIN(tried[0], tried[1]), MIN(MAX(tried[0], tried[1]), tried[2]));
        size_t below = move_below_to_front(pieces, count, axis, pivot);
        if (below > wanted) {
            count = below;
            continue;
        }
        // The pivot is the lowest, so all that equal it go first, in any order.
        if (below == 0)
            below = MIN(move_below_to_front(pieces, count, axis, pivot + 1), wanted);
        pieces += below;
        count -= below;
        wanted -= below;
    }
}

static void divide(const Building *building, size_t node, unsigned level) {
    const PieceTree *tree = building->tree;
    const size_t first = first_piece(tree, node, level);
    const size_t count = first_piece(tree, node + 1, level) - first;
    Piece *pieces = tree->pieces.items + first;
    select_lowest(pieces, count, first_piece(tree, 2 * node + 1, level + 1) - first,
                  choose_axis(pieces, count, building->grid));
}

static Extent joined(Extent a, const Extent *b) {
    for (size_t axis = 0; axis < AXES; axis++) {
        a.low[axis] = MIN(a.low[axis], b->low[axis]);
        a.high[axis] = MAX(a.high[axis], b->high[axis]);
    }
    return a;
}

static void join_children(const PieceTree *tree, size_t node) {
    const uint32_t *sole = &tree->sole_tracks[2 * node];
    tree->nodes[node] = joined(tree->nodes[2 * node], &tree->nodes[2 * node + 1]);
    tree->sole_tracks[node] = sole[0] == sole[1] ? sole[0] : NO_NUMBER;
}

static void grow(const Building *building, size_t node, unsigned level) { // NOLINT(misc-no-recursion)
    const PieceTree *tree = building->tree;
    Extent *nodes = tree->nodes;
    if (level == tree->levels) {
        const size_t first = first_piece(tree, node, level);
        nodes[node] = tree->pieces.items[first].extent;
        tree->sole_tracks[node] = tree->pieces.items[first].track;
        for (size_t i = first + 1; i < first_piece(tree, node + 1, level); i++) {
            nodes[node] = joined(nodes[node], &tree->pieces.items[i].extent);
            if (tree->pieces.items[i].track != tree->sole_tracks[node])
                tree->sole_tracks[node] = NO_NUMBER;
        }
        return;
    }
    divide(building, node, level);
    grow(building, 2 * node, level + 1);
    grow(building, 2 * node + 1, level + 1);
    join_children(tree, node);
}

static void work_on_level(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Building *building = context;
    const unsigned level = building->level;
    for (size_t i = first; i < end; i++)
        (level < MIN(building->tree->levels, CROWN_LEVELS) ? divide : grow)(building,
                                                                            ((size_t)1 << level) + i, level);
}

Status piece_tree_build(PieceTree *tree, const Grid *grid, Pool *pool, Error *error) {
    if (tree->pieces.count == 0)
        return TRAJDB_OK;
    while (tree->pieces.count > (size_t)LEAF_PIECES << tree->levels)
        tree->levels++;
    TRY(memory_allocate_aligned((void *)&tree->nodes, ((size_t)2 << tree->levels) * sizeof(Extent), error));
    TRY(ALLOCATE(tree->sole_tracks, (size_t)2 << tree->levels, error));
    const unsigned crown = MIN(tree->levels, CROWN_LEVELS);
    for (Building building = {tree, grid, 0}; building.level <= crown; building.level++)
        TRY(pool_run(pool, (size_t)1 << building.level, 1, work_on_level, &building, error));
    for (size_t node = ((size_t)1 << crown) - 1; node > 0; node--)
        join_children(tree, node);
    return TRAJDB_OK;
}

// The nodes that one extent overlaps, and whose insides have yet to be looked at.
typedef struct Descent {
    size_t extent;
    size_t depth;
    size_t nodes[MOST_LEVELS];
} Descent;

static void push_node(const PieceTree *tree, Descent *descent, size_t node) {
    descent->nodes[descent->depth++] = node;
    if (node >> tree->levels == 0) {
        __builtin_prefetch(&tree->nodes[2 * node]);
        return;
    }
    const Piece *pieces = tree->pieces.items + first_piece(tree, node, tree->levels);
    for (size_t offset = 0; offset < LEAF_PIECES * sizeof(Piece); offset += 64)
        __builtin_prefetch((const char *)pieces + offset);
}

static Status open_node(const PieceTree *tree, const Extent *extent, uint32_t unwanted, Descent *descent,
                        OverlapSink sink, void *context, Error *error) {
    const size_t node = descent->nodes[--descent->depth];
    if (unwanted != NO_NUMBER && tree->sole_tracks[node] == unwanted)
        return TRAJDB_OK;
    if (node >> tree->levels == 0) {
        for (size_t child = 2 * node; child < 2 * node + 2; child++)
            if (extents_overlap(extent, &tree->nodes[child]))
                push_node(tree, descent, child);
        return TRAJDB_OK;
    }
    const Piece *end = tree->pieces.items + first_piece(tree, node + 1, tree->levels);
    for (const Piece *piece = tree->pieces.items + first_piece(tree, node, tree->levels); piece < end;
         piece++)
        if (extents_overlap(extent, &piece->extent))
            TRY(sink(context, descent->extent, piece, error));
    return TRAJDB_OK;
}

Status piece_tree_find(const PieceTree *tree, const Extent *extents, size_t count, uint32_t unwanted,
                       OverlapSink sink, void *context, Error *error) {
    Descent descents[SEARCHES_AT_ONCE];
    for (size_t i = 0; i < SEARCHES_AT_ONCE; i++)
        descents[i].depth = 0;
    size_t begun = 0;
    for (bool is_busy = tree->pieces.count > 0; is_busy;) {
        is_busy = false;
        for (Descent *descent = descents; descent < descents + SEARCHES_AT_ONCE; descent++) {
            if (descent->depth == 0 && begun < count) {
                descent->extent = begun++;
                descent->nodes[descent->depth++] = 1;
            }
            is_busy |= descent->depth > 0;
            if (descent->depth > 0)
                TRY(open_node(tree, &extents[descent->extent], unwanted, descent, sink, context, error));
        }
    }
    return TRAJDB_OK;
}

void piece_tree_free(PieceTree *tree) {
    ARRAY_FREE(tree->pieces);
    free(tree->nodes);
    free(tree->sole_tracks);
}
