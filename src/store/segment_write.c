#include "store/segment.h"

// In place of a chunk number: several chunks use the place, so it belongs in the dictionary.
#define SHARED (NO_NUMBER - 1)

// Tracks [first, end) of those chosen.
typedef struct Run {
    size_t first, end;
} Run;

// The columns of the part that one thread is encoding.
typedef struct Scribe {
    const struct Writer *writer;
    EncodedPart *part;
    PageEncoder encoder;
    StringList strings;
    Places places;
    Terms terms;
    U32s counts, point_place;
    I64s times;
    F64s radii;
    Error error;
} Scribe;

typedef struct Writer {
    Pages *pages;
    Pool *pool;
    const TrackSet *set;
    const U32s *chosen;
    ARRAY(Run) chunks;

    // For each of the set's, its number in the segment; NO_NUMBER if no chosen track uses it.
    U32s place_number, label_number, word_number;
    U32s shared_places;

    Scribe *scribes;    // for each thread
    EncodedPart *parts; // the dictionary, then the chunks
} Writer;

static const Track *chosen_track(const Writer *writer, size_t index) {
    return &writer->set->tracks.items[writer->chosen->items[index]];
}

static Text chosen_id(const Writer *writer, size_t index) {
    return strings_at(&writer->set->ids, writer->chosen->items[index]);
}

// A chunk's points fill at most one page, unless one track alone has more.
static Status cut_chunks(Writer *writer, Error *error) {
    for (size_t end = 0; end < writer->chosen->count;) {
        const size_t first = end++;
        size_t points = chosen_track(writer, first)->point_count;
        while (end < writer->chosen->count &&
               (points += chosen_track(writer, end)->point_count) <= page_capacity(VALUE_U32))
            end++;
        TRY(ARRAY_PUSH(writer->chunks, ((Run){first, end}), error));
    }
    return TRAJDB_OK;
}

// Until number_shared_places, a place's number is that of its chunk, or SHARED.
static Status find_each_places_chunk(Writer *writer, Error *error) {
    TRY(u32s_fill(&writer->place_number, writer->set->places.lat.count, NO_NUMBER, error));
    for (uint32_t chunk = 0; chunk < writer->chunks.count; chunk++) {
        for (size_t i = writer->chunks.items[chunk].first; i < writer->chunks.items[chunk].end; i++) {
            const Track *track = chosen_track(writer, i);
            for (size_t point = track->first_point; point < track->first_point + track->point_count;
                 point++) {
                uint32_t *owner = &writer->place_number.items[writer->set->point_place.items[point]];
                *owner = *owner == NO_NUMBER || *owner == chunk ? chunk : SHARED;
            }
        }
    }
    return TRAJDB_OK;
}

// Each other place is numbered by the one chunk that uses it.
static Status number_shared_places(Writer *writer, Error *error) {
    for (uint32_t place = 0; place < writer->place_number.count; place++) {
        const bool is_shared = writer->place_number.items[place] == SHARED;
        writer->place_number.items[place] = is_shared ? (uint32_t)writer->shared_places.count : NO_NUMBER;
        if (is_shared)
            TRY(ARRAY_PUSH(writer->shared_places, place, error));
    }
    return TRAJDB_OK;
}

// Numbers the entries that are marked, keeping their order.
static void number_marked(U32s *numbers) {
    uint32_t next = 0;
    for (size_t i = 0; i < numbers->count; i++)
        if (numbers->items[i] != NO_NUMBER)
            numbers->items[i] = next++;
}

static Status number_labels_and_words(Writer *writer, Error *error) {
    const TrackSet *set = writer->set;
    TRY(u32s_fill(&writer->label_number, strings_count(&set->labels), NO_NUMBER, error));
    TRY(u32s_fill(&writer->word_number, strings_count(&set->words), NO_NUMBER, error));
    for (size_t place = 0; place < writer->place_number.count; place++)
        if (writer->place_number.items[place] != NO_NUMBER)
            writer->label_number.items[set->places.label.items[place]] = 0;
    for (size_t label = 0; label < writer->label_number.count; label++)
        if (writer->label_number.items[label] != NO_NUMBER)
            for (size_t term = terms_start(&set->terms, label); term < terms_end(&set->terms, label); term++)
                writer->word_number.items[set->terms.word.items[term]] = 0;
    number_marked(&writer->label_number);
    number_marked(&writer->word_number);
    return TRAJDB_OK;
}

// ---- Encoding, a part to a thread ----

