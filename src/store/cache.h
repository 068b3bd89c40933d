// What a store keeps from one transaction to the next, so that reading a few tracks costs little: the
// manifest, and the parts of the dictionary that have been decoded. Both are used only while their checksums
// are the file's.
#pragma once

#include "store/manifest.h"
#include "store/part_codec.h"

typedef struct CachedPart {
    uint64_t checksum;
    unsigned columns; // 0 if it is empty
    TrackSet set;
} CachedPart;

typedef struct Cache {
    Manifest manifest;
    bool has_sound_manifest;
    ARRAY(CachedPart) dictionary[ENTRY_KINDS]; // by their order in the manifest
    uint64_t dictionary_weight;
} Cache;

// As manifest_salvage, in the store's transaction. The manifest lasts until the next call of this.
Status cache_manifest(Store *store, const Manifest **manifest, Error *error);

// Begins a transaction that reads, and fails unless its manifest is sound. Follow it with store_end.
Status cache_begin_reading(Store *store, const Manifest **manifest, Error *error);

// Gives a part of the dictionary with at least these columns. The set's arrays last until cache_trim, or
// until the part is asked for with other columns.
Status cache_dictionary_part(Store *store, PartCodec *codec, const Part *part, size_t index, unsigned columns,
                             TrackSet *set, Error *error);

// Forgets the dictionary if it has grown large.
void cache_trim(Store *store);

// Accepts NULL.
void cache_free(Cache *cache);
