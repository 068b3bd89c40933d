#include <math.h>
#include <zstd_errors.h>

#include "base/calendar.h"
#include "store/part_codec.h"

Status part_make_room(TrackSet *set, const Counts *total, unsigned columns, Error *error) {
    const uint64_t *count = total->of;
    if (MAX(MAX(count[WORDS], count[LABELS]), MAX(count[PLACES], count[TRACKS])) > MAX_NUMBERED)
        return FAIL(error, TRAJDB_NO_MEMORY, "past the limit of 2 billion ids, places, labels or words");
    if (columns & READ_TERMS) {
        TRY(strings_resize(&set->words, count[WORDS], count[WORD_BYTES], error));
        TRY(ARRAY_RESIZE(set->terms.label_ends, count[LABELS], error));
        TRY(ARRAY_RESIZE(set->terms.word, count[TERMS], error));
        TRY(ARRAY_RESIZE(set->terms.repeats, count[TERMS], error));
        TRY(ARRAY_RESIZE(set->terms.weight, count[TERMS], error));
    }
    if (columns & READ_LABELS)
        TRY(strings_resize(&set->labels, count[LABELS], count[LABEL_BYTES], error));
    if (columns & READ_POINTS) {
        TRY(ARRAY_RESIZE(set->places.lat, count[PLACES], error));
        TRY(ARRAY_RESIZE(set->places.lon, count[PLACES], error));
        TRY(ARRAY_RESIZE(set->places.label, count[PLACES], error));
        TRY(ARRAY_RESIZE(set->point_place, count[POINTS], error));
    }
    if (columns & READ_TRACKS) {
        TRY(strings_resize(&set->ids, count[TRACKS], count[ID_BYTES], error));
        TRY(ARRAY_RESIZE(set->tracks, count[TRACKS], error));
    }
    return columns & READ_TIMES ? ARRAY_RESIZE(set->point_time, count[POINTS], error) : TRAJDB_OK;
}

typedef struct Decoding {
    PartCodec *codec;
    const Part *part;
    const Frames *frames;
    unsigned columns;
    TrackSet *set;
    const uint64_t *count, *before;  // of each Counted
    uint32_t first_own[ENTRY_KINDS]; // the number that the part's first own entry is to get
} Decoding;

static Status require(const Decoding *decoding, bool holds, const char *what, Error *error) {
    return holds ? TRAJDB_OK
                 : DAMAGED(error, "the %s of part %llu are malformed", what,
                           (unsigned long long)decoding->part->id);
}

static Status decode_column(const Decoding *decoding, ColumnName name, void *values, Error *error) {
    PartCodec *codec = decoding->codec;
    const ValueType type = COLUMNS[name].type;
    size_t first = 0;
    for (ColumnName earlier = 0; earlier < name; earlier++)
        first += COLUMNS[earlier].group & decoding->columns ? column_pages(decoding->part, earlier) : 0;
    for (size_t page = 0; page < column_pages(decoding->part, name); page++) {
        const Text frame = strings_at(decoding->frames, first + page);
        const size_t count = page_values(decoding->part, name, page);
        const size_t bound = page_encoded_bound(type, count);
        TRY(ARRAY_RESERVE(codec->encoded, bound, error));
        const size_t length =
            ZSTD_decompressDCtx(codec->decompressor, codec->encoded.items, bound, frame.bytes, frame.length);
        if (ZSTD_getErrorCode(length) == ZSTD_error_memory_allocation)
            return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for zstd");
        char *destination = (char *)values + page * page_capacity(type) * value_size(type);
        TRY(require(decoding,
                    !ZSTD_isError(length) &&
                        page_decode(type, codec->encoded.items, length, destination, count),
                    "pages", error));
    }
    return TRAJDB_OK;
}

