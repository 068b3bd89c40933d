#include "pack/packer.h"

#include <stdatomic.h>

#include "base/serial.h"
#include "pack/invariants.h"

static Status renumbering_make_room(Renumbering *renumbering, size_t members, Error *error) {
    if (renumbering->successor && members <= renumbering->room)
        return TRAJDB_OK;
    free(renumbering->successor);
    renumbering->successor = NULL;
    renumbering->members.count = 0;
    renumbering->room = members + members / 8;
    return ALLOCATE(renumbering->successor, renumbering->room, error);
}

Status packer_open(Packer *packer, const TrackSet *set, Weighting weighting, Error *error) {
    const Vocabulary *vocabulary = weighting.vocabulary;
    const size_t word_count = strings_count(&set->words);
    packer->set = set;
    packer->searched_word_count = strings_count(&vocabulary->words);
    TRY(ARRAY_RESIZE(packer->word_weight, word_count, error));
    TRY(ARRAY_RESIZE(packer->word_number, word_count, error));
    for (; packer->known_labels < set->terms.label_ends.count; packer->known_labels++)
        packer->longest_label = MAX(packer->longest_label, terms_count(&set->terms, packer->known_labels));
    const double points = (double)vocabulary->points;
    packer->has_unsearched_words = false;
    // Most of a stored set's words follow each other as they do in the vocabulary.
    for (uint32_t word = 0, next = 0; word < word_count; word++) {
        const Text text = strings_at(&set->words, word);
        const bool is_next =
            next < packer->searched_word_count && text_equal(strings_at(&vocabulary->words, next), text);
        const uint32_t number = is_next ? next : strings_find(&vocabulary->words, text.bytes);
        next = number == NO_NUMBER ? next : number + 1;
        const double points_with = number == NO_NUMBER ? 0 : (double)vocabulary->word_points.items[number];
        packer->word_number.items[word] = number;
        packer->has_unsearched_words |= number == NO_NUMBER;
        packer->word_weight.items[word] = weighting.use_idf ? idf_of(points, points_with) : 1;
    }
    return TRAJDB_OK;
}

// ---- Numbering a block's places and labels ----

static void renumbering_clear(Renumbering *renumbering) {
    for (size_t i = 0; i < renumbering->members.count; i++)
        renumbering->successor[renumbering->members.items[i]] = 0;
    renumbering->members.count = 0;
}

static Status renumbering_add(Renumbering *renumbering, uint32_t member, Error *error) {
    TRY(ARRAY_PUSH(renumbering->members, member, error));
    renumbering->successor[member] = (uint32_t)renumbering->members.count;
    return TRAJDB_OK;
}

static void start_block(Packer *packer) {
    renumbering_clear(&packer->places);
    renumbering_clear(&packer->labels);
    packer->has_all = packer->has_giant = false;
    packer->taken = packer->slot_count = packer->run_slot_count = packer->term_count = 0;
}

static Status start_numbered_block(Packer *packer, Error *error) {
    TRY(renumbering_make_room(&packer->places, packer->set->places.lat.count, error));
    TRY(renumbering_make_room(&packer->labels, packer->set->terms.label_ends.count, error));
    start_block(packer);
    return TRAJDB_OK;
}

static void count_slots(Packer *packer, const Track *track) {
    packer->slot_count += round_up(track->point_count, BUNDLE_SLOTS);
    packer->run_slot_count += run_slots_for(track->point_count);
}

// With the counts of what has been taken, but no memory.
static Block count_block(const Packer *packer) {
    const TrackSet *set = packer->set;
    Block block = {
        .stat.count = (uint32_t)packer->taken,
        .slot_count = (uint32_t)packer->slot_count,
        .runs.slot_count = (uint32_t)packer->run_slot_count,
        .is_giant = packer->has_giant,
        .place_count = (uint32_t)(packer->has_all ? set->places.lat.count : packer->places.members.count),
        .vector_count =
            (uint32_t)(packer->has_all ? set->terms.label_ends.count : packer->labels.members.count),
        .term_count = (uint32_t)packer->term_count};
    if (block.is_giant && block_repeats_places(&block))
        block.tally.slot_count = (uint32_t)round_up(block.place_count, BUNDLE_SLOTS);
    return block;
}

static size_t streamed_bytes(const Packer *packer, bool counts_runs) {
    Block block = count_block(packer);
    block_lay_out(&block, NULL);
    const bool with_runs = counts_runs || !block_repeats_places(&block);
    return 2 * block_copied_bytes(&block, with_runs) + block_offset_bytes(&block);
}

