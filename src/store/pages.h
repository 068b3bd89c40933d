// The rows that hold a part's pages, inside the caller's transaction.
#pragma once

#include "store/part.h"

// Replaces `frames` by the pages of these columns, each verified by its checksum and large enough for its
// values. So the part's counts, as far as these columns have them, are safe to allocate by.
Status pages_fetch(Store *store, const Part *part, unsigned columns, Frames *frames, Error *error);

Status pages_insert(Store *store, const Part *part, const Frames *frames, Error *error);
Status pages_delete(Store *store, const Part *part, Error *error);
