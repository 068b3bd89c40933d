#include "api/engine.h"

#include "api/defaults.h"

static void drop_blocks(Engine *engine) {
    devices_unload(&engine->devices);
    packed_drop_blocks(&engine->corpus.packed);
}

// Drops whatever was made from an edition that the image no longer has.
static void follow_editions(Engine *engine) {
    if (engine->point_edition != engine->image.point_edition) {
        drop_blocks(engine);
        packer_free(&engine->corpus.packed.packer);
        engine->packer_is_open = false;
        lexicon_free(&engine->lexicon);
    }
    if (engine->summary_edition != engine->image.summary_edition) {
        index_free(&engine->corpus.index);
        engine->has_all_partners = false;
    }
    engine->point_edition = engine->image.point_edition;
    engine->summary_edition = engine->image.summary_edition;
}

Status engine_begin(Engine *engine, Error *error) {
    const Status status = image_begin(&engine->image, engine->store, &engine->stored_defaults, error);
    follow_editions(engine);
    return status;
}

Status engine_refresh(Engine *engine, ImageNeeds needs, Pool *pool, Error *error) {
    Image *image = &engine->image;
    const StoreState before = image->state;
    const Status status = image_refresh(image, engine->store, needs, pool, error);
    const bool has_changed = image->state != before || image->summary_edition != engine->summary_edition;
    if (has_changed) {
        attributes_free(&engine->attributes);
        lexicon_free(&engine->lexicon);
    }
    follow_editions(engine);
    engine->corpus.lacks_summaries = image->lacks_summaries;
    if (status != TRAJDB_OK || !has_changed)
        return status;
    engine->has_all_partners = engine->packer_is_open = false;
    engine->corpus.set = &image->set;
    engine->corpus.places = image->places;
    engine->radii = (RadiusCounts){0};
    radii_count(&engine->radii, &image->set);
    engine->defaults = database_defaults(&engine->stored_defaults, &engine->radii, engine_has_words(engine));
    engine->long_tracks = find_long_tracks(&image->set, image->vocabulary.points);
    return TRAJDB_OK;
}

Status engine_read_attributes(Engine *engine, const AttributeNames *names, const char *option, Error *error) {
    const Status status =
        attributes_read(engine->store, names, option, &engine->image.set.ids, &engine->attributes, error);
    if (status != TRAJDB_OK)
        attributes_free(&engine->attributes);
    return status;
}

Status engine_check_attributes(Engine *engine, Error *error) {
    FileEdition edition;
    TRY(store_edition(engine->store, &edition, error));
    if (!is_same_edition(edition, engine->attribute_edition))
        attributes_free(&engine->attributes);
    engine->attribute_edition = edition;
    return TRAJDB_OK;
}

Status engine_load(Engine *engine, const U32s *tracks, Pool *pool, Error *error) {
    const uint64_t before = engine->image.unloaded_points;
    const Status status = image_load(&engine->image, engine->store, tracks, pool, error);
    engine->packer_is_open &= engine->image.unloaded_points == before;
    follow_editions(engine);
    return status;
}

Status engine_restrict(Engine *engine, const U32s *tracks, Error *error) {
    if (!tracks && engine->has_all_partners)
        return TRAJDB_OK;
    U32s *partners = &engine->corpus.partners;
    engine->has_all_partners = false;
    TRY(ARRAY_RESIZE(*partners, tracks ? tracks->count : engine->image.set.tracks.count, error));
    for (uint32_t i = 0; i < partners->count; i++)
        partners->items[i] = tracks ? tracks->items[i] : i;
    devices_release(&engine->devices);
    TRY(corpus_restrict(&engine->corpus, error));
    engine->has_all_partners = !tracks;
    return TRAJDB_OK;
}

static bool is_same_basis(WeightBasis a, WeightBasis b) {
    return a.state == b.state && a.use_idf == b.use_idf;
}

Status engine_open_packer(Engine *engine, bool use_idf, Error *error) {
    const WeightBasis basis = {engine->image.state, use_idf};
    if (engine->packer_is_open && is_same_basis(engine->packer_basis, basis))
        return TRAJDB_OK;
    engine->packer_is_open = false;
    TRY(packer_open(&engine->corpus.packed.packer, &engine->image.set, engine_weighting(engine, use_idf),
                    error));
    engine->packer_is_open = true;
    engine->packer_basis = basis;
    return TRAJDB_OK;
}

