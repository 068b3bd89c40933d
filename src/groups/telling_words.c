#include "groups/telling_words.h"

#include <math.h>

enum { MOST_TELLING_WORDS = 5 };

static Status count_track(TellingWords *words, uint32_t number, U32s *counts, Error *error) {
    const TrackSet *set = words->set;
    const Track *track = &set->tracks.items[number];
    for (size_t point = track->first_point; point < track->first_point + track->point_count; point++) {
        const uint32_t label = set->places.label.items[set->point_place.items[point]];
        for (size_t term = terms_start(&set->terms, label); term < terms_end(&set->terms, label); term++) {
            const uint32_t word = words->word_of.items[set->terms.word.items[term]];
            if (word == NO_NUMBER) // which only a damaged file has
                continue;
            if (counts->items[word] == 0)
                TRY(ARRAY_PUSH(words->found, word, error));
            counts->items[word] += counts->items[word] == 0 || words->last_track.items[word] != number;
            words->last_track.items[word] = number;
        }
    }
    return TRAJDB_OK;
}

static Status count_tracks(TellingWords *words, const uint32_t *tracks, size_t count, U32s *counts,
                           Error *error) {
    words->found.count = 0;
    for (size_t i = 0; i < count && counts->count > 0; i++)
        TRY(count_track(words, tracks[i], counts, error));
    return TRAJDB_OK;
}

Status telling_words_open(TellingWords *words, const TrackSet *set, const Vocabulary *vocabulary,
                          const U32s *tracks, Error *error) {
    words->set = set;
    words->vocabulary = &vocabulary->words;
    words->track_count = tracks->count;
    for (size_t i = 0, hint = 0; i < strings_count(&set->words); i++)
        TRY(ARRAY_PUSH(words->word_of,
                       strings_find_next(words->vocabulary, strings_at(&set->words, i).bytes, &hint), error));
    TRY(u32s_fill(&words->in_all, strings_count(words->vocabulary), 0, error));
    TRY(u32s_fill(&words->in_cluster, strings_count(words->vocabulary), 0, error));
    TRY(u32s_fill(&words->last_track, strings_count(words->vocabulary), NO_NUMBER, error));
    return count_tracks(words, tracks->items, tracks->count, &words->in_all, error);
}

typedef struct WeighedWord {
    double weight;
    const char *text;
} WeighedWord;

static bool tells_more(WeighedWord a, WeighedWord b) {
    return a.weight > b.weight || (a.weight == b.weight && b.text && strcmp(a.text, b.text) < 0);
}

Status telling_words_find(TellingWords *words, const uint32_t *members, size_t count, Error *error) {
    TRY(count_tracks(words, members, count, &words->in_cluster, error));
    WeighedWord best[MOST_TELLING_WORDS] = {0};
    for (size_t i = 0; i < words->found.count; i++) {
        const uint32_t word = words->found.items[i];
        const double inside = words->in_cluster.items[word] / (double)count;
        const double overall = words->in_all.items[word] / (double)words->track_count;
        WeighedWord weighed = {inside * log(inside / overall), strings_at(words->vocabulary, word).bytes};
        for (size_t rank = 0; rank < MOST_TELLING_WORDS && weighed.text; rank++)
            if (tells_more(weighed, best[rank]))
                SWAP(weighed, best[rank]);
        words->in_cluster.items[word] = 0;
    }
    words->text.count = 0;
    for (size_t rank = 0; rank < MOST_TELLING_WORDS && best[rank].text; rank++) {
        TRY(bytes_append(&words->text, " ", rank > 0, error));
        TRY(bytes_append(&words->text, best[rank].text, strlen(best[rank].text), error));
    }
    return bytes_append(&words->text, "", 1, error);
}

void telling_words_free(TellingWords *words) {
    ARRAY_FREE(words->word_of);
    ARRAY_FREE(words->in_all);
    ARRAY_FREE(words->in_cluster);
    ARRAY_FREE(words->last_track);
    ARRAY_FREE(words->found);
    ARRAY_FREE(words->text);
}
