// libFuzzer targets for the parsers and the decoder of stored parts. TRAJDB_FUZZ names the one to run; `make
// fuzz` runs them all. Besides not crashing, whatever a parser accepts must be valid.
#include <math.h>
#include <minizip/zip.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/calendar.h"
#include "base/number.h"
#include "base/vocabulary.h"
#include "base/words.h"
#include "ingest/cells/geometry.h"
#include "ingest/cells/position.h"
#include "ingest/ingest.h"
#include "ingest/time/times.h"
#include "store/part_codec.h"

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

static char folder[] = "/tmp/trajdb-fuzz-XXXXXX";
static char path[sizeof folder + 16];

static bool is_text(Text text) {
    return text_valid_length(text) == text.length;
}

static void check_set(const TrackSet *set) {
    for (size_t i = 0; i < set->tracks.count; i++) {
        const Text id = strings_at(&set->ids, i);
        const Track *track = &set->tracks.items[i];
        REQUIRE(id.length > 0 && id.length <= MAX_ID_BYTES && is_text(id));
        REQUIRE(track->point_count > 0 && track->radius_m >= 0);
        for (size_t point = track->first_point; point < track->first_point + track->point_count; point++) {
            const uint32_t place = set->point_place.items[point];
            const uint32_t label = set->places.label.items[place];
            const int64_t time_us = set->point_time.items[point];
            const Text keywords = text_of(label_keywords(set, label));
            const Text text = text_of(label_text(set, label));
            REQUIRE(fabs(set->places.lat.items[place]) <= 90 && fabs(set->places.lon.items[place]) <= 180);
            REQUIRE(time_us == TRAJDB_NO_TIME || time_in_range(time_us));
            REQUIRE(is_text(keywords) && is_text(text));
            REQUIRE(keywords.length + 1 + text.length == strings_at(&set->labels, label).length);
        }
    }
}

static void write_plainly(Text content) {
    FILE *file = fopen(path, "wbe");
    REQUIRE(file && fwrite(content.bytes, 1, content.length, file) == content.length && fclose(file) == 0);
}

// The archive's checksums would stop nearly every input, so the input is the members, with NULs between them.
static void write_as_a_workbook(Text content) {
    static const char *const MEMBERS[] = {
        "xl/_rels/workbook.xml.rels", "xl/workbook.xml", "xl/a", "xl/b", "xl/c", "xl/d"};
    zipFile archive = zipOpen(path, APPEND_STATUS_CREATE);
    REQUIRE(archive);
    Text member;
    for (size_t i = 0; i < COUNT_OF(MEMBERS) && text_take_field(&content, '\0', &member); i++)
        REQUIRE(zipOpenNewFileInZip(archive, MEMBERS[i], NULL, NULL, 0, NULL, 0, NULL, 0, 0) == ZIP_OK &&
                zipWriteInFileInZip(archive, member.bytes, (unsigned)member.length) == ZIP_OK &&
                zipCloseFileInZip(archive) == ZIP_OK);
    REQUIRE(zipClose(archive, NULL) == ZIP_OK);
}

// The first byte chooses the options, and the rest makes the file.
static void write_and_ingest(Text input, void (*write_file)(Text content)) {
    if (input.length == 0)
        return;
    const unsigned choice = (unsigned char)input.bytes[0];
    const trajdb_ingest_options options = {
        .skip_bad = choice & 1,
        .skip_zero = choice & 2,
        .split_every = choice & 4 ? "month" : NULL,
        .split_gap_us = choice & 4 ? 60 * SECOND_US : 0,
        .min_points = choice & 8 ? 2 : 0,
        .max_speed_m_per_s = (choice & 36) == 36 ? 30 : 0,
        .timezone = choice & 32 ? "Europe/Vienna" : NULL,
        .id = choice & 16 ? "id,text" : NULL,
        .keep = (choice & 24) == 24 ? "lat AS a,text,id AS source" : NULL,
        .encoding = choice & 64 ? (choice & 2 ? "utf-16" : "windows-1258") : NULL,
        .columns = choice & 128 ? (choice & 8 ? "id,geometry" : "id,time,lat,lon") : NULL,
        .threads = 1};
    write_file((Text){input.bytes + 1, input.length - 1});
    Monitor monitor = {0};
    TrackSet set = {0};
    trajdb_ingest_report report = {0};
    Error error;
    IngestedAttributes attributes = {0};
    const Status status = ingest_read(&(Input){.paths = (const char *[]){path}, .path_count = 1}, &options,
                                      &monitor, &set, &attributes, &report, &error);
    REQUIRE(status != TRAJDB_OK || !options.keep || strings_count(&attributes.kept.ids) == set.tracks.count);
    ingested_attributes_free(&attributes);
    REQUIRE(status == TRAJDB_OK || status == TRAJDB_BAD_INPUT || strstr(error.message, "has no effect"));
    if (status == TRAJDB_OK)
        check_set(&set);
    tracks_free(&set);
}

