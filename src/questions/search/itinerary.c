#include "questions/search/itinerary.h"

#include "base/vocabulary.h"
#include "base/words.h"
#include "questions/positions.h"

static Status add_word(void *context, Text word, double weight, Error *error) {
    (void)weight;
    Itinerary *itinerary = context;
    uint32_t number = 0;
    TRY(strings_intern(&itinerary->words, &itinerary->word_index, word, &number, error));
    if (number >= MOST_SOUGHT_WORDS)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a search takes at most %d different words",
                    MOST_SOUGHT_WORDS);
    itinerary->stops[itinerary->stop_count].words |= (WordBits)1 << number;
    return TRAJDB_OK;
}

static Status add_stop(Itinerary *itinerary, Text text, uint32_t near, Error *error) {
    Stop *stop = &itinerary->stops[itinerary->stop_count];
    if (text_valid_length(text) != text.length)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "it is not UTF-8");
    const char *sign = memrchr(text.bytes, '@', text.length);
    stop->place = sign ? (uint32_t)itinerary->places.lat.count : near;
    if (sign)
        TRY(position_read(text_between(sign + 1, text_end(text)), &itinerary->places, error));
    WordSplitter splitter = {.sink = add_word, .context = itinerary};
    const Status status = words_split_plainly(&splitter, sign ? text_between(text.bytes, sign) : text, error);
    words_free(&splitter);
    TRY(status);
    if (stop->words == 0 && !sign)
        return FAIL(
            error, TRAJDB_BAD_ARGUMENT,
            "it has neither words nor a place; write a stop as 'cafe', '@48.2,16.37' or 'cafe @48.2,16.37'");
    itinerary->has_a_bare_place |= stop->words == 0;
    itinerary->stop_count++;
    return TRAJDB_OK;
}

Status itinerary_read(Itinerary *itinerary, const char *const *stops, size_t count, const char *near,
                      Error *error) {
    if (count == 0 || count > MOST_STOPS)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "a search needs from 1 to %d stops, such as 'cafe @48.2,16.37'; it has %zu", MOST_STOPS,
                    count);
    if (near && position_read(text_of(near), &itinerary->places, error) != TRAJDB_OK) {
        error_prefix(error, "⟦near⟧: ");
        return error->status;
    }
    for (size_t i = 0; i < count; i++) {
        if (add_stop(itinerary, text_of(stops[i]), near ? 0 : NO_NUMBER, error) != TRAJDB_OK) {
            error_prefix(error, "stop %zu, '%s': ", i + 1, excerpt(text_of(stops[i])).string);
            return error->status;
        }
    }
    return TRAJDB_OK;
}

static Status weigh_word(Itinerary *itinerary, size_t word, const Lexicon *lexicon, const TrackSet *set,
                         Error *error) {
    const uint32_t number = itinerary->in_lexicon[word] =
        lexicon_find(lexicon, strings_at(&itinerary->words, word));
    uint64_t points_with = 0;
    if (number != NO_NUMBER && !itinerary->words_of_place)
        TRY(ALLOCATE(itinerary->words_of_place, set->places.label.count, error));
    for (size_t i = 0; number != NO_NUMBER && i < list_length(&lexicon->places_of_word, number); i++) {
        const uint32_t place = list_begin(&lexicon->places_of_word, number)[i];
        itinerary->words_of_place[place] |= (WordBits)1 << word;
        points_with += list_length(&lexicon->tracks_of_place, place);
    }
    itinerary->idf[word] = idf_of((double)lexicon->tracks_of_place.items.count, (double)points_with);
    return TRAJDB_OK;
}

Status itinerary_weigh(Itinerary *itinerary, const Lexicon *lexicon, const TrackSet *set,
                       const LineKernels *kernels, Error *error) {
    for (size_t word = 0; word < strings_count(&itinerary->words); word++)
        TRY(weigh_word(itinerary, word, lexicon, set, error));
    for (Stop *stop = itinerary->stops; stop < itinerary->stops + itinerary->stop_count; stop++) {
        stop->weight = weight_of(itinerary, stop->words);
        double axes[3][1 + SPARE_UNITS];
        if (stop->place == NO_NUMBER)
            continue;
        kernels->locate(&itinerary->places, &stop->place, 1, (Units){axes[0], axes[1], axes[2]});
        stop->unit = (Vector3){axes[0][0], axes[1][0], axes[2][0]};
    }
    return TRAJDB_OK;
}

void itinerary_free(Itinerary *itinerary) {
    places_free(&itinerary->places);
    strings_free(&itinerary->words);
    hash_index_free(&itinerary->word_index);
    free(itinerary->words_of_place);
}
