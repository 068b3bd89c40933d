// What a format's reader works with. Every reader hands its points to intake_point.
#pragma once

#include "ingest/builder.h"
#include "ingest/source.h"

// The state of one command, across its files.
typedef struct Intake {
    const trajdb_ingest_options *options;
    Monitor *monitor;
    trajdb_ingest_report *report;
    Builder builder;
    uint64_t points_at_zero; // kept
    StringList file_ids;
    HashIndex file_id_index;
    StringList notes;
    HashIndex note_index;
    Bytes text_candidates; // columns that --text could take, NUL-terminated
    Error first_bad_row;
} Intake;

// Checks the position and adds the point, or counts why it is skipped. Pass a failure to intake_bad_row.
Status intake_point(Intake *intake, Point *point, Error *error);

// Puts the place into a row's error. Under skip_bad, counts the row instead and succeeds.
Status intake_bad_row(Intake *intake, const Source *source, uint64_t line, Error *error);

// The id of a trajectory that has none: its file's name. Fails if another file already took it.
// `*id` points into the source's name.
Status intake_file_id(Intake *intake, const Source *source, Text *id, Error *error);

// A note about a file, unless an earlier file of the command had the same one.
Status intake_note(Intake *intake, const Source *source, const char *note, Error *error);

// Frees all but the things that the first three fields point to.
void intake_free(Intake *intake);

// The readers.
Status table_read(Intake *intake, Source *source, Error *error);
