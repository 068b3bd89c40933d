#include "store/image.h"

#include "base/assertion.h"
#include "base/survey.h"
#include "store/cache.h"
#include "store/gather.h"
#include "store/ledger.h"
#include "store/load.h"

enum {
    // In points of a load of everything: what it costs to fetch one point by itself, and to open a chunk for
    // that.
    FETCHED_POINT_COST = 3,
    OPENED_CHUNK_COST = 1 << 13,
    // Loading everything anew is never worth it for less than this share of the points.
    LEAST_UNLOADED_SHARE = 4,
    // What changes have left behind is dropped once it outweighs what is stored, plus this.
    SPARE_POINTS = 1 << 20,
    SPARE_SUMMARIES = 1 << 14,
};

static void drop_points(Image *image) {
    tracks_free_points(&image->set);
    for (size_t track = 0; track < image->set.tracks.count; track++)
        image->set.tracks.items[track].first_point = NOT_LOADED;
    image->unloaded_points = image->vocabulary.points;
    image->fetching_cost = 0;
    image->point_edition++;
}

void image_free(Image *image) {
    tracks_free(&image->set);
    vocabulary_free(&image->vocabulary);
    catalog_free(&image->catalog);
    *image =
        (Image){.summary_edition = image->summary_edition + 1, .point_edition = image->point_edition + 1};
}

// ---- Refreshing ----

// Such a file has no summaries and no ledgers, so both are worked out from all its points.
static Status read_version_1(Image *image, Store *store, const Manifest *manifest, ImageNeeds needs,
                             Pool *pool, Error *error) {
    image_free(image);
    TRY(load_tracks(store, manifest, needs.columns | READ_TIMES, !needs.keeps_lock, pool, &image->set,
                    error));
    TRY(tracks_sort(&image->set, pool, error));
    TRY(survey_tracks(&image->set, pool, error));
    if (!(needs.columns & READ_TIMES))
        ARRAY_FREE(image->set.point_time);
    return vocabulary_count(&image->vocabulary, &image->set, NULL, 1, error);
}

static Status follow_changes(Image *image, Store *store, const Manifest *manifest, Pool *pool, Error *error) {
    const TrackSet *set = &image->set;
    bool is_in_step = false;
    TRY(catalog_update(&image->catalog, store, manifest, pool, &image->set, &is_in_step, error));
    if (!is_in_step) {
        Vocabulary vocabulary = {0};
        SWAP(vocabulary, image->vocabulary);
        image_free(image);
        image->vocabulary = vocabulary;
        TRY(catalog_update(&image->catalog, store, manifest, pool, &image->set, &is_in_step, error));
    }
    if (!is_in_step)
        return DAMAGED(error, "its trajectories do not agree with its manifest");
    image->unloaded_points = 0;
    for (const Track *track = set->tracks.items; track && track < set->tracks.items + set->tracks.count;
         track++)
        image->unloaded_points += track->first_point == NOT_LOADED ? track->point_count : 0;
    if (set->point_place.count > 2 * image->vocabulary.points + SPARE_POINTS)
        drop_points(image);
    return TRAJDB_OK;
}

static bool needs_summaries(const Image *image, ImageUse use) {
    return use == USE_SUMMARIES || (use == USE_WORDS && strings_count(&image->vocabulary.words) == 0);
}

static Status read_changes(Image *image, Store *store, const Manifest *manifest, ImageNeeds needs, Pool *pool,
                           Error *error) {
    TrackSet *set = &image->set;
    if (image->catalog.homes.count != set->tracks.count ||
        set->summaries.count > 2 * set->tracks.count + SPARE_SUMMARIES)
        image_free(image);
    vocabulary_free(&image->vocabulary);
    TRY(ledger_read(store, manifest, &image->vocabulary, error));
    if (set->summaries.count > 0 || needs.use != USE_WORDS || needs_summaries(image, needs.use))
        return follow_changes(image, store, manifest, pool, error);
    image->columns = needs.columns;
    image->lacks_summaries = true;
    TRY(load_tracks(store, manifest, needs.columns | READ_STAMPS, !needs.keeps_lock, pool, set, error));
    return catalog_adopt(&image->catalog, manifest, set, error);
}

static Status refresh(Image *image, Store *store, ImageNeeds needs, Pool *pool, Error *error) {
    const Manifest *manifest = &store->cache->manifest;
    const bool is_current = image->columns != 0 && image->state == manifest->state;
    const bool has_columns = (image->columns & needs.columns) == needs.columns;
    needs.columns |= image->columns;
    if (manifest->version < 2 && !(is_current && has_columns))
        TRY(read_version_1(image, store, manifest, needs, pool, error));
    if (manifest->version >= 2 && !is_current)
        TRY(read_changes(image, store, manifest, needs, pool, error));
    if (manifest->version >= 2 && (image->columns & needs.columns) != needs.columns)
        drop_points(image);
    if (image->lacks_summaries && needs_summaries(image, needs.use)) {
        TRY(catalog_fill_summaries(store, manifest, pool, &image->set, error));
        image->lacks_summaries = false;
    }
    if (!is_current || !has_columns)
        image->places = manifest_count(manifest, PART_PLACES, PART_TAIL).of[PLACES];
    image->state = manifest->state;
    image->columns = needs.columns;
    return TRAJDB_OK;
}

