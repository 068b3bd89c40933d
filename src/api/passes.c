// trajdb_passes.
#include "questions/passes/passes.h"

#include "api/question.h"
#include "questions/positions.h"

typedef struct PassCall {
    Question question;
    trajdb_passes_callback callback;
    void *context;
    ARRAY(trajdb_pass) passes;
} PassCall;

// Makes a set with one track, which has no times and no words.
static Status read_route(const char *text, TrackSet *set, Error *error) {
    if (positions_read(text_of(text), &set->places, error) != TRAJDB_OK) {
        error_prefix(error, "⟦route⟧: ");
        return error->status;
    }
    const size_t count = set->places.lat.count;
    if (count == 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦route⟧ has no points; write LAT,LON for each, as in '48.2,16.37 48.21,16.38'");
    for (uint32_t point = 0; point < count; point++) {
        TRY(ARRAY_PUSH(set->point_place, point, error));
        TRY(ARRAY_PUSH(set->point_time, TRAJDB_NO_TIME, error));
    }
    TRY(strings_add(&set->labels, (Text){"", 1}, error));
    TRY(strings_add(&set->ids, text_of("route"), error));
    return ARRAY_PUSH(set->tracks, (Track){.point_count = (uint32_t)count}, error);
}

static Status find_routes(Question *question, const trajdb_queries *given, Error *error) {
    QueryCall *call = &question->call;
    trajdb_queries queries = {0};
    TRY(sized_read(&queries, sizeof queries, given, error));
    if ((call->options.route != NULL) == (queries.ids || are_from_outside(&queries)))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "passes needs either a ⟦route⟧, or trajectories as its queries");
    if (!call->options.route)
        return query_side_of_queries(&question->side, call, &queries, error);
    if (call->same.count + call->different.count > 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦same⟧ and ⟦different⟧ compare with the query's attributes, but a ⟦route⟧ has none");
    TRY(read_route(call->options.route, &question->side.outside.set, error));
    return query_side_of_own_set(&question->side, call, error);
}

static int64_t time_at(const int64_t *times_us, Spot spot) {
    const TimeSpan step = {times_us[spot.point], times_us[spot.point + (spot.share > 0)]};
    return step.first_us == TRAJDB_NO_TIME || step.last_us == TRAJDB_NO_TIME
               ? TRAJDB_NO_TIME
               : time_within(step, spot.share * (double)(step.last_us - step.first_us));
}

static trajdb_pass describe(const TrackSet *set, const Pass *pass) {
    const int64_t *times_us = set->point_time.items + set->tracks.items[pass->track].first_point;
    int64_t enter_us = time_at(times_us, pass->enter);
    int64_t exit_us = time_at(times_us, pass->exit);
    // A track that lacks a time keeps the order of its file, in which its other times may run backwards.
    if (exit_us != TRAJDB_NO_TIME && exit_us < enter_us)
        enter_us = exit_us = TRAJDB_NO_TIME;
    return (trajdb_pass){.id = strings_at(&set->ids, pass->track).bytes,
                         .enter_time_us = enter_us,
                         .exit_time_us = exit_us,
                         .duration_s = enter_us == TRAJDB_NO_TIME || exit_us == TRAJDB_NO_TIME
                                           ? NAN
                                           : (double)(exit_us - enter_us) / SECOND_US,
                         .from_index = pass->enter.point,
                         .to_index = pass->exit.point + (pass->exit.share > 0),
                         .direction = direction_name(pass->direction),
                         .enter_lat = printed_degrees(latitude_of(pass->enter.unit)),
                         .enter_lon = printed_degrees(longitude_of(pass->enter.unit)),
                         .exit_lat = printed_degrees(latitude_of(pass->exit.unit)),
                         .exit_lon = printed_degrees(longitude_of(pass->exit.unit))};
}

// The passes of one track follow each other, and share a subject.
static bool starts_a_track(const Pass *found, size_t number) {
    return number == 0 || found[number].track != found[number - 1].track;
}

static Status deliver(void *context, uint32_t query, const Pass *found, size_t count, Error *error) {
    PassCall *own = context;
    Question *question = &own->question;
    QueryCall *call = &question->call;
    Subjects *subjects = &question->subjects;
    subjects_clear(subjects);
    TRY(subjects_add_query(subjects, call, &question->side, query, error));
    for (size_t i = 0; i < count; i++)
        if (starts_a_track(found, i))
            TRY(subjects_add_stored(subjects, call, found[i].track, error));
    TRY(ARRAY_RESIZE(own->passes, count, error));
    const trajdb_route_passes passes = {strings_at(&question->side.set->ids, query).bytes, count,
                                        own->passes.items, subjects->shown.items,
                                        views_finish(&subjects->views)};
    for (size_t i = 0, subject = 0; i < count; i++) {
        subject += starts_a_track(found, i);
        trajdb_pass *pass = &own->passes.items[i];
        *pass = describe(&call->db->engine.image.set, &found[i]);
        pass->attributes = passes.attributes ? passes.attributes + subject * call->shown.count : NULL;
        pass->trajectory = passes.trajectory ? passes.trajectory + subject : NULL;
    }
    call->front_matches += count;
    const double start_ms = clock_ms();
    return query_called_back(call, start_ms, own->callback(own->context, &passes), error);
}

static Status run(PassCall *own, const trajdb_queries *queries, trajdb_query_stats *stats, Error *error) {
    Question *question = &own->question;
    const trajdb_query_options *options = &question->call.options;
    TRY(question_check_lengths(options, "passes", error));
    if (options->within_m > LARGEST_DISC_M)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "passes takes a ⟦within⟧ of at most %.0f km",
                    LARGEST_DISC_M / 1000);
    TRY(find_routes(question, queries, error));
    u32s_sort_unique(&question->side.tracks);
    TRY(question_prepare(question, error));
    TRY(question_load_queries(question, error));
    const PassRequest request = {options->within_m, options->max_gap_us, question->call.params.direction,
                                 deliver, own};
    TRY(passes_run(&question->inquiry, &request, error));
    const Pairing pairing = query_side_pairing(&question->side, &question->call);
    question_report(question, "pick by summaries, follow the route", pairing_totals(&pairing).point_pairs,
                    stats);
    return TRAJDB_OK;
}

trajdb_status trajdb_passes(trajdb *db, const trajdb_queries *routes, const trajdb_query_options *options,
                            trajdb_passes_callback callback, void *context, trajdb_query_stats *stats,
                            trajdb_error *error) {
    TRY(sized_check_output(stats, "trajdb_query_stats", error));
    PassCall own = {.callback = callback, .context = context};
    Status status = query_begin(&own.question.call, db, options, QUERY_PASSES, error);
    if (status == TRAJDB_OK)
        status = run(&own, routes, stats, error);
    ARRAY_FREE(own.passes);
    return question_end(&own.question, status, error);
}
