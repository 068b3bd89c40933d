#include <math.h>

#include "base/calendar.h"
#include "store/segment.h"

typedef struct Reader {
    Pages *pages;
    unsigned parts;
    TrackSet *set;
    size_t point_count, label_count; // so far, whether or not their columns are read

    // The dictionary in force, and where its labels and places start in the set.
    const Part *dictionary;
    bool dictionary_read;
    size_t first_label, first_shared_place;

    U32s counts;
    F64s radii;
    StringList chunk_ids;
} Reader;

static Status require(const Reader *reader, bool holds, const char *otherwise, Error *error) {
    return holds ? TRAJDB_OK : DAMAGED(reader->pages->store, otherwise, error);
}

static size_t count_of(const Part *part, ColumnName name) {
    return part->columns[name].value_count;
}

// Appends a column of NUL-terminated strings.
static Status read_strings(Reader *reader, const Part *part, ColumnName name, StringList *list,
                           Error *error) {
    const size_t first = strings_count(list);
    TRY(PAGES_READ(reader->pages, part, name, list->bytes, error));
    TRY(strings_scan_new_bytes(list, error));
    bool valid = list->bytes.count == 0 || list->bytes.items[list->bytes.count - 1] == '\0';
    for (size_t i = first; i < strings_count(list); i++)
        valid &= text_valid_length(strings_at(list, i)) == strings_at(list, i).length;
    return require(reader, valid && strings_count(list) < NO_NUMBER, "a column of text is malformed", error);
}

// Turns the numbers from `first` on, which must be below `limit`, into numbers of the whole set.
static Status rebase(const Reader *reader, U32s *numbers, size_t first, size_t limit, size_t base,
                     Error *error) {
    bool valid = base + limit < NO_NUMBER;
    for (size_t i = first; i < numbers->count; i++) {
        valid &= numbers->items[i] < limit;
        numbers->items[i] += (uint32_t)base;
    }
    return require(reader, valid, "a label or word number is out of range", error);
}

static Status read_places(Reader *reader, const Part *part, Error *error) {
    Places *places = &reader->set->places;
    const size_t first = places->lat.count;
    TRY(PAGES_READ(reader->pages, part, COLUMN_LATS, places->lat, error));
    TRY(PAGES_READ(reader->pages, part, COLUMN_LONS, places->lon, error));
    TRY(PAGES_READ(reader->pages, part, COLUMN_PLACE_LABELS, places->label, error));
    const size_t count = places->lat.count;
    bool valid = places->lon.count == count && places->label.count == count && count < NO_NUMBER;
    for (size_t i = first; valid && i < count; i++)
        valid = fabs(places->lat.items[i]) <= 90 && fabs(places->lon.items[i]) <= 180;
    TRY(require(reader, valid, "its places are malformed", error));
    return rebase(reader, &places->label, first, count_of(reader->dictionary, COLUMN_TERM_COUNTS),
                  reader->first_label, error);
}

static Status read_labels(Reader *reader, Error *error) {
    StringList *labels = &reader->set->labels;
    const size_t first = reader->first_label;
    TRY(read_strings(reader, reader->dictionary, COLUMN_LABELS, labels, error));
    const size_t cells = strings_count(labels) - first;
    TRY(require(reader, cells == 2 * (reader->label_count - first), "its labels are miscounted", error));
    // A label is two strings in the file and one in the set.
    for (size_t i = 0; i < cells / 2; i++)
        labels->ends.items[first + i] = labels->ends.items[first + 2 * i + 1];
    labels->ends.count = reader->label_count;
    return TRAJDB_OK;
}

static bool terms_are_valid(const Terms *terms, size_t start, size_t end) {
    bool valid = end <= terms->word.count;
    for (size_t i = start; valid && i < end; i++) {
        const double weight = terms->weight.items[i];
        valid = (i == start || terms->word.items[i - 1] < terms->word.items[i]) && weight >= 0 &&
                weight < 1e18 && (weight > 0 || terms->repeats.items[i] > 0);
    }
    return valid;
}

