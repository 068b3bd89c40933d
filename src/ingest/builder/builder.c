#include "ingest/builder/builder.h"

#include <math.h>

// ---- Adding points ----

static Status note_occurrence(void *context, Text word, double weight, Error *error) {
    Builder *builder = context;
    const Occurrence occurrence = {.probe = hash_probe(word.bytes, word.length),
                                   .weight = weight,
                                   .may_be_a_tag = builder->splitter.weight_may_be_a_tag};
    hash_index_prefetch(&builder->word_index, occurrence.probe);
    TRY(strings_add(&builder->label_words, word, error));
    return ARRAY_PUSH(builder->occurrences, occurrence, error);
}

// The first two loops only fetch, so that the reads for a label's words overlap.
static Status number_words(Builder *builder, Error *error) {
    StringList *words = &builder->set.words;
    Occurrence *occurrences = builder->occurrences.items;
    const size_t count = builder->occurrences.count;
    for (size_t i = 0; i < count; i++) {
        HashProbe probe = occurrences[i].probe;
        const uint32_t word = occurrences[i].word = hash_index_next(&builder->word_index, &probe);
        if (word != NO_NUMBER) {
            __builtin_prefetch(&words->ends.items[word]);
            __builtin_prefetch(&builder->word_term.items[word]);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (occurrences[i].word != NO_NUMBER)
            __builtin_prefetch(strings_at(words, occurrences[i].word).bytes);
    for (size_t i = 0; i < count; i++) {
        const Text word = strings_at(&builder->label_words, i);
        if (occurrences[i].word != NO_NUMBER && text_equal(strings_at(words, occurrences[i].word), word))
            continue;
        TRY(strings_intern(words, &builder->word_index, word, &occurrences[i].word, error));
        if (occurrences[i].word == builder->word_term.count)
            TRY(ARRAY_PUSH(builder->word_term, 0, error));
    }
    return TRAJDB_OK;
}

static Status add_terms(Builder *builder, Text keywords, Text text, Error *error) {
    builder->occurrences.count = 0;
    strings_clear(&builder->label_words);
    builder->splitter.sink = note_occurrence;
    builder->splitter.context = builder;
    TRY(words_split(&builder->splitter, keywords, text, error));
    TRY(number_words(builder, error));

    Terms *terms = &builder->set.terms;
    const size_t start = terms->word.count;
    for (size_t i = 0; i < builder->occurrences.count; i++) {
        const Occurrence occurrence = builder->occurrences.items[i];
        uint64_t *term_end = &builder->word_term.items[occurrence.word];
        if (*term_end <= start) {
            TRY(terms_add(terms, occurrence.word, 0, 0, error));
            *term_end = terms->word.count;
        }
        terms->repeats.items[*term_end - 1] += occurrence.weight == 0;
        terms->weight.items[*term_end - 1] += occurrence.weight;
        if (occurrence.weight > 0)
            TRY(tag_census_add(&builder->tags, occurrence.word, occurrence.weight, occurrence.may_be_a_tag,
                               error));
    }
    tag_census_end_label(&builder->tags);
    return ARRAY_PUSH(terms->label_ends, terms->word.count, error);
}

// `*label` comes in as a guess.
static Status find_label(Builder *builder, const Point *point, uint32_t *label, Error *error) {
    if (*label < strings_count(&builder->set.labels) &&
        point_has_label(point, strings_at(&builder->set.labels, *label)))
        return TRAJDB_OK;
    Bytes *joined = &builder->label;
    joined->count = 0;
    TRY(bytes_append(joined, point->keywords.bytes, point->keywords.length, error));
    TRY(ARRAY_PUSH(*joined, '\0', error));
    TRY(bytes_append(joined, point->text.bytes, point->text.length, error));
    const Text whole = {joined->items, joined->count};

    HashProbe probe = hash_probe(whole.bytes, whole.length);
    while ((*label = hash_index_next(&builder->label_index, &probe)) != NO_NUMBER)
        if (text_equal(strings_at(&builder->set.labels, *label), whole))
            return TRAJDB_OK;
    TRY(add_terms(builder, point->keywords, point->text, error));
    TRY(strings_add(&builder->set.labels, whole, error));
    return hash_index_add(&builder->label_index, probe, label, error);
}

static Foresight foresee(Builder *builder, const Point *point) {
    Foresight seen;
    place_index_foresee(&builder->place_index, &builder->set, point, 1, &seen);
    return seen;
}

static Status find_place(Builder *builder, const Point *point, Foresight seen, uint32_t *place,
                         Error *error) {
    Places *places = &builder->set.places;
    *place = seen.place != NO_NUMBER
                 ? seen.place
                 : place_index_find(&builder->place_index, &builder->set, point, seen.probe);
    if (*place != NO_NUMBER)
        return TRAJDB_OK;
    TRY(find_label(builder, point, &builder->last_label, error));
    *place = (uint32_t)places->lat.count;
    TRY(places_add(places, point->lat, point->lon, builder->last_label, error));
    return place_index_add(&builder->place_index, point, seen.probe, *place, error);
}

static Status find_track(Builder *builder, Text id, uint32_t *track, Error *error) {
    if (builder->point_track.count > 0) {
        *track = builder->point_track.items[builder->point_track.count - 1];
        if (text_equal(strings_at(&builder->set.ids, *track), id))
            return TRAJDB_OK;
    }
    TRY(strings_intern(&builder->set.ids, &builder->id_index, id, track, error));
    return *track < builder->open_tracks.count ? TRAJDB_OK
                                               : ARRAY_PUSH(builder->open_tracks, (OpenTrack){0}, error);
}

static Status keep_order(Builder *builder, double order, Error *error) {
    if (builder->point_order.count == 0)
        builder->first_ordered_point = builder_point_count(builder);
    while (builder->first_ordered_point + builder->point_order.count < builder_point_count(builder))
        TRY(ARRAY_PUSH(builder->point_order, NAN, error));
    return ARRAY_PUSH(builder->point_order, order, error);
}

Status builder_add_foreseen(Builder *builder, const Point *point, Foresight seen, Error *error) {
    // The place comes first: if its words are refused, no empty track is left behind.
    uint32_t place = 0;
    uint32_t number = 0;
    TRY(find_place(builder, point, seen, &place, error));
    TRY(find_track(builder, point->id, &number, error));
    OpenTrack *track = &builder->open_tracks.items[number];
    builder->is_past_a_limit = track->point_count == MAX_TRACK_POINTS;
    if (builder->is_past_a_limit)
        return FAIL(error, TRAJDB_BAD_INPUT, "trajectory '%s' is past the limit of 50 million points",
                    excerpt(point->id).string);
    track->point_count++;
    if (point->has_order)
        TRY(keep_order(builder, point->order, error));
    if (builder->keeps_rows)
        TRY(ARRAY_PUSH(builder->point_kept_row, point->kept_row, error));
    TRY(ARRAY_PUSH(builder->set.point_place, place, error));
    TRY(ARRAY_PUSH(builder->set.point_time, point->time_us, error));
    return ARRAY_PUSH(builder->point_track, number, error);
}

Status builder_add(Builder *builder, const Point *point, Error *error) {
    return builder_add_foreseen(builder, point, foresee(builder, point), error);
}

// ---- The points so far ----

TimeTrend builder_time_trend(Builder *builder, size_t first_point) {
    TimeTrend trend = {false, false};
    for (size_t i = first_point; i < builder->point_track.count; i++)
        builder->open_tracks.items[builder->point_track.items[i]].last_time_us = TRAJDB_NO_TIME;
    for (size_t i = first_point; i < builder->point_track.count; i++) {
        int64_t *last_us = &builder->open_tracks.items[builder->point_track.items[i]].last_time_us;
        const int64_t time_us = builder->set.point_time.items[i];
        if (time_us == TRAJDB_NO_TIME)
            continue;
        trend.falls |= time_us < *last_us;
        trend.rises |= time_us > *last_us && *last_us != TRAJDB_NO_TIME;
        *last_us = time_us;
    }
    return trend;
}

void builder_mark_recorded(Builder *builder, size_t first_point) {
    for (size_t i = first_point; i < builder->point_track.count; i++)
        builder->open_tracks.items[builder->point_track.items[i]].is_recorded = true;
}

bool builder_has_words(const Builder *builder) {
    const TrackSet *set = &builder->set;
    for (size_t i = 0; i < set->point_place.count && set->terms.word.count > 0; i++) {
        const uint32_t label = set->places.label.items[set->point_place.items[i]];
        if (terms_end(&set->terms, label) > terms_start(&set->terms, label))
            return true;
    }
    return false;
}

static Status drop_text(Builder *builder, uint32_t *place, Bytes *keywords, Error *error) {
    const TrackSet *set = &builder->set;
    // A copy, since a new label may move the others.
    const char *stored = label_keywords(set, set->places.label.items[*place]);
    keywords->count = 0;
    TRY(bytes_append(keywords, stored, strlen(stored), error));
    const Point point = {.lat = set->places.lat.items[*place],
                         .lon = set->places.lon.items[*place],
                         .keywords = {keywords->items, keywords->count},
                         .text = text_of("")};
    return find_place(builder, &point, foresee(builder, &point), place, error);
}

Status builder_drop_text(Builder *builder, size_t first_point, Error *error) {
    U32s *places = &builder->set.point_place;
    Bytes keywords = {0};
    Status status = TRAJDB_OK;
    for (size_t i = first_point; status == TRAJDB_OK && i < places->count; i++)
        status = drop_text(builder, &places->items[i], &keywords, error);
    ARRAY_FREE(keywords);
    return status;
}

void builder_free_indexes(Builder *builder) {
    hash_index_free(&builder->id_index);
    place_index_free(&builder->place_index);
    hash_index_free(&builder->label_index);
    hash_index_free(&builder->word_index);
}

void builder_free(Builder *builder) {
    tracks_free(&builder->set);
    ARRAY_FREE(builder->point_track);
    ARRAY_FREE(builder->point_kept_row);
    ARRAY_FREE(builder->point_order);
    ARRAY_FREE(builder->open_tracks);
    builder_free_indexes(builder);
    words_free(&builder->splitter);
    ARRAY_FREE(builder->label);
    strings_free(&builder->label_words);
    ARRAY_FREE(builder->occurrences);
    ARRAY_FREE(builder->word_term);
    tag_census_free(&builder->tags);
}
