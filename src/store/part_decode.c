#include <math.h>
#include <zstd_errors.h>

#include "base/calendar.h"
#include "store/part_codec.h"
#include "store/summary_codec.h"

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
    if ((columns & READ_SUMMARIES) && count[SUMMARY_BYTES] > 0)
        TRY(ARRAY_RESIZE(set->summaries, count[TRACKS], error));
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

// Takes the first frame off a page.
static Status take_frame(const Decoding *decoding, Text *page, Text *frame, Error *error) {
    const size_t length = ZSTD_findFrameCompressedSize(page->bytes, page->length);
    TRY(require(decoding, !ZSTD_isError(length), "pages", error));
    *frame = (Text){page->bytes, length};
    *page = (Text){page->bytes + length, page->length - length};
    return TRAJDB_OK;
}

static size_t slice_values(const Extent *extent, size_t slice) {
    return MIN(extent->values - slice * extent->slice_values, extent->slice_values);
}

// `values` is where the column's first value goes.
static Status decode_frame(const Decoding *decoding, ColumnName name, Text frame, size_t slice, void *values,
                           Error *error) {
    PartCodec *codec = decoding->codec;
    const ValueType type = COLUMNS[name].type;
    const Extent *extent = &decoding->part->columns[name];
    const size_t count = slice_values(extent, slice);
    const size_t bound = page_encoded_bound(type, count);
    if (!codec->decompressor)
        codec->decompressor = ZSTD_createDCtx();
    TRY(ARRAY_RESERVE(codec->encoded, bound, error));
    const size_t length = codec->decompressor ? ZSTD_decompressDCtx(codec->decompressor, codec->encoded.items,
                                                                    bound, frame.bytes, frame.length)
                                              : 0;
    if (!codec->decompressor || ZSTD_getErrorCode(length) == ZSTD_error_memory_allocation)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for zstd");
    char *destination = (char *)values + slice * extent->slice_values * value_size(type);
    return require(decoding,
                   !ZSTD_isError(length) &&
                       page_decode(type, codec->encoded.items, length, destination, count),
                   "pages", error);
}

static Status decode_column(const Decoding *decoding, ColumnName name, void *values, Error *error) {
    const Part *part = decoding->part;
    size_t first = 0;
    for (ColumnName earlier = 0; earlier < name; earlier++)
        first += COLUMNS[earlier].group & decoding->columns ? column_pages(part, earlier) : 0;
    for (size_t page = 0, slice = 0; page < column_pages(part, name); page++) {
        Text rest = strings_at(decoding->frames, first + page);
        for (size_t left = divide_up(page_values(part, name, page), part->columns[name].slice_values);
             left > 0; left--) {
            Text frame;
            TRY(take_frame(decoding, &rest, &frame, error));
            TRY(decode_frame(decoding, name, frame, slice++, values, error));
        }
    }
    return TRAJDB_OK;
}

// Each of the `strings` is so many runs of text that end in a NUL.
static Status decode_strings(const Decoding *decoding, ColumnName name, Counted strings, size_t cells,
                             size_t longest, StringList *list, Error *error) {
    size_t at = decoding->before[COLUMNS[name].length];
    const size_t end = at + decoding->count[COLUMNS[name].length];
    TRY(decode_column(decoding, name, list->bytes.items + at, error));
    unsigned char all_bits = 0;
    for (const char *byte = list->bytes.items + at; byte < list->bytes.items + end; byte++)
        all_bits |= (unsigned char)*byte;
    const bool is_ascii = all_bits < 0x80;
    bool valid = true;
    for (size_t i = 0; valid && i < decoding->count[strings]; i++) {
        const size_t start = at;
        for (size_t cell = 0; valid && cell < cells; cell++) {
            const Text text = {list->bytes.items + at, strnlen(list->bytes.items + at, end - at)};
            at += text.length + 1;
            valid = at <= end && (is_ascii || text_valid_length(text) == text.length);
        }
        valid &= at - start >= 2 && at - start - cells <= longest;
        list->ends.items[decoding->before[strings] + i] = at;
    }
    return require(decoding, valid && at == end, "texts", error);
}

