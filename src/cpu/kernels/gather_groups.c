// Bounds each member by the rows of its places in the table of groups. One pass over the rows gives both
// halves: the maxima of the groups' columns give the query's half, and the sum of the query's own column
// gives the member's half.
//
// The rows lie all over the table, and many reads must be under way at once. So a tile of members is first
// gathered with as little other work as possible, and its bounds are then worked out side by side.
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/tasks.h"

enum {
    SLOTS_PER_SUM = 256, // so many coarse levels fit in 16 bits
    WINDOW_SLOTS = 4 * SLOTS_PER_SUM,
    ROW_VECTORS = (GROUP_COLUMNS + VECTOR_BYTES - 1) / VECTOR_BYTES,
    TILE_MEMBERS = 64,
};

// ---- The rows of some slots ----

// A vector holds several narrow rows side by side. Each of them has the results for some of the slots, and
// their sums must be added up in 16 bits, since the last row's sum may have wrapped round.
typedef struct Gathered {
    Octets best[ROW_VECTORS];
    Shorts sums[2][ROW_VECTORS]; // of the even columns, and of the odd columns
} Gathered;

// It has `count` in the lanes of a vector's last row, and 0 in the others.
SPECIALISED Shorts in_last_row(size_t count, size_t width) {
    Shorts is_last = {0};
    UNROLLED
    for (size_t lane = 0; lane < VECTOR_BYTES / 2; lane++)
        is_last[lane] = 2 * lane + width >= VECTOR_BYTES ? UINT16_MAX : 0;
    return is_last & (uint16_t)count;
}

// The loop is kept as short as can be, so that the processor runs far ahead. It adds up the padding too, and
// adds each odd column on top of its even column. Both are taken off afterwards, and overflows cancel out.
SPECIALISED Gathered gather_slots(const uint8_t *groups, const uint32_t *rows, size_t count, size_t width) {
    const size_t vectors = divide_up(width, VECTOR_BYTES);
    const uint32_t *end = rows + count;
    Gathered all = {0};
    Octets levels[ROW_VECTORS];
    do {
        __builtin_prefetch(rows + 512);
        UNROLLED
        for (size_t slot = 0; width > NARROWEST_GROUPS && slot < BUNDLE_SLOTS; slot++)
            __builtin_prefetch(groups + rows[slot + SPARE_SLOTS] * width);
        UNROLLED
        for (size_t slot = 0; slot < BUNDLE_SLOTS; slot += divide_up(VECTOR_BYTES, width)) {
            UNROLLED
            for (size_t v = 0; v < vectors; v++) {
                levels[v] = load_rows(groups + v * VECTOR_BYTES, rows + slot, width);
                all.best[v] = octets_max(all.best[v], levels[v]);
                all.sums[0][v] += (Shorts)levels[v];
                all.sums[1][v] += (Shorts)levels[v] >> 8;
            }
        }
        rows += BUNDLE_SLOTS;
    } while (rows < end);
    const Shorts padding = in_last_row((size_t)(rows - end), width);
    UNROLLED
    for (size_t v = 0; v < vectors; v++) {
        all.sums[1][v] -= ((Shorts)levels[v] >> 8) * padding;
        all.sums[0][v] -= (Shorts)levels[v] * padding + (all.sums[1][v] << 8);
    }
    return all;
}

// The rows of the slots that are gathered next, with some more for prefetching.
typedef struct RowWindow {
    size_t first_slot, end_slot;
    uint32_t rows[WINDOW_SLOTS + SPARE_SLOTS];
} RowWindow;

// Returns the rows of up to SLOTS_PER_SUM slots.
static inline const uint32_t *rows_of_slots(const GroupScan *table, RowWindow *window, size_t slot,
                                            size_t count) {
    const Block *block = table->scan.block;
    if (!table->near)
        return block->slot_place + slot;
    if (slot + round_up(count, BUNDLE_SLOTS) > window->end_slot) {
        window->first_slot = slot;
        window->end_slot = MIN(slot + (table->passes_over_far ? round_up(count, BUNDLE_SLOTS) : WINDOW_SLOTS),
                               block->slot_count);
        const uint32_t *row_of = table->near->row_of;
        const uint32_t *places = block->slot_place + slot;
        for (size_t i = 0, end = window->end_slot - slot + SPARE_SLOTS; i < end; i++)
            window->rows[i] = row_of[places[i]];
    }
    return window->rows + slot - window->first_slot;
}

// ---- A tile of members ----

