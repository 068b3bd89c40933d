#include "store/gather.h"

#include "store/cache.h"
#include "store/entry_index.h"
#include "store/pages.h"
#include "store/stat_info.h"

Status losses_add(Losses *losses, Text id, const char *reason, Error *error) {
    TRY(strings_add(&losses->reasons, text_of(reason), error));
    return strings_add(&losses->ids, id, error);
}

void losses_free(Losses *losses) {
    strings_free(&losses->ids);
    strings_free(&losses->reasons);
}

// ---- Origins ----

static Status forget_copies(Origin *origin, const Counts *count, Error *error) {
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        TRY(u32s_fill(&origin->copies[kind], count->of[kind], NO_NUMBER, error));
    return TRAJDB_OK;
}

static Status read_columns(Gatherer *gatherer, const Part *part, unsigned columns, Origin *origin,
                           Error *error) {
    origin->part = part;
    TRY(pages_fetch(gatherer->store, part, columns, &gatherer->frames, error));
    return part_decode_alone(&gatherer->codec, part, &gatherer->frames, columns, &origin->own, error);
}

static Status read_dictionary_part(Gatherer *gatherer, const Part *part, size_t index, Origin *origin,
                                   Error *error) {
    const unsigned columns = READ_POINTS | (gatherer->columns & (READ_LABELS | READ_TERMS));
    origin->part = part;
    TRY(cache_dictionary_part(gatherer->store, &gatherer->codec, part, index, columns, &origin->own, error));
    return forget_copies(origin, &part->count, error);
}

// The origin has the chunk's tracks already. Their points are read as they are wanted.
static Status open_chunk(Gatherer *gatherer, const Part *chunk, Error *error) {
    Origin *origin = &gatherer->chunk;
    TRY(read_columns(gatherer, chunk, gatherer->columns & (READ_LABELS | READ_TERMS | READ_SUMMARIES), origin,
                     error));
    if (!(gatherer->columns & READ_POINTS))
        return TRAJDB_OK;
    TRY(slicer_start(&gatherer->slicer, gatherer->store, &gatherer->codec, chunk, gatherer->columns,
                     &origin->own, error));
    return forget_copies(origin, &chunk->count, error);
}

// For a set that is not from the file.
static Status borrow(Origin *origin, const TrackSet *set, Error *error) {
    if (origin->is_read)
        return TRAJDB_OK;
    const Counts count = counts_of(set);
    TRY(forget_copies(origin, &count, error));
    origin->own = *set;
    origin->is_read = true;
    return TRAJDB_OK;
}

static Status gather_read_dictionary(Gatherer *gatherer, Counted kind, size_t index, Error *error) {
    const Parts *parts = &gatherer->manifest->parts[kind];
    if (!gatherer->dictionary[kind].items) {
        TRY(ALLOCATE(gatherer->dictionary[kind].items, parts->count, error));
        gatherer->dictionary[kind].count = parts->count;
    }
    Origin *origin = &gatherer->dictionary[kind].items[index];
    if (!origin->is_read)
        origin->damage.status =
            read_dictionary_part(gatherer, &parts->items[index], index, origin, &origin->damage);
    origin->is_read = true;
    return error_pass_on(&origin->damage, error);
}

static Status find_in_dictionary(Gatherer *gatherer, Counted kind, uint32_t number, Origin **origin,
                                 Error *error) {
    const Parts *parts = &gatherer->manifest->parts[kind];
    size_t index = 0;
    for (size_t span = parts->count; span > 1; span -= span / 2)
        index += parts->items[index + span / 2].base[kind] <= number ? span / 2 : 0;
    if (parts->count == 0 || number - parts->items[index].base[kind] >= parts->items[index].count.of[kind] ||
        parts->items[index].dictionary_id != (*origin)->part->dictionary_id)
        return DAMAGED(error, "a part of its dictionary cannot be found");
    TRY(gather_read_dictionary(gatherer, kind, index, error));
    *origin = &gatherer->dictionary[kind].items[index];
    return TRAJDB_OK;
}

