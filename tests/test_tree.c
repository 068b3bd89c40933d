// The index's trees hold every summary once, inside the ranges of each node above it.
#include "base/random.h"
#include "query/index/tree.h"
#include "support.h"

// Returns the depth below the node.
// NOLINTNEXTLINE(misc-no-recursion)
static size_t check_node(const Tree *tree, const TrackSet *set, const TreeNode *node, size_t *nodes_seen) {
    ++*nodes_seen;
    assert_true(node->first < node->end);
    bool are_inside = true;
    for (size_t i = node->first; i < node->end; i++) {
        const Ranges own = ranges_of(&set->summaries.items[tree->summaries.items[i]]);
        for (size_t j = 0; j < OUTLINE_SIZE; j++)
            are_inside &= node->ranges.least[j] <= own.least[j] && own.most[j] <= node->ranges.most[j];
        are_inside &=
            node->ranges.fewest_points <= own.fewest_points && own.most_points <= node->ranges.most_points;
    }
    assert_true(are_inside);
    if (node->first_child == 0) {
        assert_true(node->end - node->first <= LEAF_SUMMARIES);
        return 0;
    }
    assert_true(node->first_child + 1 < tree->nodes.count);
    const TreeNode *children = &tree->nodes.items[node->first_child];
    assert_true(children[0].first == node->first && children[0].end == children[1].first &&
                children[1].end == node->end);
    const size_t left = check_node(tree, set, &children[0], nodes_seen);
    const size_t right = check_node(tree, set, &children[1], nodes_seen);
    return 1 + MAX(left, right);
}

static void check_index(const Index *index, const TrackSet *set) {
    U32s held = {0};
    const Tree *trees[] = {&index->settled, &index->recent};
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        size_t nodes_seen = 0;
        if (trees[i]->summaries.count > 0) {
            const TreeNode *root = trees[i]->nodes.items;
            assert_true(root->first == 0 && root->end == trees[i]->summaries.count);
            assert_true(check_node(trees[i], set, root, &nodes_seen) < 64);
        }
        assert_int_equal(nodes_seen, trees[i]->nodes.count);
        for (size_t j = 0; j < trees[i]->summaries.count; j++)
            assert_ok(ARRAY_PUSH(held, trees[i]->summaries.items[j], &test_error));
    }
    assert_int_equal(held.count, set->summaries.count);
    u32s_sort_unique(&held);
    assert_int_equal(held.count, set->summaries.count);
    ARRAY_FREE(held);
}

// With few distinct values, most splits divide nothing and most branches stay empty.
static void trees_are_sound_as_the_set_grows(void **state) {
    (void)state;
    static const size_t SIZES[] = {1, 16, 17, 18, 2048, 2049, 2100, 5000, 40000, 42400};
    static const uint32_t DISTINCT_VALUES[] = {1, 2, 1 << 20};
    const Monitor silent = {0};
    Pool *pool = NULL;
    assert_ok(pool_open(0, &silent, &pool, &test_error));
    for (size_t kind = 0; kind < COUNT_OF(DISTINCT_VALUES); kind++) {
        Random random = {kind};
        TrackSet set = {0};
        Index index = {0};
        for (size_t step = 0; step < COUNT_OF(SIZES); step++) {
            while (set.summaries.count < SIZES[step]) {
                Summary summary = {.point_count = 1 + random_below(&random, 500)};
                for (size_t i = 0; i < OUTLINE_SIZE; i += 1 + kind % 2 * 5)
                    summary.outline[i] = (int32_t)random_below(&random, DISTINCT_VALUES[kind]) - 1000;
                assert_ok(ARRAY_PUSH(set.summaries, summary, &test_error));
            }
            assert_ok(index_update(&index, &set, pool, &test_error));
            check_index(&index, &set);
        }
        assert_int_equal(index.recent.summaries.count, 2400);
        index_free(&index);
        tracks_free(&set);
    }
    pool_close(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(trees_are_sound_as_the_set_grows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