static Status end_if_failed(Image *image, Store *store, Status status, Error *error) {
    if (status == TRAJDB_OK)
        return TRAJDB_OK;
    image_free(image);
    return store_end(store, status, error);
}

Status image_begin(Image *image, Store *store, StoredDefaults *defaults, Error *error) {
    const Manifest *manifest = NULL;
    TRY(end_if_failed(image, store, cache_begin_reading(store, &manifest, error), error));
    *defaults = manifest->defaults;
    return TRAJDB_OK;
}

Status image_refresh(Image *image, Store *store, ImageNeeds needs, Pool *pool, Error *error) {
    needs.columns |= READ_TRACKS | READ_POINTS | READ_TERMS;
    return end_if_failed(image, store, refresh(image, store, needs, pool, error), error);
}

Status image_end_step(const Image *image, Store *store, Status status, Error *error) {
    return status == TRAJDB_OK && image->unloaded_points > 0 ? TRAJDB_OK : store_end(store, status, error);
}

void image_let_go(Store *store) {
    Error ignored; // a reader has nothing to commit
    (void)store_commit(store, &ignored);
}

// ---- Loading points ----

// Gives the image's track the points of a track of `loaded`, which now lie `shift` further on.
static Status adopt(Image *image, size_t track, const TrackSet *loaded, size_t number, size_t shift,
                    Error *error) {
    Track *own = &image->set.tracks.items[track];
    if (number >= loaded->tracks.count || own->point_count != loaded->tracks.items[number].point_count ||
        !text_equal(strings_at(&image->set.ids, track), strings_at(&loaded->ids, number)))
        return DAMAGED(error, "its summaries do not agree with its points");
    own->first_point = loaded->tracks.items[number].first_point + shift;
    image->unloaded_points -= own->point_count;
    return TRAJDB_OK;
}

static Status load_everything(Image *image, Store *store, Pool *pool, TrackSet *loaded, Error *error) {
    drop_points(image);
    TRY(load_tracks(store, &store->cache->manifest, image->columns, true, pool, loaded, error));
    for (size_t track = 0; track < image->set.tracks.count; track++)
        TRY(adopt(image, track, loaded, track, 0, error));
    // Only the points change hands.
    SWAP(image->set.ids, loaded->ids);
    SWAP(image->set.tracks, loaded->tracks);
    SWAP(image->set.summaries, loaded->summaries);
    SWAP(image->set, *loaded);
    return TRAJDB_OK;
}

typedef struct Loading {
    U32s missing; // ascending
    StringList ids;
    Gatherer gatherer;
} Loading;

static Status load_missing(Image *image, Loading *loading, Error *error) {
    TrackSet *loaded = &loading->gatherer.set;
    for (size_t i = 0; i < loading->missing.count; i++)
        TRY(strings_add(&loading->ids, strings_at(&image->set.ids, loading->missing.items[i]), error));
    TRY(gather_stored(&loading->gatherer, &loading->ids, error));
    TRY(tracks_sort(loaded, NULL, error));
    if (!(image->columns & READ_LABELS))
        strings_clear(&loaded->labels);
    const size_t shift = image->set.point_place.count;
    TRY(tracks_append_points(&image->set, loaded, error));
    for (size_t i = 0; i < loading->missing.count; i++)
        TRY(adopt(image, loading->missing.items[i], loaded, i, shift, error));
    return TRAJDB_OK;
}

// Tracks are fetched one by one until that has cost as much as loading everything would.
static Status load(Image *image, Store *store, const U32s *tracks, Pool *pool, Loading *loading,
                   Error *error) {
    const TrackSet *set = &image->set;
    const Home *homes = image->catalog.homes.items;
    for (size_t i = 0; i < (tracks ? tracks->count : set->tracks.count); i++) {
        const uint32_t track = tracks ? tracks->items[i] : (uint32_t)i;
        if (set->tracks.items[track].first_point != NOT_LOADED)
            continue;
        const U32s *missing = &loading->missing;
        const bool is_in_another_chunk =
            missing->count == 0 ||
            homes[missing->items[missing->count - 1]].checksum != homes[track].checksum;
        image->fetching_cost += FETCHED_POINT_COST * (uint64_t)set->tracks.items[track].point_count +
                                (is_in_another_chunk ? OPENED_CHUNK_COST : 0);
        TRY(ARRAY_PUSH(loading->missing, track, error));
    }
    if (loading->missing.count == 0)
        return TRAJDB_OK;
    ASSERT(store->sql);
    const uint64_t points = image->vocabulary.points;
    if (image->fetching_cost > points && image->unloaded_points > points / LEAST_UNLOADED_SHARE)
        return load_everything(image, store, pool, &loading->gatherer.set, error);
    u32s_sort_unique(&loading->missing);
    return load_missing(image, loading, error);
}

Status image_load(Image *image, Store *store, const U32s *tracks, Pool *pool, Error *error) {
    if (image->unloaded_points == 0)
        return TRAJDB_OK;
    Loading loading = {.gatherer = {.store = store,
                                    .manifest = &store->cache->manifest,
                                    .columns = image->columns & ~(unsigned)READ_TRACKS}};
    const Status status = load(image, store, tracks, pool, &loading, error);
    ARRAY_FREE(loading.missing);
    strings_free(&loading.ids);
    gather_free(&loading.gatherer);
    TRY(end_if_failed(image, store, status, error));
    return image_end_step(image, store, status, error);
}
