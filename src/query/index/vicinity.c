#include "query/index/vicinity.h"

typedef struct Looking {
    const Tree *tree;
    const TrackSet *set;
    const uint32_t *summary_track;
    const Vicinity *vicinity;
    U32s *tracks;
} Looking;

// The boxes hold the points of a line, and have yet to be widened for its arcs.
static bool reach_every_target(const Vicinity *vicinity, Box *boxes, size_t count) {
    for (size_t i = 0; i < count; i++)
        boxes[i] = box_with_arcs(boxes[i]);
    for (size_t target = 0; target < vicinity->target_count; target++) {
        bool is_reached = false;
        for (size_t i = 0; i < count && !is_reached; i++)
            is_reached =
                box_gap_square(boxes[i], vicinity->targets[target]) <= vicinity->chord * vicinity->chord;
        if (!is_reached)
            return false;
    }
    return true;
}

static bool may_be_near(const Vicinity *vicinity, const Summary *summary) {
    if (vicinity->period.first_us != TRAJDB_NO_TIME && !spans_overlap(vicinity->period, summary->span))
        return false;
    Box boxes[MOST_BOXES] = {summary_whole_box(summary)};
    if (!reach_every_target(vicinity, boxes, 1))
        return false;
    const size_t count = summary_boxes(summary, boxes);
    for (size_t i = 0; i + 1 < count; i++) {
        box_extend(&boxes[i], boxes[i + 1].low);
        box_extend(&boxes[i], boxes[i + 1].high);
    }
    return count == 1 || reach_every_target(vicinity, boxes, count - 1);
}

static Status look_in(const Looking *looking, const TreeNode *node,
                      Error *error) { // NOLINT(misc-no-recursion)
    const float *low = node->ranges.least + OUTLINE_LOW;
    const float *high = node->ranges.most + OUTLINE_HIGH;
    Box whole = box_of_ticks((Vector3){low[0], low[1], low[2]}, (Vector3){high[0], high[1], high[2]});
    if (!reach_every_target(looking->vicinity, &whole, 1))
        return TRAJDB_OK;
    if (node->first_child != 0) {
        TRY(look_in(looking, &looking->tree->nodes.items[node->first_child], error));
        return look_in(looking, &looking->tree->nodes.items[node->first_child + 1], error);
    }
    const uint32_t *numbers = looking->tree->summaries.items;
    const Summary *summaries = looking->set->summaries.items;
    for (size_t i = node->first; i < node->end; i++) {
        __builtin_prefetch(summaries[numbers[i]].outline);
        __builtin_prefetch(&summaries[numbers[i]].span);
    }
    for (size_t i = node->first; i < node->end; i++)
        if (may_be_near(looking->vicinity, &summaries[numbers[i]]) &&
            looking->summary_track[numbers[i]] != NO_NUMBER)
            TRY(ARRAY_PUSH(*looking->tracks, looking->summary_track[numbers[i]], error));
    return TRAJDB_OK;
}

Status index_find_in_vicinity(const Index *index, const TrackSet *set, const uint32_t *summary_track,
                              const Vicinity *vicinity, U32s *tracks, Error *error) {
    const Tree *trees[] = {&index->settled, &index->recent};
    for (size_t i = 0; i < COUNT_OF(trees); i++)
        if (trees[i]->nodes.count > 0)
            TRY(look_in(&(Looking){trees[i], set, summary_track, vicinity, tracks}, trees[i]->nodes.items,
                        error));
    return TRAJDB_OK;
}
