// What a handle keeps between queries: its image of the database, the index and the blocks that are made from
// the image, and the devices that hold the blocks. The engine keeps each of these in step with the one
// before.
#pragma once

#include "api/devices.h"
#include "base/radii.h"
#include "query/strategy/giants.h"
#include "questions/search/lexicon.h"
#include "store/attributes/read.h"
#include "store/image.h"

// What the weights of words were last worked out for.
typedef struct WeightBasis {
    StoreState state;
    bool use_idf;
} WeightBasis;

// A zeroed engine with a store is empty and valid.
typedef struct Engine {
    Store *store;
    Image image;
    RadiusCounts radii;
    StoredDefaults stored_defaults;
    Params defaults;
    LongTracks long_tracks;

    Attributes attributes; // those that calls have asked for, with a row for each track of the image
    FileEdition attribute_edition;

    Corpus corpus;
    uint64_t summary_edition, point_edition; // of the image, that the corpus is made from
    bool has_all_partners;                   // of the image as it now is
    bool packer_is_open;                     // for the image as it now is
    WeightBasis packer_basis, block_basis;

    Lexicon lexicon; // of the image as it now is, if it is built

    Devices devices;
} Engine;

// Takes a read lock, and reads `stored_defaults`. Call engine_let_go before any result is handed over, and
// after a failure too.
Status engine_begin(Engine *engine, Error *error);

// Then brings the image up to date. Follow it with image_end_step.
Status engine_refresh(Engine *engine, ImageNeeds needs, Pool *pool, Error *error);

// These two go between those, if the refresh has kept the lock. The first drops `attributes` if any program
// may have changed them, and the second adds the columns that an option names.
Status engine_check_attributes(Engine *engine, Error *error);
Status engine_read_attributes(Engine *engine, const AttributeNames *names, const char *option, Error *error);

// Loads the points of these tracks, or of all if `tracks` is NULL.
Status engine_load(Engine *engine, const U32s *tracks, Pool *pool, Error *error);

static inline void engine_let_go(Engine *engine) {
    image_let_go(engine->store);
}

// From now on queries match only these ascending tracks, or any track if `tracks` is NULL.
Status engine_restrict(Engine *engine, const U32s *tracks, Error *error);

static inline Weighting engine_weighting(const Engine *engine, bool use_idf) {
    return (Weighting){&engine->image.vocabulary, use_idf};
}

static inline bool engine_has_words(const Engine *engine) {
    return strings_count(&engine->image.vocabulary.words) > 0;
}

static inline GiantRule engine_giant_rule(const Engine *engine, const Measure *measure) {
    return giant_rule(engine->long_tracks, measure);
}

// Makes the corpus's packer ready for the tracks that are loaded.
Status engine_open_packer(Engine *engine, bool use_idf, Error *error);

// Builds the lexicon, unless it is built. Every track must be loaded.
Status engine_open_lexicon(Engine *engine, const Monitor *monitor, Error *error);

// How a call wants the blocks.
typedef struct Packing {
    Params params;
    bool use_idf;
    bool needs_runs; // even in blocks that repeat their places
} Packing;

// Makes the blocks suit the call, and any GPU that is open. It drops them if they have the wrong sizes.
Status engine_prepare_blocks(Engine *engine, Packing packing, Pool *pool, Error *error);

// Loads and packs these ascending partners, which have no seats, after engine_prepare_blocks.
Status engine_pack(Engine *engine, const U32s *tracks, Packing packing, Pool *pool, Error *error);

void engine_free(Engine *engine);
