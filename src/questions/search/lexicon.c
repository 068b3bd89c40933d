#include "questions/search/lexicon.h"

#include "base/words.h"

enum { WORDS_PER_POLL = 1 << 16 };

typedef struct Building {
    Lexicon *lexicon;
    const TrackSet *set;
    const Monitor *monitor;
    WordSplitter splitter;
    Bytes is_used;       // for each word of the set, which may hold words that no point has any more
    Lists plain_of_word; // of the set
    U32s last_place;     // that has been given each plain word
} Building;

// ---- Lists are made in two passes over the same entries: the first counts them, and the second puts them in
// ----

static Status lists_start(Lists *lists, size_t keys, Error *error) {
    TRY(ALLOCATE(lists->starts.items, keys + 2, error));
    lists->starts.count = lists->starts.capacity = keys + 2;
    return TRAJDB_OK;
}

static inline void lists_take(Lists *lists, size_t key, uint32_t item) {
    if (lists->items.items)
        lists->items.items[lists->starts.items[key + 1]++] = item;
    else
        lists->starts.items[key + 2]++;
}

static Status lists_end_counting(Lists *lists, Error *error) {
    for (size_t i = 1; i < lists->starts.count; i++)
        lists->starts.items[i] += lists->starts.items[i - 1];
    return ARRAY_RESIZE(lists->items, lists->starts.items[lists->starts.count - 1], error);
}

static void lists_free(Lists *lists) {
    ARRAY_FREE(lists->starts);
    ARRAY_FREE(lists->items);
}

// ---- The three steps ----

static void list_visits(const Building *building) {
    const TrackSet *set = building->set;
    for (uint32_t number = 0; number < set->tracks.count; number++) {
        const Track track = set->tracks.items[number];
        for (size_t point = track.first_point; point < track.first_point + track.point_count; point++)
            lists_take(&building->lexicon->tracks_of_place, set->point_place.items[point], number);
    }
}

static Status add_plain_word(void *context, Text word, double weight, Error *error) {
    (void)weight;
    Building *building = context;
    uint32_t number = 0;
    TRY(strings_intern(&building->lexicon->words, &building->lexicon->word_index, word, &number, error));
    return ARRAY_PUSH(building->plain_of_word.items, number, error);
}

// The terms of a place that some track visits. Any other place has none.
static void find_terms(const Building *building, size_t place, size_t *first, size_t *end) {
    const TrackSet *set = building->set;
    const uint32_t label = set->places.label.items[place];
    *first = terms_start(&set->terms, label);
    *end =
        list_length(&building->lexicon->tracks_of_place, place) > 0 ? terms_end(&set->terms, label) : *first;
}

static Status split_words(Building *building, Error *error) {
    const TrackSet *set = building->set;
    const size_t words = strings_count(&set->words);
    TRY(ALLOCATE(building->is_used.items, words, error));
    for (size_t place = 0, term = 0, end = 0; place < set->places.label.count; place++)
        for (find_terms(building, place, &term, &end); term < end; term++)
            building->is_used.items[set->terms.word.items[term]] = 1;
    Lists *plain = &building->plain_of_word;
    TRY(lists_start(plain, words, error));
    TRY(ARRAY_RESERVE(plain->items, words, error));
    for (size_t word = 0; word < words; word++) {
        if (word % WORDS_PER_POLL == 0)
            TRY(monitor_poll(building->monitor, error));
        if (building->is_used.items[word])
            TRY(words_split_plainly(&building->splitter, strings_at(&set->words, word), error));
        plain->starts.items[word + 1] = plain->items.count;
    }
    return TRAJDB_OK;
}

static Status list_places(Building *building, Error *error) {
    const TrackSet *set = building->set;
    const Lists *plain = &building->plain_of_word;
    TRY(u32s_fill(&building->last_place, strings_count(&building->lexicon->words), NO_NUMBER, error));
    for (size_t place = 0, term = 0, end = 0; place < set->places.label.count; place++) {
        for (find_terms(building, place, &term, &end); term < end; term++) {
            const uint32_t word = set->terms.word.items[term];
            for (const uint32_t *own = list_begin(plain, word); own < list_begin(plain, word + 1); own++) {
                if (building->last_place.items[*own] != place)
                    lists_take(&building->lexicon->places_of_word, *own, (uint32_t)place);
                building->last_place.items[*own] = (uint32_t)place;
            }
        }
    }
    return monitor_poll(building->monitor, error);
}

static Status build(Building *building, Error *error) {
    Lexicon *lexicon = building->lexicon;
    TRY(lists_start(&lexicon->tracks_of_place, building->set->places.label.count, error));
    list_visits(building);
    TRY(lists_end_counting(&lexicon->tracks_of_place, error));
    list_visits(building);
    TRY(split_words(building, error));
    TRY(lists_start(&lexicon->places_of_word, strings_count(&lexicon->words), error));
    TRY(list_places(building, error));
    TRY(lists_end_counting(&lexicon->places_of_word, error));
    return list_places(building, error);
}

Status lexicon_build(Lexicon *lexicon, const TrackSet *set, const Monitor *monitor, Error *error) {
    Building building = {.lexicon = lexicon, .set = set, .monitor = monitor};
    building.splitter = (WordSplitter){.sink = add_plain_word, .context = &building};
    const Status status = build(&building, error);
    words_free(&building.splitter);
    ARRAY_FREE(building.is_used);
    lists_free(&building.plain_of_word);
    ARRAY_FREE(building.last_place);
    lexicon->is_built = true;
    if (status != TRAJDB_OK)
        lexicon_free(lexicon);
    return status;
}

void lexicon_free(Lexicon *lexicon) {
    strings_free(&lexicon->words);
    hash_index_free(&lexicon->word_index);
    lists_free(&lexicon->places_of_word);
    lists_free(&lexicon->tracks_of_place);
    *lexicon = (Lexicon){0};
}
