#include "ingest/builder.h"

// ---- Adding points ----

static Status note_occurrence(void *context, Text word, double weight, Error *error) {
    Builder *builder = context;
    Occurrence occurrence = {.weight = weight};
    TRY(strings_intern(&builder->set.words, &builder->word_index, word, &occurrence.word, error));
    if (occurrence.word == builder->word_term.count)
        TRY(ARRAY_PUSH(builder->word_term, 0, error));
    return ARRAY_PUSH(builder->occurrences, occurrence, error);
}

static Status add_terms(Builder *builder, Text keywords, Text text, Error *error) {
    builder->occurrences.count = 0;
    builder->splitter.sink = note_occurrence;
    builder->splitter.context = builder;
    TRY(words_split(&builder->splitter, keywords, text, error));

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
    }
    return ARRAY_PUSH(terms->label_ends, terms->word.count, error);
}

static Status find_label(Builder *builder, Text keywords, Text text, uint32_t *label, Error *error) {
    Bytes *joined = &builder->label;
    joined->count = 0;
    TRY(bytes_append(joined, keywords.bytes, keywords.length, error));
    TRY(ARRAY_PUSH(*joined, '\0', error));
    TRY(bytes_append(joined, text.bytes, text.length, error));
    const Text whole = {joined->items, joined->count};

    HashProbe probe = hash_probe(whole.bytes, whole.length);
    while ((*label = hash_index_next(&builder->label_index, &probe)) != NO_NUMBER)
        if (text_equal(strings_at(&builder->set.labels, *label), whole))
            return TRAJDB_OK;
    TRY(add_terms(builder, keywords, text, error));
    TRY(strings_add(&builder->set.labels, whole, error));
    return hash_index_add(&builder->label_index, probe, label, error);
}

static Status find_place(Builder *builder, const Point *point, uint32_t *place, Error *error) {
    uint32_t label = 0;
    TRY(find_label(builder, point->keywords, point->text, &label, error));
    Places *places = &builder->set.places;
    const double key[] = {point->lat, point->lon, label};
    HashProbe probe = hash_probe(key, sizeof key);
    while ((*place = hash_index_next(&builder->place_index, &probe)) != NO_NUMBER)
        if (places->lat.items[*place] == point->lat && places->lon.items[*place] == point->lon &&
            places->label.items[*place] == label)
            return TRAJDB_OK;
    TRY(places_add(places, point->lat, point->lon, label, error));
    return hash_index_add(&builder->place_index, probe, place, error);
}

static Status find_track(Builder *builder, Text id, uint32_t *track, Error *error) {
    if (builder->point_track.count > 0) {
        *track = builder->point_track.items[builder->point_track.count - 1];
        if (text_equal(strings_at(&builder->set.ids, *track), id))
            return TRAJDB_OK;
    }
    TRY(strings_intern(&builder->set.ids, &builder->id_index, id, track, error));
    return *track < builder->open_tracks.count
               ? TRAJDB_OK
               : ARRAY_PUSH(builder->open_tracks, (OpenTrack){.last_time_us = TRAJDB_NO_TIME}, error);
}

static void follow_time(Builder *builder, OpenTrack *track, int64_t time_us) {
    if (time_us == TRAJDB_NO_TIME) {
        track->lacks_a_time = true;
        return;
    }
    if (track->last_time_us != TRAJDB_NO_TIME) {
        track->out_of_order |= time_us < track->last_time_us;
        builder->times_fell |= time_us < track->last_time_us;
        builder->times_rose |= time_us > track->last_time_us;
    }
    track->last_time_us = time_us;
}

