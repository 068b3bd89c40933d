#include "base/tracks.h"

#include "base/chores.h"

Status places_add(Places *places, double lat, double lon, uint32_t label, Error *error) {
    TRY(ARRAY_PUSH(places->lat, lat, error));
    TRY(ARRAY_PUSH(places->lon, lon, error));
    return ARRAY_PUSH(places->label, label, error);
}

void places_free(Places *places) {
    ARRAY_FREE(places->lat);
    ARRAY_FREE(places->lon);
    ARRAY_FREE(places->label);
}

Status terms_add(Terms *terms, uint32_t word, uint32_t repeats, double weight, Error *error) {
    TRY(ARRAY_PUSH(terms->word, word, error));
    TRY(ARRAY_PUSH(terms->repeats, repeats, error));
    return ARRAY_PUSH(terms->weight, weight, error);
}

void terms_free(Terms *terms) {
    ARRAY_FREE(terms->label_ends);
    ARRAY_FREE(terms->word);
    ARRAY_FREE(terms->repeats);
    ARRAY_FREE(terms->weight);
}

static bool changes_nothing(const U32s *renumbered) {
    bool is_same = true;
    for (size_t i = 0; i < renumbered->count; i++)
        is_same &= renumbered->items[i] == i;
    return is_same;
}

static Status sort_by_id(TrackSet *set, U32s *renumbered, Error *error) {
    const size_t count = set->tracks.count;
    Track *sorted = NULL;
    TRY(strings_sort_unique(&set->ids, renumbered, error));
    if (changes_nothing(renumbered))
        return TRAJDB_OK;
    TRY(ALLOCATE(sorted, count, error));
    for (size_t i = 0; i < count; i++)
        sorted[renumbered->items[i]] = set->tracks.items[i];
    free(set->tracks.items);
    set->tracks.items = sorted;
    set->tracks.count = set->tracks.capacity = strings_count(&set->ids);
    return set->tracks.count == count ? TRAJDB_OK
                                      : FAIL(error, TRAJDB_BAD_DATABASE, "two trajectories have the same id");
}

typedef struct Term {
    uint32_t word, repeats;
    double weight;
} Term;

static int compare_terms(const void *left, const void *right) {
    const uint32_t a = ((const Term *)left)->word;
    const uint32_t b = ((const Term *)right)->word;
    return (a > b) - (a < b);
}

static bool words_ascend(const Terms *terms, size_t start, size_t count) {
    bool ascend = true;
    for (size_t i = start + 1; i < start + count; i++)
        ascend &= terms->word.items[i - 1] < terms->word.items[i];
    return ascend;
}

static Status sort_terms(Terms *terms, size_t start, size_t count, Error *error) {
    uint32_t *word = terms->word.items + start;
    uint32_t *repeats = terms->repeats.items + start;
    double *weight = terms->weight.items + start;
    // Most labels are short enough to sort by insertion, where they are.
    if (count <= 32) {
        for (size_t ordered = 1; ordered < count; ordered++) {
            const Term term = {word[ordered], repeats[ordered], weight[ordered]};
            size_t hole = ordered;
            for (; hole > 0 && word[hole - 1] > term.word; hole--) {
                word[hole] = word[hole - 1];
                repeats[hole] = repeats[hole - 1];
                weight[hole] = weight[hole - 1];
            }
            word[hole] = term.word;
            repeats[hole] = term.repeats;
            weight[hole] = term.weight;
        }
        return TRAJDB_OK;
    }
    Term *sorted = NULL;
    TRY(ALLOCATE(sorted, count, error));
    for (size_t i = 0; i < count; i++)
        sorted[i] = (Term){word[i], repeats[i], weight[i]};
    qsort(sorted, count, sizeof *sorted, compare_terms);
    for (size_t i = 0; i < count; i++) {
        word[i] = sorted[i].word;
        repeats[i] = sorted[i].repeats;
        weight[i] = sorted[i].weight;
    }
    free(sorted);
    return TRAJDB_OK;
}

