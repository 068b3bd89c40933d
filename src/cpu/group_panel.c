// Chooses how a table of groups is filled, and sets the queries' slots out in a panel for that.
#include "cpu/cpu.h"

enum {
    // The levels of single slots take longer to fill. That pays if each row serves so many slots of the
    // block, and hardly counts in a table of few rows.
    SLOTS_PER_ROW_FOR_LEVELS = 10,
    FEW_ROWS = 1 << 12,
    // Balls serve if the range and the block's radius are so many times their usual radius, as along a GPS
    // track.
    RADII_PER_RANGE = 4,
    RADII_PER_BLOCK = 32,
};

typedef struct Ball {
    Vector3 centre;
    double radius;
} Ball;

static Vector3 slot_position(const Block *queries, size_t slot) {
    return place_at(queries, queries->slot_place[slot]);
}

static Ball ball_round_bundle(const Block *queries, size_t first_slot) {
    Vector3 sum = {0};
    for (size_t slot = first_slot; slot < first_slot + BUNDLE_SLOTS; slot++)
        sum = vector_sum(sum, slot_position(queries, slot));
    const Vector3 centre = {sum.x / BUNDLE_SLOTS, sum.y / BUNDLE_SLOTS, sum.z / BUNDLE_SLOTS};
    double farthest = 0;
    for (size_t slot = first_slot; slot < first_slot + BUNDLE_SLOTS; slot++)
        farthest = MAX(farthest, vector_square(vector_difference(slot_position(queries, slot), centre)));
    return (Ball){centre, sqrt(farthest)};
}

static bool bundles_are_small(const GroupScan *table) {
    double radii = 0;
    for (size_t slot = table->first_slot; slot < table->end_slot; slot += BUNDLE_SLOTS)
        radii += ball_round_bundle(table->scan.queries, slot).radius;
    const size_t bundles = (table->end_slot - table->first_slot) / BUNDLE_SLOTS;
    return radii / (double)bundles <= fmin(table->scan.job->model.exact.range / RADII_PER_RANGE,
                                           table->scan.block->radius / RADII_PER_BLOCK);
}

GroupFill choose_group_fill(const GroupScan *table) {
    const Block *block = table->scan.block;
    const bool levels_pay = table->rows <= MAX(block->slot_count / SLOTS_PER_ROW_FOR_LEVELS, FEW_ROWS);
    // A giant is refined whatever its bound, as a rule.
    if (levels_pay && !block->is_giant &&
        table->rows * (table->end_slot - table->first_slot) <= MOST_LEVEL_BYTES)
        return FILL_BY_SLOTS;
    return bundles_are_small(table) ? FILL_BY_BALLS : FILL_BY_HALVES;
}

static void set_point(GroupScan *table, size_t index, Vector3 position) {
    const Vector3 offset = vector_difference(position, table->scan.block->centre);
    table->panel.x[index] = (float)(offset.x * table->scale);
    table->panel.y[index] = (float)(offset.y * table->scale);
    table->panel.z[index] = (float)(offset.z * table->scale);
}

static void set_group(GroupScan *table, size_t column) {
    const Block *queries = table->scan.queries;
    const size_t slots = slots_per_group(table->fill);
    const size_t first_slot = table->panel.first_slot + column * slots;
    table->panel.radius[column] = 0;
    if (table->fill == FILL_BY_BALLS) {
        const Ball ball = ball_round_bundle(queries, first_slot);
        set_point(table, column, ball.centre);
        // The scale leans towards short chords, and the margin undoes that for the radius.
        table->panel.radius[column] = (float)(ball.radius * table->scale * (1 + 0x1p-9));
        return;
    }
    for (size_t i = 0; i < slots; i++)
        set_point(table, table->fill == FILL_BY_SLOTS ? column * slots + i : i * GROUP_COLUMNS + column,
                  slot_position(queries, first_slot + i));
}

Status fill_group_panel(Cpu *cpu, GroupScan *table, Error *error) {
    GroupPanel *panel = &table->panel;
    const Scan *scan = &table->scan;
    const size_t slots = panel->group_count * slots_per_group(table->fill);
    table->scale =
        fmin((double)scan->bound.space * scan->bound.arc1 * (table->fill == FILL_BY_SLOTS ? LEVEL_PARTS : 1),
             MOST_COARSE_SCALE);
    for (size_t column = 0; column < panel->group_count; column++)
        set_group(table, column);
    panel->words = table->fill == FILL_BY_SLOTS
                       ? (WordRows){.width = slots, .column_slots = 1, .is_short = true}
                       : (WordRows){.width = round_up(panel->width, ROW_STEP),
                                    .column_slots = slots_per_group(table->fill)};
    return fill_with_words(cpu, scan, &panel->words, panel->first_slot, panel->first_slot + slots,
                           cpu->kernels->fill_groups, table->rows, table, error);
}
