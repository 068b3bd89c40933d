// The kernels of a scan through tables. Each is specialised for the size of a level and the width of a row.
#include "base/array.h"
#include "cpu/kernels/level.h"
#include "cpu/kernels/tasks.h"

enum { POINTS_PER_SUM = 1 << 16 }; // so many levels fit in 32 bits

// Calls function(arguments..., is_coarse, width) with those two as constants.
#define WITH_SHAPE(is_coarse, width, function, ...)                                                          \
    do {                                                                                                     \
        if (!(is_coarse) && (width) <= 16)                                                                   \
            function(__VA_ARGS__, false, 16);                                                                \
        else if (!(is_coarse))                                                                               \
            function(__VA_ARGS__, false, 32);                                                                \
        else if ((width) <= 16)                                                                              \
            function(__VA_ARGS__, true, 16);                                                                 \
        else if ((width) <= 32)                                                                              \
            function(__VA_ARGS__, true, 32);                                                                 \
        else                                                                                                 \
            function(__VA_ARGS__, true, 64);                                                                 \
    } while (0)

SPECIALISED size_t bytes_of(size_t levels, bool is_coarse) {
    return is_coarse ? levels : 2 * levels;
}

SPECIALISED uint16_t level_at(const void *row, size_t index, bool is_coarse) {
    return is_coarse ? ((const uint8_t *)row)[index] : ((const uint16_t *)row)[index];
}

SPECIALISED void set_level(void *row, size_t index, int32_t level, bool is_coarse) {
    if (is_coarse)
        ((uint8_t *)row)[index] = (uint8_t)level;
    else
        ((uint16_t *)row)[index] = (uint16_t)level;
}

// ---- Each place against the panel ----

SPECIALISED void fill_rows(const LevelScan *table, size_t first, size_t end, bool is_coarse, size_t width) {
    // Copies, which the stores below cannot alias.
    const Block block = *table->scan.block;
    const StsBound bound = table->scan.bound;
    const WordRows words = table->panel.words;
    const bool with_words = table->scan.job->strategy.with_words;
    const Panel *panel = &table->panel;
    for (size_t place = first; place < end; place++) {
        Floats dot[ROW_BYTES / FLOATS];
        multiply_words(&words, &block, with_words ? terms_at(&block, (uint32_t)place) : (TermRange){0}, dot,
                       width);
        const float x = (float)(block.x[place] - block.centre.x);
        const float y = (float)(block.y[place] - block.centre.y);
        const float z = (float)(block.z[place] - block.centre.z);
        int32_t levels[ROW_BYTES];
        UNROLLED
        for (size_t v = 0; v < width / FLOATS; v++) {
            Floats least = {0};
            for (size_t i = 0; i < (is_coarse ? GROUP_SLOTS : 1); i++) {
                const Floats square =
                    chord_squared(((const Floats *)panel->x[i])[v] - x, ((const Floats *)panel->y[i])[v] - y,
                                  ((const Floats *)panel->z[i])[v] - z);
                least = i == 0 ? square : floats_min(least, square);
            }
            ((Ints *)levels)[v] =
                level_of(&bound, least, is_coarse ? floats_min(dot[v], floats_of(1)) : dot[v]);
        }
        uint8_t *row = table->levels + bytes_of(place * width, is_coarse);
        for (size_t column = 0; column < width; column++)
            set_level(row, column, levels[column], is_coarse);
    }
}

SPECIALISED void raise_nearest(const LevelScan *table, size_t first, size_t end, bool is_coarse,
                               size_t width) {
    const size_t queries = table->query_count;
    for (size_t i = 0; i < table->panel.piece_count; i++) {
        const Piece piece = table->panel.pieces[i];
        const uint8_t *levels = table->levels + piece.offset;
        uint8_t *nearest = table->nearest + bytes_of(piece.query - table->first_query, is_coarse);
        for (size_t place = first; place < end; place++) {
            // A fine piece is a whole bundle.
            const void *at = levels + bytes_of(place * width, is_coarse);
            const uint16_t largest = is_coarse ? largest_octet(at, piece.keep) : largest_short(at);
            const uint16_t before = level_at(nearest, place * queries, is_coarse);
            set_level(nearest, place * queries, MAX(before, largest), is_coarse);
        }
    }
}

void VARIANT(fill_levels)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const LevelScan *table = context;
    WITH_SHAPE(table->scan.is_coarse, table->panel.width, fill_rows, table, first, end);
    WITH_SHAPE(table->scan.is_coarse, table->panel.width, raise_nearest, table, first, end);
}

