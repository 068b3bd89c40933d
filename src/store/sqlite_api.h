// SQLite's functions. The SQL extension calls the SQLite of its host, which may not be the system's.
#pragma once

#ifdef TRAJDB_SQL_EXTENSION
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3
#else
#include <sqlite3.h>
#endif
