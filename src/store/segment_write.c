#include "store/segment.h"

// In place of a chunk number: several chunks use the place, so it belongs in the dictionary.
#define SHARED (NO_NUMBER - 1)

// Tracks [first, end) of those chosen.
typedef struct Run {
    size_t first, end;
} Run;

typedef struct Writer {
    Pages *pages;
    const TrackSet *set;
    const U32s *chosen;
    ARRAY(Run) chunks;

    // For each of the set's, its number in the segment; NO_NUMBER if no chosen track uses it.
    U32s place_number, label_number, word_number;
    U32s place_chunk;
    size_t shared_places;

    // The columns of the part being written.
    StringList strings;
    Places places;
    Terms terms;
    U32s counts, point_place;
    I64s times;
    F64s radii;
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

static Status find_each_places_chunk(Writer *writer, Error *error) {
    TRY(u32s_fill(&writer->place_chunk, writer->set->places.lat.count, NO_NUMBER, error));
    for (uint32_t chunk = 0; chunk < writer->chunks.count; chunk++) {
        for (size_t i = writer->chunks.items[chunk].first; i < writer->chunks.items[chunk].end; i++) {
            const Track *track = chosen_track(writer, i);
            for (size_t point = track->first_point; point < track->first_point + track->point_count;
                 point++) {
                uint32_t *owner = &writer->place_chunk.items[writer->set->point_place.items[point]];
                *owner = *owner == NO_NUMBER || *owner == chunk ? chunk : SHARED;
            }
        }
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
    for (size_t place = 0; place < writer->place_chunk.count; place++)
        if (writer->place_chunk.items[place] != NO_NUMBER)
            writer->label_number.items[set->places.label.items[place]] = 0;
    for (size_t label = 0; label < writer->label_number.count; label++)
        if (writer->label_number.items[label] != NO_NUMBER)
            for (size_t term = terms_start(&set->terms, label); term < terms_end(&set->terms, label); term++)
                writer->word_number.items[set->terms.word.items[term]] = 0;
    number_marked(&writer->label_number);
    number_marked(&writer->word_number);
    return TRAJDB_OK;
}

static Status write_strings(Writer *writer, ColumnName name, Error *error) {
    TRY(PAGES_WRITE(writer->pages, name, writer->strings.bytes, error));
    strings_free(&writer->strings);
    return TRAJDB_OK;
}

static Status write_numbered_strings(Writer *writer, ColumnName name, const StringList *list,
                                     const U32s *numbers, Error *error) {
    for (size_t i = 0; i < numbers->count; i++)
        if (numbers->items[i] != NO_NUMBER)
            TRY(strings_add(&writer->strings, strings_at(list, i), error));
    return write_strings(writer, name, error);
}

static Status write_terms(Writer *writer, Error *error) {
    const Terms *all = &writer->set->terms;
    for (size_t label = 0; label < writer->label_number.count; label++) {
        if (writer->label_number.items[label] == NO_NUMBER)
            continue;
        TRY(ARRAY_PUSH(writer->counts, (uint32_t)(terms_end(all, label) - terms_start(all, label)), error));
        for (size_t term = terms_start(all, label); term < terms_end(all, label); term++)
            TRY(terms_add(&writer->terms, writer->word_number.items[all->word.items[term]],
                          all->repeats.items[term], all->weight.items[term], error));
    }
    TRY(PAGES_WRITE(writer->pages, COLUMN_TERM_COUNTS, writer->counts, error));
    TRY(PAGES_WRITE(writer->pages, COLUMN_TERM_WORDS, writer->terms.word, error));
    TRY(PAGES_WRITE(writer->pages, COLUMN_TERM_REPEATS, writer->terms.repeats, error));
    TRY(PAGES_WRITE(writer->pages, COLUMN_TERM_WEIGHTS, writer->terms.weight, error));
    terms_free(&writer->terms);
    return TRAJDB_OK;
}

static Status add_place(Writer *writer, size_t place, Error *error) {
    const Places *all = &writer->set->places;
    writer->place_number.items[place] = (uint32_t)(writer->shared_places + writer->places.lat.count);
    return places_add(&writer->places, all->lat.items[place], all->lon.items[place],
                      writer->label_number.items[all->label.items[place]], error);
}

static Status write_places(Writer *writer, Error *error) {
    Places *places = &writer->places;
    TRY(PAGES_WRITE(writer->pages, COLUMN_LATS, places->lat, error));
    TRY(PAGES_WRITE(writer->pages, COLUMN_LONS, places->lon, error));
    TRY(PAGES_WRITE(writer->pages, COLUMN_PLACE_LABELS, places->label, error));
    places->lat.count = places->lon.count = places->label.count = 0;
    return TRAJDB_OK;
}

static Status write_dictionary(Writer *writer, Error *error) {
    const TrackSet *set = writer->set;
    TRY(manifest_add_part(writer->pages->manifest, false, text_of(""), text_of(""), error));
    TRY(write_numbered_strings(writer, COLUMN_WORDS, &set->words, &writer->word_number, error));
    TRY(write_numbered_strings(writer, COLUMN_LABELS, &set->labels, &writer->label_number, error));
    TRY(write_terms(writer, error));
    TRY(u32s_fill(&writer->place_number, set->places.lat.count, NO_NUMBER, error));
    for (size_t place = 0; place < writer->place_chunk.count; place++)
        if (writer->place_chunk.items[place] == SHARED)
            TRY(add_place(writer, place, error));
    writer->shared_places = writer->places.lat.count;
    return write_places(writer, error);
}

static Status add_track(Writer *writer, size_t index, Error *error) {
    const TrackSet *set = writer->set;
    const Track *track = chosen_track(writer, index);
    TRY(strings_add(&writer->strings, chosen_id(writer, index), error));
    TRY(ARRAY_PUSH(writer->counts, track->point_count, error));
    TRY(ARRAY_PUSH(writer->radii, track->radius_m, error));
    for (size_t point = track->first_point; point < track->first_point + track->point_count; point++) {
        const uint32_t place = set->point_place.items[point];
        if (writer->place_number.items[place] == NO_NUMBER)
            TRY(add_place(writer, place, error));
        TRY(ARRAY_PUSH(writer->point_place, writer->place_number.items[place], error));
        TRY(ARRAY_PUSH(writer->times, set->point_time.items[point], error));
    }
    return TRAJDB_OK;
}

static Status write_chunk(Writer *writer, Run run, Error *error) {
    Pages *pages = writer->pages;
    writer->counts.count = writer->radii.count = writer->point_place.count = writer->times.count = 0;
    for (size_t i = run.first; i < run.end; i++)
        TRY(add_track(writer, i, error));
    TRY(manifest_add_part(pages->manifest, true, chosen_id(writer, run.first), chosen_id(writer, run.end - 1),
                          error));
    TRY(write_places(writer, error));
    TRY(write_strings(writer, COLUMN_IDS, error));
    TRY(PAGES_WRITE(pages, COLUMN_LENGTHS, writer->counts, error));
    TRY(PAGES_WRITE(pages, COLUMN_RADII, writer->radii, error));
    TRY(PAGES_WRITE(pages, COLUMN_POINT_PLACES, writer->point_place, error));
    return PAGES_WRITE(pages, COLUMN_TIMES, writer->times, error);
}

static Status write_parts(Writer *writer, Error *error) {
    TRY(cut_chunks(writer, error));
    TRY(find_each_places_chunk(writer, error));
    TRY(number_labels_and_words(writer, error));
    TRY(write_dictionary(writer, error));
    for (size_t chunk = 0; chunk < writer->chunks.count; chunk++) {
        TRY(monitor_progress(writer->pages->store->monitor, "writing", chunk, writer->chunks.count, error));
        TRY(write_chunk(writer, writer->chunks.items[chunk], error));
    }
    return TRAJDB_OK;
}

Status segment_write(Pages *pages, const TrackSet *set, const U32s *chosen, Error *error) {
    Writer writer = {.pages = pages, .set = set, .chosen = chosen};
    const Status status = write_parts(&writer, error);
    ARRAY_FREE(writer.chunks);
    ARRAY_FREE(writer.place_number);
    ARRAY_FREE(writer.label_number);
    ARRAY_FREE(writer.word_number);
    ARRAY_FREE(writer.place_chunk);
    strings_free(&writer.strings);
    places_free(&writer.places);
    terms_free(&writer.terms);
    ARRAY_FREE(writer.counts);
    ARRAY_FREE(writer.point_place);
    ARRAY_FREE(writer.times);
    ARRAY_FREE(writer.radii);
    return status;
}