// ---- The queries' half ----

SPECIALISED void gather_rows(const LevelScan *table, size_t first, size_t end, bool is_coarse, size_t width) {
    const StatInfoTable members = table->scan.block->stat;
    const uint32_t *slot_place = table->scan.block->slot_place;
    const Panel *panel = &table->panel;
    const uint8_t *levels = table->levels;
    const size_t row_bytes = bytes_of(width, is_coarse);
    const size_t vectors = divide_up(row_bytes, VECTOR_BYTES);
    for (size_t member = first; member < end; member++) {
        if (members.trajectory[member] < table->scan.job->first_track)
            continue;
        Octets best[ROW_BYTES / VECTOR_BYTES] = {0};
        for (size_t bundle = members.first_slot[member]; bundle < members.first_slot[member + 1];
             bundle += BUNDLE_SLOTS) {
            for (size_t slot = bundle; slot < bundle + BUNDLE_SLOTS; slot++) {
                __builtin_prefetch(levels + slot_place[slot + SPARE_SLOTS] * row_bytes);
                const Octets *row = (const Octets *)(levels + slot_place[slot] * row_bytes);
                for (size_t v = 0; v < vectors; v++)
                    best[v] = is_coarse ? octets_max(best[v], row[v])
                                        : (Octets)shorts_max((Shorts)best[v], (Shorts)row[v]);
            }
        }
        uint16_t row[ROW_BYTES / 2];
        for (size_t v = 0; v < vectors; v++)
            ((Octets *)row)[v] = best[v];
        uint64_t sums_before[ROW_BYTES + 1];
        sums_before[0] = 0;
        for (size_t column = 0; column < width; column++)
            sums_before[column + 1] =
                sums_before[column] + (uint64_t)level_at(row, column, is_coarse) * panel->points[column];
        for (const Segment *segment = panel->segments; segment < panel->segments + panel->segment_count;
             segment++)
            table->scan.bounds[(size_t)segment->query * members.count + member] += bound_summand(
                (float)(sums_before[segment->end] - sums_before[segment->first]), segment->per_level);
    }
}

void VARIANT(gather_levels)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const LevelScan *table = context;
    WITH_SHAPE(table->scan.is_coarse, table->panel.width, gather_rows, table, first, end);
}

// ---- The members' half ----

SPECIALISED void sum_rows(const LevelScan *table, size_t first, size_t end, bool is_coarse, size_t width) {
    const StatInfoTable members = table->scan.block->stat;
    const size_t row_bytes = bytes_of(table->query_count, is_coarse);
    uint32_t *bounds = table->scan.bounds + table->first_query * members.count;
    for (size_t member = first; member < end; member++) {
        if (members.trajectory[member] < table->scan.job->first_track)
            continue;
        const uint32_t *place = table->scan.block->slot_place + members.first_slot[member];
        const size_t point_count = members.point_count[member];
        const float per_level = bound_per_level(table->scan.bound.one, members.point_count[member]);
        for (size_t start = 0; start < point_count; start += POINTS_PER_SUM) {
            uint32_t sums[ROW_BYTES];
            memset(sums, 0, width * sizeof *sums);
            for (size_t point = start; point < MIN(start + POINTS_PER_SUM, point_count); point++) {
                __builtin_prefetch(table->nearest + place[point + SPARE_SLOTS] * row_bytes);
                const uint8_t *row = table->nearest + place[point] * row_bytes;
                for (size_t query = 0; query < width; query++)
                    sums[query] += level_at(row, query, is_coarse);
            }
            for (size_t query = 0; query < table->query_count; query++)
                bounds[query * members.count + member] += bound_summand((float)sums[query], per_level);
        }
    }
}

// A tally's one member has every place.
static void sum_visits(const LevelScan *table) {
    const Block *block = table->scan.block;
    const bool is_coarse = table->scan.is_coarse;
    uint64_t sums[ROW_BYTES] = {0};
    for (size_t place = 0; place < block->place_count; place++)
        for (size_t query = 0; query < table->query_count; query++)
            sums[query] += (uint64_t)level_at(table->nearest, place * table->query_count + query, is_coarse) *
                           block->tally.visits[place];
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
        WITH_SHAPE(table->scan.is_coarse, table->query_count, sum_rows, table, first, end);
}
