#include "store/cache.h"

#include "store/pages.h"

// About 100 MB.
enum { MOST_DICTIONARY_WEIGHT = 1 << 22 };

Status cache_manifest(Store *store, const Manifest **manifest, Error *error) {
    if (!store->cache)
        TRY(ALLOCATE(store->cache, 1, error));
    Cache *cache = store->cache;
    *manifest = &cache->manifest;
    StoreState state = 0;
    Error ignored; // since reading the whole manifest will meet the same failure
    if (cache->has_sound_manifest && manifest_read_state(store, &state, &ignored) == TRAJDB_OK &&
        state == cache->manifest.state)
        return TRAJDB_OK;
    cache->has_sound_manifest = false;
    manifest_free(&cache->manifest);
    TRY(manifest_salvage(store, &cache->manifest, error));
    cache->has_sound_manifest = cache->manifest.damage.status == TRAJDB_OK;
    return TRAJDB_OK;
}

Status cache_begin_reading(Store *store, const Manifest **manifest, Error *error) {
    TRY(store_begin(store, ACCESS_READ, error));
    TRY(cache_manifest(store, manifest, error));
    return error_pass_on(&(*manifest)->damage, error);
}

static Status decode_into(Store *store, PartCodec *codec, const Part *part, unsigned columns, TrackSet *set,
                          Error *error) {
    Frames frames = {0};
    Status status = pages_fetch(store, part, columns, &frames, error);
    if (status == TRAJDB_OK)
        status = part_decode_alone(codec, part, &frames, columns, set, error);
    strings_free(&frames);
    return status;
}

Status cache_dictionary_part(Store *store, PartCodec *codec, const Part *part, size_t index, unsigned columns,
                             TrackSet *set, Error *error) {
    if (!store->cache)
        TRY(ALLOCATE(store->cache, 1, error));
    Cache *cache = store->cache;
    while (cache->dictionary[part->kind].count <= index)
        TRY(ARRAY_PUSH(cache->dictionary[part->kind], (CachedPart){0}, error));
    CachedPart *cached = &cache->dictionary[part->kind].items[index];
    if (cached->checksum != part->checksum || (cached->columns & columns) != columns) {
        cached->columns = 0;
        cache->dictionary_weight += entry_weight(&part->count);
        TRY(decode_into(store, codec, part, columns, &cached->set, error));
        cached->checksum = part->checksum;
        cached->columns = columns;
    }
    *set = cached->set;
    return TRAJDB_OK;
}

static void forget_dictionary(Cache *cache) {
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++) {
        for (size_t i = 0; i < cache->dictionary[kind].count; i++)
            tracks_free(&cache->dictionary[kind].items[i].set);
        ARRAY_FREE(cache->dictionary[kind]);
    }
    cache->dictionary_weight = 0;
}

void cache_trim(Store *store) {
    if (store->cache && store->cache->dictionary_weight > MOST_DICTIONARY_WEIGHT)
        forget_dictionary(store->cache);
}

void cache_free(Cache *cache) {
    if (!cache)
        return;
    forget_dictionary(cache);
    manifest_free(&cache->manifest);
    free(cache);
}
