#include "query/index/tree.h"

#include <stdatomic.h>

#include "base/chores.h"
#include "base/quad.h"
#include "base/serial.h"

enum {
    SAMPLES = 9,            // from which a node's split is chosen
    MOST_LOPSIDED = 16,     // a child has at least this share of its parent, which limits the depth
    SETTLED_TO_RECENT = 16, // at which the two trees become one
    LEAST_LEAF = 4,         // of a tree with several nodes, which limits the number of nodes

    // The crown of a large tree is planned from a sample, and a branch hangs from each of its ends. A
    // branch's summaries fit in a core's cache.
    BRANCH_SUMMARIES = 2048,
    MOST_CROWN_LEVELS = 8,
    MOST_BRANCHES = 1 << MOST_CROWN_LEVELS,
    SAMPLES_PER_BRANCH = 16,
};

typedef struct Split {
    size_t coordinate;
    int32_t value;
} Split;

// Takes the coordinate in which a sample spreads widest, and the sample's median there.
static Split choose_split(const Summary *summaries, const uint32_t *numbers, size_t count) {
    const int32_t *sample[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        sample[i] = summaries[numbers[(2 * i + 1) * count / (2 * (size_t)SAMPLES)]].outline;
    Split split = {0};
    for (int32_t coordinate = 0, widest = 0; coordinate < OUTLINE_SIZE; coordinate++) {
        int32_t least = INT32_MAX;
        int32_t most = INT32_MIN;
        for (size_t i = 0; i < SAMPLES; i++) {
            least = MIN(least, sample[i][coordinate]);
            most = MAX(most, sample[i][coordinate]);
        }
        split.coordinate = most - least > widest ? (size_t)coordinate : split.coordinate;
        widest = MAX(widest, most - least);
    }
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t below = 0;
        size_t above = 0;
        for (size_t j = 0; j < SAMPLES; j++) {
            below += sample[j][split.coordinate] < sample[i][split.coordinate];
            above += sample[j][split.coordinate] > sample[i][split.coordinate];
        }
        split.value = MAX(below, above) <= SAMPLES / 2 ? sample[i][split.coordinate] : split.value;
    }
    return split;
}

// Reorders the numbers, and returns how many are below the split.
static size_t divide(const Summary *summaries, Split split, uint32_t *numbers, size_t count) {
    enum { AHEAD = 16 };
    size_t lower = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t number = numbers[i];
        __builtin_prefetch(&summaries[numbers[MIN(i + AHEAD, count - 1)]].outline[split.coordinate]);
        numbers[i] = numbers[lower];
        numbers[lower] = number;
        lower += summaries[number].outline[split.coordinate] < split.value;
    }
    return lower;
}

static void widen(Ranges *ranges, const Ranges *more) {
    for (size_t i = 0; i < OUTLINE_SIZE; i += 4) {
        *(Quad *)(ranges->least + i) =
            quad_min(*(Quad *)(ranges->least + i), *(const Quad *)(more->least + i));
        *(Quad *)(ranges->most + i) = quad_max(*(Quad *)(ranges->most + i), *(const Quad *)(more->most + i));
    }
    ranges->fewest_points = MIN(ranges->fewest_points, more->fewest_points);
    ranges->most_points = MAX(ranges->most_points, more->most_points);
}

static Ranges ranges_in_leaf(const Summary *summaries, const uint32_t *numbers, size_t count) {
    Ranges ranges = ranges_of(&summaries[numbers[0]]);
    for (size_t i = 1; i < count; i++) {
        const Ranges more = ranges_of(&summaries[numbers[i]]);
        widen(&ranges, &more);
    }
    return ranges;
}

static void join_children(TreeNode *nodes, size_t number, size_t first_child) {
    nodes[number] = (TreeNode){nodes[first_child].ranges, nodes[first_child].first,
                               nodes[first_child + 1].end, (uint32_t)first_child};
    widen(&nodes[number].ranges, &nodes[first_child + 1].ranges);
}

// ---- Branches ----

