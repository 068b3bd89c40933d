// The reader for a table whose columns have types: a stream of Arrow's batches, from memory or from a file.
#pragma once

#include "ingest/arrow/abi.h"
#include "ingest/intake.h"

// What a stream does not say itself. Zeroed, it says nothing.
typedef struct TypedTableFacts {
    const char *usual_time;   // the column to take if the options name none
    bool types_show_the_time; // so the only column of times is the time, unless another has the name for it
    const char *system;       // of the geometry
    bool is_in_spatial_order; // so the order of its rows is not that of a trajectory's points
} TypedTableFacts;

// The intake has begun the file. The stream stays the caller's.
Status typed_table_read(Intake *intake, ArrowArrayStream *stream, TypedTableFacts facts, Error *error);

// Tells whether that would find the columns that it needs. It uses up the start of the stream.
Status typed_table_suits(Intake *intake, ArrowArrayStream *stream, bool *suits, Error *error);

// A table of trajdb.h, which is a file of its own to the intake.
Status memory_table_read(Intake *intake, const trajdb_table *table, Error *error);
