// The one validator, which every format's reader hands its points to.
#pragma once

#include "ingest/builder/kept.h"
#include "ingest/builder/relay.h"
#include "ingest/cells/shape.h"
#include "ingest/gdal_module.h"
#include "ingest/option_use.h"
#include "ingest/source/source.h"
#include "ingest/time/time_column.h"

// What is known of the file being read.
typedef struct FileIntake {
    const Source *source;
    Text name;                       // of its trajectories that have no id
    size_t first_point, first_track; // in the builder
    TimeColumn times;
    const GdalModule *gdal;
    Conversion *conversion;  // of its coordinates, or NULL if they are in WGS 84
    const char *swap_remedy; // for a latitude that would make a good longitude
    bool may_be_a_copy;      // of a file beside it
    bool is_foreign;         // set by a reader that fails because the file is not of its kind
    bool names_points;       // points, not lines, have taken `name`
    bool is_recorded;        // the order of its points means something, unlike that of a table's rows
    bool is_broken;          // intake_broken_file has let it pass
    bool has_ended;

    // A line with no id gets a number only if there are several, so the first is held back.
    uint64_t unnamed_lines;
    Shape held;
    StringList held_words; // its keywords and its text
    uint32_t held_kept_row;
    uint64_t held_line;
} FileIntake;

// The state of one command, across its files.
typedef struct Intake {
    const trajdb_ingest_options *options;
    Monitor *monitor;
    trajdb_ingest_report *report;
    const struct Intake *base;       // if this is a fork; see waves.h
    const trajdb_input_hooks *hooks; // NULL in a fork
    bool reads_attributes;           // from a table that has no points
    TimeRules time_rules;            // from the options
    Kept kept;
    Builder builder;
    Relay relay;
    FileIntake file;

    bool has_failed;         // in a way that is no bad row, and that names its own place
    uint64_t points_at_zero; // kept
    unsigned spellings;      // of the times of every file
    unsigned option_uses;    // every OptionUse so far
    StringList file_ids, notes, line_numbers;
    HashIndex file_id_index, note_index, line_number_index;
    U64s line_number_files; // the `first_point` of the file that had each of the numbers first
    bool has_hints, had_digit_groups;
    Bytes text_candidates, keep_candidates; // the columns that those options could take, NUL-terminated
    Error first_bad_row, first_broken_file;
} Intake;

// A batch to append may have no points, since a feed can have nothing new.
static inline bool intake_may_be_empty(const Intake *intake) {
    return intake->options->if_stored == TRAJDB_IF_STORED_APPEND;
}

// `name` must live until the next call of this.
void intake_begin_file(Intake *intake, const Source *source, Text name);

// After it, the builder has the file's points, with their times resolved. It may be called twice.
Status intake_end_file(Intake *intake, Error *error);

// For a format to which people convert their tables: fails, as for a foreign file, if the file may be a copy.
Status intake_refuse_a_copy(Intake *intake, Error *error);

// Says that the file's coordinates are in this reference system, unless a system has been given already.
Status intake_convert_from(Intake *intake, const char *system, Error *error);

// The next three are about the row on `line`. Pass a failure of theirs to intake_bad_row.

// Reads a time that the format wants in ISO 8601, or at least does not leave to --time-format alone.
Status intake_time(Intake *intake, Text text, uint64_t line, int64_t *time_us, Error *error);

// Checks the point and adds it, or counts why it is skipped. With an empty id, it is named after the file.
Status intake_point(Intake *intake, Point *point, uint64_t line, Error *error);

// Adds all of a line's vertices or none, with the id and the words of `like`. It changes the shape.
Status intake_line(Intake *intake, Shape *shape, const Point *like, uint64_t line, Error *error);

// The same for a line that has no id and no words.
Status intake_unnamed_line(Intake *intake, Shape *shape, uint64_t line, Error *error);

// For a line whose id is a short number, which may only count the lines of its file. If an earlier file had
// the same number, it fails where `is_position` says that the number is the line's place in the file, and
// otherwise warns.
Status intake_line_number(Intake *intake, Text id, bool is_position, uint64_t line, Error *error);

// Puts the place into a row's error. Under skip_bad, counts the row instead and succeeds.
Status intake_bad_row(Intake *intake, uint64_t line, Error *error);

// For the error of a file that breaks off, or whose syntax is wrong from some place on. Under skip_bad it
// lists the file and succeeds, and the reader then ends as if the file did.
Status intake_broken_file(Intake *intake, Error *error);

// Puts the place into an error that no option can skip.
Status intake_stop(Intake *intake, uint64_t line, Error *error);

// Refuses if the times from that point on, which are small numbers, would reorder a trajectory.
Status intake_check_small_times(Intake *intake, size_t first_point, const char *where, Error *error);

// A note or a warning about the file, unless an earlier file of the command had the same one.
Status intake_note(Intake *intake, const char *note, Error *error);
Status intake_warn(Intake *intake, const char *warning, Error *error);

// Frees all but the builder, the relay, and the things that the first three fields point to.
void intake_free_lists(Intake *intake);

// Frees the builder and the relay too.
void intake_free(Intake *intake);