// Checks references to entries of this kind, and gives them the set's numbers.
static Status renumber(const Decoding *decoding, Counted kind, uint32_t *numbers, size_t count,
                       Error *error) {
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
    TRY(decode_column(decoding, COLUMN_TERM_WORDS, terms->word.items + first, error));
    TRY(renumber(decoding, WORDS, terms->word.items + first, decoding->count[TERMS], error));
    TRY(decode_column(decoding, COLUMN_TERM_REPEATS, terms->repeats.items + first, error));
    TRY(decode_column(decoding, COLUMN_TERM_WEIGHTS, terms->weight.items + first, error));
    size_t end = first;
    for (size_t label = 0; label < counts->count; label++)
        terms->label_ends.items[decoding->before[LABELS] + label] = end += counts->items[label];
    bool valid = end == first + decoding->count[TERMS];
    const double *weights = terms->weight.items + first;
    const uint32_t *repeats = terms->repeats.items + first;
    // Few terms have a written weight, and a quick look shows that.
    uint64_t weight_bits = 0;
    uint32_t all_repeat = 1;
    for (size_t i = 0, count = decoding->count[TERMS]; i < count; i++) {
        weight_bits |= bits_of(weights[i]);
        all_repeat &= repeats[i] > 0;
    }
    for (size_t i = 0; (weight_bits != 0 || !all_repeat) && i < decoding->count[TERMS]; i++)
        valid &= weights[i] >= 0 && weights[i] < 1e18 && (weights[i] > 0 || repeats[i] > 0);
    return require(decoding, valid, "terms", error);
}

// ---- The sliced columns ----

static void *first_value_of(const Decoding *decoding, ColumnName name) {
    TrackSet *set = decoding->set;
    const size_t before = decoding->before[COLUMNS[name].length];
    if (name == COLUMN_LATS || name == COLUMN_LONS)
        return (name == COLUMN_LATS ? set->places.lat.items : set->places.lon.items) + before;
    if (name == COLUMN_TIMES)
        return set->point_time.items + before;
    return (name == COLUMN_PLACE_LABELS ? set->places.label.items : set->point_place.items) + before;
}

static Status finish_values(const Decoding *decoding, ColumnName name, size_t first, size_t count,
                            Error *error) {
    void *values = (char *)first_value_of(decoding, name) + first * value_size(COLUMNS[name].type);
    bool valid = true;
    if (name == COLUMN_TIMES) {
        for (const int64_t *time_us = values; count > 0; count--, time_us++)
            valid &= *time_us == TRAJDB_NO_TIME || time_in_range(*time_us);
        return require(decoding, valid, "times", error);
    }
    if (name == COLUMN_LATS || name == COLUMN_LONS) {
        const double most = name == COLUMN_LATS ? 90 : 180;
        for (const double *degrees = values; count > 0; count--, degrees++)
            valid &= fabs(*degrees) <= most;
        return require(decoding, valid, "places", error);
    }
    return renumber(decoding, name == COLUMN_PLACE_LABELS ? LABELS : PLACES, values, count, error);
}

// ---- Tracks ----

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
        const Track track = {decoding->before[POINTS] + points,
                             codec->counts.items[i],
                             (uint32_t)(decoding->before[TRACKS] + i),
                             codec->radii.items[i],
                             0,
                             0};
        valid = track.point_count >= 1 && track.point_count <= MAX_TRACK_POINTS && track.radius_m >= 0 &&
                track.radius_m < 1e7;
        points += track.point_count;
        decoding->set->tracks.items[decoding->before[TRACKS] + i] = track;
    }
    return require(decoding, valid && points == decoding->count[POINTS], "trajectories", error);
}

// After decode_tracks.
static Status decode_stamps(const Decoding *decoding, Error *error) {
    I64s *stamps = &decoding->codec->wide;
    TRY(ARRAY_RESIZE(*stamps, decoding->part->columns[COLUMN_STAMPS].values, error));
    TRY(decode_column(decoding, COLUMN_STAMPS, stamps->items, error));
    for (size_t i = 0; i < stamps->count; i++)
        decoding->set->tracks.items[decoding->before[TRACKS] + i].stamp = (uint64_t)stamps->items[i];
    return TRAJDB_OK;
}

