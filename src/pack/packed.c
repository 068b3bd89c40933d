#include "pack/packed.h"

#include "pack/regions.h"
#include "pack/sketch.h"

const BlockLimits USUAL_LIMITS = {.trajectories = 1 << 20,
                                  .slots = 1 << 23,
                                  .terms = 1 << 25,
                                  .table_places = 1 << 19,
                                  .streamed_bytes = SIZE_MAX};

// Tracks this long are rare and slow anyway, and need no order among themselves.
enum { LONGEST_GROUP = 1024 };

// Packing so many points again takes a few milliseconds.
enum { SMALL_BLOCK_POINTS = 1 << 17, MOST_ADDITIONS = 24 };

static size_t length_group(const TrackSet *set, uint32_t track) {
    return LONGEST_GROUP - MIN(divide_up(set->tracks.items[track].point_count, BUNDLE_SLOTS), LONGEST_GROUP);
}

// Copies the tracks to `order`, longest first, so that neighbouring threads finish together.
static void group_by_length(const TrackSet *set, const uint32_t *tracks, size_t count, uint32_t *order) {
    size_t next[LONGEST_GROUP + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[length_group(set, tracks[i]) + 1]++;
    for (size_t group = 1; group <= LONGEST_GROUP; group++)
        next[group] += next[group - 1];
    for (size_t i = 0; i < count; i++)
        order[next[length_group(set, tracks[i])]++] = tracks[i];
}

// Of the last block.
static void seat_members(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Packed *packed = context;
    const uint32_t number = (uint32_t)packed->blocks.count - 1;
    const uint32_t *summaries = packed->blocks.items[number].stat.summary;
    for (size_t member = first; member < end; member++)
        packed->seats.items[summaries[member]] = (Seat){number, (uint32_t)member};
}

typedef struct Adding {
    U32s tracks, order;
} Adding;

static Status pack_blocks(Packed *packed, Adding *adding, Pool *pool, Error *error) {
    const TrackSet *set = packed->packer.set;
    const BlockLimits limits = packed->limits;
    uint32_t *order = adding->order.items;
    for (size_t done = 0; done < adding->tracks.count; done += packed->packer.taken) {
        const uint32_t *rest = adding->tracks.items + done;
        const size_t left = adding->tracks.count - done;
        const bool is_whole_set = left == set->tracks.count;
        const bool has_all = is_whole_set && packer_take_all(&packed->packer, limits);
        if (is_whole_set && !has_all)
            TRY(packer_expect_all(&packed->packer, error));
        if (!has_all)
            TRY(packer_take(&packed->packer, rest, left, limits, error));
        group_by_length(set, rest, packed->packer.taken, order);
        TRY(ARRAY_PUSH(packed->blocks, (Block){0}, error));
        Block *block = &packed->blocks.items[packed->blocks.count - 1];
        TRY(packer_pack(&packed->packer, order, pool, block, error));
        TRY(pool_run_apart(pool, block->stat.count, 1 << 14, seat_members, packed, error));
        if (!block_repeats_places(block))
            TRY(sketch_runs(block, pool, error));
        TRY(regions_fill(block, pool, error));
        TRY(ARRAY_PUSH(packed->unmasked_points, block->point_count, error));
    }
    return TRAJDB_OK;
}

// A block is taken back while it has at most twice the points of what is being added. Each point is therefore
// packed only a few times.
static Status take_back_small_blocks(Packed *packed, U32s *tracks, Error *error) {
    uint64_t points = 0;
    for (size_t i = 0; i < tracks->count && points < SMALL_BLOCK_POINTS; i++)
        points += packed->packer.set->tracks.items[tracks->items[i]].point_count;
    while (packed->blocks.count > 0) {
        Block *last = &packed->blocks.items[packed->blocks.count - 1];
        if (last->is_giant || last->point_count > MIN(2 * points, SMALL_BLOCK_POINTS))
            break;
        for (size_t member = 0; member < last->stat.count; member++) {
            packed->seats.items[last->stat.summary[member]].block = NO_NUMBER;
            if (last->stat.trajectory[member] != NO_NUMBER)
                TRY(ARRAY_PUSH(*tracks, last->stat.trajectory[member], error));
        }
        points += last->point_count;
        free(last->memory);
        packed->unmasked_points.count = --packed->blocks.count;
    }
    return TRAJDB_OK;
}

static Status add_tracks(Packed *packed, const U32s *given, Adding *adding, Pool *pool, Error *error) {
    const size_t summaries = packed->packer.set->summaries.count;
    TRY(ARRAY_RESERVE(packed->seats, summaries, error));
    while (packed->seats.count < summaries)
        packed->seats.items[packed->seats.count++] = (Seat){NO_NUMBER, 0};

    U32s *all = &adding->order;
    TRY(ARRAY_APPEND(*all, *given, error));
    TRY(take_back_small_blocks(packed, all, error));
    if (all->count > given->count)
        u32s_sort_unique(all);
    TRY(ARRAY_RESERVE(adding->tracks, all->count, error));
    for (int giants = 0; adding->tracks.count < all->count; giants++)
        for (size_t i = 0; i < all->count; i++)
            if (packer_is_giant(&packed->packer, all->items[i], packed->limits) == giants)
                TRY(ARRAY_PUSH(adding->tracks, all->items[i], error));
    TRY(pack_blocks(packed, adding, pool, error));
    packed->additions += packed->blocks.items[packed->blocks.count - 1].point_count > SMALL_BLOCK_POINTS;
    return TRAJDB_OK;
}

Status packed_add(Packed *packed, const U32s *tracks, Pool *pool, Error *error) {
    Adding adding = {0};
    const Status status = tracks->count > 0 ? add_tracks(packed, tracks, &adding, pool, error) : TRAJDB_OK;
    ARRAY_FREE(adding.tracks);
    ARRAY_FREE(adding.order);
    return status;
}

bool packed_is_fragmented(const Packed *packed) {
    return packed->additions > MOST_ADDITIONS;
}

void packed_mask(Packed *packed, const U32s *summary_track) {
    for (size_t number = 0; number < packed->blocks.count; number++) {
        Block *block = &packed->blocks.items[number];
        uint64_t points = 0;
        bool has_changed = false;
        for (size_t member = 0; member < block->stat.count; member++) {
            const uint32_t track = summary_track->items[block->stat.summary[member]];
            has_changed |= track != block->stat.trajectory[member];
            block->stat.trajectory[member] = track;
            points += track != NO_NUMBER ? block->stat.point_count[member] : 0;
        }
        block->mask_edition += has_changed;
        packed->unmasked_points.items[number] = points;
    }
}

Status packed_weigh(Packed *packed, Pool *pool, Error *error) {
    for (Block *block = packed->blocks.items; block && block < packed->blocks.items + packed->blocks.count;
         block++) {
        // A block with no terms has only the size of the vocabulary to learn.
        block->word_count = (uint32_t)packed->packer.searched_word_count;
        if (block->term_count > 0)
            TRY(packer_weigh(&packed->packer, pool, block, error));
    }
    return TRAJDB_OK;
}

bool packed_has_all_runs(const Packed *packed) {
    bool has_all = true;
    for (size_t i = 0; i < packed->blocks.count; i++)
        has_all &= packed->blocks.items[i].runs.is_filled;
    return has_all;
}

Status packed_add_runs(Packed *packed, Pool *pool, Error *error) {
    for (size_t i = 0; i < packed->blocks.count; i++)
        if (!packed->blocks.items[i].runs.is_filled)
            TRY(sketch_runs(&packed->blocks.items[i], pool, error));
    return TRAJDB_OK;
}

void packed_drop_blocks(Packed *packed) {
    for (size_t i = 0; i < packed->blocks.count; i++)
        free(packed->blocks.items[i].memory);
    ARRAY_FREE(packed->blocks);
    ARRAY_FREE(packed->seats);
    ARRAY_FREE(packed->unmasked_points);
    packed->additions = 0;
}

void packed_free(Packed *packed) {
    packer_free(&packed->packer);
    packed_drop_blocks(packed);
    *packed = (Packed){0};
}
