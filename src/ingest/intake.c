#include "ingest/intake.h"

#include <inttypes.h>
#include <stdio.h>

#include "ingest/builder/sequence.h"
#include "ingest/cells/position.h"
#include "ingest/cells/reference_system.h"

static Status fatal_unless_ok(Intake *intake, Status status) {
    intake->has_failed |= status != TRAJDB_OK;
    return status;
}

static Status add_if_new(StringList *list, HashIndex *index, Text text, bool *is_new, Error *error) {
    const size_t count = strings_count(list);
    uint32_t number = 0;
    TRY(strings_intern(list, index, text, &number, error));
    *is_new = number == count;
    return TRAJDB_OK;
}

// ---- Checks ----

static Status check_lengths(const Point *point, Error *error) {
    if (point->id.length > MAX_ID_BYTES)
        return FAIL(error, TRAJDB_BAD_INPUT, "the id '%s' is past the limit of 1 KiB",
                    excerpt(point->id).string);
    if (point->keywords.length + point->text.length > MAX_LABEL_BYTES)
        return FAIL(error, TRAJDB_BAD_INPUT, "the point's keywords and text are past the limit of 64 KiB");
    return TRAJDB_OK;
}

// In a projection too, 0,0 often means no fix, and so it is left for `skip_zero` to see.
static Status check_position(const Intake *intake, double *lat, double *lon, Error *error) {
    const FileIntake *file = &intake->file;
    const double north = *lat;
    const double east = *lon;
    const bool is_dropped = intake->options->skip_zero && north == 0 && east == 0;
    if (file->conversion && !is_dropped && !file->gdal->convert(file->conversion, lat, lon))
        return FAIL(error, TRAJDB_BAD_INPUT, "x %.10g and y %.10g are no place in the reference system", east,
                    north);
    return position_check(lat, lon, file->swap_remedy, error);
}

// Counts a point at 0,0.
static bool is_dropped(Intake *intake, double lat, double lon) {
    if (lat != 0 || lon != 0)
        return false;
    ++*(intake->options->skip_zero ? &intake->report->rows_at_zero : &intake->points_at_zero);
    return intake->options->skip_zero;
}

// Takes a name that comes from the file's.
static Status claim_name(Intake *intake, Text name, Error *error) {
    const char *path = intake->file.source->name;
    if (text_valid_length(name) < name.length || name.length > MAX_ID_BYTES)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s has no ids, and its name is %s; rename it", path,
                    name.length > MAX_ID_BYTES ? "past an id's limit of 1 KiB" : "not UTF-8");
    bool is_new = false;
    TRY(add_if_new(&intake->file_ids, &intake->file_id_index, name, &is_new, error));
    if (!is_new)
        return FAIL(
            error, TRAJDB_BAD_INPUT,
            "%s has no ids, and an earlier file is already the trajectory '%s'; rename one of them, or "
            "give a folder that holds both",
            path, excerpt(name).string);
    return TRAJDB_OK;
}

// ---- Points and lines ----

Status intake_time(Intake *intake, Text text, uint64_t line, int64_t *time_us, Error *error) {
    *time_us = TRAJDB_NO_TIME;
    if (is_missing_time(text) || option_is_none(intake->options->time))
        return TRAJDB_OK;
    TimeRules rules = intake->time_rules;
    rules.prefers_iso = true;
    intake->option_uses |= USES_TIME_RULES;
    return time_column_read(&intake->file.times, &rules, text, line, time_us, error);
}

Status intake_point(Intake *intake, Point *point, uint64_t line, Error *error) {
    FileIntake *file = &intake->file;
    TRY(check_position(intake, &point->lat, &point->lon, error));
    TRY(check_lengths(point, error));
    if (is_dropped(intake, point->lat, point->lon))
        return TRAJDB_OK;
    if (point->id.length == 0) {
        if (!file->names_points)
            TRY(fatal_unless_ok(intake, claim_name(intake, file->name, error)));
        file->names_points = true;
        point->id = file->name;
    }
    return fatal_unless_ok(intake, relay_add(&intake->relay, point, line, true, error));
}