static bool is_full(const Packer *packer, BlockLimits limits) {
    const size_t places = packer->has_all ? packer->set->places.lat.count : packer->places.members.count;
    // A block that almost repeats its places may do so after another track.
    const bool needs_tables =
        packer->term_count > 0 || packer->slot_count / (REPEATS_FOR_TABLES - 1) >= places;
    const size_t slots =
        packer->slot_count / (packer->slot_count / REPEATS_FOR_TABLES >= places ? REPEATED_SLOTS : 1);
    return packer->has_giant || packer->taken >= limits.trajectories || slots >= limits.slots ||
           packer->term_count >= limits.terms || (needs_tables && places >= limits.table_places) ||
           (limits.streamed_bytes != SIZE_MAX &&
            streamed_bytes(packer, limits.counts_runs) >= limits.streamed_bytes);
}

static Status take_track(Packer *packer, uint32_t number, Error *error) {
    const TrackSet *set = packer->set;
    const Track *track = &set->tracks.items[number];
    count_slots(packer, track);
    for (size_t point = track->first_point; point < track->first_point + track->point_count; point++) {
        const uint32_t place = set->point_place.items[point];
        if (packer->places.successor[place] != 0)
            continue;
        TRY(renumbering_add(&packer->places, place, error));
        const uint32_t label = set->places.label.items[place];
        if (packer->labels.successor[label] != 0)
            continue;
        TRY(renumbering_add(&packer->labels, label, error));
        packer->term_count += terms_end(&set->terms, label) - terms_start(&set->terms, label);
    }
    if (packer->term_count > INT32_MAX)
        return FAIL(error, TRAJDB_NO_MEMORY, "trajectory '%s' is past the limit of 2 billion words",
                    excerpt(strings_at(&set->ids, number)).string);
    return TRAJDB_OK;
}

Status packer_take_alone(Packer *packer, uint32_t track, Error *error) {
    TRY(start_numbered_block(packer, error));
    packer->has_giant = true;
    packer->taken = 1;
    return take_track(packer, track, error);
}

Status packer_take(Packer *packer, const uint32_t *tracks, size_t count, BlockLimits limits, Error *error) {
    if (packer_is_giant(packer, tracks[0], limits))
        return packer_take_alone(packer, tracks[0], error);
    TRY(start_numbered_block(packer, error));
    do {
        TRY(take_track(packer, tracks[packer->taken++], error));
    } while (packer->taken < count && !is_full(packer, limits) &&
             !packer_is_giant(packer, tracks[packer->taken], limits));
    return TRAJDB_OK;
}

Status packer_expect_all(Packer *packer, Error *error) {
    TRY(start_numbered_block(packer, error));
    const size_t bytes = packer->places.room * sizeof *packer->places.successor;
    uint32_t *successor = NULL;
    TRY(memory_allocate_aligned((void *)&successor, bytes, error));
    free(packer->places.successor);
    packer->places.successor = memset(successor, 0, bytes);
    return TRAJDB_OK;
}

bool packer_take_all(Packer *packer, BlockLimits limits) {
    const TrackSet *set = packer->set;
    start_block(packer);
    packer->taken = set->tracks.count;
    packer->term_count = set->terms.word.count;
    for (size_t i = 0; i < set->tracks.count; i++) {
        count_slots(packer, &set->tracks.items[i]);
        packer->has_giant |= packer_is_giant(packer, i, limits);
    }
    packer->has_all = true;
    if (is_full(packer, limits))
        start_block(packer);
    return packer->has_all;
}

static uint32_t number_of(const Packer *packer, const Renumbering *renumbering, uint32_t member) {
    return packer->has_all ? member : renumbering->successor[member] - 1;
}

static uint32_t member_at(const Packer *packer, const Renumbering *renumbering, size_t number) {
    return packer->has_all ? (uint32_t)number : renumbering->members.items[number];
}

// ---- Filling its columns ----

typedef struct Filling {
    const Packer *packer;
    Block *block;
    atomic_bool has_disorder; // among the words of some label
} Filling;

typedef struct Members {
    const Track *all;
    const uint32_t *tracks;
    StatInfoTable *stat;
} Members;

static void list_members(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Members *members = context;
    for (size_t i = first; i < end; i++) {
        const Track *track = &members->all[members->tracks[i]];
        __builtin_prefetch(&members->all[members->tracks[MIN(i + 16, end - 1)]]);
        members->stat->trajectory[i] = members->tracks[i];
        members->stat->summary[i] = track->summary;
        members->stat->point_count[i] = track->point_count;
    }
}

