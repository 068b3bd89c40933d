#include "store/part_codec.h"

#include "store/summary_codec.h"

// The values are already difference coded, and higher levels gain little on them. A negative level leaves the
// bytes of packed integers as they are, apart from long repeats.
enum { COMPRESSION_LEVEL = 1, PACKED_COMPRESSION_LEVEL = -1 };

// What a frame takes besides its content.
enum { FRAME_BYTES = 10 };

static Status check_zstd(size_t result, Error *error) {
    if (ZSTD_isError(result))
        return FAIL(error, TRAJDB_NO_MEMORY, "cannot compress: %s", ZSTD_getErrorName(result));
    return TRAJDB_OK;
}

// Writes a frame of the encoded bytes after those that `frames` has, without counting it among them.
static Status compress(PartCodec *codec, size_t length, int level, Bytes *frames, size_t *size,
                       Error *error) {
    TRY(ARRAY_RESERVE(*frames, frames->count + ZSTD_compressBound(length), error));
    *size = ZSTD_compressCCtx(codec->compressor, frames->items + frames->count, ZSTD_compressBound(length),
                              codec->encoded.items, length, level);
    return check_zstd(*size, error);
}

// Integers that follow no pattern, such as the venues that people visit, are packed unless that takes more
// room. `*was_packed` tells of the column's slice before. After such a slice, differences that take more room
// than packing are not worth compressing to see.
static Status encode_slice(PartCodec *codec, ValueType type, const void *values, size_t count, Bytes *frames,
                           bool *was_packed, Error *error) {
    TRY(ARRAY_RESERVE(codec->encoded, page_encoded_bound(type, count), error));
    size_t size = *was_packed ? page_encoded_length(values, count) : 0;
    if (!*was_packed || size < page_packed_length(values, count) + FRAME_BYTES)
        TRY(compress(codec, page_encode(type, values, count, codec->encoded.items), COMPRESSION_LEVEL, frames,
                     &size, error));
    *was_packed =
        type == VALUE_U32 && size > count && page_packed_length(values, count) + FRAME_BYTES <= size;
    if (*was_packed)
        TRY(compress(codec, page_encode_packed(values, count, codec->encoded.items), PACKED_COMPRESSION_LEVEL,
                     frames, &size, error));
    frames->count += size;
    return TRAJDB_OK;
}

// The part's counts must be set.
static Status encode_columns(PartCodec *codec, const void *const values[COLUMN_COUNT], Part *part,
                             Frames *frames, Error *error) {
    if (!codec->compressor)
        codec->compressor = ZSTD_createCCtx();
    if (!codec->compressor)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for zstd");
    part->version = STORE_FORMAT_VERSION;
    part_plan_columns(part);
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        const ValueType type = COLUMNS[name].type;
        const Extent *extent = &part->columns[name];
        bool was_packed = false;
        for (size_t first = 0, end = 0; first < extent->values; first = end) {
            end = MIN(first + extent->slice_values, extent->values);
            TRY(encode_slice(codec, type, (const char *)values[name] + first * value_size(type), end - first,
                             &frames->bytes, &was_packed, error));
            if (end % extent->page_values == 0 || end == extent->values)
                TRY(strings_end(frames, error));
        }
    }
    return part_write_header(part, frames, error);
}

static Status list_summaries(PartCodec *codec, const TrackSet *content, PartKind kind, Error *error) {
    const size_t tracks = content->tracks.count;
    codec->summaries.count = 0;
    TRY(ARRAY_RESIZE(codec->wide, 3 * tracks, error));
    for (size_t i = 0; i < tracks; i++) {
        const Summary *summary = track_summary(content, i);
        codec->wide.items[i] = summary->span.first_us;
        codec->wide.items[tracks + i] = summary->span.last_us;
        codec->wide.items[2 * tracks + i] = (int64_t)content->tracks.items[i].stamp;
    }
    return summaries_encode(content, kind == PART_TAIL, &codec->summaries, error);
}

