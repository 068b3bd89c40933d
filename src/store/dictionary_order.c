// Entries are listed by their numbers of terms, because a search loops over the terms of each entry in turn
// and is much quicker if the processor can foresee where each loop ends. Places with the same number of terms
// follow a Z-order curve, so that a search can pass over many of them at once. Labels follow their places.
#include "store/dictionary_order.h"

#include "base/radix_sort.h"

enum { MOST_TERMS = 31 }; // all larger numbers count as this

typedef struct Keyed {
    uint32_t key, entry;
} Keyed;

typedef struct Ordering {
    const TrackSet *set;
    ARRAY(Keyed) keyed, spare;
    bool *is_waiting; // of each label of the set
} Ordering;

// Lists the entries by their keys, and keeps the order of equal keys.
static Status take_sorted(Ordering *ordering, U32s *entries, Error *error) {
    TRY(ARRAY_RESERVE(ordering->spare, ordering->keyed.count, error));
    ARRAY_SORT_BY(ordering->keyed, key, ordering->spare.items);
    for (size_t i = 0; i < entries->count; i++)
        entries->items[i] = ordering->keyed.items[i].entry;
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
    TRY(ARRAY_RESIZE(ordering->keyed, places->count, error));
    for (size_t i = 0; i < places->count; i++) {
        const uint32_t place = places->items[i];
        const uint32_t along = spread_bits(all->lat.items[place] / 180 + 0.5) |
                               spread_bits(all->lon.items[place] / 360 + 0.5) << 1;
        const bool has_words = terms_count(&ordering->set->terms, all->label.items[place]) > 0;
        ordering->keyed.items[i] = (Keyed){has_words ? along : 0, place};
    }
    return take_sorted(ordering, places, error);
}

// `label_of` gives the label of each entry, and is NULL if the entries are labels.
static Status sort_by_terms(Ordering *ordering, const uint32_t *label_of, U32s *entries, Error *error) {
    TRY(ARRAY_RESIZE(ordering->keyed, entries->count, error));
    for (size_t i = 0; i < entries->count; i++) {
        const uint32_t entry = entries->items[i];
        const size_t terms = terms_count(&ordering->set->terms, label_of ? label_of[entry] : entry);
        ordering->keyed.items[i] = (Keyed){(uint32_t)MIN(terms, MOST_TERMS), entry};
    }
    return take_sorted(ordering, entries, error);
}

// The labels that no listed place has go last.
static Status follow_places(Ordering *ordering, U32s *labels, const U32s *places, Error *error) {
    const TrackSet *set = ordering->set;
    TRY(ARRAY_RESIZE(ordering->keyed, labels->count, error));
    TRY(ALLOCATE(ordering->is_waiting, set->terms.label_ends.count, error));
    for (size_t i = 0; i < labels->count; i++)
        ordering->is_waiting[labels->items[i]] = true;
    for (size_t i = 0, listed = 0; listed < labels->count; i++) {
        const uint32_t label =
            i < places->count ? set->places.label.items[places->items[i]] : labels->items[i - places->count];
        ordering->keyed.items[listed] = (Keyed){0, label};
        listed += ordering->is_waiting[label];
        ordering->is_waiting[label] = false;
    }
    return take_sorted(ordering, labels, error);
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
    ARRAY_FREE(ordering.keyed);
    ARRAY_FREE(ordering.spare);
    free(ordering.is_waiting);
    return status;
}