Status block_start(Block *block, const TrackSet *set, const uint32_t *tracks, Pool *pool, Error *error) {
    block->serial = new_serial();
    block_lay_out(block, NULL);
    TRY(memory_allocate_aligned((void *)&block->memory, block->memory_bytes, error));
    block_lay_out(block, block->memory);
    StatInfoTable *stat = &block->stat;
    TRY(pool_run_apart(pool, stat->count, 1 << 14, list_members, &(Members){set->tracks.items, tracks, stat},
                       error));
    stat->first_slot[0] = block->runs.first_slot[0] = block->first_term[0] = 0;
    uint32_t slots = 0, run_slots = 0, points = 0, longest = 0;
    for (size_t i = 0, count = stat->count; i < count; i++) {
        const uint32_t own = stat->point_count[i];
        stat->first_slot[i + 1] = slots += (uint32_t)round_up(own, BUNDLE_SLOTS);
        block->runs.first_slot[i + 1] = run_slots += run_slots_for(own);
        points += own;
        longest = MAX(longest, own);
    }
    block->point_count = points;
    block->longest = longest;
    memset(block->slot_place + block->slot_count, 0, SPARE_SLOTS * sizeof *block->slot_place);
    return TRAJDB_OK;
}

static void fill_slots(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Packer *packer = ((Filling *)context)->packer;
    Block *block = ((Filling *)context)->block;
    for (size_t i = first; i < end; i++) {
        const Track *tracks = packer->set->tracks.items;
        const Track *track = &tracks[block->stat.trajectory[i]];
        // Members are in the order of their lengths, so their points lie all over memory.
        __builtin_prefetch(&tracks[block->stat.trajectory[MIN(i + 16, end - 1)]]);
        const uint32_t *later =
            packer->set->point_place.items + tracks[block->stat.trajectory[MIN(i + 8, end - 1)]].first_point;
        for (size_t line = 0; line < 4; line++)
            __builtin_prefetch(later + MIN(16 * line, track->point_count));
        const uint32_t *point_place = packer->set->point_place.items + track->first_point;
        const size_t first_slot = block->stat.first_slot[i];
        const size_t slots = block->stat.first_slot[i + 1] - first_slot;
        uint32_t *slot_place =
            memcpy(block->slot_place + first_slot, point_place, track->point_count * sizeof *point_place);
        for (size_t slot = track->point_count; slot < slots; slot++)
            slot_place[slot] = point_place[track->point_count - 1];
        for (size_t slot = 0; !packer->has_all && slot < slots; slot++)
            slot_place[slot] = number_of(packer, &packer->places, slot_place[slot]);
        for (size_t slot = 0; slot < slots; slot += BUNDLE_SLOTS)
            block->bundle_owner[(first_slot + slot) / BUNDLE_SLOTS] = (uint32_t)i;
    }
}

static void fill_tally(Block *block) {
    PlaceTally *tally = &block->tally;
    tally->first_slot[0] = 0;
    tally->first_slot[1] = tally->slot_count;
    tally->length[0] = block->place_count;
    for (uint32_t slot = 0; slot < tally->slot_count + SPARE_SLOTS; slot++)
        tally->slot_place[slot] = MIN(slot, block->place_count - 1);
    memset(tally->visits, 0, block->place_count * sizeof *tally->visits);
    for (size_t slot = 0; slot < block->point_count; slot++)
        tally->visits[block->slot_place[slot]]++;
}

static void fill_places(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Packer *packer = ((Filling *)context)->packer;
    Block *block = ((Filling *)context)->block;
    const Places *places = &packer->set->places;
    for (size_t i = first; i < end; i++) {
        const uint32_t place = member_at(packer, &packer->places, i);
        const Vector3 unit = unit_vector(places->lat.items[place], places->lon.items[place]);
        block->x[i] = unit.x;
        block->y[i] = unit.y;
        block->z[i] = unit.z;
        if (block->term_count > 0)
            block->place_vector[i] = number_of(packer, &packer->labels, places->label.items[place]);
    }
}

static void fill_bounding_ball(Block *block) {
    Vector3 sum = {0};
    for (size_t i = 0; i < block->place_count; i++)
        sum = vector_sum(sum, (Vector3){block->x[i], block->y[i], block->z[i]});
    const double count = block->place_count;
    block->centre = (Vector3){sum.x / count, sum.y / count, sum.z / count};
    double farthest = 0;
    for (size_t i = 0; i < block->place_count; i++) {
        const Vector3 place = {block->x[i], block->y[i], block->z[i]};
        farthest = MAX(farthest, vector_square(vector_difference(place, block->centre)));
    }
    block->radius = sqrt(farthest);
}