// The counts of the labels' terms, and after them those of the tracks' points.
static Status list_counts_and_radii(PartCodec *codec, const TrackSet *content, Error *error) {
    const size_t labels = content->terms.label_ends.count;
    TRY(ARRAY_RESIZE(codec->counts, labels + content->tracks.count, error));
    TRY(ARRAY_RESIZE(codec->radii, content->tracks.count, error));
    for (size_t label = 0; label < labels; label++)
        codec->counts.items[label] = (uint32_t)terms_count(&content->terms, label);
    for (size_t i = 0; i < content->tracks.count; i++) {
        codec->counts.items[labels + i] = content->tracks.items[i].point_count;
        codec->radii.items[i] = content->tracks.items[i].radius_m;
    }
    return TRAJDB_OK;
}

static uint64_t count_uses(const U32s *references, uint32_t base) {
    uint64_t uses = 0;
    for (size_t i = 0; base > 0 && i < references->count; i++)
        uses += references->items[i] < base && (i == 0 || references->items[i] != references->items[i - 1]);
    return uses;
}

Status part_encode(PartCodec *codec, const TrackSet *content, Part *part, Frames *frames, Error *error) {
    const size_t tracks = content->tracks.count;
    TRY(list_counts_and_radii(codec, content, error));
    TRY(list_summaries(codec, content, part->kind, error));
    part->span = tracks_time_span(content);
    radii_count(&part->radii, content);
    part->count = counts_of(content);
    part->count.of[SUMMARY_BYTES] = codec->summaries.count;
    part->count.of[DICTIONARY_USES] = count_uses(&content->terms.word, part->base[WORDS]) +
                                      count_uses(&content->places.label, part->base[LABELS]) +
                                      count_uses(&content->point_place, part->base[PLACES]);
    const void *const values[COLUMN_COUNT] = {
        [COLUMN_WORDS] = content->words.bytes.items,
        [COLUMN_LABELS] = content->labels.bytes.items,
        [COLUMN_TERM_COUNTS] = codec->counts.items,
        [COLUMN_TERM_WORDS] = content->terms.word.items,
        [COLUMN_TERM_REPEATS] = content->terms.repeats.items,
        [COLUMN_TERM_WEIGHTS] = content->terms.weight.items,
        [COLUMN_LATS] = content->places.lat.items,
        [COLUMN_LONS] = content->places.lon.items,
        [COLUMN_PLACE_LABELS] = content->places.label.items,
        [COLUMN_IDS] = content->ids.bytes.items,
        [COLUMN_LENGTHS] = codec->counts.items + part->count.of[LABELS],
        [COLUMN_RADII] = codec->radii.items,
        [COLUMN_POINT_PLACES] = content->point_place.items,
        [COLUMN_TIMES] = content->point_time.items,
        [COLUMN_SUMMARIES] = codec->summaries.items,
        [COLUMN_FIRST_TIMES] = codec->wide.items,
        [COLUMN_LAST_TIMES] = codec->wide.items + tracks,
        [COLUMN_STAMPS] = codec->wide.items + 2 * tracks,
    };
    part->first_id = tracks > 0 ? strings_at(&content->ids, 0).bytes : "";
    part->last_id = tracks > 0 ? strings_at(&content->ids, tracks - 1).bytes : "";
    return encode_columns(codec, values, part, frames, error);
}

Status part_encode_ledger(PartCodec *codec, const Vocabulary *content, Part *part, Frames *frames,
                          Error *error) {
    const void *const values[COLUMN_COUNT] = {
        [COLUMN_WORDS] = content->words.bytes.items, [COLUMN_WORD_POINTS] = content->word_points.items};
    part->count =
        (Counts){{[WORDS] = strings_count(&content->words), [WORD_BYTES] = content->words.bytes.count}};
    part->first_id = part->last_id = "";
    return encode_columns(codec, values, part, frames, error);
}

void part_codec_free(PartCodec *codec) {
    ZSTD_freeCCtx(codec->compressor);
    ZSTD_freeDCtx(codec->decompressor);
    ARRAY_FREE(codec->encoded);
    ARRAY_FREE(codec->counts);
    ARRAY_FREE(codec->radii);
    ARRAY_FREE(codec->summaries);
    ARRAY_FREE(codec->wide);
}