static Status add_vertices(Intake *intake, const Shape *shape, Point point, uint64_t line, Error *error) {
    for (const Vertex *vertex = shape->vertices.items; vertex < shape->vertices.items + shape->vertices.count;
         vertex++) {
        point.time_us = vertex->time_us;
        point.lat = vertex->lat;
        point.lon = vertex->lon;
        TRY(relay_add(&intake->relay, &point, line, vertex == shape->vertices.items, error));
    }
    return TRAJDB_OK;
}

// With a `number` of 0, the name is the file's alone.
static Status add_named_after_file(Intake *intake, const Shape *shape, Point point, uint64_t number,
                                   uint64_t line, Error *error) {
    char name[MAX_ID_BYTES + 32];
    point.id = intake->file.name;
    if (number > 0 && point.id.length <= MAX_ID_BYTES) {
        (void)snprintf(name, sizeof name, "%.*s#%" PRIu64, (int)point.id.length, point.id.bytes, number);
        point.id = text_of(name);
    }
    TRY(claim_name(intake, point.id, error));
    return add_vertices(intake, shape, point, line, error);
}

static Status release_held(Intake *intake, bool is_one_of_several, Error *error) {
    FileIntake *file = &intake->file;
    if (file->held.vertices.count == 0)
        return TRAJDB_OK;
    const Point point = {.keywords = strings_at(&file->held_words, 0),
                         .text = strings_at(&file->held_words, 1),
                         .kept_row = file->held_kept_row};
    TRY(add_named_after_file(intake, &file->held, point, is_one_of_several, file->held_line, error));
    ARRAY_FREE(file->held.vertices);
    return TRAJDB_OK;
}

static Status add_unnamed(Intake *intake, Shape *shape, const Point *like, uint64_t line, Error *error) {
    FileIntake *file = &intake->file;
    if (++file->unnamed_lines > 1) {
        TRY(release_held(intake, true, error));
        return add_named_after_file(intake, shape, *like, file->unnamed_lines, line, error);
    }
    file->held = *shape;
    file->held_line = line;
    file->held_kept_row = like->kept_row;
    *shape = (Shape){0};
    TRY(strings_add(&file->held_words, like->keywords, error));
    return strings_add(&file->held_words, like->text, error);
}

Status intake_line(Intake *intake, Shape *shape, const Point *like, uint64_t line, Error *error) {
    Vertex *vertices = shape->vertices.items;
    TRY(check_lengths(like, error));
    for (size_t i = 0; i < shape->vertices.count; i++)
        TRY(check_position(intake, &vertices[i].lat, &vertices[i].lon, error));
    size_t kept = 0;
    for (size_t i = 0; i < shape->vertices.count; i++)
        if (!is_dropped(intake, vertices[i].lat, vertices[i].lon))
            vertices[kept++] = vertices[i];
    shape->vertices.count = kept;
    if (kept == 0)
        return TRAJDB_OK;
    intake->file.is_recorded = true;
    return fatal_unless_ok(intake, like->id.length == 0 ? add_unnamed(intake, shape, like, line, error)
                                                        : add_vertices(intake, shape, *like, line, error));
}

Status intake_unnamed_line(Intake *intake, Shape *shape, uint64_t line, Error *error) {
    return intake_line(intake, shape, &(Point){.keywords = text_of(""), .text = text_of("")}, line, error);
}

Status intake_line_number(Intake *intake, Text id, bool is_position, uint64_t line, Error *error) {
    uint32_t number = 0;
    U64s *files = &intake->line_number_files;
    TRY(strings_intern(&intake->line_numbers, &intake->line_number_index, id, &number, error));
    if (number == files->count)
        return ARRAY_PUSH(*files, intake->file.first_point, error);
    if (files->items[number] == intake->file.first_point)
        return TRAJDB_OK;
    if (!is_position)
        return intake_warn(intake,
                           "lines were joined to those of an earlier file with the same numbers as ids; "
                           "⟦id=none⟧ keeps them apart",
                           error);
    error_set(error, TRAJDB_BAD_INPUT,
              "the id '%s' seems only to count this file's lines, and an earlier file has it too; name the "
              "real id with ⟦id⟧, or name the lines after their files with ⟦id=none⟧",
              excerpt(id).string);
    return intake_stop(intake, line, error);
}