// Makes `nodes[number]` from its `first` and `end`, and adds the nodes below it from `*used` on. Any division
// gives a valid tree, since a node's ranges are worked out from what it holds.
// NOLINTNEXTLINE(misc-no-recursion)
static void grow(const Summary *summaries, uint32_t *order, TreeNode *nodes, size_t number, size_t *used) {
    const uint32_t first = nodes[number].first;
    const uint32_t count = nodes[number].end - first;
    if (count <= LEAF_SUMMARIES) {
        nodes[number].ranges = ranges_in_leaf(summaries, order + first, count);
        nodes[number].first_child = 0;
        return;
    }
    size_t lower = divide(summaries, choose_split(summaries, order + first, count), order + first, count);
    if (MIN(lower, count - lower) < MAX(count / MOST_LOPSIDED, LEAST_LEAF))
        lower = count / 2;
    const size_t child = *used;
    *used += 2;
    nodes[child].first = first;
    nodes[child].end = nodes[child + 1].first = first + (uint32_t)lower;
    nodes[child + 1].end = first + count;
    grow(summaries, order, nodes, child, used);
    grow(summaries, order, nodes, child + 1, used);
    join_children(nodes, number, child);
}

static size_t most_nodes(size_t summary_count) {
    return 2 * summary_count / LEAST_LEAF + 1;
}

typedef struct Planting {
    Tree *tree;
    const Summary *summaries;    // of the set
    uint32_t first;              // the tree gets the summaries from this number on
    unsigned levels;             // of the crown
    Split splits[MOST_BRANCHES]; // the root's is at 1, and those of the children of n are at 2n and 2n + 1
    uint8_t *branch_of;          // each of the tree's summaries
    uint32_t starts[MOST_BRANCHES + 1]; // of each branch in the tree's `summaries`
    TreeNode tops[MOST_BRANCHES];
    atomic_size_t used_nodes;
} Planting;

// A branch grows apart, and is moved into the tree once the number of its nodes is known.
static Status grow_branch(void *context, size_t branch, unsigned worker, Error *error) {
    (void)worker;
    Planting *planting = context;
    const TreeNode top = {.first = planting->starts[branch], .end = planting->starts[branch + 1]};
    if (top.first == top.end)
        return TRAJDB_OK;
    ARRAY(TreeNode) nodes = {0};
    TRY(ARRAY_RESERVE(nodes, most_nodes(top.end - top.first), error));
    nodes.items[nodes.count++] = top;
    grow(planting->summaries, planting->tree->summaries.items, nodes.items, 0, &nodes.count);
    const size_t shift = atomic_fetch_add(&planting->used_nodes, nodes.count - 1) - 1;
    for (size_t i = 0; i < nodes.count; i++) {
        nodes.items[i].first_child += nodes.items[i].first_child > 0 ? (uint32_t)shift : 0;
        *(i == 0 ? &planting->tops[branch] : &planting->tree->nodes.items[shift + i]) = nodes.items[i];
    }
    ARRAY_FREE(nodes);
    return TRAJDB_OK;
}

// ---- The crown ----

// NOLINTNEXTLINE(misc-no-recursion)
static void plan_crown(Planting *planting, size_t node, uint32_t *sample, size_t count) {
    if (node >> planting->levels != 0 || count == 0)
        return;
    planting->splits[node] = choose_split(planting->summaries, sample, count);
    const size_t lower = divide(planting->summaries, planting->splits[node], sample, count);
    plan_crown(planting, 2 * node, sample, lower);
    plan_crown(planting, 2 * node + 1, sample + lower, count - lower);
}

// Several summaries go down the crown side by side, since each step waits for the step before it.
static void find_branches(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    enum { AT_ONCE = 16 };
    const Planting *planting = context;
    for (; first < end; first += AT_ONCE) {
        const Summary *summaries = planting->summaries + planting->first + first;
        const size_t count = MIN(end - first, AT_ONCE);
        size_t nodes[AT_ONCE];
        for (size_t i = 0; i < count; i++)
            nodes[i] = 1;
        for (unsigned level = 0; level < planting->levels; level++) {
            for (size_t i = 0; i < count; i++) {
                const Split split = planting->splits[nodes[i]];
                nodes[i] = 2 * nodes[i] + (summaries[i].outline[split.coordinate] >= split.value);
            }
        }
        for (size_t i = 0; i < count; i++)
            planting->branch_of[first + i] = (uint8_t)(nodes[i] - ((size_t)1 << planting->levels));
    }
}

