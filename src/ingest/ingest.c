#include "ingest/ingest.h"

#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "ingest/columns.h"
#include "ingest/formats.h"
#include "ingest/trips.h"

// `name` is the end of the path, which names the trajectories that have no id. In a folder, a file that is
// not of its kind is passed over.
static Status read_file(Intake *intake, const char *path, const char *name, bool in_folder, Error *error) {
    const SplitName split = split_name(name);
    Source source;
    Status status = source_open(&source, path, intake->options->encoding, intake->monitor, error);
    intake_begin_file(intake, &source, split.stem);
    if (status == TRAJDB_OK)
        status = reader_for(split.extension, &source)(intake, &source, error);
    if (status == TRAJDB_OK)
        status = intake_end_file(intake, error);
    if (status == TRAJDB_OK && builder_point_count(&intake->builder) == intake->file.first_point) {
        monitor_note(intake->monitor, "skipped %s: it has no points", source.name);
        intake->report->files_skipped++;
    } else if (status == TRAJDB_BAD_INPUT && in_folder && intake->file.is_foreign) {
        monitor_note(intake->monitor, "skipped %s", error->message);
        intake->report->files_skipped++;
        status = TRAJDB_OK;
    }
    // The builder's thread may be using the file's name.
    Error ignored;
    if (status != TRAJDB_OK)
        (void)relay_flush(&intake->relay, &ignored);
    source_close(&source);
    return status;
}

static Status pass_over(Intake *intake, const FTSENT *entry, const char *why) {
    monitor_note(intake->monitor, "skipped %s: %s", entry->fts_path, why);
    intake->report->files_skipped++;
    return TRAJDB_OK;
}

static Status cannot_list(const char *path, int code, Error *error) {
    return FAIL(error, TRAJDB_IO_ERROR, "cannot read %s: %s", path, strerror(code));
}

static Status read_entry(Intake *intake, FTS *walk, FTSENT *entry, size_t folder_length, Error *error) {
    if (entry->fts_info == FTS_DP)
        return TRAJDB_OK;
    if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
        return fts_set(walk, entry, FTS_SKIP) == 0 ? pass_over(intake, entry, "it is hidden")
                                                   : cannot_list(entry->fts_path, errno, error);
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
        return cannot_list(entry->fts_path, entry->fts_errno, error);
    if (entry->fts_info == FTS_D)
        return TRAJDB_OK;
    if (entry->fts_info != FTS_F)
        return pass_over(intake, entry, "it is not a plain file or folder");
    if (!is_known_extension(split_name(entry->fts_name).extension))
        return pass_over(intake, entry, "its kind is not known");
    const char *below = entry->fts_path + folder_length;
    return read_file(intake, entry->fts_path, below + strspn(below, "/"), true, error);
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static Status read_folder(Intake *intake, const char *path, Error *error) {
    char *const paths[] = {(char *)path, NULL}; // fts does not write there
    FTS *walk = fts_open(paths, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!walk)
        return cannot_list(path, errno, error);
    size_t length = strlen(path);
    while (length > 0 && path[length - 1] == '/')
        length--;
    Status status = TRAJDB_OK;
    for (FTSENT *entry; status == TRAJDB_OK && (errno = 0, entry = fts_read(walk)) != NULL;)
        status = read_entry(intake, walk, entry, length, error);
    if (status == TRAJDB_OK && errno != 0)
        status = cannot_list(path, errno, error);
    (void)fts_close(walk); // it fails only to change the folder back
    return status;
}

static Status read_path(Intake *intake, const char *path, Error *error) {
    struct stat file;
    if (strcmp(path, "-") == 0)
        return read_file(intake, path, "stdin", false, error);
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return read_folder(intake, path, error);
    const char *slash = strrchr(path, '/');
    return read_file(intake, path, slash ? slash + 1 : path, false, error);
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

static Status read_paths(Intake *intake, const char *const *paths, size_t path_count, TrackSet *set,
                         Error *error) {
    const trajdb_ingest_options *options = intake->options;
    TRY(time_format_check(options->time_format, error));
    TRY(columns_check_options(options, error));
    TRY(trips_check_options(options, error));
    TRY(pool_open(options->threads, intake->monitor, &intake->relay.pool, error));
    for (size_t i = 0; i < path_count; i++)
        TRY(read_path(intake, paths[i], error));
    if (times_are_small(intake->spellings))
        TRY(intake_check_small_times(intake, 0, "across the files", error));
    if (intake->report->rows_bad == 0)
        intake->first_bad_row = intake->relay.first_bad_row;
    intake->report->rows_bad += intake->relay.rows_bad;
    if (builder_point_count(&intake->builder) == 0) {
        const bool had_bad_rows = intake->report->rows_bad > 0;
        return FAIL(error, TRAJDB_BAD_INPUT, "%s has no points%s%s",
                    path_count == 1 && strcmp(paths[0], "-") != 0 ? paths[0] : "the input",
                    had_bad_rows ? "; the first bad row was " : ": no row has a position",
                    had_bad_rows ? intake->first_bad_row.message : "");
    }
    give_closing_notes(intake);
    TRY(builder_order(&intake->builder, intake->relay.pool, error));
    TRY(trips_make(&intake->builder.set, options, intake->report, error));
    return builder_finish(&intake->builder, intake->relay.pool, set, error);
}

Status ingest_files(const char *const *paths, size_t path_count, const trajdb_ingest_options *options,
                    Monitor *monitor, TrackSet *set, trajdb_ingest_report *report, Error *error) {
    Intake intake = {.options = options, .monitor = monitor, .report = report};
    intake.relay = (Relay){.builder = &intake.builder, .skips_bad = options->skip_bad};
    const Status status = read_paths(&intake, paths, path_count, set, error);
    intake_free(&intake);
    pool_close(intake.relay.pool);
    return status;
}
