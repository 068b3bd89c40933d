// The one validator, which every format's reader hands its points to.
#pragma once

#include "ingest/geometry.h"
#include "ingest/relay.h"
#include "ingest/source.h"
#include "ingest/time_column.h"

// What is known of the file being read.
typedef struct FileIntake {
    const Source *source;
    Text name;          // of its trajectories that have no id
    size_t first_point; // in the builder
    TimeColumn times;
    const char *swap_remedy; // for a latitude that would make a good longitude
    bool is_foreign;         // set by a reader that fails because the file is not of its kind
    bool names_points;       // points, not lines, have taken `name`

    // A line with no id gets a number only if there are several, so the first is held back.
    uint64_t unnamed_lines;
    Shape held;
    StringList held_words; // its keywords and its text
    uint64_t held_line;
} FileIntake;

// The state of one command, across its files.
typedef struct Intake {
    const trajdb_ingest_options *options;
    Monitor *monitor;
    trajdb_ingest_report *report;
    Builder builder;
    Relay relay;
    FileIntake file;

    bool has_failed;         // in a way that is no bad row, and that names its own place
    uint64_t points_at_zero; // kept
    unsigned spellings;      // of the times of every file
    StringList file_ids, notes;
    HashIndex file_id_index, note_index;
    Bytes text_candidates; // columns that --text could take, NUL-terminated
    Error first_bad_row;
} Intake;

// `name` must live until the next call of this.
void intake_begin_file(Intake *intake, const Source *source, Text name);

// After it, the builder has the file's points, with their times settled. It may be called twice.
Status intake_end_file(Intake *intake, Error *error);

// The next three are about the row on `line`. Pass a failure of theirs to intake_bad_row.

// Reads a time that the format wants in ISO 8601, or at least does not leave to --time-format alone.
Status intake_time(Intake *intake, Text text, uint64_t line, int64_t *time_us, Error *error);

// Checks the point and adds it, or counts why it is skipped. With an empty id, it is named after the file.
Status intake_point(Intake *intake, Point *point, uint64_t line, Error *error);

// Adds all of a line's vertices or none, with the id and the words of `like`. It changes the shape.
Status intake_line(Intake *intake, Shape *shape, const Point *like, uint64_t line, Error *error);

// Puts the place into a row's error. Under skip_bad, counts the row instead and succeeds.
Status intake_bad_row(Intake *intake, uint64_t line, Error *error);

// Puts the place into an error that no option can skip.
Status intake_stop(Intake *intake, uint64_t line, Error *error);

// Refuses if the times from that point on, which are small numbers, would reorder a trajectory.
Status intake_check_small_times(Intake *intake, size_t first_point, const char *where, Error *error);

// A note about the file, unless an earlier file of the command had the same one.
Status intake_note(Intake *intake, const char *note, Error *error);

// Frees all but the things that the first three fields point to.
void intake_free(Intake *intake);
