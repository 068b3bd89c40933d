#include "pack/copy.h"

#include "pack/invariants.h"
#include "pack/sketch.h"

typedef struct Copying {
    const Packed *packed;
    Block *block;
} Copying;

static void copy_members(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Copying *copying = context;
    Block *block = copying->block;
    for (size_t member = first; member < end; member++) {
        const Seat seat = packed_seat(copying->packed, block->stat.trajectory[member]);
        const Block *source = &copying->packed->blocks.items[seat.block];
        const uint32_t *places = source->slot_place + source->stat.first_slot[seat.member];
        const uint32_t start = block->stat.first_slot[member];
        const uint32_t last = start + block->stat.point_count[member] - 1;
        for (uint32_t slot = start; slot < block->stat.first_slot[member + 1]; slot++) {
            block->x[slot] = source->x[places[slot - start]];
            block->y[slot] = source->y[places[slot - start]];
            block->z[slot] = source->z[places[slot - start]];
            block->slot_place[slot] = MIN(slot, last);
            block->bundle_owner[slot / BUNDLE_SLOTS] = (uint32_t)member;
        }
    }
}

// The ball has the centre of the first source, and holds the balls of all sources.
static void enclose(Block *block, const Block *source) {
    const double apart = sqrt(vector_square(vector_difference(source->centre, block->centre)));
    block->radius = fmax(block->radius, (apart + source->radius) * (1 + 0x1p-40));
}

// A block with no slots yet, whose ball holds the tracks.
static Block block_round(const Packed *packed, const uint32_t *tracks, size_t count) {
    Block block = {.stat.count = (uint32_t)count,
                   .centre = packed->blocks.items[packed_seat(packed, tracks[0]).block].centre};
    for (size_t i = 0; i < count; i++)
        enclose(&block, &packed->blocks.items[packed_seat(packed, tracks[i]).block]);
    return block;
}

static void count_slots(Block *block, const TrackSet *set, const uint32_t *tracks) {
    for (size_t i = 0; i < block->stat.count; i++) {
        const uint32_t points = set->tracks.items[tracks[i]].point_count;
        block->slot_count += (uint32_t)round_up(points, BUNDLE_SLOTS);
        block->runs.slot_count += run_slots_for(points);
    }
    block->place_count = block->slot_count;
}

Status packed_copy(const Packed *packed, const uint32_t *tracks, size_t count, Pool *pool, Block *block,
                   Error *error) {
    *block = block_round(packed, tracks, count);
    count_slots(block, packed->packer.set, tracks);
    TRY(block_start(block, packed->packer.set, tracks, error));
    TRY(pool_run(pool, count, 16, copy_members, &(Copying){packed, block}, error));
    assert_block_is_sound(block);
    return TRAJDB_OK;
}

Status packed_copy_hollow(const Packed *packed, const uint32_t *tracks, size_t count, Block *block,
                          Seat *seats, Error *error) {
    *block = block_round(packed, tracks, count);
    // The slots are counted afterwards, and so get no memory.
    TRY(block_start(block, packed->packer.set, tracks, error));
    count_slots(block, packed->packer.set, tracks);
    for (size_t i = 0; i < count; i++)
        seats[i] = packed_seat(packed, tracks[i]);
    sketch_sample_runs(block, packed->blocks.items, seats);
    block->runs.is_filled = block->runs.is_in_order = true;
    return TRAJDB_OK;
}
