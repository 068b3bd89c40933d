// The rows that hold a part's pages, inside the caller's transaction.
#pragma once

#include "store/part.h"

// Replaces `frames` by the pages of these columns, each verified by its checksum and large enough for its
// values. So the part's counts, as far as these columns have them, are safe to allocate by.
Status pages_fetch(Store *store, const Part *part, unsigned columns, Frames *frames, Error *error);

// The same, but it adds the pages to `frames`.
Status pages_fetch_more(Store *store, const Part *part, unsigned columns, Frames *frames, Error *error);

// Adds one page of a column to `frames`, verified in the same way.
Status pages_fetch_one(Store *store, const Part *part, ColumnName name, size_t number, Frames *frames,
                       Error *error);

// Fails unless the file has a row for each page of the column, which is cheaper than fetching them.
Status pages_require(Store *store, const Part *part, ColumnName name, Error *error);

Status pages_insert(Store *store, uint64_t first_id, const Frames *frames, Error *error);
Status pages_delete(Store *store, const Part *part, Error *error);