// A word that the searched set lacks counts towards its vector's length, and is then left out.
static uint32_t searched_word(const Packer *packer, size_t term) {
    return packer->word_number.items[packer->set->terms.word.items[term]];
}

static void fill_term_offsets(const Packer *packer, Block *block) {
    const Terms *terms = &packer->set->terms;
    block->first_term[0] = block->longest_vector = 0;
    for (size_t i = 0; i < block->vector_count; i++) {
        const uint32_t label = block->vector_label[i];
        uint32_t length = (uint32_t)terms_count(terms, label);
        for (size_t term = terms_start(terms, label);
             packer->has_unsearched_words && term < terms_end(terms, label); term++)
            length -= searched_word(packer, term) == NO_NUMBER;
        block->first_term[i + 1] = block->first_term[i] + length;
        block->longest_vector = MAX(block->longest_vector, length);
    }
}

static double raw_weight(const Terms *terms, const double *word_weight, size_t term) {
    return terms->repeats.items[term] * word_weight[terms->word.items[term]] + terms->weight.items[term];
}

// Returns false unless the words ascend.
static bool fill_vector(const Packer *packer, size_t start, size_t end, uint32_t *restrict words,
                        double *restrict weights) {
    const Terms terms = packer->set->terms;
    const double *word_weight = packer->word_weight.items;
    const uint32_t *word_number = packer->word_number.items;
    // Dividing by the largest first keeps the squares of tiny weights from vanishing.
    double largest = 0;
    for (size_t term = start; term < end; term++)
        largest = MAX(largest, raw_weight(&terms, word_weight, term));
    double squares = 0;
    size_t count = 0;
    for (size_t term = start; term < end; term++) {
        const double weight = raw_weight(&terms, word_weight, term) / largest;
        squares += weight * weight;
        if (word_number[terms.word.items[term]] != NO_NUMBER) {
            words[count] = word_number[terms.word.items[term]];
            weights[count++] = weight;
        }
    }
    const double scale = count == 0 ? 0 : 1 / sqrt(squares);
    bool ascend = true;
    for (size_t i = 0; i < count; i++) {
        weights[i] *= scale;
        ascend &= i == 0 || words[i - 1] < words[i];
    }
    return ascend;
}

static void fill_vectors(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Packer *packer = ((Filling *)context)->packer;
    Block *block = ((Filling *)context)->block;
    const Terms *terms = &packer->set->terms;
    for (size_t i = first; i < end; i++) {
        const uint32_t label = block->vector_label[i];
        if (!fill_vector(packer, terms_start(terms, label), terms_end(terms, label),
                         block->term_word + block->first_term[i], block->term_weight + block->first_term[i]))
            atomic_store(&((Filling *)context)->has_disorder, true);
    }
}

Status packer_weigh(const Packer *packer, Pool *pool, Block *block, Error *error) {
    block->weight_edition++;
    block->word_count = (uint32_t)packer->searched_word_count;
    fill_term_offsets(packer, block);
    Filling filling = {packer, block, false};
    TRY(pool_run_apart(pool, block->vector_count, 1024, fill_vectors, &filling, error));
    if (atomic_load(&filling.has_disorder))
        return FAIL(error, TRAJDB_BAD_DATABASE,
                    "the database is damaged: the words of a label are out of order, or one comes twice");
    return TRAJDB_OK;
}

Status packer_pack(Packer *packer, const uint32_t *tracks, Pool *pool, Block *block, Error *error) {
    *block = count_block(packer);
    TRY(block_start(block, packer->set, tracks, pool, error));
    Filling filling = {packer, block, false};
    for (size_t i = 0; i < block->vector_count; i++)
        block->vector_label[i] = member_at(packer, &packer->labels, i);
    TRY(pool_run_apart(pool, packer->taken, 256, fill_slots, &filling, error));
    TRY(pool_run_apart(pool, block->place_count, 1024, fill_places, &filling, error));
    TRY(packer_weigh(packer, pool, block, error));
    fill_bounding_ball(block);
    if (block->tally.slot_count > 0)
        fill_tally(block);
    assert_block_is_sound(block);
    return TRAJDB_OK;
}

void packer_free(Packer *packer) {
    ARRAY_FREE(packer->word_weight);
    ARRAY_FREE(packer->word_number);
    free(packer->places.successor);
    ARRAY_FREE(packer->places.members);
    free(packer->labels.successor);
    ARRAY_FREE(packer->labels.members);
    *packer = (Packer){0};
}
