#include "store/part.h"

#include <xxhash.h>

const Column COLUMNS[COLUMN_COUNT] = {
    [COLUMN_WORDS] = {VALUE_BYTE, WORD_BYTES, READ_TERMS, false},
    [COLUMN_LABELS] = {VALUE_BYTE, LABEL_BYTES, READ_LABELS, false},
    [COLUMN_TERM_COUNTS] = {VALUE_U32, LABELS, READ_TERMS, false},
    [COLUMN_TERM_WORDS] = {VALUE_U32, TERMS, READ_TERMS, false},
    [COLUMN_TERM_REPEATS] = {VALUE_U32, TERMS, READ_TERMS, false},
    [COLUMN_TERM_WEIGHTS] = {VALUE_REAL, TERMS, READ_TERMS, false},
    [COLUMN_LATS] = {VALUE_REAL, PLACES, READ_POINTS, true},
    [COLUMN_LONS] = {VALUE_REAL, PLACES, READ_POINTS, true},
    [COLUMN_PLACE_LABELS] = {VALUE_U32, PLACES, READ_POINTS, true},
    [COLUMN_IDS] = {VALUE_BYTE, ID_BYTES, READ_TRACKS, false},
    [COLUMN_LENGTHS] = {VALUE_U32, TRACKS, READ_TRACKS, false},
    [COLUMN_RADII] = {VALUE_REAL, TRACKS, READ_TRACKS, false},
    [COLUMN_POINT_PLACES] = {VALUE_U32, POINTS, READ_POINTS, true},
    [COLUMN_TIMES] = {VALUE_I64, POINTS, READ_TIMES, true},
    [COLUMN_SUMMARIES] = {VALUE_BYTE, SUMMARY_BYTES, READ_SUMMARIES, false},
    [COLUMN_FIRST_TIMES] = {VALUE_I64, TRACKS, READ_SUMMARIES, false},
    [COLUMN_LAST_TIMES] = {VALUE_I64, TRACKS, READ_SUMMARIES, false},
    [COLUMN_STAMPS] = {VALUE_I64, TRACKS, READ_SUMMARIES | READ_STAMPS, false},
    [COLUMN_WORD_POINTS] = {VALUE_I64, WORDS, READ_WORD_POINTS, false},
};

// Far beyond any real part, and small enough that no sum of counts overflows.
#define MAX_COUNT (UINT64_C(1) << 40)

enum {
    // A header's first number is its kind, plus this from version 2 on.
    HAS_DIRECTORY = 16,
    // A slice of GPS points takes about 20 microseconds to decode, and a page about as long to read.
    SLICE_VALUES = 1 << 12,
    SLICED_PAGE_VALUES = 1 << 15,
};

// The number of values that a column must have.
static uint64_t due_values(const Part *part, ColumnName name) {
    if (name >= COLUMN_SUMMARIES && part->version < 2)
        return 0;
    return name == COLUMN_WORD_POINTS && part->kind != PART_LEDGER ? 0 : part->count.of[COLUMNS[name].length];
}

void part_plan_columns(Part *part) {
    part->page_count = 0;
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        const bool is_sliced = COLUMNS[name].is_sliced && part->version >= 2;
        const uint32_t page = is_sliced ? SLICED_PAGE_VALUES : (uint32_t)page_capacity(COLUMNS[name].type);
        part->columns[name] =
            (Extent){due_values(part, name), page, is_sliced ? SLICE_VALUES : page, part->page_count};
        part->page_count += column_pages(part, name);
    }
}

static XXH64_canonical_t frame_checksum(Text frame) {
    XXH64_canonical_t big_endian;
    XXH64_canonicalFromHash(&big_endian, XXH3_64bits(frame.bytes, frame.length));
    return big_endian;
}

bool part_vouches_for(const Part *part, size_t page, Text frame) {
    const XXH64_canonical_t checksum = frame_checksum(frame);
    return memcmp(part->page_checksums + page * sizeof checksum, checksum.digest, sizeof checksum) == 0;
}

static const char *get_id(ByteReader *reader) {
    const uint8_t *id = reader->at;
    const uint8_t *end = memchr(id, '\0', (size_t)(reader->end - id));
    reader->overrun |= !end;
    reader->at = end ? end + 1 : reader->end;
    return end ? (const char *)id : "";
}

// So that no count, and with it no allocation, can be larger than some column.
static bool counts_fit(const Part *part) {
    const uint64_t *count = part->count.of;
    bool fit = count[WORDS] <= count[WORD_BYTES] && count[LABELS] <= count[LABEL_BYTES] &&
               count[TRACKS] <= count[POINTS] && (count[TRACKS] > 0) == holds_tracks(part->kind) &&
               (part->kind != PART_LEDGER || count[LABELS] + count[PLACES] == 0) &&
               (part->version >= 2 || part->kind < PART_TAIL);
    for (Counted kind = 0; kind < (Counted)ENTRY_KINDS; kind++) {
        fit &= part->base[kind] + count[kind] <= MAX_NUMBERED;
        if (part->kind < PART_CHUNK)
            fit &= kind == (Counted)part->kind
                       ? count[kind] >= 1 && count[kind] <= MAX_DICTIONARY_PART_ENTRIES
                       : count[kind] == 0;
    }
    return fit;
}

static void get_totals(ByteReader *reader, Part *part) {
    part->span.first_us = (int64_t)varint_get(reader);
    part->span.last_us = (int64_t)varint_get(reader);
    part->radii.below = varint_get_at_most(reader, MAX_COUNT);
    for (size_t step = 0; step < ROUND_RADII; step++)
        part->radii.of[step] = varint_get_at_most(reader, MAX_COUNT);
    reader->overrun |= !span_is_valid(part->span);
}

