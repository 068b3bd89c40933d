// The kernels of a scan through tables. Each is specialised for the width of a row.
#include "base/array.h"
#include "cpu/kernels/level.h"
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/tasks.h"

enum { POINTS_PER_SUM = 1 << 16 }; // so many levels fit in 32 bits

// Calls function(arguments..., width) with a constant width that is at least this width.
#define WITH_WIDTH(width, function, ...)                                                                     \
    ((width) <= NARROWEST_ROW ? function(__VA_ARGS__, NARROWEST_ROW) : function(__VA_ARGS__, ROW_LEVELS))

// ---- Each place against the panel ----

SPECIALISED void fill_rows(const LevelScan *table, size_t first, size_t end, size_t width) {
    // Copies, which the stores below cannot alias.
    const Block block = *table->scan.block;
    const StsBound bound = table->scan.bound;
    const WordRows words = table->panel.words;
    const bool with_words = table->scan.job->strategy.with_words;
    const Panel *panel = &table->panel;
    for (size_t place = first; place < end; place++) {
        Floats dot[ROW_LEVELS / FLOATS];
        multiply_words(&words, &block, with_words ? terms_at(&block, (uint32_t)place) : (TermRange){0}, dot,
                       width);
        const float x = (float)(block.x[place] - block.centre.x);
        const float y = (float)(block.y[place] - block.centre.y);
        const float z = (float)(block.z[place] - block.centre.z);
        int32_t levels[ROW_LEVELS];
        UNROLLED
        for (size_t v = 0; v < width / FLOATS; v++) {
            const Floats square =
                chord_squared(((const Floats *)panel->x)[v] - x, ((const Floats *)panel->y)[v] - y,
                              ((const Floats *)panel->z)[v] - z);
            ((Ints *)levels)[v] = level_of(&bound, square, dot[v]);
        }
        for (size_t column = 0; column < width; column++)
            table->levels[place * width + column] = (uint16_t)levels[column];
    }
}

static void raise_nearest(const LevelScan *table, size_t first, size_t end) {
    const Panel *panel = &table->panel;
    for (const Segment *segment = panel->segments; segment < panel->segments + panel->segment_count;
         segment++) {
        uint16_t *nearest = table->nearest + segment->query - table->first_query;
        for (size_t column = segment->first; column < segment->end; column += BUNDLE_SLOTS) {
            for (size_t place = first; place < end; place++) {
                const uint16_t largest = largest_short(table->levels + place * panel->width + column);
                nearest[place * table->query_count] = MAX(nearest[place * table->query_count], largest);
            }
        }
    }
}

void VARIANT(fill_levels)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const LevelScan *table = context;
    WITH_WIDTH(table->panel.width, fill_rows, table, first, end);
    raise_nearest(table, first, end);
}

// ---- The queries' half ----

SPECIALISED void gather_rows(const LevelScan *table, size_t first, size_t end, size_t width) {
    const StatInfoTable members = table->scan.block->stat;
    const uint32_t *slot_place = table->scan.block->slot_place;
    const Panel *panel = &table->panel;
    const uint16_t *levels = table->levels;
    const size_t vectors = divide_up(width * sizeof *levels, VECTOR_BYTES);
    for (size_t member = first; member < end; member++) {
        if (!may_be_partner(table->scan.job->first_track, members.trajectory[member]))
            continue;
        Shorts best[ROW_BYTES / VECTOR_BYTES] = {0};
        for (size_t bundle = members.first_slot[member]; bundle < members.first_slot[member + 1];
             bundle += BUNDLE_SLOTS) {
            for (size_t slot = bundle; slot < bundle + BUNDLE_SLOTS; slot++) {
                __builtin_prefetch(levels + slot_place[slot + SPARE_SLOTS] * width);
                const Shorts *row = (const Shorts *)(levels + slot_place[slot] * width);
                for (size_t v = 0; v < vectors; v++)
                    best[v] = shorts_max(best[v], row[v]);
            }
        }
        uint16_t row[ROW_LEVELS];
        for (size_t v = 0; v < vectors; v++)
            ((Shorts *)row)[v] = best[v];
        uint64_t sums_before[ROW_LEVELS + 1];
        sums_before[0] = 0;
        for (size_t column = 0; column < width; column++)
            sums_before[column + 1] = sums_before[column] + (uint64_t)row[column] * panel->points[column];
        for (const Segment *segment = panel->segments; segment < panel->segments + panel->segment_count;
             segment++)
            table->scan.bounds[(size_t)segment->query * members.count + member] += bound_summand(
                (float)(sums_before[segment->end] - sums_before[segment->first]), segment->per_level);
    }
}

void VARIANT(gather_levels)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const LevelScan *table = context;
    WITH_WIDTH(table->panel.width, gather_rows, table, first, end);
}

// ---- The members' half ----

SPECIALISED void sum_rows(const LevelScan *table, size_t first, size_t end, size_t width) {
    const StatInfoTable members = table->scan.block->stat;
    const size_t queries = table->query_count;
    uint32_t *bounds = table->scan.bounds + table->first_query * members.count;
    for (size_t member = first; member < end; member++) {
        if (!may_be_partner(table->scan.job->first_track, members.trajectory[member]))
            continue;
        const uint32_t *place = table->scan.block->slot_place + members.first_slot[member];
        const size_t point_count = members.point_count[member];
        const float per_level = bound_per_level(table->scan.bound.one, members.point_count[member]);
        for (size_t start = 0; start < point_count; start += POINTS_PER_SUM) {
            uint32_t sums[ROW_LEVELS];
            memset(sums, 0, width * sizeof *sums);
            for (size_t point = start; point < MIN(start + POINTS_PER_SUM, point_count); point++) {
                __builtin_prefetch(table->nearest + place[point + SPARE_SLOTS] * queries);
                const uint16_t *row = table->nearest + place[point] * queries;
                for (size_t query = 0; query < width; query++)
                    sums[query] += row[query];
            }
            for (size_t query = 0; query < queries; query++)
                bounds[query * members.count + member] += bound_summand((float)sums[query], per_level);
        }
    }
}

// A tally's one member has every place.
static void sum_visits(const LevelScan *table) {
    const Block *block = table->scan.block;
    uint64_t sums[ROW_LEVELS] = {0};
    for (size_t place = 0; place < block->place_count; place++)
        for (size_t query = 0; query < table->query_count; query++)
            sums[query] +=
                (uint64_t)table->nearest[place * table->query_count + query] * block->tally.visits[place];
    for (size_t query = 0; query < table->query_count; query++)
        table->scan.bounds[table->first_query + query] +=
            half_bound(&table->scan.bound, sums[query], block->point_count);
}

void VARIANT(sum_nearest)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const LevelScan *table = context;
    if (table->scan.block->is_tally)
        sum_visits(table);
    else
        WITH_WIDTH(table->query_count, sum_rows, table, first, end);
}
