#include "base/vocabulary.h"

static Status add_word(Vocabulary *vocabulary, Text word, int64_t points, Error *error) {
    if (points == 0)
        return TRAJDB_OK;
    TRY(strings_add(&vocabulary->words, word, error));
    return ARRAY_PUSH(vocabulary->word_points, points, error);
}

// Sums wrap, so that no count in a damaged file can overflow.
static Status merge(const Vocabulary *a, const Vocabulary *b, Vocabulary *sum, Error *error) {
    sum->points = a->points + b->points;
    TRY(ARRAY_RESERVE(sum->words.bytes, a->words.bytes.count + b->words.bytes.count, error));
    for (size_t i = 0, j = 0; i < a->word_points.count || j < b->word_points.count;) {
        const int order = i == a->word_points.count ? 1
                          : j == b->word_points.count
                              ? -1
                              : strcmp(strings_at(&a->words, i).bytes, strings_at(&b->words, j).bytes);
        const Text word = order <= 0 ? strings_at(&a->words, i) : strings_at(&b->words, j);
        uint64_t points = order <= 0 ? (uint64_t)a->word_points.items[i++] : 0;
        points += order >= 0 ? (uint64_t)b->word_points.items[j++] : 0;
        TRY(add_word(sum, word, (int64_t)points, error));
    }
    return TRAJDB_OK;
}

Status vocabulary_add(Vocabulary *vocabulary, const Vocabulary *more, Error *error) {
    Vocabulary sum = {0};
    const Status status = merge(vocabulary, more, &sum, error);
    if (status == TRAJDB_OK)
        SWAP(*vocabulary, sum);
    vocabulary_free(&sum);
    return status;
}

typedef struct Counting {
    I64s points; // of each place, then of each label, then of each word
    U32s order;
    Vocabulary counted;
} Counting;

static Status count_words(Counting *counting, const TrackSet *set, const U32s *tracks, int sign,
                          Error *error) {
    const Terms *terms = &set->terms;
    const size_t places = terms->word.count > 0 ? set->places.label.count : 0;
    const size_t words = strings_count(&set->words);
    TRY(ALLOCATE(counting->points.items, places + terms->label_ends.count + words, error));
    int64_t *place_points = counting->points.items;
    int64_t *label_points = place_points + places;
    int64_t *word_points = label_points + terms->label_ends.count;
    for (size_t i = 0; i < (tracks ? tracks->count : set->tracks.count); i++) {
        const Track *track = &set->tracks.items[tracks ? tracks->items[i] : i];
        counting->counted.points += (uint64_t)(sign * (int64_t)track->point_count);
        for (size_t point = 0; places > 0 && point < track->point_count; point++)
            place_points[set->point_place.items[track->first_point + point]] += sign;
    }
    for (size_t place = 0; place < places; place++)
        if (place_points[place] != 0)
            label_points[set->places.label.items[place]] += place_points[place];
    for (size_t label = 0; label < terms->label_ends.count; label++)
        for (size_t term = terms_start(terms, label); term < terms_end(terms, label); term++)
            word_points[terms->word.items[term]] += label_points[label];

    // The set's words may be in any order, and may be held twice.
    Vocabulary *counted = &counting->counted;
    for (size_t word = 0; word < words; word++)
        if (word_points[word] != 0)
            TRY(strings_add(&counted->words, strings_at(&set->words, word), error));
    TRY(strings_sort_unique(&counted->words, &counting->order, error));
    TRY(ALLOCATE(counted->word_points.items, strings_count(&counted->words), error));
    counted->word_points.count = counted->word_points.capacity = strings_count(&counted->words);
    for (size_t word = 0, used = 0; word < words; word++)
        if (word_points[word] != 0)
            counted->word_points.items[counting->order.items[used++]] += word_points[word];
    return TRAJDB_OK;
}

Status vocabulary_count(Vocabulary *vocabulary, const TrackSet *set, const U32s *tracks, int sign,
                        Error *error) {
    Counting counting = {0};
    Status status = count_words(&counting, set, tracks, sign, error);
    if (status == TRAJDB_OK)
        status = vocabulary_add(vocabulary, &counting.counted, error);
    ARRAY_FREE(counting.points);
    ARRAY_FREE(counting.order);
    vocabulary_free(&counting.counted);
    return status;
}

Status vocabulary_sum_count(VocabularySum *sum, const TrackSet *set, int sign, Error *error) {
    const int level = __builtin_ctzll(++sum->count);
    TRY(vocabulary_count(&sum->levels[level], set, NULL, sign, error));
    for (int lower = 0; lower < level; lower++) {
        TRY(vocabulary_add(&sum->levels[level], &sum->levels[lower], error));
        vocabulary_free(&sum->levels[lower]);
    }
    return TRAJDB_OK;
}

Status vocabulary_sum_finish(VocabularySum *sum, Vocabulary *total, Status status, Error *error) {
    for (size_t level = 0; level < COUNT_OF(sum->levels); level++) {
        if (status == TRAJDB_OK && (sum->count >> level & 1))
            status = vocabulary_add(total, &sum->levels[level], error);
        vocabulary_free(&sum->levels[level]);
    }
    return status;
}

void vocabulary_free(Vocabulary *vocabulary) {
    strings_free(&vocabulary->words);
    ARRAY_FREE(vocabulary->word_points);
    vocabulary->points = 0;
}
