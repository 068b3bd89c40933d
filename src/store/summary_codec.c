#include "store/summary_codec.h"

#include "store/codec.h"

// A single box is the outline's own, and takes no bytes.
static uint32_t stored_boxes(uint32_t point_count) {
    return boxes_for(point_count) > 1 ? boxes_for(point_count) : 0;
}

// An end of a track often lies on or near a face of its outline, so it is counted from the nearer face. The
// lowest bit is set for the high face.
static uint64_t end_code(int32_t coordinate, int32_t low, int32_t high) {
    const uint64_t above_low = (uint64_t)(coordinate - low);
    const uint64_t below_high = (uint64_t)(high - coordinate);
    return above_low <= below_high ? 2 * above_low : 2 * below_high + 1;
}

static inline int32_t get_end(ByteReader *reader, int32_t low, int32_t high) {
    const uint64_t code = varint_get_at_most(reader, 2 * (uint64_t)(high - low) + 1);
    // The zigzag code turns 2n into n, and 2n + 1 into -n - 1. No branch depends on the face.
    return low + (int32_t)(code % 2) * (high + 1 - low) + (int32_t)unzigzag(code);
}

Status summaries_encode(const TrackSet *set, bool are_tails, Bytes *bytes, Error *error) {
    int64_t corner[3] = {0};
    for (size_t track = 0; track < set->tracks.count; track++) {
        const Summary *summary = track_summary(set, track);
        TRY(ARRAY_RESERVE(
            *bytes, bytes->count + (size_t)(OUTLINE_SIZE + 1) * MAX_VARINT_BYTES + 2 * sizeof summary->low,
            error));
        uint8_t *at = (uint8_t *)bytes->items + bytes->count;
        if (are_tails)
            at = varint_put(at, summary->point_count);
        for (size_t axis = 0; axis < 3; axis++) {
            at = varint_put(at, zigzag((uint64_t)(summary->outline[axis] - corner[axis])));
            corner[axis] = summary->outline[axis];
        }
        const int32_t *outline = summary->outline;
        for (size_t axis = 0; axis < 3; axis++)
            at = varint_put(at, (uint64_t)(outline[OUTLINE_HIGH + axis] - corner[axis]));
        for (size_t i = OUTLINE_FIRST; i < OUTLINE_SIZE; i++)
            at = varint_put(at, end_code(outline[i], outline[i % 3], outline[OUTLINE_HIGH + i % 3]));
        for (size_t axis = 0; axis < 3; axis++) {
            at = mempcpy(at, summary->low[axis], stored_boxes(summary->point_count));
            at = mempcpy(at, summary->high[axis], stored_boxes(summary->point_count));
        }
        bytes->count = (size_t)((char *)at - bytes->items);
    }
    return TRAJDB_OK;
}

static inline void get_boxes(ByteReader *reader, Summary *summary) {
    const size_t count = stored_boxes(summary->point_count);
    reader->overrun |= (size_t)(reader->end - reader->at) < 6 * count;
    for (size_t axis = 0; axis < 3 && !reader->overrun; axis++, reader->at += 2 * count) {
        summary->low[axis][0] = 0;
        summary->high[axis][0] = BOX_STEPS;
        if (count == MOST_BOXES) {
            memcpy(summary->low[axis], reader->at, MOST_BOXES);
            memcpy(summary->high[axis], reader->at + MOST_BOXES, MOST_BOXES);
            continue;
        }
        for (size_t box = 0; box < count; box++) {
            summary->low[axis][box] = reader->at[box];
            summary->high[axis][box] = reader->at[count + box];
        }
    }
    if (!reader->overrun)
        summary_fill_unused_boxes(summary);
}

bool summaries_decode(Text bytes, const Track *tracks, bool are_tails, Summary *summaries, size_t count) {
    const uint64_t diameter = 2 * (uint64_t)TICKS_PER_RADIUS;
    ByteReader reader = byte_reader(bytes.bytes, bytes.length);
    int64_t corner[3] = {0};
    for (Summary *summary = summaries; summary < summaries + count && !reader.overrun; summary++) {
        const uint32_t own_points = tracks[summary - summaries].point_count;
        summary->point_count =
            are_tails ? (uint32_t)varint_get_at_most(&reader, MAX_TRACK_POINTS) : own_points;
        reader.overrun |= are_tails && summary->point_count <= own_points;
        for (size_t axis = 0; axis < 3; axis++) {
            corner[axis] += (int64_t)unzigzag(varint_get_at_most(&reader, 2 * diameter));
            reader.overrun |= llabs(corner[axis]) > TICKS_PER_RADIUS;
            summary->outline[axis] = (int32_t)corner[axis];
        }
        int32_t *outline = summary->outline;
        for (size_t axis = 0; axis < 3; axis++)
            outline[OUTLINE_HIGH + axis] = outline[axis] + (int32_t)varint_get_at_most(&reader, diameter);
        for (size_t end = OUTLINE_FIRST; end < OUTLINE_SIZE; end += 3)
            for (size_t axis = 0; axis < 3; axis++)
                outline[end + axis] = get_end(&reader, outline[axis], outline[OUTLINE_HIGH + axis]);
        get_boxes(&reader, summary);
    }
    return !reader.overrun && reader.at == reader.end;
}