// ---- Entries ----

// Sets `*copy` to the number of the entry that has just been added.
static Status number_new_entry(Gatherer *gatherer, Counted kind, HashProbe probe, uint32_t dictionary_number,
                               uint32_t *copy, Error *error) {
    const TrackSet *set = &gatherer->set;
    const size_t number =
        (kind == PLACES ? set->places.lat.count : strings_count(kind == WORDS ? &set->words : &set->labels)) -
        1;
    if (number >= MAX_NUMBERED)
        return FAIL(error, TRAJDB_NO_MEMORY, "past the limit of 2 billion places, labels or words");
    *copy = (uint32_t)number;
    if (gatherer->leaves_dictionary)
        TRY(ARRAY_PUSH(gatherer->dictionary_numbers[kind], dictionary_number, error));
    if (dictionary_number != NO_NUMBER)
        return hash_index_put(&gatherer->by_number[kind], probe, number, error);
    return gatherer->merges ? hash_index_put(&gatherer->by_content[kind], probe, number, error) : TRAJDB_OK;
}

static Status blank_for(Gatherer *gatherer, Counted kind, uint32_t number, uint32_t *copy, Error *error) {
    TrackSet *set = &gatherer->set;
    HashProbe probe = hash_probe_number(number);
    *copy = hash_index_next(&gatherer->by_number[kind], &probe);
    if (*copy != NO_NUMBER)
        return TRAJDB_OK;
    if (kind == PLACES)
        TRY(places_add(&set->places, 0, 0, NO_NUMBER, error));
    else
        TRY(strings_add(kind == WORDS ? &set->words : &set->labels, text_of(""), error));
    if (kind == LABELS)
        TRY(ARRAY_PUSH(set->terms.label_ends, set->terms.word.count, error));
    return number_new_entry(gatherer, kind, probe, number, copy, error);
}

// Adds an origin's own entry to the set.
typedef Status (*AddEntry)(Gatherer *gatherer, Origin *origin, uint32_t own, uint32_t *copy, Error *error);

// The set's number for an entry that the origin refers to.
static inline Status copy_entry(Gatherer *gatherer, Origin *origin, Counted kind, AddEntry add,
                                uint32_t number, uint32_t *copy, Error *error) {
    if (origin->part && number < origin->part->base[kind]) {
        if (gatherer->leaves_dictionary)
            return blank_for(gatherer, kind, number, copy, error);
        TRY(find_in_dictionary(gatherer, kind, number, &origin, error));
    }
    const uint32_t own = origin->part ? number - origin->part->base[kind] : number;
    *copy = origin->copies[kind].items[own];
    if (*copy == NO_NUMBER) {
        TRY(add(gatherer, origin, own, copy, error));
        origin->copies[kind].items[own] = *copy;
    }
    return TRAJDB_OK;
}

static Status add_word(Gatherer *gatherer, Origin *origin, uint32_t own, uint32_t *copy, Error *error) {
    const Text word = strings_at(&origin->own.words, own);
    const HashProbe probe = text_probe(word);
    *copy = find_text(&gatherer->set.words, &gatherer->by_content[WORDS], probe, word);
    if (*copy != NO_NUMBER)
        return TRAJDB_OK;
    TRY(strings_add(&gatherer->set.words, word, error));
    return number_new_entry(gatherer, WORDS, probe, NO_NUMBER, copy, error);
}

// The words come first, so that a damaged one leaves no terms behind.
static Status add_terms(Gatherer *gatherer, Origin *origin, uint32_t label, Error *error) {
    const Terms *from = &origin->own.terms;
    Terms *terms = &gatherer->set.terms;
    const size_t start = terms_start(from, label);
    U32s *words = &gatherer->label_words;
    TRY(ARRAY_RESIZE(*words, terms_count(from, label), error));
    for (size_t i = 0; i < words->count; i++)
        TRY(copy_entry(gatherer, origin, WORDS, add_word, from->word.items[start + i], &words->items[i],
                       error));
    for (size_t i = 0; i < words->count; i++)
        TRY(terms_add(terms, words->items[i], from->repeats.items[start + i], from->weight.items[start + i],
                      error));
    return ARRAY_PUSH(terms->label_ends, terms->word.count, error);
}

