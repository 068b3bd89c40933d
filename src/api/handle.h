// What stands behind a `trajdb *`, and what the public functions share.
#pragma once

#include "api/engine.h"
#include "store/store.h"

struct trajdb {
    Monitor monitor;
    Store *store;
    Engine engine;
};

// Overlays `defaults` with as much of the caller's struct, which may be NULL, as it says it has.
// A field added to such a struct must start at or past its earlier sizeof, not in its padding.
Status sized_read(void *defaults, size_t size, const void *given, Error *error);

// Fills as much of the caller's struct, which may be NULL, as it says it has.
void sized_write(void *given, const void *value, size_t size);

// Sets the numbers of the tracks with these ids, or of all if `ids` is NULL. An unknown id fails, with near
// ones suggested.
Status find_tracks(const StringList *sorted_ids, const char *const *ids, size_t count, U32s *tracks,
                   Error *error);
