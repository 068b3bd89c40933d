#include "store/settle.h"

#include "store/entry_index.h"
#include "store/layout.h"
#include "store/load.h"

// So loose chunks add at most an eighth to the entries that a query loads.
enum { DICTIONARY_TO_LOOSE = 8 };

bool is_worth_settling(const Manifest *manifest, uint64_t weight) {
    return weight * DICTIONARY_TO_LOOSE >= dictionary_weight(manifest);
}

typedef struct Matching {
    TrackSet dictionary;
    HashIndex indexes[ENTRY_KINDS];
    U32s numbers[ENTRY_KINDS];
} Matching;

static Status match_texts(const StringList *known, const StringList *texts, HashIndex *index, U32s *numbers,
                          Error *error) {
    for (size_t i = 0; i < strings_count(known); i++)
        TRY(hash_index_put(index, text_probe(strings_at(known, i)), i, error));
    TRY(ARRAY_RESIZE(*numbers, strings_count(texts), error));
    for (size_t i = 0; i < numbers->count; i++)
        numbers->items[i] = find_text(known, index, text_probe(strings_at(texts, i)), strings_at(texts, i));
    return TRAJDB_OK;
}

static Status match_places(const Places *known, const Places *places, const U32s *label_numbers,
                           HashIndex *index, U32s *numbers, Error *error) {
    for (size_t i = 0; i < known->lat.count; i++)
        TRY(hash_index_put(
            index, place_probe(known->lat.items[i], known->lon.items[i], known->label.items[i]), i, error));
    TRY(ARRAY_RESIZE(*numbers, places->lat.count, error));
    for (size_t i = 0; i < numbers->count; i++) {
        const double lat = places->lat.items[i];
        const double lon = places->lon.items[i];
        const uint32_t label = label_numbers->items[places->label.items[i]];
        numbers->items[i] = find_place(known, index, place_probe(lat, lon, label), lat, lon, label);
    }
    return TRAJDB_OK;
}

static Status match(Transaction *transaction, const TrackSet *set, Matching *matching, Error *error) {
    const TrackSet *known = &matching->dictionary;
    HashIndex *indexes = matching->indexes;
    U32s *numbers = matching->numbers;
    if (dictionary_weight(&transaction->manifest) == 0)
        return TRAJDB_OK;
    TRY(load_dictionary(transaction->store, &transaction->manifest, transaction->pool, &matching->dictionary,
                        error));
    TRY(match_texts(&known->words, &set->words, &indexes[WORDS], &numbers[WORDS], error));
    TRY(match_texts(&known->labels, &set->labels, &indexes[LABELS], &numbers[LABELS], error));
    return match_places(&known->places, &set->places, &numbers[LABELS], &indexes[PLACES], &numbers[PLACES],
                        error);
}

Status settle(Transaction *transaction, const TrackSet *set, const U32s *tracks, bool is_new, Error *error) {
    Manifest *manifest = &transaction->manifest;
    const bool is_first = settled_weight(manifest) == 0;
    Matching matching = {0};
    Status status = match(transaction, set, &matching, error);
    tracks_free(&matching.dictionary);
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        hash_index_free(&matching.indexes[kind]);
    if (status == TRAJDB_OK)
        status = layout_write(transaction,
                              &(Shipment){set, tracks, PART_CHUNK, matching.numbers, true, is_new}, error);
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        ARRAY_FREE(matching.numbers[kind]);
    if (is_first)
        manifest->needed_weight = settled_weight(manifest);
    return status;
}

Status settle_if_worth_it(Transaction *transaction, const TrackSet *set, const U32s *tracks, Error *error) {
    if (tracks->count == 0)
        return TRAJDB_OK;
    const Counts count = counts_of(set);
    const double share = (double)tracks->count / (double)count.of[TRACKS];
    if (is_worth_settling(&transaction->manifest, (uint64_t)(share * (double)entry_weight(&count))))
        return settle(transaction, set, tracks, true, error);
    return layout_write_loose(transaction, set, tracks, PART_LOOSE, error);
}
