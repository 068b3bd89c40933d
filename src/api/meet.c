// trajdb_meet.
#include "questions/meet/meet.h"

#include <stdio.h>

#include "api/question.h"
#include "questions/meet/usual_step.h"

// The default max_gap is so many usual steps.
enum { STEPS_PER_GAP = 10 };

// No two times are further apart.
#define LONGEST_LAG_US INT64_C(1000000000000000000)

typedef struct MeetCall {
    Question question;
    trajdb_meeting_callback callback;
    void *context;
    size_t front_queries; // see pairing_keep_shard
    U32s picked;
} MeetCall;

static Status read_rules(const trajdb_query_options *options, MeetRules *rules, Error *error) {
    TRY(question_check_lengths(options, "meet", error));
    if (options->for_us < 0 || options->lag_us < 0 || !(options->min_speed_m_per_s >= 0))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦for⟧, ⟦lag⟧ and ⟦min_speed⟧ cannot be negative");
    *rules = (MeetRules){options->within_m, options->max_gap_us, options->min_speed_m_per_s,
                         options->for_us,   options->has_lag,    MIN(options->lag_us, LONGEST_LAG_US)};
    const char *needless = rules->for_us > 0              ? "for"
                           : rules->min_speed_m_per_s > 0 ? "min_speed"
                           : rules->max_gap_us > 0        ? "max_gap"
                                                          : NULL;
    if (rules->has_lag && needless)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦lag⟧ pairs recorded points and interpolates nothing, so leave out ⟦%s⟧", needless);
    return TRAJDB_OK;
}

static Status find_queries(Question *question, trajdb *with, const trajdb_queries *given, Error *error) {
    trajdb_queries queries = {0};
    TRY(sized_read(&queries, sizeof queries, given, error));
    if (!queries.ids && !are_from_outside(&queries))
        return query_side_of_pairs(&question->side, &question->call, with, error);
    if (with)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "meet takes queries or another database, not both");
    TRY(query_side_of_queries(&question->side, &question->call, &queries, error));
    u32s_sort_unique(&question->side.tracks);
    return TRAJDB_OK;
}

static bool lacks_times(const TrackSet *set) {
    for (size_t track = 0; track < set->tracks.count; track++)
        if (track_summary(set, track)->span.first_us != TRAJDB_NO_TIME)
            return false;
    return set->tracks.count > 0;
}

static Status require_times(const Question *question, const trajdb *with, Error *error) {
    const trajdb *db = question->call.db;
    const bool is_own = lacks_times(&db->engine.image.set);
    if (!is_own && !lacks_times(question->side.set))
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_INPUT,
                "meet needs times, but there are none in %s; read the points with ⟦time⟧ naming their column",
                is_own ? store_path(db->store)
                : with ? store_path(with->store)
                       : "the queries");
}

typedef struct DurationText {
    char text[40];
} DurationText;

static DurationText duration_text(int64_t duration_us) {
    DurationText spelled;
    const bool is_in_minutes = duration_us % (60 * SECOND_US) == 0;
    (void)snprintf(spelled.text, sizeof spelled.text, "%.16g%s",
                   (double)duration_us / (is_in_minutes ? 60e6 : 1e6), is_in_minutes ? "min" : "s");
    return spelled;
}

// It depends on neither the filter nor the shard, so that every part of a job has the same default. Queries
// from elsewhere may have a longer step of their own.
static Status choose_max_gap(MeetCall *own, MeetRules *rules, Error *error) {
    QueryCall *call = &own->question.call;
    const QuerySide *side = &own->question.side;
    const TrackSet *set = &call->db->engine.image.set;
    int64_t step_us = 0;
    int64_t query_step_us = 0;
    TRY(usual_step_pick(set, &own->picked, error));
    TRY(query_load(call, call->db, &own->picked, error));
    TRY(usual_step_us(set, &own->picked, &step_us, error));
    if (side->set != set) {
        TRY(usual_step_pick(side->set, &own->picked, error));
        TRY(usual_step_us(side->set, &own->picked, &query_step_us, error));
    }
    step_us = MAX(step_us, query_step_us);
    rules->max_gap_us = STEPS_PER_GAP * step_us;
    if (step_us > 0)
        monitor_note(&call->db->monitor, "using ⟦max_gap=%s⟧, which is %d times the usual step of %s",
                     duration_text(rules->max_gap_us).text, STEPS_PER_GAP, duration_text(step_us).text);
    else if (set->tracks.count > 0)
        monitor_note(&call->db->monitor,
                     "no trajectory has two points at different times; to pair single points, give ⟦lag⟧");
    return TRAJDB_OK;
}