Status builder_add(Builder *builder, const Point *point, Error *error) {
    if (point->id.length > MAX_ID_BYTES)
        return FAIL(error, TRAJDB_BAD_INPUT, "the id '%s' is past the limit of 1 KiB",
                    excerpt(point->id).string);
    if (point->keywords.length + point->text.length > MAX_LABEL_BYTES)
        return FAIL(error, TRAJDB_BAD_INPUT, "the point's keywords and text are past the limit of 64 KiB");

    // The place comes first: if its words are refused, no empty track is left behind.
    uint32_t place = 0;
    uint32_t number = 0;
    TRY(find_place(builder, point, &place, error));
    TRY(find_track(builder, point->id, &number, error));
    OpenTrack *track = &builder->open_tracks.items[number];
    if (track->point_count == MAX_TRACK_POINTS)
        return FAIL(error, TRAJDB_BAD_INPUT, "trajectory '%s' is past the limit of 50 million points",
                    excerpt(point->id).string);
    track->point_count++;
    follow_time(builder, track, point->time_us);
    TRY(ARRAY_PUSH(builder->set.point_place, place, error));
    TRY(ARRAY_PUSH(builder->set.point_time, point->time_us, error));
    return ARRAY_PUSH(builder->point_track, number, error);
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

Status builder_drop_text(Builder *builder, size_t first_point, Error *error) {
    TrackSet *set = &builder->set;
    for (size_t i = first_point; i < set->point_place.count; i++) {
        uint32_t *place = &set->point_place.items[i];
        const Point point = {.lat = set->places.lat.items[*place],
                             .lon = set->places.lon.items[*place],
                             .keywords = text_of(label_keywords(set, set->places.label.items[*place])),
                             .text = text_of("")};
        TRY(find_place(builder, &point, place, error));
    }
    return TRAJDB_OK;
}

// ---- Finishing ----

typedef struct Visit {
    int64_t time_us;
    uint32_t arrival, place;
} Visit;

static int compare_visits(const void *left, const void *right) {
    const Visit *a = left;
    const Visit *b = right;
    if (a->time_us != b->time_us)
        return a->time_us < b->time_us ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

static void put_in_order(Builder *builder, size_t number, Visit *visits) {
    TrackSet *set = &builder->set;
    const Track *track = &set->tracks.items[number];
    const OpenTrack *open = &builder->open_tracks.items[number];
    if (open->out_of_order && !open->lacks_a_time)
        qsort(visits + track->first_point, track->point_count, sizeof *visits, compare_visits);
    for (size_t i = track->first_point; i < track->first_point + track->point_count; i++) {
        set->point_time.items[i] = visits[i].time_us;
        set->point_place.items[i] = visits[i].place;
    }
}

static Status group_points(Builder *builder, Error *error) {
    TrackSet *set = &builder->set;
    TRY(ARRAY_RESIZE(set->tracks, builder->open_tracks.count, error));
    for (size_t number = 0, first_point = 0; number < set->tracks.count; number++) {
        set->tracks.items[number] = (Track){.first_point = first_point};
        first_point += builder->open_tracks.items[number].point_count;
    }
    Visit *visits = NULL;
    TRY(ALLOCATE(visits, set->point_place.count, error));
    for (size_t i = 0; i < set->point_place.count; i++) {
        Track *track = &set->tracks.items[builder->point_track.items[i]];
        visits[track->first_point + track->point_count] =
            (Visit){set->point_time.items[i], track->point_count, set->point_place.items[i]};
        track->point_count++;
    }
    for (size_t number = 0; number < set->tracks.count; number++)
        put_in_order(builder, number, visits);
    free(visits);
    return TRAJDB_OK;
}

static void free_indexes(Builder *builder) {
    hash_index_free(&builder->id_index);
    hash_index_free(&builder->place_index);
    hash_index_free(&builder->label_index);
    hash_index_free(&builder->word_index);
}

Status builder_finish(Builder *builder, TrackSet *set, Error *error) {
    free_indexes(builder);
    TRY(group_points(builder, error));
    for (size_t number = 0; number < builder->set.tracks.count; number++) {
        Track *track = &builder->set.tracks.items[number];
        track->radius_m = track_radius_m(&builder->set, track);
    }
    TRY(tracks_sort(&builder->set, error));
    *set = builder->set;
    builder->set = (TrackSet){0};
    return TRAJDB_OK;
}

void builder_free(Builder *builder) {
    tracks_free(&builder->set);
    ARRAY_FREE(builder->point_track);
    ARRAY_FREE(builder->open_tracks);
    free_indexes(builder);
    words_free(&builder->splitter);
    ARRAY_FREE(builder->label);
    ARRAY_FREE(builder->occurrences);
    ARRAY_FREE(builder->word_term);
}