// Each of the `strings` is so many runs of text that end in a NUL.
static Status decode_strings(const Decoding *decoding, ColumnName name, Counted strings, size_t cells,
                             size_t longest, StringList *list, Error *error) {
    size_t at = decoding->before[COLUMNS[name].length];
    const size_t end = at + decoding->count[COLUMNS[name].length];
    TRY(decode_column(decoding, name, list->bytes.items + at, error));
    bool valid = true;
    for (size_t i = 0; valid && i < decoding->count[strings]; i++) {
        const size_t start = at;
        for (size_t cell = 0; valid && cell < cells; cell++) {
            const Text text = {list->bytes.items + at, strnlen(list->bytes.items + at, end - at)};
            at += text.length + 1;
            valid = at <= end && text_valid_length(text) == text.length;
        }
        valid &= at - start >= 2 && at - start - cells <= longest;
        list->ends.items[decoding->before[strings] + i] = at;
    }
    return require(decoding, valid && at == end, "texts", error);
}

// A column of the numbers of entries of this kind.
static Status decode_numbers(const Decoding *decoding, ColumnName name, Counted kind, U32s *all,
                             Error *error) {
    uint32_t *numbers = all->items + decoding->before[COLUMNS[name].length];
    TRY(decode_column(decoding, name, numbers, error));
    const size_t count = decoding->count[COLUMNS[name].length];
    const uint32_t base = decoding->part->base[kind];
    const uint32_t limit = base + (uint32_t)decoding->count[kind];
    const uint32_t shift = decoding->first_own[kind] - base;
    uint32_t past_the_limit = 0;
    for (size_t i = 0; i < count; i++) {
        past_the_limit |= numbers[i] >= limit;
        numbers[i] += numbers[i] >= base ? shift : 0;
    }
    return require(decoding, !past_the_limit, "references", error);
}

static Status decode_terms(const Decoding *decoding, Error *error) {
    Terms *terms = &decoding->set->terms;
    U32s *counts = &decoding->codec->counts;
    const size_t first = decoding->before[TERMS];
    TRY(ARRAY_RESIZE(*counts, decoding->count[LABELS], error));
    TRY(decode_strings(decoding, COLUMN_WORDS, WORDS, 1, SIZE_MAX, &decoding->set->words, error));
    TRY(decode_column(decoding, COLUMN_TERM_COUNTS, counts->items, error));
    TRY(decode_numbers(decoding, COLUMN_TERM_WORDS, WORDS, &terms->word, error));
    TRY(decode_column(decoding, COLUMN_TERM_REPEATS, terms->repeats.items + first, error));
    TRY(decode_column(decoding, COLUMN_TERM_WEIGHTS, terms->weight.items + first, error));
    size_t end = first;
    for (size_t label = 0; label < counts->count; label++)
        terms->label_ends.items[decoding->before[LABELS] + label] = end += counts->items[label];
    bool valid = end == first + decoding->count[TERMS];
    for (size_t i = first; valid && i < end; i++) {
        const double weight = terms->weight.items[i];
        valid = weight >= 0 && weight < 1e18 && (weight > 0 || terms->repeats.items[i] > 0);
    }
    return require(decoding, valid, "terms", error);
}

static Status decode_points(const Decoding *decoding, Error *error) {
    Places *places = &decoding->set->places;
    double *lat = places->lat.items + decoding->before[PLACES];
    double *lon = places->lon.items + decoding->before[PLACES];
    TRY(decode_column(decoding, COLUMN_LATS, lat, error));
    TRY(decode_column(decoding, COLUMN_LONS, lon, error));
    bool valid = true;
    for (size_t i = 0; valid && i < decoding->count[PLACES]; i++)
        valid = fabs(lat[i]) <= 90 && fabs(lon[i]) <= 180;
    TRY(require(decoding, valid, "places", error));
    TRY(decode_numbers(decoding, COLUMN_PLACE_LABELS, LABELS, &places->label, error));
    return decode_numbers(decoding, COLUMN_POINT_PLACES, PLACES, &decoding->set->point_place, error);
}

