#include "ingest/builder/builder_fork.h"

#include "base/chores.h"

// Where places hardly repeat, only one fork in so many looks for them, to notice if that changes.
enum { FORKS_PER_LOOKOUT = 64 };

// A slot of an index is fetched so many items before it is needed.
enum { AHEAD = 16 };

void builder_fork(const Builder *base, size_t turn, Builder *fork) {
    tracks_clear(&fork->set);
    fork->point_track.count = fork->point_kept_row.count = fork->point_order.count = 0;
    fork->open_tracks.count = fork->place_hashes.count = fork->written_weights.count = 0;
    hash_index_clear(&fork->id_index);
    hash_index_clear(&fork->label_index);
    hash_index_clear(&fork->word_index);
    place_index_clear(&fork->place_index);
    fork->last_label = fork->most_points = 0;
    fork->is_past_a_limit = false;
    fork->keeps_rows = base->keeps_rows;
    fork->base = base;
    fork->first_word = (uint32_t)strings_count(&base->set.words);
    fork->first_place = (uint32_t)base->set.places.lat.count;
    fork->skips_place_index = base->place_index.is_fruitless && turn % FORKS_PER_LOOKOUT != 0;
}

// ---- Strings ----

static void fetch_slot(const HashIndex *index, const U32s *hashes, size_t item) {
    if (item < hashes->count)
        hash_index_prefetch(index, hash_probe_again(hashes->items[item]));
}

static Status look_up_all(const StringList *known, const HashIndex *index, const StringList *own,
                          Renumbering *renumbering, Error *error) {
    const size_t count = strings_count(own);
    TRY(ARRAY_RESIZE(renumbering->hashes, count, error));
    TRY(ARRAY_RESIZE(renumbering->numbers, count, error));
    uint32_t *hashes = renumbering->hashes.items;
    for (size_t i = 0; i < count; i++)
        hashes[i] = hash_probe(strings_at(own, i).bytes, strings_at(own, i).length).hash;
    for (size_t i = 0; i < count; i++) {
        fetch_slot(index, &renumbering->hashes, i + AHEAD);
        renumbering->numbers.items[i] =
            strings_look_up(known, index, strings_at(own, i), hash_probe_again(hashes[i]));
    }
    return TRAJDB_OK;
}

Status builder_prepare_join(const Builder *fork, Junction *junction, Error *error) {
    const Builder *base = fork->base;
    junction->fork = fork;
    TRY(look_up_all(&base->set.ids, &base->id_index, &fork->set.ids, &junction->ids, error));
    TRY(look_up_all(&base->set.words, &base->word_index, &fork->set.words, &junction->words, error));
    return look_up_all(&base->set.labels, &base->label_index, &fork->set.labels, &junction->labels, error);
}

// Numbers the strings that the base did not have when the fork was made. An earlier fork may have brought
// them.
static Status intern_the_rest(StringList *known, HashIndex *index, const StringList *own,
                              Renumbering *renumbering, Error *error) {
    uint32_t *numbers = renumbering->numbers.items;
    for (size_t i = 0; i < strings_count(own); i++) {
        if (i + AHEAD < strings_count(own) && numbers[i + AHEAD] == NO_NUMBER)
            fetch_slot(index, &renumbering->hashes, i + AHEAD);
        if (numbers[i] == NO_NUMBER)
            TRY(strings_intern_probed(known, index, strings_at(own, i),
                                      hash_probe_again(renumbering->hashes.items[i]), &numbers[i], error));
    }
    return TRAJDB_OK;
}

// ---- Joining ----

