#include "ingest/ingest.h"

#include <inttypes.h>

#include "ingest/reader.h"
#include "ingest/times.h"

static Status read_file(Intake *intake, const char *path, Error *error) {
    Source source;
    Status status = source_open(&source, path, intake->monitor, error);
    if (status == TRAJDB_OK)
        status = table_read(intake, &source, error);
    source_close(&source);
    return status;
}

static void give_closing_notes(const Intake *intake) {
    const Bytes *candidates = &intake->text_candidates;
    const bool has_candidates = candidates->count > 1;
    if (intake->report->rows_bad > 0)
        monitor_note(intake->monitor, "the first bad row was %s", intake->first_bad_row.message);
    if (intake->points_at_zero > 0)
        monitor_note(intake->monitor,
                     "points at exactly 0,0, which often means no fix: %" PRIu64 "; --skip-zero drops them",
                     intake->points_at_zero);
    if (!builder_has_words(&intake->builder))
        monitor_note(intake->monitor, "no words were read, so matching is by place alone%s%s",
                     has_candidates ? "; --text could take: " : "", has_candidates ? candidates->items : "");
}

static Status read_files(Intake *intake, const char *const *paths, size_t path_count, TrackSet *set,
                         Error *error) {
    TRY(time_format_check(intake->options->time_format, error));
    for (size_t i = 0; i < path_count; i++)
        TRY(read_file(intake, paths[i], error));
    if (builder_point_count(&intake->builder) == 0) {
        const bool had_bad_rows = intake->report->rows_bad > 0;
        return FAIL(error, TRAJDB_BAD_INPUT, "%s has no points%s%s",
                    path_count == 1 && strcmp(paths[0], "-") != 0 ? paths[0] : "the input",
                    had_bad_rows ? "; the first bad row was " : ": no row has a position",
                    had_bad_rows ? intake->first_bad_row.message : "");
    }
    give_closing_notes(intake);
    return builder_finish(&intake->builder, set, error);
}

Status ingest_files(const char *const *paths, size_t path_count, const trajdb_ingest_options *options,
                    Monitor *monitor, TrackSet *set, trajdb_ingest_report *report, Error *error) {
    Intake intake = {.options = options, .monitor = monitor, .report = report};
    const Status status = read_files(&intake, paths, path_count, set, error);
    intake_free(&intake);
    return status;
}
