// Opening the file for one transaction, and telling whether it is ours.
#pragma once

#include "store/state.h"

// Turns a failure from DAMAGED into a failure that says that no trajectory can be read.
Status store_beyond_saving(Store *store, Error *error);

typedef enum Access {
    ACCESS_READ,
    ACCESS_SALVAGE, // reads on in a file that is cut short
    ACCESS_WRITE,
    ACCESS_CREATE, // writes, and first makes the file and the tables if need be
} Access;

// Fails for a borrowed connection.
Status store_require_own_file(const Store *store, Error *error);

// A store of the same file, for a transaction beside any that `store` is in. It has no cache, and is not to
// be closed.
Store store_twin(const Store *store);

// Follow it with store_end, after a failure too.
Status store_begin(Store *store, Access access, Error *error);

// Commits and closes the file ahead of store_end, for a caller with work left that does not need it.
Status store_commit(Store *store, Error *error);

// Closes the file without committing.
void store_disconnect(Store *store);

// Commits if `status` is TRAJDB_OK and otherwise rolls back. Returns the outcome.
Status store_end(Store *store, Status status, Error *error);

// The bytes that the file should have. Fails if it has fewer.
Status store_measure(Store *store, int64_t *bytes, Error *error);
