// Lets a long read give up its lock, by copying the compressed pages that it needs to a temporary database.
#pragma once

#include "store/manifest.h"

// Copies these columns of the dictionary and of the chunks that may hold some of the sorted `ids`, or of all
// if that is NULL. It then ends the store's transaction, and has the store read from the copy until
// store_end. After a failure the store is still in its own transaction.
Status snapshot_take(Store *store, const Manifest *manifest, const StringList *ids, unsigned columns,
                     Error *error);