Status engine_open_lexicon(Engine *engine, const Monitor *monitor, Error *error) {
    return engine->lexicon.is_built ? TRAJDB_OK
                                    : lexicon_build(&engine->lexicon, &engine->image.set, monitor, error);
}

// The CPU takes any blocks, so those of an open GPU serve both.
static BlockLimits limits_for(const Engine *engine, Packing packing) {
    const Backend *gpu = engine->devices.gpu.backend;
    BlockLimits limits = gpu ? gpu->block_limits : USUAL_LIMITS;
    limits.trajectories = MIN(limits.trajectories, USUAL_LIMITS.trajectories);
    limits.slots = MIN(limits.slots, USUAL_LIMITS.slots);
    limits.terms = MIN(limits.terms, USUAL_LIMITS.terms);
    limits.table_places = MIN(limits.table_places, USUAL_LIMITS.table_places);
    limits.counts_runs = limits.streamed_bytes != SIZE_MAX && packing.needs_runs;
    limits.giant_points = engine_giant_rule(engine, packing.params.measure).stored_points;
    return limits;
}

static bool are_same_sizes(BlockLimits a, BlockLimits b) {
    return a.trajectories == b.trajectories && a.slots == b.slots && a.terms == b.terms &&
           a.table_places == b.table_places && a.streamed_bytes == b.streamed_bytes &&
           a.counts_runs == b.counts_runs;
}

// The length from which a track is a giant moves a little with each change, which alone is no cause to pack
// anew.
static bool have_same_giants(const Packed *packed, size_t giant_points) {
    bool are_same = true;
    for (size_t i = 0; i < packed->blocks.count; i++) {
        const Block *block = &packed->blocks.items[i];
        are_same &= block->is_giant == (giant_points > 0 && block->longest >= giant_points);
    }
    return are_same;
}

static Status add_runs(Engine *engine, Packing packing, Pool *pool, Error *error) {
    if (!packing.needs_runs || packed_has_all_runs(&engine->corpus.packed))
        return TRAJDB_OK;
    devices_release(&engine->devices);
    return packed_add_runs(&engine->corpus.packed, pool, error);
}

static Status prepare_blocks(Engine *engine, Packing packing, Pool *pool, Error *error) {
    Packed *packed = &engine->corpus.packed;
    const BlockLimits limits = limits_for(engine, packing);
    if (!have_same_giants(packed, limits.giant_points) || packed_is_fragmented(packed) ||
        (engine->devices.gpu.backend && !are_same_sizes(packed->limits, limits)))
        drop_blocks(engine);
    if (engine->devices.gpu.backend || packed->blocks.count == 0)
        packed->limits = limits;
    packed->limits.giant_points = limits.giant_points;
    TRY(engine_open_packer(engine, packing.use_idf, error));
    if (!is_same_basis(engine->block_basis, engine->packer_basis)) {
        // A distance has no use for the weights, and leaves them for the next search that has.
        engine->block_basis = (WeightBasis){0};
        if (!is_distance(packing.params.measure)) {
            devices_release(&engine->devices);
            TRY(packed_weigh(packed, pool, error));
            engine->block_basis = engine->packer_basis;
        }
    }
    return add_runs(engine, packing, pool, error);
}

Status engine_prepare_blocks(Engine *engine, Packing packing, Pool *pool, Error *error) {
    const Status status = prepare_blocks(engine, packing, pool, error);
    if (status != TRAJDB_OK)
        drop_blocks(engine);
    return status;
}

static Status pack(Engine *engine, const U32s *tracks, Packing packing, Pool *pool, Error *error) {
    const uint64_t edition = engine->point_edition;
    TRY(engine_load(engine, tracks, pool, error));
    TRY(engine_open_packer(engine, packing.use_idf, error));
    devices_release(&engine->devices);
    // With a new edition of the points, every partner is loaded and none has a seat.
    TRY(packed_add(&engine->corpus.packed,
                   edition == engine->point_edition ? tracks : &engine->corpus.partners, pool, error));
    return add_runs(engine, packing, pool, error);
}

Status engine_pack(Engine *engine, const U32s *tracks, Packing packing, Pool *pool, Error *error) {
    const Status status = pack(engine, tracks, packing, pool, error);
    if (status != TRAJDB_OK)
        drop_blocks(engine);
    return status;
}

void engine_free(Engine *engine) {
    devices_close(&engine->devices);
    corpus_free(&engine->corpus);
    lexicon_free(&engine->lexicon);
    attributes_free(&engine->attributes);
    image_free(&engine->image);
}