// They ascend, from the header's first to its last.
static bool ids_are_in_order(const Decoding *decoding) {
    const char *id = decoding->set->ids.bytes.items + decoding->before[ID_BYTES];
    bool ordered = strcmp(id, decoding->part->first_id) == 0;
    for (size_t i = 1; ordered && i < decoding->count[TRACKS]; i++) {
        const char *next = strings_at(&decoding->set->ids, decoding->before[TRACKS] + i).bytes;
        ordered = strcmp(id, next) < 0;
        id = next;
    }
    return ordered && strcmp(id, decoding->part->last_id) == 0;
}

static Status decode_tracks(const Decoding *decoding, Error *error) {
    PartCodec *codec = decoding->codec;
    const size_t count = decoding->count[TRACKS];
    TRY(ARRAY_RESIZE(codec->counts, count, error));
    TRY(ARRAY_RESIZE(codec->radii, count, error));
    TRY(decode_strings(decoding, COLUMN_IDS, TRACKS, 1, MAX_ID_BYTES, &decoding->set->ids, error));
    TRY(decode_column(decoding, COLUMN_LENGTHS, codec->counts.items, error));
    TRY(decode_column(decoding, COLUMN_RADII, codec->radii.items, error));
    size_t points = 0;
    bool valid = count == 0 || ids_are_in_order(decoding);
    for (size_t i = 0; valid && i < count; i++) {
        const Track track = {decoding->before[POINTS] + points, codec->counts.items[i], 0,
                             codec->radii.items[i]};
        valid = track.point_count >= 1 && track.point_count <= MAX_TRACK_POINTS && track.radius_m >= 0 &&
                track.radius_m < 1e7;
        points += track.point_count;
        decoding->set->tracks.items[decoding->before[TRACKS] + i] = track;
    }
    return require(decoding, valid && points == decoding->count[POINTS], "trajectories", error);
}

static Status decode_times(const Decoding *decoding, Error *error) {
    int64_t *times_us = decoding->set->point_time.items + decoding->before[POINTS];
    TRY(decode_column(decoding, COLUMN_TIMES, times_us, error));
    bool valid = true;
    for (size_t i = 0; i < decoding->count[POINTS]; i++)
        valid &= times_us[i] == TRAJDB_NO_TIME || time_in_range(times_us[i]);
    return require(decoding, valid, "times", error);
}

static Status decode(PartCodec *codec, const Part *part, const Frames *frames, unsigned columns,
                     TrackSet *set, const Counts *before, bool keeps_numbers, Error *error) {
    Decoding decoding = {codec, part, frames, columns, set, part->count.of, before->of, {0}};
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        decoding.first_own[kind] = keeps_numbers ? part->base[kind] : (uint32_t)before->of[kind];
    if (!codec->decompressor)
        codec->decompressor = ZSTD_createDCtx();
    if (!codec->decompressor)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for zstd");
    if (columns & READ_TERMS)
        TRY(decode_terms(&decoding, error));
    if (columns & READ_LABELS)
        TRY(decode_strings(&decoding, COLUMN_LABELS, LABELS, 2, MAX_LABEL_BYTES, &set->labels, error));
    if (columns & READ_POINTS)
        TRY(decode_points(&decoding, error));
    if (columns & READ_TRACKS)
        TRY(decode_tracks(&decoding, error));
    return columns & READ_TIMES ? decode_times(&decoding, error) : TRAJDB_OK;
}

Status part_decode(PartCodec *codec, const Part *part, const Frames *frames, unsigned columns, TrackSet *set,
                   const Counts *before, Error *error) {
    return decode(codec, part, frames, columns, set, before, false, error);
}

Status part_decode_alone(PartCodec *codec, const Part *part, const Frames *frames, unsigned columns,
                         TrackSet *set, Error *error) {
    TRY(part_make_room(set, &part->count, columns, error));
    return decode(codec, part, frames, columns, set, &(Counts){{0}}, true, error);
}