typedef struct Tile {
    // These are first [member][vector] as gathered, and after folding [member][column].
    Octets best[TILE_MEMBERS * ROW_VECTORS];
    Shorts sums[2][TILE_MEMBERS * ROW_VECTORS];
    float long_sums[GROUP_COLUMNS / 2][TILE_MEMBERS]; // of each query's own column, for the long members
    // Each has all bits set or none. A member that is not a partner is not gathered.
    int32_t is_partner[TILE_MEMBERS], is_gathered[TILE_MEMBERS];
    int32_t points[TILE_MEMBERS];
    size_t first, count;
    int32_t most_short_points;
    RowWindow window;
} Tile;

static void choose_members(const GroupScan *table, Tile *restrict tile) {
    const Block *block = table->scan.block;
    const uint32_t *tracks = block->stat.trajectory + tile->first;
    const uint32_t *points = block->stat.point_count + tile->first;
    const uint32_t first_track = table->scan.job->first_track;
    for (size_t i = 0; i < tile->count; i++) {
        tile->is_gathered[i] = tile->is_partner[i] =
            -((tracks[i] >= first_track) & (tracks[i] != UINT32_MAX));
        tile->points[i] = (int32_t)points[i];
    }
    for (size_t i = 0; table->passes_over_far && i < tile->count; i++)
        tile->is_gathered[i] &= -((block->regions.of_member[tile->first + i] & table->regions_in_range) != 0);
    for (size_t i = 2 * (size_t)TILE_MEMBERS; i < 3 * (size_t)TILE_MEMBERS; i += 16) {
        __builtin_prefetch(tracks + i);
        __builtin_prefetch(points + i);
        __builtin_prefetch(block->stat.first_slot + tile->first + i);
    }
}

// For a member that is too long for gather_slots, or has a tally.
static void gather_long(const GroupScan *table, Tile *tile, size_t index) {
    const Block *block = table->scan.block;
    const size_t width = table->panel.width;
    const size_t vectors = divide_up(width, VECTOR_BYTES);
    const size_t first = block->stat.first_slot[tile->first + index];
    const size_t end = first + block->stat.length[tile->first + index];
    uint64_t totals[GROUP_COLUMNS] = {0};
    Octets *best = memset(tile->best + index * vectors, 0, vectors * sizeof *best);
    for (size_t slot = first; slot < end; slot += SLOTS_PER_SUM) {
        const size_t count = MIN(end - slot, SLOTS_PER_SUM);
        const Gathered part = WITH_GROUP_WIDTH(width, gather_slots, table->groups,
                                               rows_of_slots(table, &tile->window, slot, count), count);
        for (size_t v = 0; v < vectors; v++)
            best[v] = octets_max(best[v], part.best[v]);
        uint16_t sums[GROUP_COLUMNS] = {0};
        for (size_t byte = 0; !block->is_tally && byte < vectors * VECTOR_BYTES; byte++)
            sums[byte & (width - 1)] += part.sums[byte % 2][byte / VECTOR_BYTES][byte % VECTOR_BYTES / 2];
        for (size_t column = 0; column < width; column++)
            totals[column] += sums[column];
    }
    for (size_t place = 0; block->is_tally && place < block->place_count; place++)
        for (size_t column = width - table->panel.query_count; column < width; column++)
            totals[column] += (uint64_t)table->groups[place * width + column] * block->tally.visits[place];
    for (size_t query = 0; query < table->panel.query_count; query++)
        tile->long_sums[query][index] = (float)totals[width - 1 - query];
}

SPECIALISED void gather_tile(const GroupScan *table, Tile *restrict tile, size_t width) {
    const uint8_t *groups = table->groups;
    const uint32_t *first_slot = table->scan.block->stat.first_slot + tile->first;
    const size_t vectors = divide_up(width, VECTOR_BYTES);
    for (size_t i = 0, count = tile->count; i < count; i++) {
        if (!tile->is_gathered[i])
            continue;
        if (tile->points[i] > tile->most_short_points) {
            gather_long(table, tile, i);
            continue;
        }
        const size_t points = (size_t)tile->points[i];
        const uint32_t *rows = rows_of_slots(table, &tile->window, first_slot[i], points);
        const Gathered all = gather_slots(groups, rows, points, width);
        UNROLLED
        for (size_t v = 0; v < vectors; v++) {
            tile->best[i * vectors + v] = all.best[v];
            if (width > NARROWEST_GROUPS)
                tile->sums[0][i * vectors + v] = all.sums[0][v];
            tile->sums[1][i * vectors + v] = all.sums[1][v];
        }
    }
}

// Joins neighbouring rows until each member has one row.
SPECIALISED void fold_tile(Tile *restrict tile, size_t width) {
    UNROLLED
    for (size_t rows = VECTOR_BYTES / width, left = TILE_MEMBERS / 2; rows > 1; rows /= 2, left /= 2) {
        for (size_t i = 0; i < left; i++) {
            const Octets *best = tile->best + 2 * i;
            tile->best[i] = octets_max(every_other_piece(best, width, 0), every_other_piece(best, width, 1));
            UNROLLED
            for (size_t parity = width == NARROWEST_GROUPS; parity < 2; parity++) {
                const Octets *sums = (const Octets *)tile->sums[parity] + 2 * i;
                tile->sums[parity][i] =
                    (Shorts)every_other_piece(sums, width, 0) + (Shorts)every_other_piece(sums, width, 1);
            }
        }
    }
}

