// What a handle has of a database in memory. It knows every track by its id, its length and its summary, but
// reads the points of a track only when they are asked for. After a change it reads only what is new.
#pragma once

#include "base/vocabulary.h"
#include "store/catalog.h"

// A zeroed image is empty and valid.
typedef struct Image {
    StoreState state;
    Vocabulary vocabulary;
    uint64_t places; // in the file

    // The tracks are in id order. Summaries and points are only ever added, and keep their numbers when
    // tracks come and go, until the image counts a new edition of them.
    TrackSet set;
    uint64_t summary_edition, point_edition;
    unsigned columns;     // the StoreColumns that each loaded track has; 0 until the first refresh
    bool lacks_summaries; // they have numbers and room, but have not been read
    uint64_t unloaded_points;
    Catalog catalog;
    // Of the tracks that have been loaded one by one since the points were last dropped.
    uint64_t fetching_cost;
} Image;

// What a call is going to read in the image.
typedef enum ImageUse {
    USE_SOME_POINTS,
    USE_SUMMARIES, // and perhaps points
    // Every point if the database has words, and otherwise as USE_SUMMARIES. An empty image then reads all
    // points at once, and leaves the summaries for a call that needs them.
    USE_WORDS,
} ImageUse;

typedef struct ImageNeeds {
    ImageUse use;
    unsigned columns; // that tracks are loaded with, besides their points and their terms
    // The caller has more to read. Otherwise a refresh that loads everything lets go before it decodes.
    bool keeps_lock;
} ImageNeeds;

// Takes a read lock, which lasts until image_end_step or image_let_go. After a failure of this function or of
// the next, the image is empty.
Status image_begin(Image *image, Store *store, StoredDefaults *defaults, Error *error);

// Then brings the image up to date.
Status image_refresh(Image *image, Store *store, ImageNeeds needs, Pool *pool, Error *error);

// Ends what the caller has read under that lock, and passes on its status. The lock stays if all went well
// and some track is not loaded.
Status image_end_step(const Image *image, Store *store, Status status, Error *error);

// Loads those of the tracks that are not loaded yet, or of all tracks if `tracks` is NULL. Where it is
// quicker, it loads everything as a new edition of the points.
Status image_load(Image *image, Store *store, const U32s *tracks, Pool *pool, Error *error);

// Releases any lock. No track can be loaded until the next refresh.
void image_let_go(Store *store);

void image_free(Image *image);
