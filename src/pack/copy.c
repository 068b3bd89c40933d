#include "pack/copy.h"

#include "pack/invariants.h"
#include "pack/sketch.h"

typedef struct Copying {
    const Packed *packed;
    const uint32_t *tracks;
    uint32_t *first_term; // of each member, and then the end of the last; NULL without words
    Block *block;
} Copying;

// Leaves each member's count where its end is to be.
static void count_terms(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Copying *copying = context;
    for (size_t member = first; member < end; member++) {
        const Seat seat = packed_seat(copying->packed, copying->tracks[member]);
        const Block *source = &copying->packed->blocks.items[seat.block];
        const uint32_t *places = source->slot_place + source->stat.first_slot[seat.member];
        uint32_t count = 0;
        for (size_t point = 0; source->term_count > 0 && point < source->stat.point_count[seat.member];
             point++) {
            const TermRange terms = terms_at(source, places[point]);
            count += terms.end - terms.first;
        }
        copying->first_term[member + 1] = count;
    }
}

// Each slot has a vector of its own. No slot refers to the places of the padding, and so their vectors are
// empty.
static void copy_terms(const Copying *copying, size_t member, const Block *source, const uint32_t *places) {
    Block *block = copying->block;
    const uint32_t start = block->stat.first_slot[member];
    uint32_t next = copying->first_term[member];
    for (uint32_t slot = start; slot < block->stat.first_slot[member + 1]; slot++) {
        const bool has_terms = source->term_count > 0 && slot - start < block->stat.point_count[member];
        const TermRange terms = has_terms ? terms_at(source, places[slot - start]) : (TermRange){0};
        for (size_t term = terms.first; term < terms.end; term++, next++) {
            block->term_word[next] = source->term_word[term];
            block->term_weight[next] = source->term_weight[term];
        }
        block->place_vector[slot] = slot;
        block->vector_label[slot] = NO_NUMBER;
        block->first_term[slot + 1] = next;
    }
}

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
        if (block->term_count > 0)
            copy_terms(copying, member, source, places);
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

static Status copy_block(Copying *copying, Pool *pool, Error *error) {
    Block *block = copying->block;
    const size_t count = block->stat.count;
    if (copying->first_term) {
        TRY(pool_run(pool, count, 16, count_terms, copying, error));
        for (size_t i = 0; i < count; i++)
            copying->first_term[i + 1] += copying->first_term[i];
        block->term_count = copying->first_term[count];
        block->vector_count = block->term_count > 0 ? block->slot_count : 0;
    }
    TRY(block_start(block, copying->packed->packer.set, copying->tracks, pool, error));
    TRY(pool_run(pool, count, 16, copy_members, copying, error));
    for (size_t i = 0; i < block->vector_count; i++)
        block->longest_vector = MAX(block->longest_vector, block->first_term[i + 1] - block->first_term[i]);
    assert_block_is_sound(block);
    return TRAJDB_OK;
}

Status packed_copy(const Packed *packed, const uint32_t *tracks, size_t count, bool with_words, Pool *pool,
                   Block *block, Error *error) {
    *block = block_round(packed, tracks, count);
    block->word_count = (uint32_t)packed->packer.searched_word_count;
    count_slots(block, packed->packer.set, tracks);
    Copying copying = {packed, tracks, NULL, block};
    if (with_words)
        TRY(ALLOCATE(copying.first_term, count + 1, error));
    const Status status = copy_block(&copying, pool, error);
    free(copying.first_term);
    return status;
}

Status packed_copy_hollow(const Packed *packed, const uint32_t *tracks, size_t count, Pool *pool,
                          Block *block, Seat *seats, Error *error) {
    *block = block_round(packed, tracks, count);
    // The slots are counted afterwards, and so get no memory.
    TRY(block_start(block, packed->packer.set, tracks, pool, error));
    count_slots(block, packed->packer.set, tracks);
    for (size_t i = 0; i < count; i++)
        seats[i] = packed_seat(packed, tracks[i]);
    sketch_sample_runs(block, packed->blocks.items, seats);
    block->runs.is_filled = block->runs.is_in_order = true;
    return TRAJDB_OK;
}
