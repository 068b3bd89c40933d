#include "ingest/readers/formats.h"

// A format has either a start or a test.
static const struct {
    const char *extensions;
    const char *start; // of the text, in lower case, where no extension says more
    Reader read;
    bool (*is_binary_start)(Text start);
} FORMATS[] = {
    {"fit", NULL, fit_read, is_a_fit_file},
    {"gpx tcx kml", "<", xml_read, NULL},
    {"geojson json", "{", json_file_read, NULL},
    {"geojsonl geojsons geojsonseq jsonl ndjson", "\x1E", json_file_read, NULL},
    {"json", "[ {", json_file_read, NULL},
    {"plt", "geolife trajectory", plt_read, NULL},
    {"csv tsv psv tab", "", table_read, NULL},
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

static Reader reader_by_extension(Text extension) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (text_is_among(extension, FORMATS[i].extensions))
            return FORMATS[i].read;
    return NULL;
}

bool is_known_extension(Text extension) {
    return reader_by_extension(extension) || text_is_among(extension, VAGUE_EXTENSIONS);
}

Sharing sharing_of(const char *path) {
    const Text extension = split_once(text_of(path)).extension;
    if (text_is_among(extension, PACKED_EXTENSIONS " kmz"))
        return SHARED_BY_FILE;
    const Reader read = reader_by_extension(extension);
    return text_is(extension, "zip")     ? NOT_SHARED
           : !read || read == table_read ? SHARED_IN_PIECES
                                         : SHARED_BY_FILE;
}

Reader binary_reader_for(Text extension, const Source *source) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (FORMATS[i].is_binary_start && (FORMATS[i].is_binary_start(source_unread(source)) ||
                                           text_is_among(extension, FORMATS[i].extensions)))
            return FORMATS[i].read;
    return NULL;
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
    Reader read = reader_by_extension(extension);
    const Text start = source_unread(source);
    for (size_t i = 0; !read && i < COUNT_OF(FORMATS); i++)
        if (FORMATS[i].start && starts_as(start, FORMATS[i].start))
            read = FORMATS[i].read;
    return read;
}
