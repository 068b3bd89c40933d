#include "pack/packed.h"

#include "pack/sketch.h"

BlockLimits packed_default_limits(const TrackSet *set) {
    // With words, a scan needs tables with a row for each place.
    const bool has_words = set->terms.word.count > 0;
    return (BlockLimits){.trajectories = 1 << 18,
                         .slots = 1 << 23,
                         .places = has_words ? 1 << 19 : SIZE_MAX,
                         .terms = 1 << 25};
}

// Tracks this long are rare and slow anyway, and need no order among themselves.
enum { LONGEST_GROUP = 1024 };

static size_t length_group(const TrackSet *set, uint32_t track) {
    return LONGEST_GROUP - MIN(divide_up(set->tracks.items[track].point_count, LANE_SLOTS), LONGEST_GROUP);
}

// Writes tracks [first, first + count) to `order`, longest first, so that neighbouring threads finish
// together.
static void group_by_length(const TrackSet *set, uint32_t first, size_t count, uint32_t *order) {
    size_t next[LONGEST_GROUP + 1] = {0};
    for (uint32_t track = first; track < first + count; track++)
        next[length_group(set, track) + 1]++;
    for (size_t group = 1; group <= LONGEST_GROUP; group++)
        next[group] += next[group - 1];
    for (uint32_t track = first; track < first + count; track++)
        order[next[length_group(set, track)]++] = track;
}

static Status pack_blocks(Packed *packed, BlockLimits limits, uint32_t *order, Pool *pool, Error *error) {
    const TrackSet *set = packed->packer.set;
    for (uint32_t track = 0; track < set->tracks.count; track++)
        order[track] = track;
    for (size_t first = 0, count = 0; first < set->tracks.count; first += count) {
        if (first > 0 || !packer_take_all(&packed->packer, limits))
            TRY(packer_take(&packed->packer, order + first, set->tracks.count - first, limits, error));
        count = packed->packer.taken;
        group_by_length(set, (uint32_t)first, count, order + first);
        for (uint32_t i = 0; i < count; i++)
            packed->index_in_block.items[order[first + i]] = i;
        TRY(ARRAY_PUSH(packed->blocks, (Block){0}, error));
        Block *block = &packed->blocks.items[packed->blocks.count - 1];
        TRY(packer_pack(&packed->packer, order + first, pool, block, error));
        if (!block_repeats_places(block))
            TRY(sketch_runs(block, pool, error));
    }
    return TRAJDB_OK;
}

Status packed_build(Packed *packed, Vocabulary vocabulary, BlockLimits limits, Pool *pool, Error *error) {
    const TrackSet *set = vocabulary.set;
    TRY(packer_open(&packed->packer, set, vocabulary, error));
    TRY(ARRAY_RESIZE(packed->index_in_block, set->tracks.count, error));
    uint32_t *order = NULL;
    TRY(ALLOCATE(order, set->tracks.count, error));
    const Status status = pack_blocks(packed, limits, order, pool, error);
    free(order);
    return status;
}

void packed_free(Packed *packed) {
    packer_free(&packed->packer);
    for (size_t i = 0; i < packed->blocks.count; i++)
        free(packed->blocks.items[i].memory);
    ARRAY_FREE(packed->blocks);
    ARRAY_FREE(packed->index_in_block);
    *packed = (Packed){0};
}
