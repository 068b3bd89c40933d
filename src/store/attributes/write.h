// Changes trajdb_attribute, in a file of the present format version.
#pragma once

#include "base/attributes.h"
#include "store/transaction.h"

// Gives each of the sorted ids a row, unless it has a row already.
Status attributes_add_rows(Transaction *transaction, const StringList *ids, bool are_trips, Error *error);

// After that, writes the kept values, and then the listed values. A kept value takes the place of a stored
// value only if the ingest `replaces`.
Status attributes_write(Transaction *transaction, const IngestedAttributes *attributes, bool replaces,
                        trajdb_ingest_report *report, Error *error);

Status attributes_delete(Store *store, const StringList *ids, Error *error);

// Gives the row of `id` the id `name`. If that id has a row already, this fills its missing values instead.
Status attributes_move(Store *store, const char *id, const char *name, Error *error);