static Status read_terms(Reader *reader, Error *error) {
    const Part *part = reader->dictionary;
    StringList *words = &reader->set->words;
    Terms *terms = &reader->set->terms;
    const size_t first_word = strings_count(words);
    const size_t first_term = terms->word.count;
    reader->counts.count = 0;
    TRY(read_strings(reader, part, COLUMN_WORDS, words, error));
    TRY(PAGES_READ(reader->pages, part, COLUMN_TERM_COUNTS, reader->counts, error));
    TRY(PAGES_READ(reader->pages, part, COLUMN_TERM_WORDS, terms->word, error));
    TRY(PAGES_READ(reader->pages, part, COLUMN_TERM_REPEATS, terms->repeats, error));
    TRY(PAGES_READ(reader->pages, part, COLUMN_TERM_WEIGHTS, terms->weight, error));

    bool valid = terms->repeats.count == terms->word.count && terms->weight.count == terms->word.count;
    for (size_t i = first_word + 1; valid && i < strings_count(words); i++)
        valid = strcmp(strings_at(words, i - 1).bytes, strings_at(words, i).bytes) < 0;
    size_t end = first_term;
    for (size_t label = 0; valid && label < reader->counts.count; label++) {
        const size_t start = end;
        end += reader->counts.items[label];
        valid = terms_are_valid(terms, start, end);
        TRY(ARRAY_PUSH(terms->label_ends, end, error));
    }
    TRY(require(reader, valid && end == terms->word.count, "its words are malformed", error));
    return rebase(reader, &terms->word, first_term, strings_count(words) - first_word, first_word, error);
}

static Status read_dictionary(Reader *reader, Error *error) {
    reader->dictionary_read = true;
    reader->first_label = reader->label_count;
    reader->label_count += count_of(reader->dictionary, COLUMN_TERM_COUNTS);
    reader->first_shared_place = reader->set->places.lat.count;
    if (reader->parts & READ_LABELS)
        TRY(read_labels(reader, error));
    if (reader->parts & READ_TERMS)
        TRY(read_terms(reader, error));
    return read_places(reader, reader->dictionary, error);
}

static Status read_directory(Reader *reader, const Part *chunk, Error *error) {
    TrackSet *set = reader->set;
    const size_t first_point = reader->point_count;
    reader->counts.count = reader->radii.count = 0;
    TRY(read_strings(reader, chunk, COLUMN_IDS, &set->ids, error));
    TRY(PAGES_READ(reader->pages, chunk, COLUMN_LENGTHS, reader->counts, error));
    TRY(PAGES_READ(reader->pages, chunk, COLUMN_RADII, reader->radii, error));
    const size_t count = reader->counts.count;
    bool valid = reader->radii.count == count && strings_count(&set->ids) == set->tracks.count + count;
    for (size_t i = 0; valid && i < count; i++) {
        const Track track = {reader->point_count, reader->counts.items[i], reader->radii.items[i]};
        valid = track.point_count >= 1 && track.point_count <= MAX_TRACK_POINTS && track.radius_m >= 0 &&
                track.radius_m < 1e7;
        reader->point_count += track.point_count;
        TRY(ARRAY_PUSH(set->tracks, track, error));
    }
    const size_t points = reader->point_count - first_point;
    valid &= count_of(chunk, COLUMN_POINT_PLACES) == points && count_of(chunk, COLUMN_TIMES) == points;
    return require(reader, valid, "a list of trajectories is malformed", error);
}

