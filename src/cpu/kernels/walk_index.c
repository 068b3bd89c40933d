// Walks the index depth first, and passes over every node whose grade cannot reach the floor.
#include "cpu/kernels/per_box.h"
#include "cpu/kernels/tasks.h"

#define GRADE_FUNCTION SPECIALISED
#include "query/index/grades.h"

// A grade by boxes takes as long as so many by outlines.
enum { GRADES_PER_BOXES = 3 };

typedef struct Walker {
    Probe probe;
    Walk *walk;
    const Tree *tree;
    const TreeNode *waiting; // a leaf whose summaries are on their way to the cache; or NULL
} Walker;

// The summaries of a leaf that are still in the running.
typedef struct Hopefuls {
    size_t count;
    const Summary *summaries[LEAF_SUMMARIES];
    RankKey keys[LEAF_SUMMARIES];
} Hopefuls;

// Nothing below the keys that are kept is wanted any more.
static void keep_the_best(Walk *walk) {
    U64s *keys = walk->keys;
    walk->left_some_out = true;
    walk->window.floor = keys_move_best_to_front(keys->items, keys->count, walk->limit) - 1;
    keys->count = walk->limit;
}

// No branch depends on a grade, so that the CPU can work on several at once.
SPECIALISED void thin_out(const Walker *walker, uint32_t (*grade_by)(const Probe *, const Summary *),
                          Hopefuls *hopefuls) {
    const size_t count = hopefuls->count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const Summary *summary = hopefuls->summaries[i];
        const RankKey key = rank_key(grade_by(&walker->probe, summary), key_trajectory(hopefuls->keys[i]));
        hopefuls->summaries[kept] = summary;
        hopefuls->keys[kept] = MIN(key, hopefuls->keys[i]);
        kept += key > walker->walk->window.floor;
    }
    hopefuls->count = kept;
    walker->walk->grades += count;
}

static Status visit_leaf(const Walker *walker, const TreeNode *leaf, Error *error) {
    Walk *walk = walker->walk;
    Hopefuls hopefuls;
    hopefuls.count = 0;
    for (size_t i = leaf->first; i < leaf->end; i++) {
        const uint32_t number = walker->tree->summaries.items[i];
        hopefuls.summaries[hopefuls.count] = &walk->set->summaries.items[number];
        hopefuls.keys[hopefuls.count] = rank_key(TOP_GRADE, walk->summary_track[number]);
        hopefuls.count += window_admits(&walk->window, walk->summary_track[number]);
    }
    thin_out(walker, first_grade, &hopefuls);
    walk->grades += (GRADES_PER_BOXES - 1) * hopefuls.count;
    thin_out(walker, second_grade, &hopefuls);
    for (size_t i = 0; i < hopefuls.count; i++) {
        if (!window_holds(&walk->window, hopefuls.keys[i]))
            continue;
        TRY(ARRAY_PUSH(*walk->keys, hopefuls.keys[i], error));
        if (walk->keys->count == 2 * walk->limit)
            keep_the_best(walk);
    }
    return TRAJDB_OK;
}

static Status visit_waiting_leaf(Walker *walker, Error *error) {
    const TreeNode *leaf = walker->waiting;
    walker->waiting = NULL;
    return leaf ? visit_leaf(walker, leaf, error) : TRAJDB_OK;
}

// Summaries lie all over memory, so each leaf is visited only once the next leaf has been found.
static Status queue_leaf(Walker *walker, const TreeNode *leaf, Error *error) {
    const Walk *walk = walker->walk;
    for (size_t i = leaf->first; i < leaf->end; i++) {
        const uint32_t number = walker->tree->summaries.items[i];
        __builtin_prefetch(walk->set->summaries.items[number].outline);
        __builtin_prefetch(&walk->set->summaries.items[number].point_count);
        __builtin_prefetch(&walk->summary_track[number]);
    }
    TRY(visit_waiting_leaf(walker, error));
    walker->waiting = leaf;
    return TRAJDB_OK;
}

// The child with the better grade goes first, so that the floor rises early.
static Status visit(Walker *walker, const TreeNode *node, Error *error) { // NOLINT(misc-no-recursion)
    if (node->first_child == 0)
        return queue_leaf(walker, node, error);
    const TreeNode *children = &walker->tree->nodes.items[node->first_child];
    uint32_t grades[2];
    for (size_t child = 0; child < 2; child++) {
        __builtin_prefetch(&walker->tree->nodes.items[children[child].first_child]);
        __builtin_prefetch(&walker->tree->summaries.items[children[child].first]);
        grades[child] = grade_by_outline(&walker->probe, &children[child].ranges);
    }
    walker->walk->grades += 2;
    for (size_t turn = 0, child = grades[1] > grades[0]; turn < 2; turn++, child = 1 - child)
        if (rank_key(grades[child], 0) > walker->walk->window.floor)
            TRY(visit(walker, &children[child], error));
    return TRAJDB_OK;
}

Status VARIANT(walk_index)(Walk *walk, Error *error) {
    const Probe probe = probe_for(gauge_for(walk->params, walk->facing), walk->query);
    Walker walker = {.walk = walk, .probe = probe};
    if (walk->is_for_seeds) {
        walker.probe.gauge = gauge_for_seeds(walk->params.measure, walk->facing);
        walk->window.floor = 0;
        walk->window.ceiling = UINT64_MAX;
    }
    const Tree *trees[] = {&walk->index->settled, &walk->index->recent};
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        walker.tree = trees[i];
        if (walker.tree->nodes.count > 0)
            TRY(visit(&walker, walker.tree->nodes.items, error));
        TRY(visit_waiting_leaf(&walker, error));
    }
    if (walk->keys->count > walk->limit)
        keep_the_best(walk);
    for (size_t i = 0; walk->is_for_seeds && i < walk->keys->count; i++) {
        const uint32_t track = key_trajectory(walk->keys->items[i]);
        walk->keys->items[i] = rank_key(grade_by_boxes(&probe, track_summary(walk->set, track)), track);
    }
    return TRAJDB_OK;
}
