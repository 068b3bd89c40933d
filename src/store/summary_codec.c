#include "store/summary_codec.h"

#include "store/codec.h"

// A single box is the outline's own, and takes no bytes.
static uint32_t stored_boxes(uint32_t point_count) {
    return boxes_for(point_count) > 1 ? boxes_for(point_count) : 0;
}

Status summaries_encode(const TrackSet *set, Bytes *bytes, Error *error) {
    int64_t corner[3] = {0};
    for (size_t track = 0; track < set->tracks.count; track++) {
        const Summary *summary = track_summary(set, track);
        TRY(ARRAY_RESERVE(
            *bytes, bytes->count + (size_t)(OUTLINE_SIZE + 1) * MAX_VARINT_BYTES + 2 * sizeof summary->low,
            error));
        uint8_t *at = varint_put((uint8_t *)bytes->items + bytes->count, summary->point_count);
        for (size_t axis = 0; axis < 3; axis++) {
            at = varint_put(at, zigzag((uint64_t)(summary->outline[axis] - corner[axis])));
            corner[axis] = summary->outline[axis];
        }
        for (size_t i = OUTLINE_HIGH; i < OUTLINE_SIZE; i++)
            at = varint_put(at, (uint64_t)(summary->outline[i] - corner[i % 3]));
        for (size_t axis = 0; axis < 3; axis++) {
            at = mempcpy(at, summary->low[axis], stored_boxes(summary->point_count));
            at = mempcpy(at, summary->high[axis], stored_boxes(summary->point_count));
        }
        bytes->count = (size_t)((char *)at - bytes->items);
    }
    return TRAJDB_OK;
}

static void get_boxes(ByteReader *reader, Summary *summary) {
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

bool summaries_decode(Text bytes, Summary *summaries, size_t count) {
    const uint64_t diameter = 2 * (uint64_t)TICKS_PER_RADIUS;
    ByteReader reader = byte_reader(bytes.bytes, bytes.length);
    int64_t corner[3] = {0};
    for (Summary *summary = summaries; summary < summaries + count && !reader.overrun; summary++) {
        summary->point_count = (uint32_t)varint_get_at_most(&reader, MAX_TRACK_POINTS);
        reader.overrun |= summary->point_count == 0;
        for (size_t axis = 0; axis < 3; axis++) {
            corner[axis] += (int64_t)unzigzag(varint_get_at_most(&reader, 2 * diameter));
            reader.overrun |= llabs(corner[axis]) > TICKS_PER_RADIUS;
            summary->outline[axis] = (int32_t)corner[axis];
        }
        for (size_t i = OUTLINE_HIGH; i < OUTLINE_SIZE; i++)
            summary->outline[i] = (int32_t)(corner[i % 3] + (int64_t)varint_get_at_most(&reader, diameter));
        get_boxes(&reader, summary);
    }
    return !reader.overrun && reader.at == reader.end;
}