// A chunk numbers its dictionary's places first and its own after them.
static Status read_point_places(Reader *reader, const Part *chunk, Error *error) {
    TrackSet *set = reader->set;
    const size_t first_point = set->point_place.count;
    const size_t first_own_place = set->places.lat.count;
    TRY(read_places(reader, chunk, error));
    TRY(PAGES_READ(reader->pages, chunk, COLUMN_POINT_PLACES, set->point_place, error));
    const size_t shared = count_of(reader->dictionary, COLUMN_LATS);
    const size_t limit = shared + count_of(chunk, COLUMN_LATS);
    bool valid = true;
    for (size_t i = first_point; i < set->point_place.count; i++) {
        uint32_t *place = &set->point_place.items[i];
        valid &= *place < limit;
        *place += (uint32_t)(*place < shared ? reader->first_shared_place : first_own_place - shared);
    }
    return require(reader, valid, "a place number is out of range", error);
}

static Status read_times(Reader *reader, const Part *chunk, Error *error) {
    I64s *times = &reader->set->point_time;
    const size_t first = times->count;
    TRY(PAGES_READ(reader->pages, chunk, COLUMN_TIMES, *times, error));
    bool valid = true;
    for (size_t i = first; i < times->count; i++)
        valid &= times->items[i] == TRAJDB_NO_TIME || time_in_range(times->items[i]);
    return require(reader, valid, "a time is out of range", error);
}

static Status read_chunk(Reader *reader, const Part *chunk, Error *error) {
    TRY(read_directory(reader, chunk, error));
    if (!(reader->parts & READ_POINTS))
        return TRAJDB_OK;
    if (!reader->dictionary_read)
        TRY(read_dictionary(reader, error));
    TRY(read_point_places(reader, chunk, error));
    return reader->parts & READ_TIMES ? read_times(reader, chunk, error) : TRAJDB_OK;
}

static Status chunk_has_any(Reader *reader, size_t number, const StringList *ids, bool *has, Error *error) {
    const Manifest *manifest = reader->pages->manifest;
    const size_t next = strings_lower_bound(ids, strings_at(&manifest->id_ranges, 2 * number).bytes);
    *has = false;
    if (next == strings_count(ids) ||
        strcmp(strings_at(ids, next).bytes, strings_at(&manifest->id_ranges, 2 * number + 1).bytes) > 0)
        return TRAJDB_OK;
    strings_free(&reader->chunk_ids);
    TRY(read_strings(reader, &manifest->parts.items[number], COLUMN_IDS, &reader->chunk_ids, error));
    for (size_t i = 0; i < strings_count(&reader->chunk_ids) && !*has; i++)
        *has = strings_find(ids, strings_at(&reader->chunk_ids, i).bytes) != NO_NUMBER;
    return TRAJDB_OK;
}

static Status read_parts(Reader *reader, const StringList *only_ids, Error *error) {
    Store *store = reader->pages->store;
    const Manifest *manifest = reader->pages->manifest;
    for (size_t number = 0; number < manifest->parts.count; number++) {
        TRY(monitor_progress(store->monitor, "loading", number, manifest->parts.count, error));
        const Part *part = &manifest->parts.items[number];
        if (!part->is_chunk) {
            reader->dictionary = part;
            reader->dictionary_read = false;
            continue;
        }
        bool wanted = true;
        if (only_ids)
            TRY(chunk_has_any(reader, number, only_ids, &wanted, error));
        if (wanted)
            TRY(read_chunk(reader, part, error));
    }
    const Status sorted = tracks_sort(reader->set, error);
    TRY(require(reader, sorted != TRAJDB_BAD_DATABASE, "two trajectories have the same id", error));
    return sorted;
}

Status segments_read(Pages *pages, unsigned parts, const StringList *only_ids, TrackSet *set, Error *error) {
    Reader reader = {.pages = pages, .parts = parts, .set = set, .dictionary = pages->manifest->parts.items};
    const Status status = read_parts(&reader, only_ids, error);
    ARRAY_FREE(reader.counts);
    ARRAY_FREE(reader.radii);
    strings_free(&reader.chunk_ids);
    return status;
}
