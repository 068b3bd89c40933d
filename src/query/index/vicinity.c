#include "query/index/vicinity.h"

#include "base/quad.h"

// The nodes of this level are dealt out to the shares.
enum { SHARED_LEVEL = 8 };

// ---- One summary ----

enum { QUADS = MOST_BOXES / 4 };

// Four hulls, each of a box and the next box. Faces are in ticks from the low corner of the summary's
// outline, where float32 is fine enough.
typedef struct Hulls {
    Quad low[2][3], high[2][3]; // [box][axis]
    Quad reach;                 // the vicinity's chord, with room for arcs and for rounding
} Hulls;

static Hulls hulls_of(const Summary *summary, size_t first, double chord) {
    Hulls hulls;
    Quad diagonal = {0};
    float longest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const float extent =
            (float)(summary->outline[OUTLINE_HIGH + axis] - summary->outline[OUTLINE_LOW + axis]);
        // The last box has no next, and is its own hull.
        const size_t last = MIN(first + 4, MOST_BOXES - 1);
        const float step = extent * (1.0F / BOX_STEPS);
        const Quad low = hulls.low[0][axis] = quad_of_bytes(summary->low[axis] + first) * step;
        const Quad high = hulls.high[0][axis] = quad_of_bytes(summary->high[axis] + first) * step;
        hulls.low[1][axis] = (Quad){low[1], low[2], low[3], (float)summary->low[axis][last] * step};
        hulls.high[1][axis] = (Quad){high[1], high[2], high[3], (float)summary->high[axis][last] * step};
        const Quad side = quad_max(high, hulls.high[1][axis]) - quad_min(low, hulls.low[1][axis]) +
                          (float)(2 * MOST_ERROR_TICKS);
        diagonal += side * side;
        longest = MAX(longest, extent);
    }
    // The first term is arc_room, in ticks.
    hulls.reach =
        (diagonal * (0.25F / TICKS_PER_RADIUS) + (float)(chord * TICKS_PER_RADIUS + MOST_ERROR_TICKS)) *
            (1 + 0x1p-12F) +
        longest * 0x1p-18F;
    return hulls;
}

// A hull is made of the boxes that lie a share of the way from its first box to its second. This narrows the
// shares to those at which a quantity that goes steadily from `from` to `to` is at most 0.
static inline void keep_shares_below_0(Quad from, Quad to, Quad *least, Quad *most) {
    const Quad crossing = from / (from - to);
    const IntQuad starts_above = from > 0;
    const IntQuad ends_above = to > 0;
    *least = quad_max(*least, (Quad)((IntQuad)crossing & starts_above & ~ends_above));
    *most = quad_min(*most, (Quad)(((IntQuad)crossing & ends_above & ~starts_above) |
                                   ((IntQuad)quad_of(1) & ~ends_above) |
                                   ((IntQuad)quad_of(-1) & ends_above & starts_above)));
}