Status intake_bad_row(Intake *intake, uint64_t line, Error *error) {
    if (error->status != TRAJDB_BAD_INPUT || intake->has_failed)
        return error->status;
    if (intake->report->rows_bad == 0) {
        // The builder may yet find an earlier one.
        error_prefix(error, "%s:%" PRIu64 ": ", intake->file.source->name, line);
        intake->first_bad_row = *error;
        TRY(fatal_unless_ok(intake, relay_flush(&intake->relay, error)));
        if (intake->relay.rows_bad > 0)
            intake->first_bad_row = intake->relay.first_bad_row;
    }
    intake->report->rows_bad++;
    if (intake->options->skip_bad)
        return TRAJDB_OK;
    suggest_skip_bad(error);
    return fatal_unless_ok(intake, TRAJDB_BAD_INPUT);
}

Status intake_broken_file(Intake *intake, Error *error) {
    FileIntake *file = &intake->file;
    // A cut in the packed data explains whatever the reader made of it.
    if (source_require_whole(file->source, error) != TRAJDB_OK)
        file->is_foreign = false;
    if (error->status != TRAJDB_BAD_INPUT || file->is_foreign)
        return error->status;
    const Error cause = *error;
    if (!intake->options->skip_bad)
        return FAIL(error, cause.status, "%s (⟦skip_bad⟧ keeps the points that can be read)", cause.message);
    monitor_warn(intake->monitor, "read only up to a fault: %s", cause.message);
    file->is_broken = true;
    if (intake->report->files_broken++ == 0)
        intake->first_broken_file = cause;
    return TRAJDB_OK;
}

Status intake_stop(Intake *intake, uint64_t line, Error *error) {
    error_prefix(error, "%s:%" PRIu64 ": ", intake->file.source->name, line);
    return fatal_unless_ok(intake, error->status);
}

// ---- Files ----

static void free_file(FileIntake *file) {
    if (file->conversion)
        file->gdal->close_conversion(file->conversion);
    time_column_free(&file->times);
    ARRAY_FREE(file->held.vertices);
    strings_free(&file->held_words);
}

void intake_begin_file(Intake *intake, const Source *source, Text name) {
    free_file(&intake->file);
    intake->file = (FileIntake){.source = source,
                                .name = name,
                                .first_point = builder_point_count(&intake->builder),
                                .first_track = intake->builder.open_tracks.count,
                                .swap_remedy = ""};
    intake->relay.file_name = source->name;
}

Status intake_refuse_a_copy(Intake *intake, Error *error) {
    if (!intake->file.may_be_a_copy)
        return TRAJDB_OK;
    intake->file.is_foreign = true;
    return FAIL(error, TRAJDB_BAD_INPUT, "%s: it is taken for a copy of the file of the same name before it",
                intake->file.source->name);
}

Status intake_convert_from(Intake *intake, const char *system, Error *error) {
    FileIntake *file = &intake->file;
    if (file->conversion || reference_system_needs_no_conversion(text_of(system)))
        return TRAJDB_OK;
    const Excerpt name = reference_system_title(text_of(system));
    if (gdal_module_load(&file->gdal, error) != TRAJDB_OK) {
        error_prefix(error, "converting from %s needs ", name.string);
        return error->status;
    }
    char code[32];
    (void)snprintf(code, sizeof code, "EPSG:%.20s", system);
    if (file->gdal->open_conversion(are_digits(text_of(system)) ? code : system, &file->conversion, error) !=
        TRAJDB_OK) {
        error_prefix(error, "cannot convert from the reference system %s: ", name.string);
        return error->status;
    }
    char note[sizeof name + 64];
    (void)snprintf(note, sizeof note, "the coordinates were converted from %s", name.string);
    return intake_note(intake, note, error);
}

static Status put_in_sequence(Intake *intake, Error *error) {
    size_t left_unsorted = 0;
    TRY(sequence_sort(&intake->builder, intake->file.first_point, intake->options->order, &left_unsorted,
                      error));
    if (left_unsorted == 0 || intake->file.times.spellings != 0)
        return TRAJDB_OK;
    return intake_warn(intake,
                       "trajectories whose sequence numbers repeat or are missing keep the file's order; if "
                       "the numbers start again with each trip, add the trip's column to ⟦id⟧",
                       error);
}

