// The three kinds of JSON that hold points. json_kinds.c tells which kind a file is.
#pragma once

#include "ingest/intake.h"
#include "ingest/readers/object_names.h"

#define SEVERAL_LISTS "the objects in several places have positions"

Status geojson_read(Intake *intake, Source *source, Error *error);

// Google's Timeline, and its earlier Location History.
bool is_in_a_timeline(const Record *record);
Status timeline_read(Intake *intake, Source *source, Error *error);

// Plain objects, each of which is a row of a table. They are the records with this path, and have these
// columns at least.
Status objects_read(Intake *intake, Source *source, Text path, const StringList *columns, Error *error);

// Walks through the records. Under skip_bad, it keeps those before a place where the text breaks off.
Status records_read(Intake *intake, RecordWalk *walk, Source *source, Error *error);