static void fuzz_file(Text input) {
    write_and_ingest(input, write_plainly);
}

static void fuzz_workbook(Text input) {
    write_and_ingest(input, write_as_a_workbook);
}

static void fuzz_geometry(Text cell) {
    Shape shape = {0};
    Error error;
    if (geometry_parse(cell, (GeometryRules){5, false}, &shape, &error) == TRAJDB_OK) {
        REQUIRE(shape.is_line || shape.vertices.count <= 1);
        for (size_t i = 0; i < shape.vertices.count; i++)
            REQUIRE(isfinite(shape.vertices.items[i].lat) && isfinite(shape.vertices.items[i].lon));
    }
    ARRAY_FREE(shape.vertices);
}

static void fuzz_position(Text cell) {
    Text lat = {0};
    Text lon = {0};
    double value = NAN;
    Error error;
    if (position_split(cell, &lat, &lon, &error) == TRAJDB_OK &&
        degrees_parse(lat, "ns", &value, &error) == TRAJDB_OK)
        REQUIRE(isfinite(value));
    const Excerpt copy = excerpt(cell);
    if (text_equal(text_of(copy.string), cell) &&
        number_scan(cell.bytes, text_end(cell), &value) == text_end(cell))
        REQUIRE(value == strtod(copy.string, NULL));
}

// What is read must print as something that reads back the same.
static void fuzz_time(Text text) {
    static const char *const FORMATS[] = {NULL, "%d/%m/%y %I:%M:%S.%f %p %z"};
    Error error;
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        SpelledTime time;
        if (time_parse(text, FORMATS[i], &time, &error) != TRAJDB_OK)
            continue;
        char printed[TRAJDB_VALUE_TEXT_SIZE];
        int64_t again_us = 0;
        time_format(time.us, printed);
        REQUIRE(time_parse_iso(text_of(printed), &again_us) && again_us == time.us);
    }
    REQUIRE(!(is_time_of_day(text) && has_date_and_clock(text)));
}

static Status check_word(void *context, Text word, double weight, Error *error) {
    (void)context, (void)error;
    REQUIRE(word.length > 0 && is_text(word) && weight >= 0 && weight <= 1e9);
    return TRAJDB_OK;
}

static void fuzz_words(Text cell) {
    WordSplitter splitter = {.sink = check_word};
    Error error;
    const Status status = words_split(&splitter, cell, cell, &error);
    REQUIRE(status == TRAJDB_OK || status == TRAJDB_BAD_INPUT);
    words_free(&splitter);
}

// A part's header and its pages before compression, each after its length as a varint. The checksums and zstd
// would stop nearly every input, so they are added here.
static void make_part(Text input, Part *part, Frames *frames) {
    Error error;
    ByteReader reader = byte_reader(input.bytes, input.length);
    for (bool is_header = true; is_header || reader.at < reader.end; is_header = false) {
        const uint64_t claimed = varint_get(&reader);
        const size_t length = MIN(claimed, (size_t)(reader.end - reader.at));
        char frame[ZSTD_COMPRESSBOUND(8192)];
        const size_t size = ZSTD_compress(frame, sizeof frame, reader.at, MIN(length, 8192), 1);
        REQUIRE(!ZSTD_isError(size));
        REQUIRE((is_header ? bytes_append(&part->header, reader.at, length, &error)
                           : strings_add(frames, (Text){frame, size}, &error)) == TRAJDB_OK);
        reader.at += length;
    }
    for (size_t page = 0; page < strings_count(frames); page++) {
        XXH64_canonical_t checksum;
        XXH64_canonicalFromHash(&checksum,
                                XXH3_64bits(strings_at(frames, page).bytes, strings_at(frames, page).length));
        REQUIRE(bytes_append(&part->header, &checksum, sizeof checksum, &error) == TRAJDB_OK);
    }
}

