// The SQLite VFS through which trajdb opens a database by its path. It is SQLite's own for Unix, except for
// the files that are locked: see descriptor.h for why.
#pragma once

// Registers the VFS if this is the first call, and sets the name for sqlite3_open_v2. Returns SQLite's code.
int vfs_register(const char **name);