static trajdb_meeting describe(const Question *question, uint32_t query, const Meeting *meeting) {
    const Vector3 middle = vector_sum(meeting->of_query, meeting->of_track);
    return (trajdb_meeting){
        .a = strings_at(&question->side.set->ids, query).bytes,
        .b = strings_at(&question->call.db->engine.image.set.ids, meeting->track).bytes,
        .start_us = meeting->span.first_us,
        .end_us = meeting->span.last_us,
        .duration_s = (double)(meeting->span.last_us - meeting->span.first_us) / SECOND_US,
        .min_distance_m = rint(metres_of_step(meeting->of_query, meeting->of_track) * 100) / 100,
        .closest_time_us = meeting->closest_us,
        .lat = printed_degrees(latitude_of(middle)),
        .lon = printed_degrees(longitude_of(middle)),
        .attributes = question->subjects.shown.items};
}

// The attributes and the points of a pair serve all its meetings.
static Status take_pair(Question *question, uint32_t query, uint32_t track, Error *error) {
    subjects_clear(&question->subjects);
    TRY(subjects_add_query(&question->subjects, &question->call, &question->side, query, error));
    return subjects_add_stored(&question->subjects, &question->call, track, error);
}

static Status deliver(void *context, size_t number, const Meeting *found, size_t count, Error *error) {
    MeetCall *own = context;
    Question *question = &own->question;
    const uint32_t query = question->side.tracks.items[number];
    question->call.front_matches += number < own->front_queries ? count : 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || found[i].track != found[i - 1].track)
            TRY(take_pair(question, query, found[i].track, error));
        trajdb_meeting meeting = describe(question, query, &found[i]);
        meeting.trajectories = views_finish(&question->subjects.views);
        const double start_ms = clock_ms();
        TRY(query_called_back(&question->call, start_ms, own->callback(own->context, &meeting), error));
    }
    return TRAJDB_OK;
}

static Status run(MeetCall *own, trajdb *with, const trajdb_queries *queries, trajdb_query_stats *stats,
                  Error *error) {
    Question *question = &own->question;
    const trajdb_query_options *options = &question->call.options;
    MeetRequest request = {.sink = deliver, .context = own};
    TRY(read_rules(options, &request.rules, error));
    TRY(find_queries(question, with, queries, error));
    TRY(require_times(question, with, error));
    if (!request.rules.has_lag && request.rules.max_gap_us == 0)
        TRY(choose_max_gap(own, &request.rules, error));
    Pairing pairing = query_side_pairing(&question->side, &question->call);
    own->front_queries = pairing_keep_shard(&pairing, options->shard, options->shard_count);
    TRY(question_prepare(question, error));
    TRY(question_load_queries(question, error));
    TRY(meet_run(&question->inquiry, &request, error));
    question_report(question, "partition by time and space, follow the pairs",
                    pairing_totals(&pairing).point_pairs, stats);
    return TRAJDB_OK;
}

trajdb_status trajdb_meet(trajdb *db, trajdb *with, const trajdb_queries *queries,
                          const trajdb_query_options *options, trajdb_meeting_callback callback,
                          void *context, trajdb_query_stats *stats, trajdb_error *error) {
    TRY(sized_check_output(stats, "trajdb_query_stats", error));
    MeetCall own = {.callback = callback, .context = context};
    Status status = query_begin(&own.question.call, db, options, QUERY_MEET, error);
    if (status == TRAJDB_OK)
        status = run(&own, with, queries, stats, error);
    ARRAY_FREE(own.picked);
    return question_end(&own.question, status, error);
}
