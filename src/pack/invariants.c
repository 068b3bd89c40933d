#include "pack/invariants.h"

#include "base/array.h"
#include "base/assertion.h"

// Float64 holds a unit vector's length, or a word vector's, far better than this.
#define ROUNDING 1e-9

static double chord(Vector3 a, Vector3 b) {
    return sqrt(vector_square(vector_difference(a, b)));
}

// These rules are the same for the points, the runs and the tally.
static void check_slots(const Block *view) {
    const StatInfoTable *members = &view->stat;
    uint32_t longest = 0;
    uint64_t points = 0;
    ASSERT(members->count > 0 && members->first_slot[0] == 0);
    for (uint32_t member = 0; member < members->count; member++) {
        const size_t first = members->first_slot[member];
        const size_t length = members->length[member];
        ASSERT(length > 0 && length <= members->point_count[member]);
        ASSERT(members->first_slot[member + 1] == first + round_up(length, BUNDLE_SLOTS));
        for (size_t slot = first; slot < members->first_slot[member + 1]; slot++) {
            ASSERT(view->bundle_owner[slot / BUNDLE_SLOTS] == member);
            ASSERT(slot < first + length || view->slot_place[slot] == view->slot_place[slot - 1]);
        }
        longest = MAX(longest, members->length[member]);
        points += members->point_count[member];
    }
    ASSERT(view->slot_count == members->first_slot[members->count]);
    ASSERT(view->longest == longest && view->point_count == points);
    for (size_t slot = 0; slot < (size_t)view->slot_count + SPARE_SLOTS; slot++)
        ASSERT(view->slot_place[slot] < view->place_count);
}

static void check_places(const Block *block) {
    for (uint32_t place = 0; place < block->place_count; place++) {
        ASSERT(fabs(vector_square(place_at(block, place)) - 1) < ROUNDING);
        ASSERT(chord(place_at(block, place), block->centre) <= block->radius);
        ASSERT(block->term_count == 0 || block->place_vector[place] < block->vector_count);
    }
}

static void check_word_vectors(const Block *block) {
    ASSERT(block->first_term[0] == 0 && block->first_term[block->vector_count] <= block->term_count);
    for (uint32_t vector = 0; vector < block->vector_count; vector++) {
        const size_t first = block->first_term[vector];
        double squares = 0;
        ASSERT(block->first_term[vector + 1] - first <= block->longest_vector);
        for (size_t term = first; term < block->first_term[vector + 1]; term++) {
            ASSERT(block->term_word[term] < block->word_count && block->term_weight[term] >= 0);
            ASSERT(term == first || block->term_word[term - 1] < block->term_word[term]);
            squares += block->term_weight[term] * block->term_weight[term];
        }
        // A query from outside has lost the words that the searched set lacks, so its vectors may be shorter.
        ASSERT(squares < 1 + ROUNDING);
    }
}

static void check_runs(const Block *block) {
    Block view = *block;
    view.stat.first_slot = block->runs.first_slot;
    view.stat.length = block->runs.length;
    view.longest = runs_for(block->longest);
    view.slot_count = block->runs.slot_count;
    view.slot_place = block->runs.centre;
    view.bundle_owner = block->runs.bundle_owner;
    check_slots(&view);
    for (uint32_t member = 0; block->runs.is_in_order && member < block->stat.count; member++) {
        const uint32_t *places = block->slot_place + block->stat.first_slot[member];
        for (size_t point = 0; point < block->stat.point_count[member]; point++) {
            const size_t run = block->runs.first_slot[member] + point / RUN_POINTS;
            // A radius that is too small for float32 rounds to 0.
            ASSERT(chord(place_at(block, places[point]), place_at(block, block->runs.centre[run])) <=
                   block->runs.radius[run] + 1e-30);
        }
    }
}

static void check_tally(const Block *block) {
    const Block view = block_of_tally(block);
    check_slots(&view);
    uint64_t points = 0;
    for (size_t slot = 0; slot < view.stat.length[0]; slot++)
        points += points_at_slot(&view, slot);
    ASSERT(block->is_giant && points == block->point_count);
}

void assert_block_is_sound(const Block *block) {
    if (!assertions_are_on)
        return;
    ASSERT(!block->is_giant || block->stat.count == 1);
    check_slots(block);
    check_places(block);
    check_word_vectors(block);
    if (block->runs.is_filled)
        check_runs(block);
    if (block->tally.slot_count > 0)
        check_tally(block);
}