static Status add_label(Gatherer *gatherer, Origin *origin, uint32_t own, uint32_t *copy, Error *error) {
    const Text label = gatherer->columns & READ_LABELS ? strings_at(&origin->own.labels, own) : text_of("");
    const HashProbe probe = text_probe(label);
    *copy = find_text(&gatherer->set.labels, &gatherer->by_content[LABELS], probe, label);
    if (*copy != NO_NUMBER)
        return TRAJDB_OK;
    if (gatherer->columns & READ_TERMS)
        TRY(add_terms(gatherer, origin, own, error));
    TRY(strings_add(&gatherer->set.labels, label, error));
    return number_new_entry(gatherer, LABELS, probe, NO_NUMBER, copy, error);
}

static Status add_place(Gatherer *gatherer, Origin *origin, uint32_t own, uint32_t *copy, Error *error) {
    const double lat = origin->own.places.lat.items[own];
    const double lon = origin->own.places.lon.items[own];
    uint32_t label = 0;
    TRY(copy_entry(gatherer, origin, LABELS, add_label, origin->own.places.label.items[own], &label, error));
    const HashProbe probe = gatherer->merges ? place_probe(lat, lon, label) : (HashProbe){0};
    *copy = find_place(&gatherer->set.places, &gatherer->by_content[PLACES], probe, lat, lon, label);
    if (*copy != NO_NUMBER)
        return TRAJDB_OK;
    TRY(places_add(&gatherer->set.places, lat, lon, label, error));
    return number_new_entry(gatherer, PLACES, probe, NO_NUMBER, copy, error);
}

// ---- Tracks ----

// After a failure the set has none of them.
static Status copy_points(Gatherer *gatherer, Origin *origin, const Track *track, Error *error) {
    TrackSet *set = &gatherer->set;
    const size_t first = set->point_place.count;
    const size_t end = first + track->point_count;
    TRY(ARRAY_RESERVE(set->point_place, end, error));
    for (size_t i = 0; i < track->point_count; i++)
        TRY(copy_entry(gatherer, origin, PLACES, add_place,
                       origin->own.point_place.items[track->first_point + i],
                       &set->point_place.items[first + i], error));
    if (gatherer->columns & READ_TIMES) {
        TRY(ARRAY_RESERVE(set->point_time, end, error));
        memcpy(set->point_time.items + first, origin->own.point_time.items + track->first_point,
               track->point_count * sizeof(int64_t));
        set->point_time.count = end;
    }
    set->point_place.count = end;
    return TRAJDB_OK;
}

// Where a tail may be lost without a trace, the track's row of stat_info has to confirm its length.
static Status require_whole(const Gatherer *gatherer, Text id, uint32_t point_count, Error *error) {
    const Losses *losses = &gatherer->tail_losses;
    bool is_in_doubt = gatherer->manifest->may_lack_tails;
    for (size_t i = 0; i < strings_count(&losses->ids); i++) {
        if (text_equal(strings_at(&losses->ids, i), id))
            return DAMAGED(error, "%s", strings_at(&losses->reasons, i).bytes);
        is_in_doubt |= strings_at(&losses->ids, i).length == 0;
    }
    int64_t listed = point_count;
    if (is_in_doubt)
        TRY(stat_info_points(gatherer->store, id, &listed, error));
    return listed == point_count ? TRAJDB_OK : DAMAGED(error, "its newest points cannot be found");
}

