// Makes blocks from the tracks of one set, at a cost that depends on the block alone.
#pragma once

#include "base/pool.h"
#include "base/vocabulary.h"
#include "pack/block.h"

// Gives the members of a large set small numbers, in order of first use.
typedef struct Renumbering {
    uint32_t *successor; // of each member, its number plus 1, or 0: so pages that are never used cost nothing
    size_t room;
    U32s members;
} Renumbering;

typedef struct Packer {
    const TrackSet *set;
    F64s word_weight;          // of an occurrence with no written weight
    U32s word_number;          // in the vocabulary, or NO_NUMBER if that lacks the word
    bool has_unsearched_words; // some word_number is NO_NUMBER
    size_t searched_word_count;
    size_t longest_label; // in terms, among the first `known_labels`
    size_t known_labels;
    Renumbering places, labels;
    bool has_all; // and then keeps the set's own numbers
    bool has_giant;
    size_t taken, slot_count, run_slot_count, term_count;
} Packer;

// The vocabulary of the database that is searched gives words their numbers and their idf.
typedef struct Weighting {
    const Vocabulary *vocabulary;
    bool use_idf;
} Weighting;

// `set` may be the searched one or another. Call it again whenever the set has grown or the weighting has
// changed. The zeroed packer must be freed, after a failure too.
Status packer_open(Packer *packer, const TrackSet *set, Weighting weighting, Error *error);

static inline bool packer_is_giant(const Packer *packer, size_t track, BlockLimits limits) {
    return limits.giant_points > 0 && packer->set->tracks.items[track].point_count >= limits.giant_points;
}

// Starts a block with as many of these tracks as it allows, at least one, and sets `taken`.
Status packer_take(Packer *packer, const uint32_t *tracks, size_t count, BlockLimits limits, Error *error);

// Starts a block with this track alone, as for a giant. It gets a tally if it repeats its places.
Status packer_take_alone(Packer *packer, uint32_t track, Error *error);

// Before taking most of the set a block at a time, this saves a fault for each page of the places' numbers.
Status packer_expect_all(Packer *packer, Error *error);

// Starts a block with the whole set, if that is within the limits, which is far quicker.
bool packer_take_all(Packer *packer, BlockLimits limits);

// Allocates a block whose counts are set, and says where each of these tracks is to lie in it.
Status block_start(Block *block, const TrackSet *set, const uint32_t *tracks, Pool *pool, Error *error);

// Packs the tracks that were taken, in the order given. The caller frees `block->memory`, after a failure
// too.
Status packer_pack(Packer *packer, const uint32_t *tracks, Pool *pool, Block *block, Error *error);

// Gives a block of this set the packer's present numbers and weights of words.
Status packer_weigh(const Packer *packer, Pool *pool, Block *block, Error *error);

void packer_free(Packer *packer);