#define ENCODE(scribe, name, array, error)                                                                   \
    pages_encode(&(scribe)->encoder, (scribe)->part, name, (array).items, (array).count, error)

static Status encode_strings(Scribe *scribe, ColumnName name, Error *error) {
    TRY(ENCODE(scribe, name, scribe->strings.bytes, error));
    strings_free(&scribe->strings);
    return TRAJDB_OK;
}

static Status encode_numbered_strings(Scribe *scribe, ColumnName name, const StringList *list,
                                      const U32s *numbers, Error *error) {
    for (size_t i = 0; i < numbers->count; i++)
        if (numbers->items[i] != NO_NUMBER)
            TRY(strings_add(&scribe->strings, strings_at(list, i), error));
    return encode_strings(scribe, name, error);
}

static Status encode_terms(Scribe *scribe, Error *error) {
    const Writer *writer = scribe->writer;
    const Terms *all = &writer->set->terms;
    for (size_t label = 0; label < writer->label_number.count; label++) {
        if (writer->label_number.items[label] == NO_NUMBER)
            continue;
        TRY(ARRAY_PUSH(scribe->counts, (uint32_t)(terms_end(all, label) - terms_start(all, label)), error));
        for (size_t term = terms_start(all, label); term < terms_end(all, label); term++)
            TRY(terms_add(&scribe->terms, writer->word_number.items[all->word.items[term]],
                          all->repeats.items[term], all->weight.items[term], error));
    }
    TRY(ENCODE(scribe, COLUMN_TERM_COUNTS, scribe->counts, error));
    TRY(ENCODE(scribe, COLUMN_TERM_WORDS, scribe->terms.word, error));
    TRY(ENCODE(scribe, COLUMN_TERM_REPEATS, scribe->terms.repeats, error));
    TRY(ENCODE(scribe, COLUMN_TERM_WEIGHTS, scribe->terms.weight, error));
    terms_free(&scribe->terms);
    return TRAJDB_OK;
}

static Status add_place(Scribe *scribe, size_t place, Error *error) {
    const Places *all = &scribe->writer->set->places;
    return places_add(&scribe->places, all->lat.items[place], all->lon.items[place],
                      scribe->writer->label_number.items[all->label.items[place]], error);
}

static Status encode_places(Scribe *scribe, Error *error) {
    TRY(ENCODE(scribe, COLUMN_LATS, scribe->places.lat, error));
    TRY(ENCODE(scribe, COLUMN_LONS, scribe->places.lon, error));
    return ENCODE(scribe, COLUMN_PLACE_LABELS, scribe->places.label, error);
}

static Status encode_dictionary(Scribe *scribe, Error *error) {
    const Writer *writer = scribe->writer;
    TRY(encode_numbered_strings(scribe, COLUMN_WORDS, &writer->set->words, &writer->word_number, error));
    TRY(encode_numbered_strings(scribe, COLUMN_LABELS, &writer->set->labels, &writer->label_number, error));
    TRY(encode_terms(scribe, error));
    for (size_t i = 0; i < writer->shared_places.count; i++)
        TRY(add_place(scribe, writer->shared_places.items[i], error));
    return encode_places(scribe, error);
}

static Status add_track(Scribe *scribe, size_t index, Error *error) {
    const Writer *writer = scribe->writer;
    const Track *track = chosen_track(writer, index);
    const size_t first = scribe->times.count;
    const size_t end = first + track->point_count;
    TRY(strings_add(&scribe->strings, chosen_id(writer, index), error));
    TRY(ARRAY_PUSH(scribe->counts, track->point_count, error));
    TRY(ARRAY_PUSH(scribe->radii, track->radius_m, error));
    TRY(ARRAY_RESIZE(scribe->times, end, error));
    TRY(ARRAY_RESIZE(scribe->point_place, end, error));
    memcpy(scribe->times.items + first, writer->set->point_time.items + track->first_point,
           track->point_count * sizeof(int64_t));
    const uint32_t *places = writer->set->point_place.items + track->first_point;
    for (size_t i = 0; i < track->point_count; i++) {
        uint32_t *number = &writer->place_number.items[places[i]];
        if (*number == NO_NUMBER) {
            *number = (uint32_t)(writer->shared_places.count + scribe->places.lat.count);
            TRY(add_place(scribe, places[i], error));
        }
        scribe->point_place.items[first + i] = *number;
    }
    return TRAJDB_OK;
}

