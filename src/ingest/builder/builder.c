#include "ingest/builder/builder.h"

#include <math.h>

#include "base/shared.h"
#include "ingest/builder/placeholders.h"

// ---- Adding points ----

// The builder that has most of the places and words.
static const Builder *root_of(const Builder *builder) {
    return builder->base ? builder->base : builder;
}

static Status note_occurrence(void *context, Text word, double weight, Error *error) {
    Builder *builder = context;
    const Occurrence occurrence = {.probe = hash_probe(word.bytes, word.length),
                                   .weight = weight,
                                   .may_be_a_tag = builder->splitter.weight_may_be_a_tag};
    hash_index_prefetch(&root_of(builder)->word_index, occurrence.probe);
    TRY(strings_add(&builder->label_words, word, error));
    return ARRAY_PUSH(builder->occurrences, occurrence, error);
}

// The first two loops only fetch, so that the reads for a label's words overlap.
static Status number_words(Builder *builder, Error *error) {
    const Builder *known = root_of(builder);
    const StringList *words = &known->set.words;
    Occurrence *occurrences = builder->occurrences.items;
    const size_t count = builder->occurrences.count;
    for (size_t i = 0; i < count; i++) {
        HashProbe probe = occurrences[i].probe;
        occurrences[i].word = hash_index_next(&known->word_index, &probe);
        if (occurrences[i].word != NO_NUMBER)
            __builtin_prefetch(&words->ends.items[occurrences[i].word]);
    }
    for (size_t i = 0; i < count; i++)
        if (occurrences[i].word != NO_NUMBER)
            __builtin_prefetch(strings_at(words, occurrences[i].word).bytes);
    for (size_t i = 0; i < count; i++) {
        const Text word = strings_at(&builder->label_words, i);
        occurrences[i].word = strings_look_up(words, &known->word_index, word, occurrences[i].probe);
        if (occurrences[i].word != NO_NUMBER)
            continue;
        TRY(strings_intern_probed(&builder->set.words, &builder->word_index, word, occurrences[i].probe,
                                  &occurrences[i].word, error));
        occurrences[i].word += builder->first_word;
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
    // A long label must not leave a large index for each short label to clear.
    (builder->term_index.capacity > 64 ? hash_index_free : hash_index_clear)(&builder->term_index);
    for (size_t i = 0; i < builder->occurrences.count; i++) {
        const Occurrence occurrence = builder->occurrences.items[i];
        HashProbe probe = hash_probe_number(occurrence.word);
        uint32_t term = hash_index_next(&builder->term_index, &probe);
        if (term == NO_NUMBER) {
            TRY(hash_index_add(&builder->term_index, probe, &term, error));
            TRY(terms_add(terms, occurrence.word, 0, 0, error));
        }
        terms->repeats.items[start + term] += occurrence.weight == 0;
        terms->weight.items[start + term] += occurrence.weight;
        const WrittenWeight written = {(uint32_t)terms->label_ends.count, occurrence.word, occurrence.weight,
                                       occurrence.may_be_a_tag};
        if (occurrence.weight > 0 && builder->base)
            TRY(ARRAY_PUSH(builder->written_weights, written, error));
        else if (occurrence.weight > 0)
            TRY(tag_census_add(&builder->tags, occurrence.word, occurrence.weight, occurrence.may_be_a_tag,
                               error));
    }
    tag_census_end_label(&builder->tags);
    return ARRAY_PUSH(terms->label_ends, terms->word.count, error);
}

static Status find_label(Builder *builder, const Point *point, uint32_t *label, Error *error) {
    Bytes *joined = &builder->label;
    joined->count = 0;
    TRY(bytes_append(joined, point->keywords.bytes, point->keywords.length, error));
    TRY(ARRAY_PUSH(*joined, '\0', error));
    TRY(bytes_append(joined, point->text.bytes, point->text.length, error));
    const Text whole = {joined->items, joined->count};

    const HashProbe probe = hash_probe(whole.bytes, whole.length);
    *label = strings_look_up(&builder->set.labels, &builder->label_index, whole, probe);
    if (*label != NO_NUMBER)
        return TRAJDB_OK;
    TRY(add_terms(builder, point->keywords, point->text, error));
    TRY(strings_add(&builder->set.labels, whole, error));
    return hash_index_add(&builder->label_index, probe, label, error);
}

static void foresee(const Builder *builder, const Point *points, size_t count, Foresight *seen) {
    const Builder *known = root_of(builder);
    if (!builder->skips_place_index)
        place_index_foresee(&known->place_index, &known->set, points, count, seen);
    for (size_t i = 0; builder->skips_place_index && i < count; i++)
        seen[i] = (Foresight){.place = NO_NUMBER};
}

// For so many more points, each of which may have a new place.
static Status make_room(Builder *builder, size_t more, Error *error) {
    Places *places = &builder->set.places;
    TRY(ARRAY_RESERVE(places->lat, places->lat.count + more, error));
    TRY(ARRAY_RESERVE(places->lon, places->lat.count + more, error));
    TRY(ARRAY_RESERVE(places->label, places->lat.count + more, error));
    const size_t points = builder_point_count(builder) + more;
    if (builder->keeps_rows)
        TRY(ARRAY_RESERVE(builder->point_kept_row, points, error));
    TRY(ARRAY_RESERVE(builder->set.point_place, points, error));
    TRY(ARRAY_RESERVE(builder->set.point_time, points, error));
    return ARRAY_RESERVE(builder->point_track, points, error);
}

// Among the places of the builder's own set. Without the index, only the latest place can be found.
SPECIALISED uint32_t find_own_place(const Builder *builder, const Point *point, HashProbe probe) {
    const TrackSet *set = &builder->set;
    if (!builder->skips_place_index)
        return place_index_find(&builder->place_index, set, point, probe);
    const size_t last = set->places.lat.count - 1;
    return set->places.lat.count > 0 && set->places.lat.items[last] == point->lat &&
                   set->places.lon.items[last] == point->lon &&
                   point_has_label(point, strings_at(&set->labels, set->places.label.items[last]))
               ? (uint32_t)last
               : NO_NUMBER;
}

// There is room for it.
SPECIALISED Status add_place(Builder *builder, const Point *point, HashProbe probe, Error *error) {
    Places *places = &builder->set.places;
    if (builder->last_label >= strings_count(&builder->set.labels) ||
        !point_has_label(point, strings_at(&builder->set.labels, builder->last_label)))
        TRY(find_label(builder, point, &builder->last_label, error));
    places->lat.items[places->lat.count++] = point->lat;
    places->lon.items[places->lon.count++] = point->lon;
    places->label.items[places->label.count++] = builder->last_label;
    if (builder->skips_place_index)
        return TRAJDB_OK;
    if (builder->base)
        TRY(ARRAY_PUSH(builder->place_hashes, probe.hash, error));
    return place_index_add(&builder->place_index, point, probe, places->lat.count - 1, error);
}

SPECIALISED Status find_place(Builder *builder, const Point *point, Foresight seen, uint32_t *place,
                              Error *error) {
    *place = seen.place;
    if (*place == NO_NUMBER) {
        const uint32_t own = find_own_place(builder, point, seen.probe);
        *place = builder->first_place + (own == NO_NUMBER ? (uint32_t)builder->set.places.lat.count : own);
        if (own == NO_NUMBER)
            return add_place(builder, point, seen.probe, error);
    }
    builder->place_index.found++;
    return TRAJDB_OK;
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

Status builder_keep_order(Builder *builder, size_t point, double order, Error *error) {
    if (builder->point_order.count == 0)
        builder->first_ordered_point = point;
    while (builder->first_ordered_point + builder->point_order.count < point)
        TRY(ARRAY_PUSH(builder->point_order, NAN, error));
    return ARRAY_PUSH(builder->point_order, order, error);
}

static inline Status add_point(Builder *builder, const Point *point, Foresight seen, Error *error) {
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
    builder->most_points = MAX(builder->most_points, track->point_count);
    if (point->has_order)
        TRY(builder_keep_order(builder, builder_point_count(builder), point->order, error));
    if (builder->keeps_rows)
        builder->point_kept_row.items[builder->point_kept_row.count++] = point->kept_row;
    builder->set.point_place.items[builder->set.point_place.count++] = place;
    builder->set.point_time.items[builder->set.point_time.count++] = point->time_us;
    builder->point_track.items[builder->point_track.count++] = number;
    return TRAJDB_OK;
}

Status builder_add_some(Builder *builder, const Point *points, size_t count, size_t *added, Error *error) {
    Foresight seen[FORESEEN_POINTS];
    *added = 0;
    TRY(make_room(builder, count, error));
    foresee(builder, points, count, seen);
    for (size_t i = 0; i < count; *added = ++i)
        TRY(add_point(builder, &points[i], seen[i], error));
    return TRAJDB_OK;
}

Status builder_add(Builder *builder, const Point *point, Error *error) {
    size_t added = 0;
    return builder_add_some(builder, point, 1, &added, error);
}

// ---- The points so far ----

TimeTrend builder_time_trend(Builder *builder, size_t first_point) {
    TimeTrend trend = {false, false};
    for (size_t i = first_point; i < builder->point_track.count; i++)
        builder->open_tracks.items[builder->point_track.items[i]].last_time_us = TRAJDB_NO_TIME;
    for (size_t i = first_point; i < builder->point_track.count; i++) {
        int64_t *last_us = &builder->open_tracks.items[builder->point_track.items[i]].last_time_us;
        const int64_t time_us = builder->set.point_time.items[i];
        const bool is_first = *last_us == TRAJDB_NO_TIME;
        if (time_us == TRAJDB_NO_TIME || (!is_first && is_a_placeholder_beside(time_us, *last_us)))
            continue;
        if (!is_first && !is_a_placeholder_beside(*last_us, time_us)) {
            trend.falls |= time_us < *last_us;
            trend.rises |= time_us > *last_us;
        }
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
    const bool is_own = *place >= builder->first_place;
    const TrackSet *set = is_own ? &builder->set : &builder->base->set;
    const size_t number = *place - (is_own ? builder->first_place : 0);
    // A copy, since a new label may move the others.
    const char *stored = label_keywords(set, set->places.label.items[number]);
    keywords->count = 0;
    TRY(bytes_append(keywords, stored, strlen(stored), error));
    const Point point = {.lat = set->places.lat.items[number],
                         .lon = set->places.lon.items[number],
                         .keywords = {keywords->items, keywords->count},
                         .text = text_of("")};
    Foresight seen;
    foresee(builder, &point, 1, &seen);
    return find_place(builder, &point, seen, place, error);
}

Status builder_drop_text(Builder *builder, size_t first_point, Error *error) {
    U32s *places = &builder->set.point_place;
    Bytes keywords = {0};
    Status status = TRAJDB_OK;
    for (size_t i = first_point; status == TRAJDB_OK && i < places->count; i++) {
        status = make_room(builder, 1, error);
        if (status == TRAJDB_OK)
            status = drop_text(builder, &places->items[i], &keywords, error);
    }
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
    hash_index_free(&builder->term_index);
    tag_census_free(&builder->tags);
    ARRAY_FREE(builder->place_hashes);
    ARRAY_FREE(builder->written_weights);
}
