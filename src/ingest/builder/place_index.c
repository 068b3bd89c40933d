#include "ingest/builder/place_index.h"

// A longer label is not copied, since many places may share it.
enum { LONGEST_COPIED = 104 };

typedef struct __attribute__((may_alias)) Record {
    double lat, lon;
    uint32_t place;
    uint32_t label_length; // 0 if it is not copied
    char label[];
} Record;

static const Record *record_at(const PlaceIndex *index, uint32_t offset) {
    return (const Record *)(index->records.items + offset);
}

static inline bool record_is(const Record *record, const TrackSet *set, const Point *point) {
    return record->lat == point->lat && record->lon == point->lon &&
           point_has_label(point, record->label_length > 0
                                      ? (Text){record->label, record->label_length}
                                      : strings_at(&set->labels, set->places.label.items[record->place]));
}

static HashProbe hash_probe_of_reals(double lat, double lon) {
    uint64_t bits[2];
    memcpy(&bits[0], &lat, sizeof lat);
    memcpy(&bits[1], &lon, sizeof lon);
    uint64_t mixed = (bits[0] ^ bits[0] >> 32) * UINT64_C(0x9E3779B97F4A7C15) + bits[1];
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xBF58476D1CE4E5B9);
    return hash_probe_again((uint32_t)(mixed >> 32));
}

static inline HashProbe probe_for(const Point *point) {
    const HashProbe probe = hash_probe_more(hash_probe_of_reals(point->lat, point->lon),
                                            point->keywords.bytes, point->keywords.length);
    return point->text.length == 0 ? probe : hash_probe_more(probe, point->text.bytes, point->text.length);
}

// Returns the offset of the record that is most likely the point's, or NO_NUMBER.
static inline uint32_t fetch_record(const PlaceIndex *index, const Point *point, HashProbe probe) {
    const uint32_t offset = hash_index_next(&index->index, &probe);
    if (offset != NO_NUMBER) {
        __builtin_prefetch(record_at(index, offset));
        __builtin_prefetch(record_at(index, offset)->label +
                           MIN(point->keywords.length + point->text.length, LONGEST_COPIED));
    }
    return offset;
}

// A point's three steps are some turns apart, so that each read from memory has time to arrive.
void place_index_foresee(const PlaceIndex *index, const TrackSet *set, const Point *points, size_t count,
                         Foresight *seen) {
    enum { LAG = 12 };
    uint32_t offsets[FORESEEN_POINTS] = {0};
    for (size_t turn = 0; turn < count + (size_t)2 * LAG; turn++) {
        if (turn < count) {
            seen[turn].probe = probe_for(&points[turn]);
            hash_index_prefetch(&index->index, seen[turn].probe);
        }
        const size_t fetched = turn - LAG;
        if (turn >= LAG && fetched < count)
            offsets[fetched] = fetch_record(index, &points[fetched], seen[fetched].probe);
        const size_t compared = fetched - LAG;
        if (turn >= (size_t)2 * LAG) {
            const Record *record =
                offsets[compared] == NO_NUMBER ? NULL : record_at(index, offsets[compared]);
            seen[compared].place =
                record && record_is(record, set, &points[compared]) ? record->place : NO_NUMBER;
        }
    }
}

uint32_t place_index_find(const PlaceIndex *index, const TrackSet *set, const Point *point, HashProbe probe) {
    for (uint32_t offset; (offset = hash_index_next(&index->index, &probe)) != NO_NUMBER;)
        if (record_is(record_at(index, offset), set, point))
            return record_at(index, offset)->place;
    return NO_NUMBER;
}

void place_index_clear(PlaceIndex *index) {
    hash_index_clear(&index->index);
    index->records.count = index->found = 0;
}

// Where places hardly repeat, as along tracks, an index of them all would cost more than it saves. It then
// starts afresh, and the few that come again later are held twice.
static void limit_size(PlaceIndex *index) {
    enum { SMALL_INDEX = 1 << 16, MOST_WORDS = 1 << 30 };
    const bool is_full = hash_index_is_full(&index->index);
    const size_t count = index->index.count;
    if (is_full) {
        index->is_fruitless = count > SMALL_INDEX && index->found < count / PLACES_RARELY_REPEAT;
        index->found = 0;
    }
    if ((is_full && index->is_fruitless) || index->records.count > MOST_WORDS)
        place_index_clear(index);
}

Status place_index_add(PlaceIndex *index, const Point *point, HashProbe probe, size_t place, Error *error) {
    if (place >= MAX_NUMBERED)
        return FAIL(error, TRAJDB_NO_MEMORY, "past the limit of 2 billion places");
    limit_size(index);
    const size_t length = point->keywords.length + 1 + point->text.length;
    const size_t copied = length <= LONGEST_COPIED ? length : 0;
    const size_t offset = index->records.count;
    const size_t end = offset + divide_up(sizeof(Record) + copied, sizeof(uint64_t));
    TRY(ARRAY_RESIZE(index->records, end, error));
    Record *record = (Record *)(index->records.items + offset);
    *record = (Record){point->lat, point->lon, (uint32_t)place, (uint32_t)copied};
    if (copied > 0)
        record->label[point->keywords.length] = '\0';
    if (copied > 1) {
        memcpy(record->label, point->keywords.bytes, point->keywords.length);
        memcpy(record->label + point->keywords.length + 1, point->text.bytes, point->text.length);
    }
    return hash_index_put(&index->index, probe, offset, error);
}

void place_index_free(PlaceIndex *index) {
    hash_index_free(&index->index);
    ARRAY_FREE(index->records);
}
