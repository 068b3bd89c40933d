// Gathers points, in any order and from any source, into a track set.
#pragma once

#include "base/pool.h"
#include "base/words.h"
#include "ingest/builder/place_index.h"
#include "ingest/builder/tag_census.h"

typedef struct OpenTrack {
    uint32_t point_count;
    bool is_recorded; // its points came in an order that means something, as a line's do

    // Set by builder_order.
    bool was_reordered;
    uint32_t placeholder_times;

    int64_t last_time_us; // scratch for builder_time_trend
    double last_order;    // scratch for sequence_sort
} OpenTrack;

typedef struct Occurrence {
    HashProbe probe;
    uint32_t word;
    double weight;
    bool may_be_a_tag;
} Occurrence;

// A weight that a fork has read. Its base counts the weight if the label turns out to be new.
typedef struct WrittenWeight {
    uint32_t label, word;
    double weight;
    bool may_be_a_tag;
} WrittenWeight;

// A zeroed builder is empty and valid.
typedef struct Builder {
    TrackSet set; // its points are in input order until builder_finish
    U32s point_track;
    bool keeps_rows;
    U32s point_kept_row; // if so
    F64s point_order;    // of the points from `first_ordered_point` on, or NaN; it may end early
    size_t first_ordered_point;
    ARRAY(OpenTrack) open_tracks;
    HashIndex id_index, label_index, word_index;
    PlaceIndex place_index;

    uint32_t last_label;
    uint32_t most_points; // of any track
    bool is_past_a_limit;

    WordSplitter splitter;
    Bytes label;
    StringList label_words;
    ARRAY(Occurrence) occurrences; // of those
    HashIndex term_index;          // of the label in hand, by word
    TagCensus tags;

    // These are for a fork, which builder_fork.h explains.
    const struct Builder *base;
    uint32_t first_place, first_word; // the numbers of the first of `set`; lower numbers are the base's
    bool skips_place_index;
    U32s place_hashes; // unless it does
    ARRAY(WrittenWeight) written_weights;
} Builder;

// After TRAJDB_BAD_INPUT the point is left out and the builder can go on, unless it `is_past_a_limit`.
Status builder_add(Builder *builder, const Point *point, Error *error);

// Does the same for up to FORESEEN_POINTS points, until one fails. `*added` counts the points before that
// point.
Status builder_add_some(Builder *builder, const Point *points, size_t count, size_t *added, Error *error);

// Gives a sequence number to a point that comes after all that have one.
Status builder_keep_order(Builder *builder, size_t point, double order, Error *error);

static inline size_t builder_point_count(const Builder *builder) {
    return builder->point_track.count;
}

bool builder_has_words(const Builder *builder);

// Takes the text from the points added since there were `first_point` of them.
Status builder_drop_text(Builder *builder, size_t first_point, Error *error);

typedef struct TimeTrend {
    bool falls, rises; // from a point to the next of its track
} TimeTrend;

// Among the same.
TimeTrend builder_time_trend(Builder *builder, size_t first_point);

// Says that the tracks of the same points are recorded.
void builder_mark_recorded(Builder *builder, size_t first_point);

// Lays the tracks of `set` out one after another, each in time order and without placeholders for times. No
// point may be added after it.
Status builder_order(Builder *builder, Pool *pool, Error *error);

// After that: moves the sorted set, with its radii, to `set`. Only builder_free may follow.
Status builder_finish(Builder *builder, Pool *pool, TrackSet *set, Error *error);

void builder_free_indexes(Builder *builder);
// Both steps, on the calling thread alone.
Status builder_take_set(Builder *builder, TrackSet *set, Error *error);

void builder_free(Builder *builder);