static void get_directory(ByteReader *reader, Part *part) {
    memset(part->columns, 0, sizeof part->columns);
    part->page_count = 0;
    for (uint64_t left = varint_get_at_most(reader, UINT16_MAX); left > 0 && !reader->overrun; left--) {
        const uint64_t name = varint_get(reader);
        const bool is_needed = varint_get_at_most(reader, 1);
        Extent extent = {.first_page = part->page_count};
        extent.values = varint_get_at_most(reader, MAX_COUNT);
        extent.page_values = (uint32_t)varint_get_at_most(
            reader, name < COLUMN_COUNT ? page_capacity(COLUMNS[name].type) : UINT32_MAX);
        extent.slice_values = (uint32_t)varint_get_at_most(reader, extent.page_values);
        if (extent.slice_values == 0 || extent.page_values % extent.slice_values != 0) {
            reader->overrun = true;
            return;
        }
        part->page_count += divide_up(extent.values, extent.page_values);
        part->needs_later_release |= name >= COLUMN_COUNT && is_needed;
        if (name < COLUMN_COUNT)
            part->columns[name] = extent;
    }
    part->count.of[SUMMARY_BYTES] = part->columns[COLUMN_SUMMARIES].values;
    for (ColumnName name = 0; name < COLUMN_COUNT; name++)
        reader->overrun |= part->columns[name].values != due_values(part, name);
    // That is the least that a summary takes, and so limits the memory for them.
    reader->overrun |= part->count.of[SUMMARY_BYTES] < OUTLINE_SIZE * part->count.of[TRACKS];
}

Status part_read_header(Part *part, Error *error) {
    ByteReader reader = byte_reader(part->header.items, part->header.count);
    const uint64_t first = varint_get_at_most(&reader, HAS_DIRECTORY + PART_KINDS - 1);
    part->version = first >= HAS_DIRECTORY ? 2 : 1;
    reader.overrun |= first % HAS_DIRECTORY >= PART_KINDS;
    part->kind = reader.overrun ? PART_WORDS : (PartKind)(first % HAS_DIRECTORY);
    part->dictionary_id = varint_get(&reader);
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        part->base[kind] = (uint32_t)varint_get_at_most(&reader, MAX_NUMBERED);
    for (Counted counted = 0; counted < SUMMARY_BYTES; counted++)
        part->count.of[counted] = varint_get_at_most(&reader, MAX_COUNT);
    part->first_id = get_id(&reader);
    part->last_id = get_id(&reader);
    if (part->version >= 2 && holds_tracks(part->kind))
        get_totals(&reader, part);
    if (part->version >= 2)
        get_directory(&reader, part);
    else
        part_plan_columns(part);
    part->page_checksums = (const char *)reader.at;
    if (reader.overrun || !counts_fit(part) ||
        (size_t)(reader.end - reader.at) != part->page_count * sizeof(XXH64_canonical_t))
        return DAMAGED(error, "the header of part %llu is malformed", (unsigned long long)part->id);
    return TRAJDB_OK;
}

static Status put_directory(Part *part, Error *error) {
    Bytes *header = &part->header;
    size_t count = 0;
    for (ColumnName name = 0; name < COLUMN_COUNT; name++)
        count += part->columns[name].values > 0;
    TRY(varint_append(header, count, error));
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        const Extent *extent = &part->columns[name];
        const uint64_t entry[] = {name, true, extent->values, extent->page_values, extent->slice_values};
        if (extent->values > 0)
            TRY(varints_append(header, entry, COUNT_OF(entry), error));
    }
    return TRAJDB_OK;
}

Status part_write_header(Part *part, const Frames *frames, Error *error) {
    Bytes *header = &part->header;
    const uint64_t start[] = {HAS_DIRECTORY + (uint64_t)part->kind, part->dictionary_id, part->base[WORDS],
                              part->base[LABELS], part->base[PLACES]};
    TRY(varints_append(header, start, COUNT_OF(start), error));
    TRY(varints_append(header, part->count.of, SUMMARY_BYTES, error));
    TRY(bytes_append(header, part->first_id, strlen(part->first_id) + 1, error));
    TRY(bytes_append(header, part->last_id, strlen(part->last_id) + 1, error));
    if (holds_tracks(part->kind)) {
        const uint64_t totals[] = {(uint64_t)part->span.first_us, (uint64_t)part->span.last_us,
                                   part->radii.below};
        TRY(varints_append(header, totals, COUNT_OF(totals), error));
        TRY(varints_append(header, part->radii.of, ROUND_RADII, error));
    }
    TRY(put_directory(part, error));
    for (size_t page = 0; page < strings_count(frames); page++) {
        const XXH64_canonical_t checksum = frame_checksum(strings_at(frames, page));
        TRY(bytes_append(header, checksum.digest, sizeof checksum, error));
    }
    return part_read_header(part, error);
}

bool part_may_hold(const Part *chunk, const StringList *ids) {
    const size_t next = strings_lower_bound(ids, chunk->first_id);
    return next < strings_count(ids) && strcmp(strings_at(ids, next).bytes, chunk->last_id) <= 0;
}

Counts counts_of(const TrackSet *set) {
    return (Counts){{[WORDS] = strings_count(&set->words),
                     [LABELS] = strings_count(&set->labels),
                     [PLACES] = set->places.lat.count,
                     [TRACKS] = set->tracks.count,
                     [WORD_BYTES] = set->words.bytes.count,
                     [LABEL_BYTES] = set->labels.bytes.count,
                     [ID_BYTES] = set->ids.bytes.count,
                     [TERMS] = set->terms.word.count,
                     [POINTS] = set->point_place.count}};
}
