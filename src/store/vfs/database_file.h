// A database's main file, as SQLite's pager sees it. It locks the same bytes as SQLite's own code for Unix,
// so other programs can share the file. https://www.sqlite.org/lockingv3.html defines the levels of locking.
#pragma once

#include "store/sqlite_api.h"
#include "store/vfs/flusher.h"
#include "store/vfs/wal_index.h"

typedef struct DatabaseFile {
    sqlite3_file base;
    const char *path; // which SQLite keeps until the file is closed
    Descriptor *descriptor;
    int lock_level;
    Flusher flusher;
    WalIndex wal_index;
} DatabaseFile;

// Keeps the contract of SQLite's xOpen.
int database_file_open(DatabaseFile *file, const char *path, int flags, int *flags_used);
