#include "ingest/ingest.h"

#include <inttypes.h>

#include "ingest/entry.h"
#include "ingest/files.h"
#include "ingest/prepare/resample.h"
#include "ingest/prepare/trips.h"
#include "ingest/readers/formats.h"
#include "ingest/readers/typed_table.h"
#include "ingest/rows/columns.h"

static void give_closing_notes(const Intake *intake, const Input *input) {
    const Bytes *candidates = &intake->text_candidates;
    const bool has_candidates = candidates->count > 1;
    if (intake->points_at_zero > 0)
        monitor_note(intake->monitor,
                     "points at exactly 0,0, which often means no fix: %" PRIu64 "; ⟦skip_zero⟧ drops them",
                     intake->points_at_zero);
    tag_census_warn(&intake->builder.tags, &intake->builder.set.words, intake->monitor);
    if (!builder_has_words(&intake->builder))
        monitor_note(intake->monitor, "no words were read, so matching is by place alone%s%s",
                     has_candidates ? "; ⟦text⟧ could take: " : "", has_candidates ? candidates->items : "");
    if (!input->are_queries && !intake->options->keep && intake->keep_candidates.count > 1)
        monitor_note(intake->monitor,
                     "⟦keep⟧ could store these columns, which are constant along a trajectory: %s",
                     intake->keep_candidates.items);
}

static const char *input_name(const Input *input) {
    if (input->table.size > 0)
        return input->table.name;
    return input->path_count == 1 && strcmp(input->paths[0], "-") != 0 ? input->paths[0] : "the input";
}

static Status refuse_no_points(const Intake *intake, const Input *input, Error *error) {
    const trajdb_ingest_report *report = intake->report;
    if (report->rows_bad == 0 && report->files_broken == 0)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s has no points: no row has a position", input_name(input));
    return FAIL(error, TRAJDB_BAD_INPUT, "%s has no points; the first %s was %s", input_name(input),
                report->rows_bad > 0 ? "bad row" : "fault",
                (report->rows_bad > 0 ? &intake->first_bad_row : &intake->first_broken_file)->message);
}

// After builder_order.
static void report_on_order(const Intake *intake) {
    const Builder *builder = &intake->builder;
    uint64_t recordings = 0;
    uint64_t placeholders = 0;
    Text first_recording = {0};
    Text first_with_placeholder = {0};
    for (size_t number = 0; number < builder->open_tracks.count; number++) {
        const OpenTrack *track = &builder->open_tracks.items[number];
        intake->report->trajectories_reordered += track->was_reordered;
        if (track->was_reordered && track->is_recorded && recordings++ == 0)
            first_recording = strings_at(&builder->set.ids, number);
        if (track->placeholder_times > 0 && placeholders == 0)
            first_with_placeholder = strings_at(&builder->set.ids, number);
        placeholders += track->placeholder_times;
    }
    if (recordings > 0)
        monitor_warn(intake->monitor,
                     "sorting by time changed the recorded order of %" PRIu64
                     " of the trajectories, such as '%s'; if a clock jumped, ⟦time=none⟧ keeps that order",
                     recordings, excerpt(first_recording).string);
    if (placeholders > 0)
        monitor_warn(intake->monitor,
                     "%" PRIu64 " of the points, as in '%s', had a placeholder such as 1970-01-01 for a "
                     "time; they have no time now, and their trajectories keep the order given",
                     placeholders, excerpt(first_with_placeholder).string);
}

static Status make_set(Intake *intake, const TripRule *rule, TrackSet *set, Error *error) {
    const trajdb_ingest_options *options = intake->options;
    Builder *builder = &intake->builder;
    TRY(kept_disguise_points(&intake->kept, &builder->point_kept_row, &builder->set, error));
    TRY(builder_order(builder, intake->relay.pool, error));
    report_on_order(intake);
    const uint32_t *true_places = keeps_values(&intake->kept) ? intake->kept.places.items : NULL;
    TRY(trips_make(&builder->set, true_places, options, rule, intake->monitor, intake->report, error));
    TRY(kept_take_values(&intake->kept, &builder->set, error));
    if (resamples(options)) {
        intake->report->points_resampled = builder->set.point_place.count;
        TRY(resample_tracks(&builder->set, options->resample_m, options->resample_us, intake->monitor,
                            error));
    }
    if (builder->set.tracks.count > 0)
        return builder_finish(builder, intake->relay.pool, set, error);
    if (intake_may_be_empty(intake))
        return TRAJDB_OK;
    if (intake->report->trajectories_below_length > 0)
        return FAIL(error, TRAJDB_BAD_INPUT, "no trajectory is %g m long; lower ⟦min_length⟧",
                    options->min_length_m);
    if (intake->report->trajectories_too_short == 0)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "every trajectory is one long stop; narrow or lengthen ⟦split_stop⟧");
    return FAIL(error, TRAJDB_BAD_INPUT, "no trajectory has %" PRIu64 " points; lower ⟦min_points⟧",
                options->min_points);
}

