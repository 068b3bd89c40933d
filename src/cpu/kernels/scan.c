// The float32 kernels, which bound scores as query/sts.h sets out.
#include "base/array.h"
#include "cpu/kernels/tasks.h"

enum {
    PANEL_FLOATS = PANEL_SLOTS / FLOATS,
    PANEL_LEVELS = PANEL_SLOTS / LEVELS,
    POINTS_PER_SUM = 1 << 16, // so many levels fit in 32 bits
    LONG_TRAJECTORY = 2048,   // a pair with two such can take long enough to want interrupting
};

static inline Floats chord_squared(Floats dx, Floats dy, Floats dz) {
    return floats_multiply_add(dx, dx, floats_multiply_add(dy, dy, dz * dz));
}

static inline Ints level_of(const StsBound *bound, Floats square, Floats dot) {
    const Floats higher = floats_multiply_add(square, floats_of(-bound->arc5), floats_of(-bound->arc3));
    const Floats series = floats_multiply_add(square, higher, floats_of(-bound->arc1));
    const Floats nearness = floats_multiply_add(floats_sqrt(square), series, floats_of(bound->top));
    const Floats clamped = floats_min(floats_max(nearness, floats_of(0)), floats_of(1));
    const Floats level = floats_multiply_add(clamped, floats_of(bound->space), dot * bound->text);
    return floats_ceiling(floats_min(level, floats_of(LEVEL_ONE)));
}

// ---- Through tables ----

static inline void add_products(const TableScan *table, uint32_t vector, Floats dot[PANEL_FLOATS]) {
    const Block *block = table->scan.block;
    for (size_t term = block->first_term[vector]; term < block->first_term[vector + 1]; term++) {
        const size_t row = table->word_row[block->term_word[term]];
        const Floats *weights = (const Floats *)(table->word_weights + row * PANEL_SLOTS);
        const Floats weight = floats_of((float)block->term_weight[term]);
        for (size_t v = 0; v < PANEL_FLOATS; v++)
            dot[v] = floats_multiply_add(weights[v], weight, dot[v]);
    }
}

void VARIANT(fill_levels)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    // Copies, which the stores below cannot alias.
    TableScan table = *(const TableScan *)context;
    const Block block = *table.scan.block;
    table.scan.block = &block;
    for (size_t place = first; place < end; place++) {
        Floats dot[PANEL_FLOATS] = {0};
        if (table.scan.model.with_words)
            add_products(&table, block.place_vector[place], dot);
        const float x = (float)(block.x[place] - block.centre.x);
        const float y = (float)(block.y[place] - block.centre.y);
        const float z = (float)(block.z[place] - block.centre.z);
        uint16_t *row = table.levels + place * PANEL_SLOTS;
        for (size_t v = 0; v < PANEL_FLOATS; v++) {
            const Floats square =
                chord_squared(((const Floats *)table.x)[v] - x, ((const Floats *)table.y)[v] - y,
                              ((const Floats *)table.z)[v] - z);
            ((HalfLevels *)row)[v] =
                __builtin_convertvector(level_of(&table.scan.model.bound, square, dot[v]), HalfLevels);
        }
        for (size_t lane = 0; lane < PANEL_LANES; lane++) {
            uint16_t *nearest = &table.nearest[place * BATCH_QUERIES + table.owner[lane]];
            const uint16_t largest = largest_of_eight(row + lane * LANE_SLOTS);
            *nearest = MAX(*nearest, largest);
        }
    }
}

void VARIANT(gather_levels)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const TableScan *table = context;
    const StatInfoTable members = table->scan.block->stat;
    const uint32_t *slot_place = table->scan.block->slot_place;
    const uint16_t *levels = table->levels;
    for (size_t member = first; member < end; member++) {
        Levels best[PANEL_LEVELS] = {0};
        for (size_t lane = members.first_slot[member]; lane < members.first_slot[member + 1];
             lane += LANE_SLOTS) {
            for (size_t slot = lane; slot < lane + LANE_SLOTS; slot++) {
                __builtin_prefetch(levels + (size_t)slot_place[slot + SPARE_SLOTS] * PANEL_SLOTS);
                const Levels *row = (const Levels *)(levels + (size_t)slot_place[slot] * PANEL_SLOTS);
                for (size_t v = 0; v < PANEL_LEVELS; v++)
                    best[v] = levels_max(best[v], row[v]);
            }
        }
        uint16_t counted[PANEL_SLOTS];
        for (size_t v = 0; v < PANEL_LEVELS; v++)
            ((Levels *)counted)[v] = best[v] & ((const Levels *)table->counted)[v];
        for (size_t lane = 0; lane < PANEL_LANES; lane++) {
            uint32_t sum = 0;
            for (size_t i = 0; i < LANE_SLOTS; i++)
                sum += counted[lane * LANE_SLOTS + i];
            table->scan.bounds[(size_t)table->owner[lane] * members.count + member] +=
                bound_share((float)sum, table->per_level[lane]);
        }
    }
}