// The terms get the words' new numbers, and stay where they are.
static Status sort_words(TrackSet *set, U32s *renumbered, Error *error) {
    U32s *words = &set->terms.word;
    TRY(strings_sort_unique(&set->words, renumbered, error));
    for (size_t i = 0; i < words->count; i++)
        words->items[i] = renumbered->items[words->items[i]];
    return TRAJDB_OK;
}

static Status sort_with(Status (*sort)(TrackSet *, U32s *, Error *), TrackSet *set, Error *error) {
    U32s renumbered = {0};
    const Status status = sort(set, &renumbered, error);
    ARRAY_FREE(renumbered);
    return status;
}

Status tracks_sort_ids(TrackSet *set, Error *error) {
    return sort_with(sort_by_id, set, error);
}

static Status sort_texts(void *set, size_t piece, unsigned worker, Error *error) {
    (void)worker;
    return sort_with(piece == 0 ? sort_by_id : sort_words, set, error);
}

enum { PIECE_LABELS = 1 << 12 };

static Status sort_labels(void *context, size_t piece, unsigned worker, Error *error) {
    (void)worker;
    Terms *terms = context;
    const size_t end = MIN((piece + 1) * PIECE_LABELS, terms->label_ends.count);
    for (size_t label = piece * PIECE_LABELS; label < end; label++) {
        const size_t start = terms_start(terms, label);
        const size_t count = terms_count(terms, label);
        if (words_ascend(terms, start, count))
            continue;
        TRY(sort_terms(terms, start, count, error));
        if (!words_ascend(terms, start, count))
            return FAIL(error, TRAJDB_BAD_DATABASE, "a label has one word as two terms");
    }
    return TRAJDB_OK;
}

Status tracks_sort(TrackSet *set, Pool *pool, Error *error) {
    TRY(chores_run(pool, 2, sort_texts, set, error));
    return chores_run(pool, divide_up(set->terms.label_ends.count, PIECE_LABELS), sort_labels, &set->terms,
                      error);
}