static Status start_keeping(Intake *intake, Error *error) {
    AttributeNames names;
    AttributeNames headers;
    TRY(attribute_names_read(intake->options->keep, "keep", &names, &headers, error));
    for (size_t i = 0; i < names.count; i++) {
        if (is_a_profile_column(names.items[i].text))
            return FAIL(error, TRAJDB_BAD_ARGUMENT,
                        "⟦keep⟧: every trajectory has a '%s' already, as 'list' shows; give the column "
                        "another name, as in \"%s AS own_%s\"",
                        names.items[i].text, headers.items[i].text, names.items[i].text);
        TRY(attributes_add_column(&intake->kept.table.columns, &names.items[i], error));
    }
    intake->builder.keeps_rows = names.count > 0;
    return TRAJDB_OK;
}

static Status read_content(Intake *intake, const char *content, Error *error) {
    Source source;
    Status status = source_open_text(&source, "the query", text_of(content), intake->monitor, error);
    if (status == TRAJDB_OK)
        status = entry_read_source(intake, &source, "query", error);
    source_close(&source);
    return status;
}

static Status read_points(Intake *intake, const Input *input, TrackSet *set, Error *error) {
    const trajdb_ingest_options *options = intake->options;
    TRY(time_rules_from_options(options, &intake->time_rules, error));
    TRY(columns_check_options(options, error));
    TRY(trips_check_options(options, error));
    TripRule rule;
    TRY(trip_rule_from_options(options, &rule, error));
    TRY(start_keeping(intake, error));
    TRY(pool_open(options->threads, intake->monitor, &intake->relay.pool, error));
    if (input->table.size > 0)
        TRY(memory_table_read(intake, &input->table, error));
    else if (input->content)
        TRY(read_content(intake, input->content, error));
    else
        TRY(files_read(intake, input->paths, input->path_count, error));
    if (times_are_small(intake->spellings))
        TRY(intake_check_small_times(intake, 0, "across the files", error));
    if (intake->report->rows_bad == 0)
        intake->first_bad_row = intake->relay.first_bad_row;
    intake->report->rows_bad += intake->relay.rows_bad;
    const bool has_points = builder_point_count(&intake->builder) > 0;
    if (!has_points && !intake_may_be_empty(intake))
        return refuse_no_points(intake, input, error);
    if (intake->report->rows_bad > 0)
        monitor_say(intake->monitor, has_points ? TRAJDB_NOTE_INFO : TRAJDB_NOTE_WARNING,
                    "the first bad row was %s", intake->first_bad_row.message);
    if (!has_points)
        return TRAJDB_OK;
    TRY(options_check_use(options, intake->option_uses, error));
    give_closing_notes(intake, input);
    return make_set(intake, &rule, set, error);
}

static Status read_attribute_file(Intake *intake, const char *path, Error *error) {
    Source source;
    Status status = source_open(&source, path, intake->options->encoding, intake->monitor, error);
    intake_begin_file(intake, &source, text_of(""));
    const Reader typed = status == TRAJDB_OK ? typed_reader_for(split_name(path).extension, &source) : NULL;
    if (status == TRAJDB_OK && !typed)
        status = source_start_text(&source, error);
    if (status == TRAJDB_OK)
        status = (typed ? typed : table_read)(intake, &source, error);
    source_close(&source);
    return status;
}

static Status read_attributes(Intake *intake, const Input *input, bool is_alone, Error *error) {
    TRY(start_keeping(intake, error));
    TRY(input->attribute_table.size > 0 ? memory_table_read(intake, &input->attribute_table, error)
                                        : read_attribute_file(intake, intake->options->attributes, error));
    if (intake->first_bad_row.status != TRAJDB_OK)
        monitor_note(intake->monitor, "the first bad row was %s", intake->first_bad_row.message);
    return is_alone ? options_check_use(intake->options, intake->option_uses, error) : TRAJDB_OK;
}

// Passes the status on.
static Status finish_intake(Intake *intake, Status status, AttributeTable *table, Error *error) {
    if (status == TRAJDB_OK)
        status = kept_finish(&intake->kept, intake->monitor, table, error);
    intake_free(intake);
    pool_close(intake->relay.pool);
    return status;
}

Status ingest_read(const Input *input, const trajdb_ingest_options *options, Monitor *monitor, TrackSet *set,
                   IngestedAttributes *attributes, trajdb_ingest_report *report, Error *error) {
    const bool has_points = input->table.size > 0 || input->content || input->path_count > 0;
    attributes->ids_are_trips = cuts_into_trips(options);
    // Beside files of points, the options that describe a file are for those.
    const trajdb_ingest_options beside = {.id = options->id,
                                          .encoding =
                                              input->attribute_table.size > 0 ? NULL : options->encoding,
                                          .skip_bad = options->skip_bad,
                                          .attributes = options->attributes};
    trajdb_ingest_report of_attributes = {0};
    if (options->attributes || input->attribute_table.size > 0) {
        Intake intake = {.options = has_points ? &beside : options,
                         .monitor = monitor,
                         .report = &of_attributes,
                         .hooks = &input->hooks,
                         .reads_attributes = true};
        TRY(finish_intake(&intake, read_attributes(&intake, input, !has_points, error), &attributes->listed,
                          error));
    }
    if (has_points) {
        Intake intake = {.options = options, .monitor = monitor, .report = report, .hooks = &input->hooks};
        intake.relay = (Relay){.builder = &intake.builder, .skips_bad = options->skip_bad};
        TRY(finish_intake(&intake, read_points(&intake, input, set, error), &attributes->kept, error));
    }
    report->rows_bad += of_attributes.rows_bad;
    return TRAJDB_OK;
}
