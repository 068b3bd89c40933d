// The shared memory in FILE-shm, for a database that its user has put in WAL mode. The functions keep the
// contracts of SQLite's xShmMap, xShmLock and xShmUnmap, and return SQLite's codes.
// https://www.sqlite.org/walformat.html defines the file and its locks.
#pragma once

#include <stddef.h>

#include "store/vfs/descriptor.h"

typedef struct WalRegion {
    char *mapping; // from a boundary of the machine's pages, or NULL
    size_t lead;   // the bytes of the mapping that come before the region
} WalRegion;

// A zeroed index is closed. The first wal_index_map opens it.
typedef struct WalIndex {
    char *path;
    Descriptor *descriptor;
    WalRegion *regions;
    size_t region_count, region_bytes;
} WalIndex;

int wal_index_map(WalIndex *index, const char *database_path, size_t region, size_t region_bytes,
                  bool may_extend, volatile void **memory);

int wal_index_lock(const WalIndex *index, int first, int count, int flags);

void wal_index_close(WalIndex *index, bool deletes_file);