static Status join_tracks(Builder *base, const Builder *fork, Junction *junction, Error *error) {
    TRY(intern_the_rest(&base->set.ids, &base->id_index, &fork->set.ids, &junction->ids, error));
    while (base->open_tracks.count < strings_count(&base->set.ids))
        TRY(ARRAY_PUSH(base->open_tracks, (OpenTrack){0}, error));
    for (size_t i = 0; i < fork->open_tracks.count; i++) {
        OpenTrack *track = &base->open_tracks.items[junction->ids.numbers.items[i]];
        track->point_count += fork->open_tracks.items[i].point_count;
        track->is_recorded |= fork->open_tracks.items[i].is_recorded;
        base->most_points = MAX(base->most_points, track->point_count);
    }
    return TRAJDB_OK;
}

static Status join_words(Builder *base, const Builder *fork, Junction *junction, Error *error) {
    return intern_the_rest(&base->set.words, &base->word_index, &fork->set.words, &junction->words, error);
}

static Status join_labels(Builder *base, const Builder *fork, Junction *junction, Error *error) {
    return intern_the_rest(&base->set.labels, &base->label_index, &fork->set.labels, &junction->labels,
                           error);
}

static uint32_t word_in_base(const Junction *junction, uint32_t word) {
    const uint32_t first = junction->fork->first_word;
    return word < first ? word : junction->words.numbers.items[word - first];
}

static Status join_terms(Builder *base, const Builder *fork, Junction *junction, Error *error) {
    const Terms *from = &fork->set.terms;
    Terms *terms = &base->set.terms;
    for (size_t label = 0, weight = 0; label < from->label_ends.count; label++) {
        const bool is_new = junction->labels.numbers.items[label] == terms->label_ends.count;
        for (; weight < fork->written_weights.count && fork->written_weights.items[weight].label == label;
             weight++) {
            const WrittenWeight written = fork->written_weights.items[weight];
            if (is_new)
                TRY(tag_census_add(&base->tags, word_in_base(junction, written.word), written.weight,
                                   written.may_be_a_tag, error));
        }
        if (!is_new)
            continue;
        tag_census_end_label(&base->tags);
        for (size_t term = terms_start(from, label); term < terms_end(from, label); term++)
            TRY(terms_add(terms, word_in_base(junction, from->word.items[term]), from->repeats.items[term],
                          from->weight.items[term], error));
        TRY(ARRAY_PUSH(terms->label_ends, terms->word.count, error));
    }
    return TRAJDB_OK;
}

static Status make_room_for_places(Places *places, size_t more, Error *error) {
    const size_t count = places->lat.count + more;
    if (count > MAX_NUMBERED)
        return FAIL(error, TRAJDB_NO_MEMORY, "past the limit of 2 billion places");
    TRY(ARRAY_RESIZE(places->lat, count, error));
    TRY(ARRAY_RESIZE(places->lon, count, error));
    return ARRAY_RESIZE(places->label, count, error);
}

static Status join_places(Builder *base, const Builder *fork, Junction *junction, Error *error) {
    const Places *from = &fork->set.places;
    PlaceIndex *index = &base->place_index;
    junction->first_place = base->set.places.lat.count;
    if (fork->skips_place_index)
        return make_room_for_places(&base->set.places, from->lat.count, error);
    index->found += fork->place_index.found;
    index->is_fruitless &= fork->place_index.found <= builder_point_count(fork) / PLACES_RARELY_REPEAT;
    TRY(ARRAY_RESIZE(junction->places, from->lat.count, error));
    for (size_t i = 0; i < from->lat.count; i++) {
        fetch_slot(&index->index, &fork->place_hashes, i + AHEAD);
        const HashProbe probe = hash_probe_again(fork->place_hashes.items[i]);
        const Point point = point_at(from->lat.items[i], from->lon.items[i],
                                     strings_at(&fork->set.labels, from->label.items[i]));
        uint32_t *place = &junction->places.items[i];
        *place = place_index_find(index, &base->set, &point, probe);
        index->found += *place != NO_NUMBER;
        if (*place != NO_NUMBER)
            continue;
        *place = (uint32_t)base->set.places.lat.count;
        TRY(places_add(&base->set.places, point.lat, point.lon,
                       junction->labels.numbers.items[from->label.items[i]], error));
        TRY(place_index_add(index, &point, probe, *place, error));
    }
    return TRAJDB_OK;
}

