// The three kinds of JSON that hold points. json_kinds.c tells which kind a file is.
#pragma once

#include "ingest/intake.h"
#include "ingest/json/records.h"

Status geojson_read(Intake *intake, Source *source, Error *error);

// Google's Timeline, and its earlier Location History.
bool is_in_a_timeline(const Record *record);
Status timeline_read(Intake *intake, Source *source, Error *error);

// Plain objects, each of which is a row of a table. They are the records with this path, and have these
// columns at least.
Status objects_read(Intake *intake, Source *source, Text path, const StringList *columns, Error *error);

// The name of a member as a column. It is shorter if the member is in a mere wrapper, such as "location".
Text objects_column_name(Text member_name, const trajdb_ingest_options *options);

// Whether an object under this name is one cell, as weighted keywords are.
bool objects_keep_whole(Text member_name, const trajdb_ingest_options *options);

// Walks through the records. Under skip_bad, it keeps those before a place where the text breaks off.
Status records_read(Intake *intake, RecordWalk *walk, Source *source, Error *error);
