// The structs of trajdb.h that begin with their size. A caller's may be from an earlier version, and shorter.
// A field added to such a struct must start at or past its earlier sizeof, not in its padding.
#pragma once

#include "base/error.h"

// Overlays `defaults` with as much of the caller's struct, which may be NULL, as it says it has.
Status sized_read(void *defaults, size_t size, const void *given, Error *error);

// Fails if a struct that the call will fill has no room for any result. Call it before doing any work.
Status sized_check_output(const void *given, const char *type_name, Error *error);

// Fills as much of the caller's struct, which may be NULL, as it says it has.
void sized_write(void *given, const void *value, size_t size);

// Does what sized_read does for a function that cannot fail: it copies the fields that both structs have.
void sized_copy(void *defaults, size_t size, const void *given);
