// Presents the columns of a trajdb_table as a stream of one batch, without copying them.
#pragma once

#include "base/error.h"
#include "ingest/arrow/abi.h"

// The table must outlive the stream. On success, release the stream.
Status table_stream_open(const trajdb_table *table, ArrowArrayStream *stream, Error *error);