// Turns the rows of FLOATS members into vectors with a lane for each member, and four columns in a lane.
SPECIALISED void rows_to_lanes(const void *rows, size_t width, Ints *lanes) {
    const size_t count = width / 4;
    Ints parts[GROUP_COLUMNS / 4];
    UNROLLED
    for (size_t i = 0; i < count; i++)
        lanes[i] = ((const Ints *)rows)[i];
    UNROLLED
    for (size_t left = count; left > 1; left /= 2) {
        UNROLLED
        for (size_t i = 0; i < count; i++)
            parts[i] =
                (Ints)every_other_piece((const Octets *)lanes + 2 * (i % (count / 2)), 4, i / (count / 2));
        UNROLLED
        for (size_t i = 0; i < count; i++)
            lanes[i] = parts[i];
    }
}

// Bounds FLOATS members, from the tile's member `index` on.
SPECIALISED void bound_lanes(const GroupScan *table, const Tile *restrict tile, size_t index, size_t width) {
    const GroupPanel *panel = &table->panel;
    const size_t members = table->scan.block->stat.count;
    const size_t count = MIN(tile->count - index, FLOATS);
    Ints best[GROUP_COLUMNS / 4], sums[2][GROUP_COLUMNS / 4];
    rows_to_lanes((const char *)tile->best + index * width, width, best);
    UNROLLED
    for (size_t parity = width == NARROWEST_GROUPS; parity < 2; parity++)
        rows_to_lanes((const char *)tile->sums[parity] + index * width, width, sums[parity]);
    const Ints points = *(const Ints *)(tile->points + index);
    const Ints is_gathered = *(const Ints *)(tile->is_gathered + index);
    const Unsigned other_bounds =
        (Unsigned)(*(const Ints *)(tile->is_partner + index) & ~is_gathered) & table->far_bound;
    const Ints is_long = points > tile->most_short_points;
    const Floats per_level = (panel->ends_query ? bound_per_level(COARSE_ONE, 1) : 0) /
                             floats_max(__builtin_convertvector(points, Floats), floats_of(1));
    for (size_t query = 0, column = 0; query < (width == NARROWEST_GROUPS ? 1 : panel->query_count);
         query++) {
        const size_t own = width - 1 - query;
        const Floats short_sum =
            __builtin_convertvector(sums[own % 2][own / 4] >> (own % 4 / 2 * 16) & UINT16_MAX, Floats);
        const Floats sum = (Floats)(((*(const Ints *)(tile->long_sums[query] + index) & is_long) |
                                     ((Ints)short_sum & ~is_long)) &
                                    is_gathered);
        const Unsigned half = (Unsigned)(__builtin_convertvector(sum * per_level, Ints) - (sum > 0));
        uint32_t *kept_bounds =
            table->scan.bounds + (panel->first_query + query) * members + tile->first + index;
        Unsigned bounds = {0};
        if (!panel->starts_query)
            copy_lanes(&bounds, kept_bounds, count, sizeof *kept_bounds);
        for (; column < panel->query_ends[query]; column++)
            bounds += (Unsigned)(best[column / 4] >> (column % 4 * 8) & UINT8_MAX) * panel->per_level[column];
        bounds = ((bounds + half) & (Unsigned)is_gathered) | other_bounds;
        copy_lanes(kept_bounds, &bounds, count, sizeof *kept_bounds);
        const HalfShorts halves =
            __builtin_convertvector((half + ((1U << SHORT_HALF_SHIFT) - 1)) >> SHORT_HALF_SHIFT, HalfShorts);
        copy_lanes(table->member_halves + query * members + tile->first + index, &halves, count,
                   sizeof(uint16_t));
    }
}

SPECIALISED void bound_tile(const GroupScan *table, Tile *tile, size_t width) {
    choose_members(table, tile);
    gather_tile(table, tile, width);
    fold_tile(tile, width);
    for (size_t index = 0; index < tile->count; index += FLOATS)
        bound_lanes(table, tile, index, width);
}

void VARIANT(gather_groups)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const GroupScan *table = context;
    Tile tile
        __attribute__((aligned(64))) = {.most_short_points = table->scan.block->is_tally ? 0 : SLOTS_PER_SUM};
    for (tile.first = first; tile.first < end; tile.first += tile.count) {
        tile.count = MIN(end - tile.first, TILE_MEMBERS);
        WITH_GROUP_WIDTH(table->panel.width, bound_tile, table, &tile);
    }
}