static Status settle_repeated_hours(Intake *intake, Error *error) {
    const FileIntake *file = &intake->file;
    Builder *builder = &intake->builder;
    size_t in_doubt = 0;
    if (file->times.repeated.count > 0)
        TRY(repeated_hour_settle(file->times.repeated.items, file->times.repeated.count,
                                 builder->point_track.items + file->first_point, builder->open_tracks.count,
                                 builder->set.point_time.items + file->first_point, &in_doubt, error));
    return in_doubt == 0 ? TRAJDB_OK
                         : intake_warn(intake,
                                       "some times are in the hour that comes twice when clocks go back, and "
                                       "the order of the rows "
                                       "does not show which is meant; they were read as the first",
                                       error);
}

Status intake_end_file(Intake *intake, Error *error) {
    FileIntake *file = &intake->file;
    if (file->has_ended)
        return TRAJDB_OK;
    file->has_ended = true;
    if (!file->is_broken && source_require_whole(file->source, error) != TRAJDB_OK)
        TRY(intake_broken_file(intake, error));
    TRY(release_held(intake, file->names_points, error));
    TRY(relay_flush(&intake->relay, error));
    intake->spellings |= file->times.spellings;
    const size_t count = builder_point_count(&intake->builder) - file->first_point;
    if (count == 0)
        return TRAJDB_OK;
    const Status status =
        time_column_resolve(&file->times, intake->builder.set.point_time.items + file->first_point, count,
                            intake->relay.pool, error);
    if (status != TRAJDB_OK)
        error_prefix(error, "%s", file->source->name);
    TRY(status);
    TRY(settle_repeated_hours(intake, error));
    if (file->times.unix_reading.has_far_times)
        TRY(intake_warn(intake,
                        "some times are over 300 years from 1970; if the unit is wrong, name it as in "
                        "⟦time_format=unix-ms⟧",
                        error));
    if (file->times.unix_reading.is_mixed)
        TRY(intake_warn(intake, "the times are Unix times in several units, and each was read by its size",
                        error));
    if (file->is_recorded)
        builder_mark_recorded(&intake->builder, file->first_point);
    return put_in_sequence(intake, error);
}

Status intake_check_small_times(Intake *intake, size_t first_point, const char *where, Error *error) {
    if (!builder_time_trend(&intake->builder, first_point).falls)
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_INPUT,
                "%s: the times are small numbers that would reorder a trajectory, and may be minutes of the "
                "day; keep the file's order with ⟦time=none⟧, or sort by them with ⟦time_format=unix⟧",
                where);
}

static Status say_once(Intake *intake, trajdb_note_level level, const char *note, Error *error) {
    bool is_new = false;
    if (intake->base && strings_have(&intake->base->notes, &intake->base->note_index, text_of(note)))
        return TRAJDB_OK;
    TRY(add_if_new(&intake->notes, &intake->note_index, text_of(note), &is_new, error));
    if (is_new)
        monitor_say(intake->monitor, level, "%s: %s", intake->file.source->name, note);
    return TRAJDB_OK;
}

Status intake_note(Intake *intake, const char *note, Error *error) {
    return say_once(intake, TRAJDB_NOTE_INFO, note, error);
}

Status intake_warn(Intake *intake, const char *warning, Error *error) {
    return say_once(intake, TRAJDB_NOTE_WARNING, warning, error);
}

void intake_free_lists(Intake *intake) {
    free_file(&intake->file);
    strings_free(&intake->file_ids);
    hash_index_free(&intake->file_id_index);
    strings_free(&intake->line_numbers);
    hash_index_free(&intake->line_number_index);
    ARRAY_FREE(intake->line_number_files);
    strings_free(&intake->notes);
    hash_index_free(&intake->note_index);
    ARRAY_FREE(intake->text_candidates);
    ARRAY_FREE(intake->keep_candidates);
    kept_free(&intake->kept);
}

void intake_free(Intake *intake) {
    relay_free(&intake->relay);
    builder_free(&intake->builder);
    intake_free_lists(intake);
}
