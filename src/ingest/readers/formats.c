#include "ingest/readers/formats.h"

#include "ingest/source/signatures.h"

#define SIGNATURE(offset, literal)                                                                           \
    {                                                                                                        \
        (offset), {                                                                                          \
            (literal), sizeof(literal) - 1                                                                   \
        }                                                                                                    \
    }

// A binary format is known by its extensions, and by its signature if it has any. A format of text has a
// start.
static const struct Format {
    const char *extensions;
    Reader read;
    Sharing sharing;
    const char *start; // in lower case, for where no extension says more
    Signature signature;
} FORMATS[] = {
    {"fit", fit_read, SHARED_BY_FILE, NULL, SIGNATURE(8, ".FIT")},
    {"gpkg", geopackage_read, NOT_SHARED, NULL, SIGNATURE(68, "GPKG")},
    {"shp", shapefile_read, NOT_SHARED, NULL, {0}},
    {"fgb", flatgeobuf_read, NOT_SHARED, NULL, SIGNATURE(0, "fgb\x03")},
    {"xlsx", workbook_read, SHARED_BY_FILE, NULL, {0}},
    {"parquet geoparquet pq", parquet_read, NOT_SHARED, NULL, SIGNATURE(0, "PAR1")},
    {"gpx tcx kml", xml_read, SHARED_BY_FILE, "<", {0}},
    {"geojson", json_file_read, SHARED_BY_FILE, "{", {0}},
    {"json", json_file_read, SHARED_BY_FILE, "[ {", {0}},
    {"geojsonl geojsons geojsonseq jsonl ndjson", json_file_read, SHARED_BY_FILE, "\x1E", {0}},
    {"plt", plt_read, SHARED_BY_FILE, "geolife trajectory", {0}},
    {"csv tsv psv tab", table_read, SHARED_IN_PIECES, "", {0}},
};

// These may hold anything.
#define VAGUE_EXTENSIONS "txt dat zip kmz"
#define PACKED_EXTENSIONS "gz zst"

static SplitName split_once(Text path) {
    const char *slash = memrchr(path.bytes, '/', path.length);
    const Text name = slash ? text_between(slash + 1, text_end(path)) : path;
    const char *dot = memrchr(name.bytes, '.', name.length);
    if (!dot || dot == name.bytes)
        return (SplitName){path, text_of("")};
    return (SplitName){text_between(path.bytes, dot), text_between(dot + 1, text_end(path))};
}

SplitName split_name(const char *path) {
    const SplitName split = split_once(text_of(path));
    return text_is_among(split.extension, PACKED_EXTENSIONS) ? split_once(split.stem) : split;
}

static const struct Format *format_with(Text extension) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (text_is_among(extension, FORMATS[i].extensions))
            return &FORMATS[i];
    return NULL;
}

bool is_known_extension(Text extension) {
    return format_with(extension) || text_is_among(extension, VAGUE_EXTENSIONS);
}

bool is_a_companion(const char *name) {
    return text_is_among(split_name(name).extension, "shx dbf prj cpg qix sbn sbx");
}

Sharing sharing_of(const char *path) {
    const Text extension = split_name(path).extension;
    const struct Format *format = format_with(extension);
    const Sharing sharing = format                      ? format->sharing
                            : text_is(extension, "zip") ? NOT_SHARED
                            : text_is(extension, "kmz") ? SHARED_BY_FILE
                                                        : SHARED_IN_PIECES;
    // Only one thread can unpack a file.
    return sharing == SHARED_IN_PIECES &&
                   text_is_among(split_once(text_of(path)).extension, PACKED_EXTENSIONS)
               ? SHARED_BY_FILE
               : sharing;
}

Reader binary_reader_for(Text extension, const Source *source) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (FORMATS[i].signature.bytes.length > 0 &&
            has_signature(source_unread(source), FORMATS[i].signature))
            return FORMATS[i].read;
    const struct Format *format = format_with(extension);
    return format && !format->start ? format->read : NULL;
}

Reader typed_reader_for(Text extension, const Source *source) {
    const Reader read = binary_reader_for(extension, source);
    return read == fit_read ? NULL : read;
}

// Any white space may come before each word of `start`.
static bool starts_as(Text text, const char *start) {
    Text words = text_of(start);
    for (Text word; text_take_field(&words, ' ', &word);) {
        text = text_skip_space(text);
        if (!text_take_word(&text, excerpt(word).string))
            return false;
    }
    return true;
}

Reader text_reader_for(Text extension, const Source *source) {
    const struct Format *format = format_with(extension);
    Reader read = format ? format->read : NULL;
    const Text start = source_unread(source);
    for (size_t i = 0; !read && i < COUNT_OF(FORMATS); i++)
        if (FORMATS[i].start && starts_as(start, FORMATS[i].start))
            read = FORMATS[i].read;
    return read;
}
