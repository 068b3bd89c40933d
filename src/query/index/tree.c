#include "query/index/tree.h"

#include "base/quad.h"
#include "base/serial.h"

enum {
    SAMPLES = 9,            // from which a node's split is chosen
    MOST_LOPSIDED = 16,     // a child has at least this share of its parent, which limits the depth
    SETTLED_TO_RECENT = 16, // at which the two trees become one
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

// Reorders the numbers, and returns how many go to the first child. Any division gives a valid tree, since a
// node's ranges are worked out from what it holds.
static size_t divide(const Summary *summaries, uint32_t *numbers, size_t count) {
    enum { AHEAD = 16 };
    const Split split = choose_split(summaries, numbers, count);
    size_t lower = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t number = numbers[i];
        __builtin_prefetch(&summaries[numbers[MIN(i + AHEAD, count - 1)]].outline[split.coordinate]);
        numbers[i] = numbers[lower];
        numbers[lower] = number;
        lower += summaries[number].outline[split.coordinate] < split.value;
    }
    return MIN(lower, count - lower) > count / MOST_LOPSIDED ? lower : count / 2;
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

// It goes depth first, so that the summaries of a small node are still in the cache for its children.
// NOLINTNEXTLINE(misc-no-recursion)
static Status grow(Tree *tree, const Summary *summaries, size_t number, Error *error) {
    const uint32_t first = tree->nodes.items[number].first;
    const uint32_t end = tree->nodes.items[number].end;
    uint32_t *numbers = tree->summaries.items + first;
    if (end - first <= LEAF_SUMMARIES) {
        tree->nodes.items[number].ranges = ranges_in_leaf(summaries, numbers, end - first);
        return TRAJDB_OK;
    }
    const uint32_t middle = first + (uint32_t)divide(summaries, numbers, end - first);
    const size_t child = tree->nodes.count;
    TRY(ARRAY_PUSH(tree->nodes, ((TreeNode){.first = first, .end = middle}), error));
    TRY(ARRAY_PUSH(tree->nodes, ((TreeNode){.first = middle, .end = end}), error));
    TRY(grow(tree, summaries, child, error));
    TRY(grow(tree, summaries, child + 1, error));
    TreeNode *nodes = tree->nodes.items;
    nodes[number].first_child = (uint32_t)child;
    nodes[number].ranges = nodes[child].ranges;
    widen(&nodes[number].ranges, &nodes[child + 1].ranges);
    return TRAJDB_OK;
}

// The tree gets the set's summaries from `first` on.
static Status build(Tree *tree, const TrackSet *set, size_t first, Error *error) {
    const size_t count = set->summaries.count - first;
    tree->nodes.count = 0;
    TRY(ARRAY_RESIZE(tree->summaries, count, error));
    if (count == 0)
        return TRAJDB_OK;
    for (size_t i = 0; i < count; i++)
        tree->summaries.items[i] = (uint32_t)(first + i);
    TRY(ARRAY_RESERVE(tree->nodes, 4 * count / LEAF_SUMMARIES, error));
    TRY(ARRAY_PUSH(tree->nodes, ((TreeNode){.end = (uint32_t)count}), error));
    return grow(tree, set->summaries.items, 0, error);
}

static Status update(Index *index, const TrackSet *set, Error *error) {
    index->serial = index->serial == 0 ? new_serial() : index->serial;
    const size_t settled = index->settled.summaries.count;
    if (settled + index->recent.summaries.count == set->summaries.count)
        return TRAJDB_OK;
    if ((set->summaries.count - settled) * SETTLED_TO_RECENT > settled)
        TRY(build(&index->settled, set, 0, error));
    return build(&index->recent, set, index->settled.summaries.count, error);
}

Status index_update(Index *index, const TrackSet *set, Error *error) {
    const Status status = update(index, set, error);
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