int compare_visits(const void *left, const void *right) {
    const Visit *a = left;
    const Visit *b = right;
    if (a->time_us != b->time_us)
        return a->time_us < b->time_us ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

bool points_need_sorting(const int64_t *times_us, uint32_t count) {
    bool is_ordered = true;
    bool lacks_a_time = times_us[0] == TRAJDB_NO_TIME;
    for (size_t i = 1; i < count; i++) {
        is_ordered &= times_us[i - 1] <= times_us[i];
        lacks_a_time |= times_us[i] == TRAJDB_NO_TIME;
    }
    return !is_ordered && !lacks_a_time;
}

Status points_put_in_order(int64_t *times_us, uint32_t *places, uint32_t count, Error *error) {
    if (!points_need_sorting(times_us, count))
        return TRAJDB_OK;
    Visit *visits = NULL;
    TRY(ALLOCATE(visits, count, error));
    for (uint32_t i = 0; i < count; i++)
        visits[i] = (Visit){times_us[i], i, places[i]};
    qsort(visits, count, sizeof *visits, compare_visits);
    for (size_t i = 0; i < count; i++) {
        times_us[i] = visits[i].time_us;
        places[i] = visits[i].place;
    }
    free(visits);
    return TRAJDB_OK;
}

bool tracks_equal(const TrackSet *set, size_t track, const TrackSet *other_set, size_t other_track) {
    const Track *a = &set->tracks.items[track];
    const Track *b = &other_set->tracks.items[other_track];
    if (a->point_count != b->point_count)
        return false;
    for (size_t i = 0; i < a->point_count; i++) {
        const uint32_t here = set->point_place.items[a->first_point + i];
        const uint32_t there = other_set->point_place.items[b->first_point + i];
        if (set->point_time.items[a->first_point + i] != other_set->point_time.items[b->first_point + i] ||
            set->places.lat.items[here] != other_set->places.lat.items[there] ||
            set->places.lon.items[here] != other_set->places.lon.items[there] ||
            !text_equal(strings_at(&set->labels, set->places.label.items[here]),
                        strings_at(&other_set->labels, other_set->places.label.items[there])))
            return false;
    }
    return true;
}

TimeSpan track_time_span(const TrackSet *set, size_t track) {
    const Track *own = &set->tracks.items[track];
    return set->summaries.count > 0 ? track_summary(set, track)->span
                                    : time_span(set->point_time.items + own->first_point, own->point_count);
}

TimeSpan tracks_time_span(const TrackSet *set) {
    TimeSpan all = no_time_span();
    for (size_t track = 0; track < set->tracks.count; track++)
        all = join_spans(all, track_time_span(set, track));
    return all;
}

static Status append_shifted(U32s *numbers, const U32s *more, size_t shift, Error *error) {
    TRY(ARRAY_RESERVE(*numbers, numbers->count + more->count, error));
    for (size_t i = 0; i < more->count; i++)
        numbers->items[numbers->count++] = more->items[i] + (uint32_t)shift;
    return TRAJDB_OK;
}

static Status append_strings(StringList *list, const StringList *more, Error *error) {
    for (size_t i = 0; i < strings_count(more); i++)
        TRY(strings_add(list, strings_at(more, i), error));
    return TRAJDB_OK;
}

Status tracks_append_points(TrackSet *set, const TrackSet *more, Error *error) {
    const size_t words = strings_count(&set->words);
    const size_t labels = set->terms.label_ends.count;
    const size_t places = set->places.lat.count;
    if (MAX(MAX(words + strings_count(&more->words), labels + more->terms.label_ends.count),
            places + more->places.lat.count) > MAX_NUMBERED)
        return FAIL(error, TRAJDB_NO_MEMORY, "past the limit of 2 billion places, labels or words");
    TRY(append_strings(&set->words, &more->words, error));
    TRY(append_strings(&set->labels, &more->labels, error));
    for (size_t label = 0; label < more->terms.label_ends.count; label++)
        TRY(ARRAY_PUSH(set->terms.label_ends, set->terms.word.count + terms_end(&more->terms, label), error));
    TRY(append_shifted(&set->terms.word, &more->terms.word, words, error));
    TRY(ARRAY_APPEND(set->terms.repeats, more->terms.repeats, error));
    TRY(ARRAY_APPEND(set->terms.weight, more->terms.weight, error));
    TRY(ARRAY_APPEND(set->places.lat, more->places.lat, error));
    TRY(ARRAY_APPEND(set->places.lon, more->places.lon, error));
    TRY(append_shifted(&set->places.label, &more->places.label, labels, error));
    TRY(append_shifted(&set->point_place, &more->point_place, places, error));
    return ARRAY_APPEND(set->point_time, more->point_time, error);
}

void tracks_clear(TrackSet *set) {
    strings_clear(&set->ids);
    strings_clear(&set->labels);
    strings_clear(&set->words);
    set->tracks.count = set->summaries.count = set->point_place.count = set->point_time.count = 0;
    set->places.lat.count = set->places.lon.count = set->places.label.count = 0;
    set->terms.label_ends.count = set->terms.word.count = set->terms.repeats.count = set->terms.weight.count =
        0;
}

void tracks_free_points(TrackSet *set) {
    ARRAY_FREE(set->point_place);
    ARRAY_FREE(set->point_time);
    places_free(&set->places);
    strings_free(&set->labels);
    terms_free(&set->terms);
    strings_free(&set->words);
}

void tracks_free(TrackSet *set) {
    strings_free(&set->ids);
    ARRAY_FREE(set->tracks);
    ARRAY_FREE(set->summaries);
    tracks_free_points(set);
}