static Status encode_chunk(Scribe *scribe, Run run, Error *error) {
    for (size_t i = run.first; i < run.end; i++)
        TRY(add_track(scribe, i, error));
    TRY(encode_places(scribe, error));
    TRY(encode_strings(scribe, COLUMN_IDS, error));
    TRY(ENCODE(scribe, COLUMN_LENGTHS, scribe->counts, error));
    TRY(ENCODE(scribe, COLUMN_RADII, scribe->radii, error));
    TRY(ENCODE(scribe, COLUMN_POINT_PLACES, scribe->point_place, error));
    return ENCODE(scribe, COLUMN_TIMES, scribe->times, error);
}

// A failure stays in the scribe's error.
static void encode_parts(void *context, size_t first, size_t end, unsigned worker) {
    const Writer *writer = context;
    Scribe *scribe = &writer->scribes[worker];
    scribe->writer = writer;
    for (size_t part = first; part < end && scribe->error.status == TRAJDB_OK; part++) {
        scribe->part = &writer->parts[part];
        scribe->places.lat.count = scribe->places.lon.count = scribe->places.label.count = 0;
        scribe->counts.count = scribe->radii.count = scribe->point_place.count = scribe->times.count = 0;
        scribe->error.status = part == 0
                                   ? encode_dictionary(scribe, &scribe->error)
                                   : encode_chunk(scribe, writer->chunks.items[part - 1], &scribe->error);
    }
}

static void scribe_free(Scribe *scribe) {
    page_encoder_free(&scribe->encoder);
    strings_free(&scribe->strings);
    places_free(&scribe->places);
    terms_free(&scribe->terms);
    ARRAY_FREE(scribe->counts);
    ARRAY_FREE(scribe->point_place);
    ARRAY_FREE(scribe->times);
    ARRAY_FREE(scribe->radii);
}

// ---- Writing ----

// Only this thread may use the connection, so it writes the rows of stat_info while the others begin.
static Status encode_beside_stat_info(Writer *writer, Error *error) {
    Error stopped;
    pool_start(writer->pool, writer->chunks.count + 1, 1, encode_parts, writer);
    const Status written = stat_info_write(writer->pages->store, writer->set, writer->chosen, error);
    const Status encoded = pool_finish(writer->pool, written == TRAJDB_OK ? error : &stopped);
    TRY(written);
    TRY(encoded);
    for (size_t i = 0; i < pool_threads(writer->pool); i++) {
        if (writer->scribes[i].error.status != TRAJDB_OK) {
            *error = writer->scribes[i].error;
            return error->status;
        }
    }
    return TRAJDB_OK;
}

static Status write_parts(Writer *writer, Error *error) {
    Pages *pages = writer->pages;
    TRY(monitor_progress(pages->store->monitor, "writing", 0, 0, error));
    TRY(cut_chunks(writer, error));
    TRY(find_each_places_chunk(writer, error));
    TRY(number_labels_and_words(writer, error));
    TRY(number_shared_places(writer, error));
    TRY(ALLOCATE(writer->scribes, pool_threads(writer->pool), error));
    TRY(ALLOCATE(writer->parts, writer->chunks.count + 1, error));
    TRY(encode_beside_stat_info(writer, error));
    TRY(manifest_add_part(pages->manifest, false, text_of(""), text_of(""), error));
    TRY(pages_write(pages, writer->parts, error));
    for (size_t chunk = 0; chunk < writer->chunks.count; chunk++) {
        const Run run = writer->chunks.items[chunk];
        TRY(manifest_add_part(pages->manifest, true, chosen_id(writer, run.first),
                              chosen_id(writer, run.end - 1), error));
        TRY(pages_write(pages, &writer->parts[chunk + 1], error));
    }
    return TRAJDB_OK;
}

Status segment_write(Pages *pages, const TrackSet *set, const U32s *chosen, Pool *pool, Error *error) {
    Writer writer = {.pages = pages, .pool = pool, .set = set, .chosen = chosen};
    const Status status = write_parts(&writer, error);
    for (size_t i = 0; writer.scribes && i < pool_threads(pool); i++)
        scribe_free(&writer.scribes[i]);
    for (size_t i = 0; writer.parts && i <= writer.chunks.count; i++)
        encoded_part_free(&writer.parts[i]);
    free(writer.scribes);
    free(writer.parts);
    ARRAY_FREE(writer.chunks);
    ARRAY_FREE(writer.place_number);
    ARRAY_FREE(writer.label_number);
    ARRAY_FREE(writer.word_number);
    ARRAY_FREE(writer.shared_places);
    return status;
}
