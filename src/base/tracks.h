// Trajectories in memory: what ingest makes, the store keeps and packing reads.
//
// A point is a time and a place; a place is a position and a label; a label is a keywords cell and a text
// cell, split into terms. Each level refers to the next by number, so what repeats is held once.
#pragma once

#include "base/pool.h"
#include "base/string_list.h"
#include "base/summary.h"

enum {
    MAX_ID_BYTES = 1 << 10,
    MAX_LABEL_BYTES = 64 << 10,
    MAX_TRACK_POINTS = 50 * 1000 * 1000,
};

typedef struct Track {
    size_t first_point;
    uint32_t point_count;
    uint32_t summary; // its number among the set's summaries, if the set has any
    double radius_m;  // of gyration
    // Each change of a database gives the tracks that it writes a new random stamp. A track with the same id
    // and the same stamp as before therefore has the same points.
    uint64_t stamp;
    double length_m; // of its line; only a survey sets it, since chunks do not hold it
} Track;

typedef struct Places {
    F64s lat, lon;
    U32s label;
} Places;

// A label has one term for each of its distinct words.
typedef struct Terms {
    U64s label_ends; // just past each label's last term
    U32s word;
    U32s repeats; // occurrences without a written weight
    F64s weight;  // the sum of the written weights
} Terms;

// A zeroed set is empty and valid. It may hold summaries, points, places, labels and words that no track
// uses.
typedef struct TrackSet {
    StringList ids; // one for each track
    ARRAY(Track) tracks;
    ARRAY(Summary) summaries;
    U32s point_place;
    I64s point_time;
    Places places;
    StringList labels; // each is its keywords, a NUL and its text
    Terms terms;
    StringList words;
} TrackSet;

static inline const Summary *track_summary(const TrackSet *set, size_t track) {
    return &set->summaries.items[set->tracks.items[track].summary];
}

static inline size_t terms_start(const Terms *terms, size_t label) {
    return label == 0 ? 0 : terms->label_ends.items[label - 1];
}

static inline size_t terms_end(const Terms *terms, size_t label) {
    return terms->label_ends.items[label];
}

static inline size_t terms_count(const Terms *terms, size_t label) {
    return terms_end(terms, label) - terms_start(terms, label);
}

// Whether it pays to work something out once for each place, and not for each point.
static inline bool tracks_repeat_places(const TrackSet *set) {
    return set->places.lat.count <= set->point_place.count / 2;
}

static inline const char *label_keywords(const TrackSet *set, size_t label) {
    return strings_at(&set->labels, label).bytes;
}

static inline const char *label_text(const TrackSet *set, size_t label) {
    const char *keywords = label_keywords(set, label);
    return keywords + strlen(keywords) + 1;
}

Status places_add(Places *places, double lat, double lon, uint32_t label, Error *error);
void places_free(Places *places);

Status terms_add(Terms *terms, uint32_t word, uint32_t repeats, double weight, Error *error);
void terms_free(Terms *terms);

// Puts tracks, words and each label's terms in byte order of their text, as every reader of a set expects.
// Numbers, and with them ties and the order of sums, then depend on the content alone.
// Two tracks with one id, or two terms of a label with one word, fail with TRAJDB_BAD_DATABASE.
// `pool` may be NULL.
Status tracks_sort(TrackSet *set, Pool *pool, Error *error);

// The tracks alone. After TRAJDB_BAD_DATABASE they are sorted all the same, and each id has its last.
Status tracks_sort_ids(TrackSet *set, Error *error);

// A point, and where it stood in its track.
typedef struct Visit {
    int64_t time_us;
    uint32_t arrival, place;
} Visit;

// For qsort: by time, then by arrival.
int compare_visits(const void *left, const void *right);

// Whether every point of a track has a time, and they are not in that order.
bool points_need_sorting(const int64_t *times_us, uint32_t count);

// If so, sorts the points by time, keeping the order of equal times.
Status points_put_in_order(int64_t *times_us, uint32_t *places, uint32_t count, Error *error);

// Whether two tracks have the same times, positions, keywords and text.
bool tracks_equal(const TrackSet *set, size_t track, const TrackSet *other_set, size_t other_track);

// The earliest and the latest time of one track, and of all. The set must have its summaries or its times.
TimeSpan track_time_span(const TrackSet *set, size_t track);
TimeSpan tracks_time_span(const TrackSet *set);

// Adds the points of another set after the set's own, with their places, labels and words. Both sets must
// have their terms. After a failure the set's points must be freed.
Status tracks_append_points(TrackSet *set, const TrackSet *more, Error *error);

// Empties it, and keeps the room.
void tracks_clear(TrackSet *set);

// Frees the points with their places, labels and words, and keeps the tracks with their summaries.
void tracks_free_points(TrackSet *set);

void tracks_free(TrackSet *set);