static Text page_at(const Frames *frames, size_t page) {
    REQUIRE(frames->ends.items && frames->bytes.items && page < strings_count(frames));
    return strings_at(frames, page);
}

// Where a whole column could be decoded, so can the last slice of its first page alone.
static void decode_slices(PartCodec *codec, const Part *part, const Frames *frames, TrackSet *set) {
    Error error;
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        const Extent *extent = &part->columns[name];
        if (COLUMNS[name].is_sliced && extent->values > 0)
            REQUIRE(part_decode_slice(codec, part, name, page_at(frames, extent->first_page),
                                      (page_values(part, name, 0) - 1) / extent->slice_values, set,
                                      &error) == TRAJDB_OK);
    }
}

// Puts the pages in the order of ColumnName, as the store fetches them.
static void order_pages(const Part *part, const Frames *stored, Frames *ordered) {
    Error error;
    for (ColumnName name = 0; name < COLUMN_COUNT; name++)
        for (size_t page = 0; page < column_pages(part, name); page++)
            REQUIRE(strings_add(ordered, page_at(stored, part->columns[name].first_page + page), &error) ==
                    TRAJDB_OK);
}

static void fuzz_part(Text input) {
    Part part = {0};
    Frames frames = {0};
    Frames ordered = {0};
    Vocabulary ledger = {0};
    PartCodec codec = {0};
    TrackSet set = {0};
    Error error;
    make_part(input, &part, &frames);
    Status status = part_read_header(&part, &error);
    // The header may have brought checksums of its own, for pages that a file would be found to lack.
    if (status == TRAJDB_OK && strings_count(&frames) != part.page_count)
        status = TRAJDB_BAD_DATABASE;
    if (status == TRAJDB_OK) {
        order_pages(&part, &frames, &ordered);
        status = part.kind == PART_LEDGER
                     ? part_decode_ledger(&codec, &part, &ordered, &ledger, &error)
                     : part_decode_alone(&codec, &part, &ordered, READ_ALL, &set, &error);
    }
    if (status == TRAJDB_OK)
        decode_slices(&codec, &part, &frames, &set);
    REQUIRE(status == TRAJDB_OK || status == TRAJDB_BAD_DATABASE);
    if (status == TRAJDB_OK && (part.base[WORDS] | part.base[LABELS] | part.base[PLACES]) == 0 &&
        tracks_sort(&set, NULL, &error) == TRAJDB_OK) {
        Vocabulary vocabulary = {0};
        check_set(&set);
        REQUIRE(vocabulary_count(&vocabulary, &set, NULL, 1, &error) == TRAJDB_OK);
        vocabulary_free(&vocabulary);
    }
    ARRAY_FREE(part.header);
    strings_free(&frames);
    strings_free(&ordered);
    vocabulary_free(&ledger);
    part_codec_free(&codec);
    tracks_free(&set);
}

typedef struct Target {
    const char *name;
    void (*run)(Text input);
    const char *extension; // for a whole file or a blob; otherwise it gets a cell, which is text
} Target;

static const Target TARGETS[] = {
    {"table", fuzz_file, "csv"},       {"plt", fuzz_file, "plt"},         {"gpx", fuzz_file, "gpx"},
    {"tcx", fuzz_file, "tcx"},         {"kml", fuzz_file, "kml"},         {"fit", fuzz_file, "fit"},
    {"zip", fuzz_file, "zip"},         {"geojson", fuzz_file, "geojson"}, {"json", fuzz_file, "json"},
    {"geometry", fuzz_geometry, NULL}, {"position", fuzz_position, NULL}, {"time", fuzz_time, NULL},
    {"words", fuzz_words, NULL},       {"part", fuzz_part, ""},           {"xlsx", fuzz_workbook, "xlsx"},
};

static const Target *target;

static void clean_up(void) {
    (void)unlink(path);
    (void)rmdir(folder);
}

static void start(void) {
    const char *name = getenv("TRAJDB_FUZZ");
    for (size_t i = 0; name && i < COUNT_OF(TARGETS); i++)
        if (strcmp(name, TARGETS[i].name) == 0)
            target = &TARGETS[i];
    REQUIRE(target && mkdtemp(folder) && atexit(clean_up) == 0);
    (void)snprintf(path, sizeof path, "%s/in.%s", folder, target->extension ? target->extension : "");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!target)
        start();
    const Text input = {(const char *)data, size};
    if (target->extension || is_text(input))
        target->run(input);
    return 0;
}
