#include "store/part.h"

#include <xxhash.h>

const Column COLUMNS[COLUMN_COUNT] = {
    [COLUMN_WORDS] = {VALUE_BYTE, WORD_BYTES, READ_TERMS},
    [COLUMN_LABELS] = {VALUE_BYTE, LABEL_BYTES, READ_LABELS},
    [COLUMN_TERM_COUNTS] = {VALUE_U32, LABELS, READ_TERMS},
    [COLUMN_TERM_WORDS] = {VALUE_U32, TERMS, READ_TERMS},
    [COLUMN_TERM_REPEATS] = {VALUE_U32, TERMS, READ_TERMS},
    [COLUMN_TERM_WEIGHTS] = {VALUE_REAL, TERMS, READ_TERMS},
    [COLUMN_LATS] = {VALUE_REAL, PLACES, READ_POINTS},
    [COLUMN_LONS] = {VALUE_REAL, PLACES, READ_POINTS},
    [COLUMN_PLACE_LABELS] = {VALUE_U32, PLACES, READ_POINTS},
    [COLUMN_IDS] = {VALUE_BYTE, ID_BYTES, READ_TRACKS},
    [COLUMN_LENGTHS] = {VALUE_U32, TRACKS, READ_TRACKS},
    [COLUMN_RADII] = {VALUE_REAL, TRACKS, READ_TRACKS},
    [COLUMN_POINT_PLACES] = {VALUE_U32, POINTS, READ_POINTS},
    [COLUMN_TIMES] = {VALUE_TIME, POINTS, READ_TIMES},
};

// Far beyond any real part, and small enough that no sum of counts overflows.
#define MAX_COUNT (UINT64_C(1) << 40)

size_t part_pages(const Part *part) {
    size_t pages = 0;
    for (ColumnName name = 0; name < COLUMN_COUNT; name++)
        pages += column_pages(part, name);
    return pages;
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
               count[TRACKS] <= count[POINTS] && (count[TRACKS] > 0) == (part->kind >= PART_CHUNK);
    for (Counted kind = 0; kind < (Counted)ENTRY_KINDS; kind++) {
        fit &= part->base[kind] + count[kind] <= MAX_NUMBERED;
        if (part->kind < PART_CHUNK)
            fit &= kind == (Counted)part->kind
                       ? count[kind] >= 1 && count[kind] <= MAX_DICTIONARY_PART_ENTRIES
                       : count[kind] == 0;
    }
    return fit;
}

Status part_read_header(Part *part, Error *error) {
    ByteReader reader = byte_reader(part->header.items, part->header.count);
    part->kind = (PartKind)varint_get_at_most(&reader, PART_KINDS - 1);
    part->dictionary_id = varint_get(&reader);
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        part->base[kind] = (uint32_t)varint_get_at_most(&reader, MAX_NUMBERED);
    for (Counted counted = 0; counted < COUNTED_KINDS; counted++)
        part->count.of[counted] = varint_get_at_most(&reader, MAX_COUNT);
    part->first_id = get_id(&reader);
    part->last_id = get_id(&reader);
    part->page_checksums = (const char *)reader.at;
    if (reader.overrun || !counts_fit(part) ||
        (size_t)(reader.end - reader.at) != part_pages(part) * sizeof(XXH64_canonical_t))
        return DAMAGED(error, "the header of part %llu is malformed", (unsigned long long)part->id);
    return TRAJDB_OK;
}

Status part_write_header(Part *part, const Frames *frames, Error *error) {
    Bytes *header = &part->header;
    TRY(varint_append(header, part->kind, error));
    TRY(varint_append(header, part->dictionary_id, error));
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        TRY(varint_append(header, part->base[kind], error));
    for (Counted counted = 0; counted < COUNTED_KINDS; counted++)
        TRY(varint_append(header, part->count.of[counted], error));
    TRY(bytes_append(header, part->first_id, strlen(part->first_id) + 1, error));
    TRY(bytes_append(header, part->last_id, strlen(part->last_id) + 1, error));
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
