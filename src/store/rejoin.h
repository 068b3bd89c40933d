// Lets the trips of an append go on with the stored trips, so that the cuts are where one ingest would make
// them.
#pragma once

#include "store/transaction.h"

// A new trip may continue a stored trip, come just before it, or bridge several. This joins and renames the
// stored trips as that requires. It then joins and renames the new trips of `set` and `kept` alike, so that
// an ordinary append does the rest. It also drops the new trips that continue none and are too short.
Status rejoin_trips(Transaction *transaction, const trajdb_ingest_options *options, TrackSet *set,
                    AttributeTable *kept, trajdb_ingest_report *report, Error *error);