// After a failure, the set may have points of no track.
static Status copy_track(Gatherer *gatherer, size_t number, Error *error) {
    TrackSet *set = &gatherer->set;
    const Text id = strings_at(&gatherer->chunk.own.ids, number);
    const Track *own = &gatherer->chunk.own.tracks.items[number];
    const uint32_t in_tails = gatherer->tails ? strings_find(&gatherer->tails->set.ids, id.bytes) : NO_NUMBER;
    const bool has_tail = gatherer->tails && in_tails != NO_NUMBER;
    // The radius, the stamp and the summary of the whole track are with its last points.
    const TrackSet *holder = has_tail ? &gatherer->tails->set : &gatherer->chunk.own;
    const Track *last = has_tail ? &holder->tracks.items[in_tails] : own;
    const Track track = {set->point_place.count,
                         own->point_count + (has_tail ? last->point_count : 0),
                         (uint32_t)set->summaries.count,
                         last->radius_m,
                         last->stamp,
                         0};
    if (track.point_count > MAX_TRACK_POINTS)
        return DAMAGED(error, "its tail is too long");
    if (gatherer->tails)
        TRY(require_whole(gatherer, id, track.point_count, error));
    if (gatherer->columns & READ_POINTS) {
        TRY(slicer_read_track(&gatherer->slicer, own, gatherer->columns & READ_TIMES, error));
        TRY(copy_points(gatherer, &gatherer->chunk, own, error));
        if (has_tail) {
            TRY(borrow(&gatherer->tail, holder, error));
            TRY(copy_points(gatherer, &gatherer->tail, last, error));
        }
    }
    if ((gatherer->columns & READ_SUMMARIES) && gatherer->chunk.part->version >= 2)
        TRY(ARRAY_PUSH(set->summaries, holder->summaries.items[last->summary], error));
    TRY(strings_add(&set->ids, id, error));
    return ARRAY_PUSH(set->tracks, track, error);
}

static Status lose_if_damaged(const Gatherer *gatherer, Status status, Text id, Error *error) {
    if (status != TRAJDB_BAD_DATABASE || !gatherer->losses)
        return status;
    return losses_add(gatherer->losses, id, error->message, error);
}

static bool is_listed(const StringList *ids, Text id) {
    return !ids || strings_find(ids, id.bytes) != NO_NUMBER;
}

Status gather_count_among(Gatherer *gatherer, const Part *chunk, const StringList *ids, size_t *count,
                          Error *error) {
    *count = 0;
    if (ids && !part_may_hold(chunk, ids))
        return TRAJDB_OK;
    TRY(read_columns(gatherer, chunk, READ_TRACKS, &gatherer->chunk, error));
    // The shorter list is looked up in the longer.
    const StringList *own = &gatherer->chunk.own.ids;
    const bool are_fewer = ids && strings_count(ids) < strings_count(own);
    for (size_t i = 0; i < strings_count(are_fewer ? ids : own); i++)
        *count += is_listed(are_fewer ? own : ids, strings_at(are_fewer ? ids : own, i));
    return TRAJDB_OK;
}

Status gather_chunk(Gatherer *gatherer, const Part *chunk, const StringList *ids, bool but, Error *error) {
    size_t listed = 0;
    const Status counted = gather_count_among(gatherer, chunk, ids, &listed, error);
    if (counted != TRAJDB_OK || (listed == 0 && !but))
        return lose_if_damaged(gatherer, counted, text_of(""), error);
    Origin *origin = &gatherer->chunk;
    origin->damage.status = open_chunk(gatherer, chunk, &origin->damage);
    if (origin->damage.status != TRAJDB_BAD_DATABASE || !gatherer->losses)
        TRY(error_pass_on(&origin->damage, error));
    for (size_t number = 0; number < origin->own.tracks.count; number++) {
        const Text id = strings_at(&origin->own.ids, number);
        if (is_listed(ids, id) == but)
            continue;
        const Status status = origin->damage.status == TRAJDB_OK ? copy_track(gatherer, number, error)
                                                                 : error_pass_on(&origin->damage, error);
        TRY(lose_if_damaged(gatherer, status, id, error));
    }
    return TRAJDB_OK;
}