static Status sort_into_branches(Planting *planting, Pool *pool, Error *error) {
    U32s *order = &planting->tree->summaries;
    while (planting->levels < MOST_CROWN_LEVELS && order->count >> planting->levels > BRANCH_SUMMARIES)
        planting->levels++;
    const size_t samples = MIN((size_t)SAMPLES_PER_BRANCH << planting->levels, order->count);
    for (size_t i = 0; i < samples; i++)
        order->items[i] = (uint32_t)(planting->first + i * order->count / samples);
    plan_crown(planting, 1, order->items, samples);
    TRY(pool_run(pool, order->count, BRANCH_SUMMARIES, find_branches, planting, error));
    uint32_t next[MOST_BRANCHES] = {0};
    for (size_t i = 0; i < order->count; i++)
        planting->starts[planting->branch_of[i] + 1]++;
    for (size_t branch = 0; branch < MOST_BRANCHES; branch++) {
        next[branch] = planting->starts[branch];
        planting->starts[branch + 1] += planting->starts[branch];
    }
    for (uint32_t i = 0; i < order->count; i++)
        order->items[next[planting->branch_of[i]]++] = planting->first + i;
    return TRAJDB_OK;
}

// Makes the node with this number from `count` branches, of which some have summaries.
// NOLINTNEXTLINE(misc-no-recursion)
static void join_branches(Planting *planting, size_t number, size_t first, size_t count) {
    const uint32_t *starts = planting->starts + first;
    const size_t half = count / 2;
    if (count == 1) {
        planting->tree->nodes.items[number] = planting->tops[first];
    } else if (starts[0] == starts[half] || starts[half] == starts[count]) {
        join_branches(planting, number, starts[0] == starts[half] ? first + half : first, half);
    } else {
        const size_t child = atomic_fetch_add(&planting->used_nodes, 2);
        join_branches(planting, child, first, half);
        join_branches(planting, child + 1, first + half, half);
        join_children(planting->tree->nodes.items, number, child);
    }
}

// ---- Trees ----

static Status plant(Planting *planting, Pool *pool, Error *error) {
    Tree *tree = planting->tree;
    TRY(ARRAY_RESERVE(tree->nodes, most_nodes(tree->summaries.count) + 2 * (size_t)MOST_BRANCHES, error));
    TRY(ALLOCATE(planting->branch_of, tree->summaries.count, error));
    TRY(sort_into_branches(planting, pool, error));
    TRY(chores_run(pool, (size_t)1 << planting->levels, grow_branch, planting, error));
    join_branches(planting, 0, 0, (size_t)1 << planting->levels);
    tree->nodes.count = planting->used_nodes;
    return TRAJDB_OK;
}

// The tree gets the set's summaries from `first` on.
static Status build(Tree *tree, const TrackSet *set, size_t first, Pool *pool, Error *error) {
    tree->nodes.count = 0;
    TRY(ARRAY_RESIZE(tree->summaries, set->summaries.count - first, error));
    if (tree->summaries.count == 0)
        return TRAJDB_OK;
    Planting planting = {
        .tree = tree, .summaries = set->summaries.items, .first = (uint32_t)first, .used_nodes = 1};
    const Status status = plant(&planting, pool, error);
    free(planting.branch_of);
    return status;
}

static Status update(Index *index, const TrackSet *set, Pool *pool, Error *error) {
    index->serial = index->serial == 0 ? new_serial() : index->serial;
    const size_t settled = index->settled.summaries.count;
    if (settled + index->recent.summaries.count == set->summaries.count)
        return TRAJDB_OK;
    if ((set->summaries.count - settled) * SETTLED_TO_RECENT > settled)
        TRY(build(&index->settled, set, 0, pool, error));
    return build(&index->recent, set, index->settled.summaries.count, pool, error);
}

Status index_update(Index *index, const TrackSet *set, Pool *pool, Error *error) {
    const Status status = update(index, set, pool, error);
    if (status != TRAJDB_OK)
        index_free(index);
    return status;
}

void index_free(Index *index) {
    ARRAY_FREE(index->settled.nodes);
    ARRAY_FREE(index->settled.summaries);
    ARRAY_FREE(index->recent.nodes);
    ARRAY_FREE(index->recent.summaries);
    index->serial = 0;
}
