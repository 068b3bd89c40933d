// Entries are listed by their numbers of terms, because a search loops over the terms of each entry in turn
// and is much quicker if the processor can foresee where each loop ends. Places with the same number of terms
// follow a Z-order curve, so that a search can pass over many of them at once. Labels follow their places.
#include "store/dictionary_order.h"

enum { MOST_TERMS = 31 }; // all larger numbers count as this

typedef struct Ordering {
    const TrackSet *set;
    U64s keys, spare; // a key has what it is sorted by in its upper half, and an entry in its lower half
    bool *is_waiting; // of each label of the set
} Ordering;

static void sort_by_digit(U64s *keys, U64s *spare, int shift) {
    enum { DIGITS = 256 };
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < keys->count; i++)
        next[(keys->items[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < keys->count; i++)
        spare->items[next[(keys->items[i] >> shift) % DIGITS]++] = keys->items[i];
    SWAP(*keys, *spare);
}

// Sorts the keys by so many bits, keeps the order of equal keys, and lists their entries.
static Status take_sorted(Ordering *ordering, int bits, U32s *entries, Error *error) {
    TRY(ARRAY_RESIZE(ordering->spare, ordering->keys.count, error));
    for (int shift = 32; shift < 32 + bits; shift += 8)
        sort_by_digit(&ordering->keys, &ordering->spare, shift);
    for (size_t i = 0; i < entries->count; i++)
        entries->items[i] = (uint32_t)ordering->keys.items[i];
    return TRAJDB_OK;
}

// Spreads the 16 bits of a share of the way from 0 to 1 over the even bits.
static uint32_t spread_bits(double share) {
    uint32_t bits = (uint32_t)(MIN(MAX(share, 0), 1) * UINT16_MAX);
    bits = (bits | bits << 8) & 0x00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
}

// Places without words keep their order, in which the references of a repeated route compress best.
static Status sort_along_curve(Ordering *ordering, U32s *places, Error *error) {
    const Places *all = &ordering->set->places;
    TRY(ARRAY_RESIZE(ordering->keys, places->count, error));
    for (size_t i = 0; i < places->count; i++) {
        const uint32_t place = places->items[i];
        const uint64_t along = spread_bits(all->lat.items[place] / 180 + 0.5) |
                               spread_bits(all->lon.items[place] / 360 + 0.5) << 1;
        const bool has_words = terms_count(&ordering->set->terms, all->label.items[place]) > 0;
        ordering->keys.items[i] = (has_words ? along << 32 : 0) | place;
    }
    return take_sorted(ordering, 32, places, error);
}

// `label_of` gives the label of each entry, and is NULL if the entries are labels.
static Status sort_by_terms(Ordering *ordering, const uint32_t *label_of, U32s *entries, Error *error) {
    TRY(ARRAY_RESIZE(ordering->keys, entries->count, error));
    for (size_t i = 0; i < entries->count; i++) {
        const uint32_t entry = entries->items[i];
        const uint64_t terms = terms_count(&ordering->set->terms, label_of ? label_of[entry] : entry);
        ordering->keys.items[i] = MIN(terms, MOST_TERMS) << 32 | entry;
    }
    return take_sorted(ordering, 8, entries, error);
}

// The labels that no listed place has go last.
static Status follow_places(Ordering *ordering, U32s *labels, const U32s *places, Error *error) {
    const TrackSet *set = ordering->set;
    TRY(ARRAY_RESIZE(ordering->keys, labels->count, error));
    TRY(ALLOCATE(ordering->is_waiting, set->terms.label_ends.count, error));
    for (size_t i = 0; i < labels->count; i++)
        ordering->is_waiting[labels->items[i]] = true;
    for (size_t i = 0, listed = 0; listed < labels->count; i++) {
        const uint32_t label =
            i < places->count ? set->places.label.items[places->items[i]] : labels->items[i - places->count];
        ordering->keys.items[listed] = label;
        listed += ordering->is_waiting[label];
        ordering->is_waiting[label] = false;
    }
    return take_sorted(ordering, 0, labels, error);
}

static Status reorder(Ordering *ordering, U32s *labels, U32s *places, Error *error) {
    TRY(sort_along_curve(ordering, places, error));
    TRY(follow_places(ordering, labels, places, error));
    TRY(sort_by_terms(ordering, NULL, labels, error));
    return sort_by_terms(ordering, ordering->set->places.label.items, places, error);
}

Status order_for_dictionary(const TrackSet *set, U32s *labels, U32s *places, Error *error) {
    Ordering ordering = {.set = set};
    const Status status = set->terms.word.count > 0 ? reorder(&ordering, labels, places, error) : TRAJDB_OK;
    ARRAY_FREE(ordering.keys);
    ARRAY_FREE(ordering.spare);
    free(ordering.is_waiting);
    return status;
}