static Status gather_tails(Gatherer *gatherer, const StringList *ids, Error *error) {
    const Parts *chunks = &gatherer->manifest->parts[PART_TAIL];
    TRY(ALLOCATE(gatherer->tails, 1, error));
    Gatherer *tails = gatherer->tails;
    *tails = (Gatherer){.store = gatherer->store,
                        .manifest = gatherer->manifest,
                        .columns = gatherer->columns,
                        .losses = gatherer->losses ? &gatherer->tail_losses : NULL};
    for (size_t i = 0; i < chunks->count; i++)
        TRY(gather_chunk(tails, &chunks->items[i], ids, false, error));
    // Two tails of one track come with other damage, and stat_info then says whether the later is the right
    // one.
    const Status sorted = tracks_sort_ids(&tails->set, error);
    return lose_if_damaged(tails, sorted, text_of(""), error);
}

uint32_t gather_tail_points(const Gatherer *gatherer, const char *id) {
    const TrackSet *tails = &gatherer->tails->set;
    const uint32_t track = strings_find(&tails->ids, id);
    return track == NO_NUMBER ? 0 : tails->tracks.items[track].point_count;
}

Status gather_stored(Gatherer *gatherer, const StringList *ids, Error *error) {
    cache_trim(gatherer->store);
    TRY(gather_tails(gatherer, ids, error));
    const Parts *settled = &gatherer->manifest->parts[PART_CHUNK];
    const Parts *loose = &gatherer->manifest->parts[PART_LOOSE];
    for (size_t i = 0, j = 0; i < settled->count || j < loose->count;) {
        TRY(monitor_progress(gatherer->store->monitor, "loading", i + j, settled->count + loose->count,
                             error));
        const bool is_loose =
            i == settled->count || (j < loose->count && loose->items[j].id < settled->items[i].id);
        TRY(gather_chunk(gatherer, is_loose ? &loose->items[j++] : &settled->items[i++], ids, false, error));
    }
    return TRAJDB_OK;
}

Status gather_outside_points(Gatherer *gatherer, const TrackSet *from, size_t track, Error *error) {
    Origin *origin = &gatherer->outside;
    TRY(borrow(origin, from, error));
    return copy_points(gatherer, origin, &from->tracks.items[track], error);
}

static void origin_free(Origin *origin) {
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        ARRAY_FREE(origin->copies[kind]);
}

// Frees all but the set, its dictionary numbers and the tails.
static void free_scratch(Gatherer *gatherer) {
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++) {
        hash_index_free(&gatherer->by_content[kind]);
        hash_index_free(&gatherer->by_number[kind]);
        for (size_t i = 0; i < gatherer->dictionary[kind].count; i++)
            origin_free(&gatherer->dictionary[kind].items[i]);
        ARRAY_FREE(gatherer->dictionary[kind]);
    }
    tracks_free(&gatherer->chunk.own);
    slicer_free(&gatherer->slicer);
    origin_free(&gatherer->chunk);
    origin_free(&gatherer->tail);
    origin_free(&gatherer->outside);
    part_codec_free(&gatherer->codec);
    gatherer->codec = (PartCodec){0};
    strings_free(&gatherer->frames);
    ARRAY_FREE(gatherer->label_words);
}

void gather_finish(Gatherer *gatherer) {
    free_scratch(gatherer);
    if (gatherer->tails) {
        free_scratch(gatherer->tails);
        tracks_free(&gatherer->tails->set);
        free(gatherer->tails);
        gatherer->tails = NULL;
    }
    losses_free(&gatherer->tail_losses);
}

void gather_free(Gatherer *gatherer) {
    gather_finish(gatherer);
    tracks_free(&gatherer->set);
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        ARRAY_FREE(gatherer->dictionary_numbers[kind]);
}
