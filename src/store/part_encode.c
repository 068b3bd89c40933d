#include "store/part_codec.h"

// The values are already difference coded, and higher levels gain little on them.
enum { COMPRESSION_LEVEL = 1 };

static Status check_zstd(size_t result, Error *error) {
    if (ZSTD_isError(result))
        return FAIL(error, TRAJDB_NO_MEMORY, "cannot compress: %s", ZSTD_getErrorName(result));
    return TRAJDB_OK;
}

static Status start_compressor(PartCodec *codec, Error *error) {
    codec->compressor = ZSTD_createCCtx();
    if (!codec->compressor)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for zstd");
    TRY(check_zstd(ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL),
                   error));
    return check_zstd(ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_checksumFlag, 1), error);
}

static Status encode_page(PartCodec *codec, ValueType type, const void *values, size_t count, Frames *frames,
                          Error *error) {
    TRY(ARRAY_RESERVE(codec->encoded, page_encoded_bound(type, count), error));
    const size_t length = page_encode(type, values, count, codec->encoded.items);
    Bytes *bytes = &frames->bytes;
    TRY(ARRAY_RESERVE(*bytes, bytes->count + ZSTD_compressBound(length), error));
    const size_t size = ZSTD_compress2(codec->compressor, bytes->items + bytes->count,
                                       ZSTD_compressBound(length), codec->encoded.items, length);
    TRY(check_zstd(size, error));
    bytes->count += size;
    return strings_end(frames, error);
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
    if (!codec->compressor)
        TRY(start_compressor(codec, error));
    TRY(list_counts_and_radii(codec, content, error));
    part->count = counts_of(content);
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
    };
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        const ValueType type = COLUMNS[name].type;
        for (size_t page = 0; page < column_pages(part, name); page++)
            TRY(encode_page(codec, type,
                            (const char *)values[name] + page * page_capacity(type) * value_size(type),
                            page_values(part, name, page), frames, error));
    }
    const size_t tracks = content->tracks.count;
    part->first_id = tracks > 0 ? strings_at(&content->ids, 0).bytes : "";
    part->last_id = tracks > 0 ? strings_at(&content->ids, tracks - 1).bytes : "";
    return part_write_header(part, frames, error);
}

void part_codec_free(PartCodec *codec) {
    ZSTD_freeCCtx(codec->compressor);
    ZSTD_freeDCtx(codec->decompressor);
    ARRAY_FREE(codec->encoded);
    ARRAY_FREE(codec->counts);
    ARRAY_FREE(codec->radii);
}
