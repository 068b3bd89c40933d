// Gathers points, in any order and from any source, into a track set. It enforces the limits on ids, labels
// and track lengths.
#pragma once

#include "base/tracks.h"
#include "base/words.h"

// An id that is not empty, a position in range, and text that is valid UTF-8 with no NUL.
typedef struct Point {
    Text id;
    int64_t time_us;
    double lat, lon;
    Text keywords, text;
} Point;

typedef struct OpenTrack {
    uint32_t point_count;
    bool lacks_a_time, out_of_order;
    int64_t last_time_us;
} OpenTrack;

typedef struct Occurrence {
    uint32_t word;
    double weight;
} Occurrence;

// A zeroed builder is empty and valid.
typedef struct Builder {
    TrackSet set; // its points are in input order until builder_finish
    U32s point_track;
    ARRAY(OpenTrack) open_tracks;
    HashIndex id_index, place_index, label_index, word_index;

    // Whether a point came earlier, or later, than its track's last. Readers may clear these.
    bool times_fell, times_rose;

    WordSplitter splitter;
    Bytes label;
    ARRAY(Occurrence) occurrences;
    U64s word_term; // for each word, one past its latest term
} Builder;

// After TRAJDB_BAD_INPUT the point is left out and the builder can go on.
Status builder_add(Builder *builder, const Point *point, Error *error);

static inline size_t builder_point_count(const Builder *builder) {
    return builder->point_track.count;
}

bool builder_has_words(const Builder *builder);

// Takes the text from the points added since there were `first_point` of them.
Status builder_drop_text(Builder *builder, size_t first_point, Error *error);

// Orders the points and moves the sorted set, with its radii, to `set`. Only builder_free may follow.
Status builder_finish(Builder *builder, TrackSet *set, Error *error);

void builder_free(Builder *builder);