// After decode_tracks. A tail's summary is that of its whole track.
static Status decode_summaries(const Decoding *decoding, Error *error) {
    PartCodec *codec = decoding->codec;
    const size_t count = decoding->count[TRACKS];
    const Track *tracks = decoding->set->tracks.items + decoding->before[TRACKS];
    Summary *summaries = decoding->set->summaries.items + decoding->before[TRACKS];
    TRY(ARRAY_RESIZE(codec->summaries, decoding->count[SUMMARY_BYTES], error));
    TRY(ARRAY_RESIZE(codec->wide, 2 * count, error));
    TRY(decode_column(decoding, COLUMN_SUMMARIES, codec->summaries.items, error));
    TRY(decode_column(decoding, COLUMN_FIRST_TIMES, codec->wide.items, error));
    TRY(decode_column(decoding, COLUMN_LAST_TIMES, codec->wide.items + count, error));
    bool valid = summaries_decode((Text){codec->summaries.items, codec->summaries.count}, tracks,
                                  decoding->part->kind == PART_TAIL, summaries, count);
    for (size_t i = 0; valid && i < count; i++) {
        Summary *summary = &summaries[i];
        summary->span = (TimeSpan){codec->wide.items[i], codec->wide.items[count + i]};
        valid = span_is_valid(summary->span);
    }
    return require(decoding, valid, "summaries", error);
}

// ---- Parts ----

static Decoding decoding_of(PartCodec *codec, const Part *part, const Frames *frames, unsigned columns,
                            TrackSet *set, const Counts *before) {
    static const Counts NOTHING = {{0}};
    Decoding decoding = {codec, part, frames, columns, set, part->count.of, (before ? before : &NOTHING)->of,
                         {0}};
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        decoding.first_own[kind] = before ? (uint32_t)before->of[kind] : part->base[kind];
    return decoding;
}

// Without `before`, the set has this part alone, and keeps the numbers of the file.
Status part_decode(PartCodec *codec, const Part *part, const Frames *frames, unsigned columns, TrackSet *set,
                   const Counts *before, Error *error) {
    const Decoding decoding = decoding_of(codec, part, frames, columns, set, before);
    if (columns & READ_TERMS)
        TRY(decode_terms(&decoding, error));
    if (columns & READ_LABELS)
        TRY(decode_strings(&decoding, COLUMN_LABELS, LABELS, 2, MAX_LABEL_BYTES, &set->labels, error));
    if (columns & READ_TRACKS)
        TRY(decode_tracks(&decoding, error));
    if (columns & COLUMNS[COLUMN_STAMPS].group)
        TRY(decode_stamps(&decoding, error));
    if ((columns & READ_SUMMARIES) && part->count.of[SUMMARY_BYTES] > 0)
        TRY(decode_summaries(&decoding, error));
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        if (!COLUMNS[name].is_sliced || !(columns & COLUMNS[name].group))
            continue;
        TRY(decode_column(&decoding, name, first_value_of(&decoding, name), error));
        TRY(finish_values(&decoding, name, 0, part->columns[name].values, error));
    }
    return TRAJDB_OK;
}

Status part_decode_alone(PartCodec *codec, const Part *part, const Frames *frames, unsigned columns,
                         TrackSet *set, Error *error) {
    TRY(part_make_room(set, &part->count, columns, error));
    return part_decode(codec, part, frames, columns, set, NULL, error);
}

Status part_decode_slice(PartCodec *codec, const Part *part, ColumnName name, Text page, size_t slice,
                         TrackSet *set, Error *error) {
    const Decoding decoding = decoding_of(codec, part, NULL, 0, set, NULL);
    const Extent *extent = &part->columns[name];
    Text frame = {0};
    for (size_t i = 0; i <= slice % (extent->page_values / extent->slice_values); i++)
        TRY(take_frame(&decoding, &page, &frame, error));
    TRY(decode_frame(&decoding, name, frame, slice, first_value_of(&decoding, name), error));
    return finish_values(&decoding, name, slice * extent->slice_values, slice_values(extent, slice), error);
}

Status part_decode_ledger(PartCodec *codec, const Part *part, const Frames *frames, Vocabulary *ledger,
                          Error *error) {
    const Decoding decoding = decoding_of(codec, part, frames, READ_ALL, NULL, NULL);
    StringList *words = &ledger->words;
    TRY(strings_resize(words, part->count.of[WORDS], part->count.of[WORD_BYTES], error));
    TRY(ARRAY_RESIZE(ledger->word_points, part->count.of[WORDS], error));
    TRY(decode_strings(&decoding, COLUMN_WORDS, WORDS, 1, SIZE_MAX, words, error));
    TRY(decode_column(&decoding, COLUMN_WORD_POINTS, ledger->word_points.items, error));
    bool ascend = true;
    for (size_t i = 1; ascend && i < strings_count(words); i++)
        ascend = strcmp(strings_at(words, i - 1).bytes, strings_at(words, i).bytes) < 0;
    return require(&decoding, ascend, "words", error);
}