void VARIANT(sum_nearest)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const TableScan *table = context;
    const StatInfoTable members = table->scan.block->stat;
    for (size_t member = first; member < end; member++) {
        const uint32_t *place = table->scan.block->slot_place + members.first_slot[member];
        const size_t point_count = members.point_count[member];
        const float per_level = bound_per_level(members.point_count[member]);
        for (size_t start = 0; start < point_count; start += POINTS_PER_SUM) {
            uint32_t sums[BATCH_QUERIES] = {0};
            for (size_t point = start; point < MIN(start + POINTS_PER_SUM, point_count); point++) {
                __builtin_prefetch(table->nearest + (size_t)place[point + SPARE_SLOTS] * BATCH_QUERIES);
                const uint16_t *nearest = table->nearest + (size_t)place[point] * BATCH_QUERIES;
                for (size_t query = 0; query < BATCH_QUERIES; query++)
                    sums[query] += nearest[query];
            }
            for (size_t query = 0; query < table->scan.queries->stat.count; query++)
                table->scan.bounds[query * members.count + member] +=
                    bound_share((float)sums[query], per_level);
        }
    }
}

// ---- By place alone ----

// The summed levels of up to `vectors` vectors of own points, each against its nearest of the others.
static inline __attribute__((always_inline)) uint32_t nearest_levels(const StsBound *bound, Offsets own,
                                                                     size_t start, size_t own_count,
                                                                     Offsets others, size_t other_count,
                                                                     size_t vectors) {
    const Floats *x = (const Floats *)(own.x + start);
    const Floats *y = (const Floats *)(own.y + start);
    const Floats *z = (const Floats *)(own.z + start);
    Floats least[4];
    for (size_t v = 0; v < vectors; v++)
        least[v] = floats_of(INFINITY);
    for (size_t j = 0; j < other_count; j++)
        for (size_t v = 0; v < vectors; v++)
            least[v] = floats_min(least[v],
                                  chord_squared(x[v] - others.x[j], y[v] - others.y[j], z[v] - others.z[j]));

    int32_t levels[4 * FLOATS];
    for (size_t v = 0; v < vectors; v++)
        ((Ints *)levels)[v] = level_of(bound, least[v], floats_of(0));
    uint32_t sum = 0;
    for (size_t i = 0; i < MIN(vectors * FLOATS, own_count - start); i++)
        sum += (uint32_t)levels[i];
    return sum;
}

// One half of a score's bound. It reads up to a vector past the own points, and ignores what it finds there.
static uint32_t directed_bound(const SpaceScan *space, unsigned worker, Offsets own, size_t own_count,
                               Offsets others, size_t other_count) {
    const StsBound *bound = &space->scan.model.bound;
    uint64_t sum = 0;
    size_t start = 0;
    for (; start + 3 * (size_t)FLOATS < own_count; start += 4 * (size_t)FLOATS) {
        if (other_count >= LONG_TRAJECTORY && pool_is_stopping(space->pool, worker))
            return 0;
        sum += nearest_levels(bound, own, start, own_count, others, other_count, 4);
    }
    for (; start < own_count; start += FLOATS)
        sum += nearest_levels(bound, own, start, own_count, others, other_count, 1);
    return bound_share((float)sum, bound_per_level((uint32_t)own_count));
}

void VARIANT(scan_space)(void *context, size_t first, size_t end, unsigned worker) {
    const SpaceScan *space = context;
    const Block *block = space->scan.block;
    const StatInfoTable *queries = &space->scan.queries->stat;
    float *scratch = space->scratch + 3 * space->column_length * worker;
    const Offsets points = {scratch, scratch + space->column_length, scratch + 2 * space->column_length};
    for (size_t member = first; member < end; member++) {
        const size_t count = block->stat.point_count[member];
        offsets_fill(points, block, block->stat.first_slot[member], round_up(count, FLOATS), block->centre);
        for (size_t query = 0; query < queries->count; query++) {
            const size_t slot = queries->first_slot[query];
            const Offsets asked = {space->queries.x + slot, space->queries.y + slot, space->queries.z + slot};
            space->scan.bounds[query * block->stat.count + member] =
                directed_bound(space, worker, asked, queries->point_count[query], points, count) +
                directed_bound(space, worker, points, count, asked, queries->point_count[query]);
        }
    }
}
