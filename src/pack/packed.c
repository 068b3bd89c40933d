#include "pack/packed.h"

#include "pack/sketch.h"

const BlockLimits USUAL_LIMITS = {.trajectories = 1 << 18,
                                  .slots = 1 << 23,
                                  .terms = 1 << 25,
                                  .table_places = 1 << 19,
                                  .streamed_bytes = SIZE_MAX};

// Tracks this long are rare and slow anyway, and need no order among themselves.
enum { LONGEST_GROUP = 1024 };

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

static Status pack_blocks(Packed *packed, const U32s *tracks, uint32_t *order, Pool *pool, Error *error) {
    const TrackSet *set = packed->packer.set;
    const BlockLimits limits = packed->limits;
    while (packed->track_count < tracks->count) {
        const uint32_t *rest = tracks->items + packed->track_count;
        const size_t left = tracks->count - packed->track_count;
        const bool is_whole_set = left == set->tracks.count;
        const bool has_all = is_whole_set && packer_take_all(&packed->packer, limits);
        if (is_whole_set && !has_all)
            TRY(packer_expect_all(&packed->packer, error));
        if (!has_all)
            TRY(packer_take(&packed->packer, rest, left, limits, error));
        const size_t count = packed->packer.taken;
        group_by_length(set, rest, count, order);
        for (uint32_t i = 0; i < count; i++) {
            packed->block_of.items[order[i]] = (uint32_t)packed->blocks.count;
            packed->index_in_block.items[order[i]] = i;
        }
        TRY(ARRAY_PUSH(packed->blocks, (Block){0}, error));
        Block *block = &packed->blocks.items[packed->blocks.count - 1];
        TRY(packer_pack(&packed->packer, order, pool, block, error));
        if (!block_repeats_places(block))
            TRY(sketch_runs(block, pool, error));
        packed->track_count += count;
        packed->point_count += block->point_count;
    }
    return TRAJDB_OK;
}

static Status put_giants_last(const Packed *packed, const U32s *tracks, U32s *sorted, Error *error) {
    TRY(ARRAY_RESIZE(*sorted, tracks->count, error));
    size_t count = 0;
    for (int giants = 0; giants <= 1; giants++)
        for (size_t i = 0; i < tracks->count; i++)
            if (packer_is_giant(&packed->packer, tracks->items[i], packed->limits) == giants)
                sorted->items[count++] = tracks->items[i];
    return TRAJDB_OK;
}

Status packed_build(Packed *packed, Vocabulary vocabulary, const U32s *tracks, BlockLimits limits, Pool *pool,
                    Error *error) {
    const TrackSet *set = vocabulary.set;
    packed->limits = limits;
    TRY(packer_open(&packed->packer, set, vocabulary, error));
    TRY(u32s_fill(&packed->block_of, set->tracks.count, NO_NUMBER, error));
    TRY(u32s_fill(&packed->index_in_block, set->tracks.count, NO_NUMBER, error));
    uint32_t *order = NULL;
    TRY(ALLOCATE(order, tracks->count, error));
    U32s sorted = {0};
    Status status = put_giants_last(packed, tracks, &sorted, error);
    if (status == TRAJDB_OK)
        status = pack_blocks(packed, &sorted, order, pool, error);
    ARRAY_FREE(sorted);
    free(order);
    return status;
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

void packed_free(Packed *packed) {
    packer_free(&packed->packer);
    for (size_t i = 0; i < packed->blocks.count; i++)
        free(packed->blocks.items[i].memory);
    ARRAY_FREE(packed->blocks);
    ARRAY_FREE(packed->block_of);
    ARRAY_FREE(packed->index_in_block);
    *packed = (Packed){0};
}