static Status make_room_for_points(Builder *base, const Builder *fork, Junction *junction, Error *error) {
    const size_t first = junction->first_point = builder_point_count(base);
    const size_t end = first + builder_point_count(fork);
    for (size_t i = 0; i < fork->point_order.count; i++)
        TRY(builder_keep_order(base, first + fork->first_ordered_point + i, fork->point_order.items[i],
                               error));
    if (base->keeps_rows)
        TRY(ARRAY_RESIZE(base->point_kept_row, end, error));
    TRY(ARRAY_RESIZE(base->set.point_place, end, error));
    TRY(ARRAY_RESIZE(base->set.point_time, end, error));
    TRY(ARRAY_RESIZE(base->point_track, end, error));
    // The next point is compared with the latest.
    if (end > first)
        base->point_track.items[end - 1] =
            junction->ids.numbers.items[fork->point_track.items[end - 1 - first]];
    return TRAJDB_OK;
}

typedef Status (*JoinStep)(Builder *base, const Builder *fork, Junction *junction, Error *error);

typedef struct Joining {
    Builder *base;
    Junction *junctions;
    size_t count;
    const JoinStep *steps;
} Joining;

static Status take_step(void *context, size_t step, unsigned worker, Error *error) {
    (void)worker;
    const Joining *joining = context;
    for (Junction *junction = joining->junctions; junction < joining->junctions + joining->count; junction++)
        TRY(joining->steps[step](joining->base, junction->fork, junction, error));
    return TRAJDB_OK;
}

// The steps of a round change different parts of the base, so each can have a thread.
Status builder_join(Builder *base, Junction *junctions, size_t count, Pool *pool, Error *error) {
    static const JoinStep ROUNDS[2][3] = {{join_labels, join_words, join_tracks},
                                          {join_places, join_terms, make_room_for_points}};
    for (size_t round = 0; round < COUNT_OF(ROUNDS); round++)
        TRY(chores_run(pool, COUNT_OF(ROUNDS[round]), take_step,
                       &(Joining){base, junctions, count, ROUNDS[round]}, error));
    return TRAJDB_OK;
}

void builder_copy_points(Builder *base, const Junction *junction) {
    const Builder *fork = junction->fork;
    const size_t count = builder_point_count(fork);
    const size_t first = junction->first_point;
    const Places *from = &fork->set.places;
    Places *places = &base->set.places;
    for (size_t i = 0; fork->skips_place_index && i < from->lat.count; i++) {
        places->lat.items[junction->first_place + i] = from->lat.items[i];
        places->lon.items[junction->first_place + i] = from->lon.items[i];
        places->label.items[junction->first_place + i] = junction->labels.numbers.items[from->label.items[i]];
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t place = fork->set.point_place.items[i];
        const uint32_t own = place - fork->first_place;
        base->set.point_place.items[first + i] = place < fork->first_place ? place
                                                 : fork->skips_place_index
                                                     ? (uint32_t)junction->first_place + own
                                                     : junction->places.items[own];
        base->set.point_time.items[first + i] = fork->set.point_time.items[i];
        base->point_track.items[first + i] = junction->ids.numbers.items[fork->point_track.items[i]];
    }
    for (size_t i = 0; base->keeps_rows && i < count; i++)
        base->point_kept_row.items[first + i] = junction->kept_rows.items[fork->point_kept_row.items[i]];
}

void junction_free(Junction *junction) {
    Renumbering *renumberings[] = {&junction->ids, &junction->words, &junction->labels};
    for (size_t i = 0; i < COUNT_OF(renumberings); i++) {
        ARRAY_FREE(renumberings[i]->hashes);
        ARRAY_FREE(renumberings[i]->numbers);
    }
    ARRAY_FREE(junction->places);
    ARRAY_FREE(junction->kept_rows);
}
