#include <sys/stat.h>

#include "store/attributes/read.h"
#include "store/sql.h"

// In the header of an SQLite file.
enum { WRITE_VERSION_OFFSET = 18, WAL_VERSION = 2, COUNTER_OFFSET = 24, COUNTER_BYTES = 4 };

// SQLite's data version counts only for one connection, so it serves only a connection that lasts. That
// connection's own changes count once they are committed.
static Status count_on_borrowed(Store *store, FileEdition *edition, Error *error) {
    unsigned version = 0;
    SQL_TRY(sqlite3_file_control(store->sql, sql_schema(store), SQLITE_FCNTL_DATA_VERSION, &version));
    edition->is_known = sqlite3_txn_state(store->sql, sql_schema(store)) == SQLITE_TXN_READ;
    edition->commits = version;
    return TRAJDB_OK;
}

// A file in WAL mode does not keep its counter up to date.
static Status count_in_header(Store *store, FileEdition *edition, Error *error) {
    sqlite3_file *file = NULL;
    unsigned char header[COUNTER_OFFSET + COUNTER_BYTES];
    SQL_TRY(sqlite3_file_control(store->sql, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file));
    SQL_TRY(file->pMethods->xRead(file, header, sizeof header, 0));
    edition->is_known = header[WRITE_VERSION_OFFSET] != WAL_VERSION;
    memcpy(&edition->commits, header + COUNTER_OFFSET, COUNTER_BYTES);
    return TRAJDB_OK;
}

// Two copies of one file may have had equally many commits since, and one copy may be put in the other's
// place.
Status store_edition(Store *store, FileEdition *edition, Error *error) {
    *edition = (FileEdition){0};
    const char *path = sqlite3_db_filename(store->sql, sql_schema(store));
    struct stat file;
    if (path && stat(path, &file) == 0)
        *edition =
            (FileEdition){.device = file.st_dev,
                          .inode = file.st_ino,
                          .changed_ns = file.st_ctim.tv_sec * INT64_C(1000000000) + file.st_ctim.tv_nsec};
    return (store->borrowed ? count_on_borrowed : count_in_header)(store, edition, error);
}