// Returns a bit for each hull that comes within its reach of the target along every axis at once.
static unsigned hulls_reaching(const Hulls *hulls, const float low[3], const float high[3]) {
    Quad least = quad_of(0);
    Quad most = quad_of(1);
    for (size_t axis = 0; axis < 3; axis++) {
        const Quad top = high[axis] + hulls->reach;
        const Quad bottom = low[axis] - hulls->reach;
        keep_shares_below_0(hulls->low[0][axis] - top, hulls->low[1][axis] - top, &least, &most);
        keep_shares_below_0(bottom - hulls->high[0][axis], bottom - hulls->high[1][axis], &least, &most);
    }
    const IntQuad bits = (least <= most) & (IntQuad){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}

static void put_in_ticks(Vector3 unit, const Summary *summary, float ticks[3]) {
    ticks[0] = (float)(unit.x * TICKS_PER_RADIUS - summary->outline[OUTLINE_LOW]);
    ticks[1] = (float)(unit.y * TICKS_PER_RADIUS - summary->outline[OUTLINE_LOW + 1]);
    ticks[2] = (float)(unit.z * TICKS_PER_RADIUS - summary->outline[OUTLINE_LOW + 2]);
}

PointRange points_in_vicinity(const Summary *summary, const Vicinity *vicinity) {
    const uint32_t boxes = boxes_for(summary->point_count);
    Hulls hulls[QUADS];
    for (size_t quad = 0; quad < QUADS; quad++)
        hulls[quad] = hulls_of(summary, 4 * quad, vicinity->chord);
    unsigned reaching = 0; // a bit for each hull
    for (const Box *target = vicinity->targets; target < vicinity->targets + vicinity->target_count;
         target++) {
        float low[3];
        float high[3];
        put_in_ticks(target->low, summary, low);
        put_in_ticks(target->high, summary, high);
        unsigned own = 0;
        for (size_t quad = 0; quad < QUADS; quad++)
            own |= hulls_reaching(&hulls[quad], low, high) << 4 * quad;
        own &= (1U << MAX(boxes - 1, 1)) - 1;
        if (own == 0)
            return (PointRange){0, 0};
        reaching |= own;
    }
    const uint32_t last_hull = 31 - (uint32_t)__builtin_clz(reaching);
    return (PointRange){box_start(summary->point_count, (uint32_t)__builtin_ctz(reaching)),
                        box_start(summary->point_count, MIN(last_hull + 2, boxes))};
}

// ---- The tree ----

typedef struct Looking {
    const Tree *tree;
    IndexShare share;
    const TrackSet *set;
    const uint32_t *summary_track;
    const Vicinity *vicinity;
    Box core; // a box that comes near to every target has no face inside this box's, which may be inside out
    unsigned shared_nodes;
    const TreeNode *waiting; // a leaf whose summaries are on their way to the cache; or NULL
    U32s *tracks;
} Looking;

static Box core_of(const Vicinity *vicinity) {
    Box lows = {vicinity->targets[0].low, vicinity->targets[0].low};
    Box highs = {vicinity->targets[0].high, vicinity->targets[0].high};
    for (size_t i = 1; i < vicinity->target_count; i++) {
        box_extend(&lows, vicinity->targets[i].low);
        box_extend(&highs, vicinity->targets[i].high);
    }
    return box_widened((Box){highs.low, lows.high}, -vicinity->chord);
}

static inline bool holds_the_core(const Looking *looking, Box points) {
    const Box line = box_with_arcs(points);
    const Box *core = &looking->core;
    return (line.low.x <= core->low.x) & (line.low.y <= core->low.y) & (line.low.z <= core->low.z) &
           (line.high.x >= core->high.x) & (line.high.y >= core->high.y) & (line.high.z >= core->high.z);
}

// Looks in the leaf that is waiting, and has `next` wait in its place. `next` may be NULL.
static Status look_in_leaf(Looking *looking, const TreeNode *next, Error *error) {
    const Vicinity *vicinity = looking->vicinity;
    const uint32_t *numbers = looking->tree->summaries.items;
    const Summary *summaries = looking->set->summaries.items;
    for (size_t i = next ? next->first : 0; next && i < next->end; i++) {
        __builtin_prefetch(summaries[numbers[i]].outline);
        __builtin_prefetch(&summaries[numbers[i]].point_count);
    }
    const TreeNode *leaf = looking->waiting;
    looking->waiting = next;
    if (!leaf)
        return TRAJDB_OK;
    for (size_t i = leaf->first; i < leaf->end; i++) {
        const Summary *summary = &summaries[numbers[i]];
        if (holds_the_core(looking, summary_whole_box(summary)) &&
            (vicinity->period.first_us == TRAJDB_NO_TIME || spans_overlap(vicinity->period, summary->span)) &&
            points_in_vicinity(summary, vicinity).end > 0 && looking->summary_track[numbers[i]] != NO_NUMBER)
            TRY(ARRAY_PUSH(*looking->tracks, looking->summary_track[numbers[i]], error));
    }
    return TRAJDB_OK;
}

// NOLINTNEXTLINE(misc-no-recursion)
static Status look_in(Looking *looking, const TreeNode *node, unsigned level, Error *error) {
    const float *low = node->ranges.least + OUTLINE_LOW;
    const float *high = node->ranges.most + OUTLINE_HIGH;
    if (!holds_the_core(
            looking, box_of_ticks((Vector3){low[0], low[1], low[2]}, (Vector3){high[0], high[1], high[2]})))
        return TRAJDB_OK;
    const bool is_dealt = level == SHARED_LEVEL || (level < SHARED_LEVEL && node->first_child == 0);
    if (is_dealt && looking->shared_nodes++ % looking->share.count != looking->share.number)
        return TRAJDB_OK;
    if (node->first_child == 0)
        return look_in_leaf(looking, node, error);
    const TreeNode *children = &looking->tree->nodes.items[node->first_child];
    for (size_t child = 0; child < 2; child++) {
        __builtin_prefetch(&looking->tree->nodes.items[children[child].first_child]);
        __builtin_prefetch(&looking->tree->summaries.items[children[child].first]);
    }
    TRY(look_in(looking, &children[0], level + 1, error));
    return look_in(looking, &children[1], level + 1, error);
}

Status index_find_in_vicinity(const Index *index, IndexShare share, const TrackSet *set,
                              const uint32_t *summary_track, const Vicinity *vicinity, U32s *tracks,
                              Error *error) {
    const Tree *trees[] = {&index->settled, &index->recent};
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        Looking looking = {trees[i], share, set, summary_track, vicinity, core_of(vicinity), 0, NULL, tracks};
        if (trees[i]->nodes.count > 0)
            TRY(look_in(&looking, trees[i]->nodes.items, 0, error));
        TRY(look_in_leaf(&looking, NULL, error));
    }
    return TRAJDB_OK;
}
