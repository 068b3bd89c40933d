#include <inttypes.h>

#include "ingest/position.h"
#include "ingest/reader.h"

Status intake_point(Intake *intake, Point *point, Error *error) {
    TRY(position_check(&point->lat, &point->lon, error));
    const bool at_zero = point->lat == 0 && point->lon == 0;
    if (at_zero && intake->options->skip_zero) {
        intake->report->rows_at_zero++;
        return TRAJDB_OK;
    }
    TRY(builder_add(&intake->builder, point, error));
    intake->points_at_zero += at_zero;
    return TRAJDB_OK;
}

Status intake_bad_row(Intake *intake, const Source *source, uint64_t line, Error *error) {
    if (error->status != TRAJDB_BAD_INPUT)
        return error->status;
    error_prefix(error, "%s:%" PRIu64 ": ", source->name, line);
    if (!intake->options->skip_bad)
        return TRAJDB_BAD_INPUT;
    if (intake->report->rows_bad++ == 0)
        intake->first_bad_row = *error;
    return TRAJDB_OK;
}

static Status add_if_new(StringList *list, HashIndex *index, Text text, bool *is_new, Error *error) {
    const size_t count = strings_count(list);
    uint32_t number = 0;
    TRY(strings_intern(list, index, text, &number, error));
    *is_new = number == count;
    return TRAJDB_OK;
}

Status intake_file_id(Intake *intake, const Source *source, Text *id, Error *error) {
    const char *slash = strrchr(source->name, '/');
    const char *name = slash ? slash + 1 : source->name;
    const char *dot = strrchr(name, '.');
    *id = dot && dot > name ? text_between(name, dot) : text_of(name);
    if (text_valid_length(*id) < id->length)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s has no ids, and its name is not UTF-8; rename it",
                    source->name);
    bool is_new = false;
    TRY(add_if_new(&intake->file_ids, &intake->file_id_index, *id, &is_new, error));
    if (!is_new)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s has no ids, and an earlier file is already the trajectory '%s'; rename one of them",
                    source->name, excerpt(*id).string);
    return TRAJDB_OK;
}

Status intake_note(Intake *intake, const Source *source, const char *note, Error *error) {
    bool is_new = false;
    TRY(add_if_new(&intake->notes, &intake->note_index, text_of(note), &is_new, error));
    if (is_new)
        monitor_note(intake->monitor, "%s: %s", source->name, note);
    return TRAJDB_OK;
}

void intake_free(Intake *intake) {
    builder_free(&intake->builder);
    strings_free(&intake->file_ids);
    hash_index_free(&intake->file_id_index);
    strings_free(&intake->notes);
    hash_index_free(&intake->note_index);
    ARRAY_FREE(intake->text_candidates);
}
