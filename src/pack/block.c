#include "pack/block.h"

#include "base/array.h"

enum { COLUMN_ALIGNMENT = 64 };

static void *next_column(Block *block, size_t count, size_t item_size) {
    void *column = block->memory ? block->memory + block->memory_bytes : NULL;
    block->memory_bytes += round_up(count * item_size, COLUMN_ALIGNMENT);
    return column;
}

void block_lay_out(Block *block, char *memory) {
    block->memory = memory;
    block->memory_bytes = 0;
    block->stat.trajectory = next_column(block, block->stat.count, sizeof(uint32_t));
    block->stat.summary = next_column(block, block->stat.count, sizeof(uint32_t));
    block->stat.first_slot = next_column(block, (size_t)block->stat.count + 1, sizeof(uint32_t));
    block->stat.length = block->stat.point_count = next_column(block, block->stat.count, sizeof(uint32_t));
    block->slot_place = next_column(block, (size_t)block->slot_count + SPARE_SLOTS, sizeof(uint32_t));
    block->bundle_owner = next_column(block, block->slot_count / BUNDLE_SLOTS, sizeof(uint32_t));
    block->x = next_column(block, block->place_count, sizeof(double));
    block->y = next_column(block, block->place_count, sizeof(double));
    block->z = next_column(block, block->place_count, sizeof(double));
    block->place_vector =
        next_column(block, block->term_count > 0 ? block->place_count : 0, sizeof(uint32_t));
    block->vector_label = next_column(block, block->vector_count, sizeof(uint32_t));
    block->first_term = next_column(block, (size_t)block->vector_count + 1, sizeof(uint32_t));
    block->term_word = next_column(block, block->term_count, sizeof(uint32_t));
    block->term_weight = next_column(block, block->term_count, sizeof(double));
    PlaceTally *tally = &block->tally;
    if (tally->slot_count > 0) {
        tally->first_slot = next_column(block, 2, sizeof(uint32_t));
        tally->length = next_column(block, 1, sizeof(uint32_t));
        tally->slot_place = next_column(block, (size_t)tally->slot_count + SPARE_SLOTS, sizeof(uint32_t));
        tally->visits = next_column(block, block->place_count, sizeof(uint32_t));
    }
    block->bytes_before_runs = block->memory_bytes;
    Runs *runs = &block->runs;
    runs->first_slot = next_column(block, (size_t)block->stat.count + 1, sizeof(uint32_t));
    runs->length = next_column(block, block->stat.count, sizeof(uint32_t));
    runs->bundle_owner = next_column(block, runs->slot_count / BUNDLE_SLOTS, sizeof(uint32_t));
    runs->centre = next_column(block, (size_t)runs->slot_count + SPARE_SLOTS, sizeof(uint32_t));
    runs->radius = next_column(block, (size_t)runs->slot_count + SPARE_SLOTS, sizeof(float));
    const bool has_words = block->term_count > 0;
    block->regions.of_place = next_column(block, has_words ? block->place_count : 0, sizeof(uint8_t));
    block->regions.of_member = next_column(block, has_words ? block->stat.count : 0, sizeof(RegionSet));
}
