// The columns of each result, each beside the function that gives its cells in the same order.
#include <inttypes.h>
#include <stdio.h>

#include "api/sized.h"
#include "base/array.h"
#include "base/assertion.h"
#include "base/attribute_names.h"
#include "questions/search/itinerary.h"

enum { SCORE_DECIMALS = 6, SHARE_DECIMALS = 4 };

typedef struct Column {
    trajdb_heading heading;
    bool (*is_shown)(const trajdb_query_options *options); // NULL if it always is
} Column;

// Hands over the cells of the columns that are shown. `cells` has one for each of `columns`. Of the
// attributes, a pair has those of `a` and then those of `b`, and any other row has only those of `b`.
static int give_row(const trajdb_rows *rows, const trajdb_datum *a, const trajdb_datum *b,
                    const Column *columns, const trajdb_cell *cells, size_t count) {
    trajdb_cell shown[TRAJDB_MOST_COLUMNS];
    const size_t own_count = rows->column_count - rows->attribute_count;
    for (size_t i = 0; i < own_count; i++) {
        const size_t index = (size_t)((const Column *)rows->columns[i] - columns);
        ASSERT(index < count);
        shown[i] = cells[index];
    }
    const size_t of_a = a ? rows->attribute_count / 2 : 0;
    for (size_t i = 0; b && i < rows->attribute_count; i++)
        shown[own_count + i].datum = i < of_a ? &a[i] : &b[i - of_a];
    return rows->callback(rows->context, shown);
}

#define GIVE_ROW_WITH(rows, a, b, columns, ...)                                                              \
    give_row(rows, a, b, columns, (trajdb_cell[COUNT_OF(columns)]){__VA_ARGS__}, COUNT_OF(columns))
#define GIVE_ROW(rows, columns, ...) GIVE_ROW_WITH(rows, NULL, NULL, columns, __VA_ARGS__)
// clang-format off
#define INTEGER(value) {.integer = (int64_t)(value)}
#define REAL(value) {.real = (value)}
// clang-format on

static bool is_a_similarity(const trajdb_query_options *options) {
    const trajdb_measure *measure = trajdb_measure_named(options->measure);
    return measure && measure->scale == TRAJDB_SCALE_SIMILARITY;
}

static bool takes_either_direction(const trajdb_query_options *options) {
    return options->direction && text_is(text_of(options->direction), "either");
}

static bool seeks_a_part(const trajdb_query_options *options) {
    return options->part;
}

static const trajdb_datum *attributes_of_match(const trajdb_matches *matches, size_t match, size_t count) {
    return count > 0 ? matches->attributes + (match + 1) * count : NULL;
}

static const Column MATCHES[] = {
    {{"query", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"rank", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"id", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"score", TRAJDB_CELL_REAL, SCORE_DECIMALS}, NULL},
    {{"direction", TRAJDB_CELL_TEXT, 0}, takes_either_direction},
    {{"from_index", TRAJDB_CELL_INDEX, 0}, seeks_a_part},
    {{"to_index", TRAJDB_CELL_INDEX, 0}, seeks_a_part},
};

int trajdb_rows_of_matches(void *rows, const trajdb_matches *matches) {
    int stop = 0;
    for (size_t i = 0; i < matches->count && !stop; i++)
        stop = GIVE_ROW_WITH(
            rows, NULL, attributes_of_match(matches, i, ((trajdb_rows *)rows)->attribute_count), MATCHES,
            {matches->query}, INTEGER(i + 1), {matches->ids[i]}, REAL(matches->scores[i]),
            {matches->directions[i]}, INTEGER(matches->from_indexes ? matches->from_indexes[i] : -1),
            INTEGER(matches->to_indexes ? matches->to_indexes[i] : -1));
    return stop;
}

static const Column PAIRS[] = {
    {{"a", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"b", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"score", TRAJDB_CELL_REAL, SCORE_DECIMALS}, NULL},
    {{"direction", TRAJDB_CELL_TEXT, 0}, takes_either_direction},
};

int trajdb_rows_of_pairs(void *rows, const trajdb_matches *matches) {
    int stop = 0;
    for (size_t i = 0; i < matches->count && !stop; i++)
        stop = GIVE_ROW_WITH(rows, matches->attributes,
                             attributes_of_match(matches, i, ((trajdb_rows *)rows)->attribute_count / 2),
                             PAIRS, {matches->query}, {matches->ids[i]}, REAL(matches->scores[i]),
                             {matches->directions[i]});
    return stop;
}

static const Column PASSES[] = {
    {{"query", TRAJDB_CELL_TEXT, 0}, NULL},       {{"id", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"enter_time", TRAJDB_CELL_TIME, 0}, NULL},  {{"exit_time", TRAJDB_CELL_TIME, 0}, NULL},
    {{"duration_s", TRAJDB_CELL_REAL, 0}, NULL},  {{"from_index", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"to_index", TRAJDB_CELL_INTEGER, 0}, NULL}, {{"direction", TRAJDB_CELL_TEXT, 0}, NULL},
};

int trajdb_rows_of_passes(void *rows, const trajdb_route_passes *passes) {
    int stop = 0;
    for (const trajdb_pass *pass = passes->passes; pass < passes->passes + passes->count && !stop; pass++)
        stop =
            GIVE_ROW_WITH(rows, NULL, pass->attributes, PASSES, {passes->query}, {pass->id},
                          INTEGER(pass->enter_time_us), INTEGER(pass->exit_time_us), REAL(pass->duration_s),
                          INTEGER(pass->from_index), INTEGER(pass->to_index), {pass->direction});
    return stop;
}

static const Column MEETINGS[] = {
    {{"a", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"b", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"start", TRAJDB_CELL_TIME, 0}, NULL},
    {{"end", TRAJDB_CELL_TIME, 0}, NULL},
    {{"duration_s", TRAJDB_CELL_REAL, 0}, NULL},
    {{"min_distance_m", TRAJDB_CELL_REAL, 2}, NULL},
    {{"closest_time", TRAJDB_CELL_TIME, 0}, NULL},
    {{"lat", TRAJDB_CELL_REAL, 0}, NULL},
    {{"lon", TRAJDB_CELL_REAL, 0}, NULL},
};

int trajdb_rows_of_meetings(void *rows, const trajdb_meeting *meeting) {
    const size_t shown = ((trajdb_rows *)rows)->attribute_count / 2;
    return GIVE_ROW_WITH(rows, meeting->attributes, shown > 0 ? meeting->attributes + shown : NULL, MEETINGS,
                         {meeting->a}, {meeting->b}, INTEGER(meeting->start_us), INTEGER(meeting->end_us),
                         REAL(meeting->duration_s), REAL(meeting->min_distance_m),
                         INTEGER(meeting->closest_time_us), REAL(meeting->lat), REAL(meeting->lon));
}

static const Column HITS[] = {
    {{"rank", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"id", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"score", TRAJDB_CELL_REAL, SCORE_DECIMALS}, NULL},
    {{"stops", TRAJDB_CELL_TEXT, 0}, NULL},
};

// A stop with no point is "none", since a spreadsheet would take a cell that starts with "-1" for a formula.
int trajdb_rows_of_hits(void *rows, const trajdb_hit *hit) {
    char stops[MOST_STOPS * sizeof " 9223372036854775807"] = " ";
    size_t length = 0;
    for (size_t i = 0; i < MIN(hit->stop_count, MOST_STOPS); i++)
        length += (size_t)(hit->indexes[i] < 0 ? snprintf(stops + length, sizeof stops - length, " none")
                                               : snprintf(stops + length, sizeof stops - length, " %" PRId64,
                                                          hit->indexes[i]));
    return GIVE_ROW_WITH(rows, NULL, hit->attributes, HITS, INTEGER(hit->rank), {hit->id}, REAL(hit->score),
                         {stops + 1});
}

static const Column MEMBERS[] = {
    {{"id", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"cluster", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"size", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"medoid", TRAJDB_CELL_OPTIONAL_TEXT, 0}, NULL},
};

int trajdb_rows_of_members(void *rows, const trajdb_member *member) {
    return GIVE_ROW_WITH(rows, NULL, member->attributes, MEMBERS, {member->id}, INTEGER(member->cluster),
                         INTEGER(member->cluster_size), {member->medoid});
}

static const Column CLUSTERS[] = {
    {{"cluster", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"size", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"medoid", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"words", TRAJDB_CELL_TEXT, 0}, NULL},
};

int trajdb_rows_of_clusters(void *rows, const trajdb_member *medoid) {
    return GIVE_ROW_WITH(rows, NULL, medoid->attributes, CLUSTERS, INTEGER(medoid->cluster),
                         INTEGER(medoid->cluster_size), {medoid->id}, {medoid->words});
}

static const Column OUTLIERS[] = {
    {{"rank", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"id", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"score", TRAJDB_CELL_REAL, SCORE_DECIMALS}, NULL},
};

int trajdb_rows_of_outliers(void *rows, const trajdb_outlier *outlier) {
    return GIVE_ROW_WITH(rows, NULL, outlier->attributes, OUTLIERS, INTEGER(outlier->rank), {outlier->id},
                         REAL(outlier->score));
}

static const Column GUESSES[] = {
    {{"id", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"label", TRAJDB_CELL_DATUM, 0}, NULL},
    {{"confidence", TRAJDB_CELL_REAL, SHARE_DECIMALS}, NULL},
};

int trajdb_rows_of_guesses(void *rows, const trajdb_guess *guess) {
    return GIVE_ROW_WITH(rows, NULL, guess->attributes, GUESSES, {guess->id}, {.datum = &guess->label},
                         REAL(guess->confidence));
}

static const Column TRIALS[] = {
    {{"accuracy", TRAJDB_CELL_REAL, SHARE_DECIMALS}, NULL},
    {{"trajectories", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"measure", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"alpha", TRAJDB_CELL_REAL, 0}, NULL},
    {{"max_dist_m", TRAJDB_CELL_REAL, 0}, NULL},
    {{"eps_m", TRAJDB_CELL_REAL, 0}, NULL},
    {{"k", TRAJDB_CELL_INTEGER, 0}, NULL},
};

int trajdb_rows_of_trials(void *rows, const trajdb_trial *trial) {
    return GIVE_ROW(rows, TRIALS, REAL(trial->accuracy), INTEGER(trial->trajectories), {trial->measure},
                    REAL(trial->alpha), REAL(trial->max_dist_m), REAL(trial->eps_m), INTEGER(trial->k));
}

static const Column LINKS[] = {
    {{"kind", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"a_index", TRAJDB_CELL_INDEX, 0}, NULL},
    {{"a_lat", TRAJDB_CELL_REAL, 0}, NULL},
    {{"a_lon", TRAJDB_CELL_REAL, 0}, NULL},
    {{"b_index", TRAJDB_CELL_INDEX, 0}, NULL},
    {{"b_lat", TRAJDB_CELL_REAL, 0}, NULL},
    {{"b_lon", TRAJDB_CELL_REAL, 0}, NULL},
    {{"distance_m", TRAJDB_CELL_REAL, SCORE_DECIMALS}, NULL},
    {{"similarity", TRAJDB_CELL_REAL, SCORE_DECIMALS}, is_a_similarity},
    {{"shared_words", TRAJDB_CELL_TEXT, 0}, is_a_similarity},
};

int trajdb_rows_of_links(void *rows, const trajdb_comparison *comparison) {
    const trajdb_comparison *links = comparison;
    int stop = 0;
    for (size_t i = 0; i < links->link_count && !stop; i++)
        stop = GIVE_ROW(rows, LINKS, {links->kind[i]}, INTEGER(links->a_index[i]), REAL(links->a_lat[i]),
                        REAL(links->a_lon[i]), INTEGER(links->b_index[i]), REAL(links->b_lat[i]),
                        REAL(links->b_lon[i]), REAL(links->distance_m[i]), REAL(links->similarity[i]),
                        {links->shared_words[i]});
    return stop;
}

static const Column POINTS[] = {
    {{"trajectory_id", TRAJDB_CELL_TEXT, 0}, NULL}, {{"time", TRAJDB_CELL_TIME, 0}, NULL},
    {{"lat", TRAJDB_CELL_REAL, 0}, NULL},           {{"lon", TRAJDB_CELL_REAL, 0}, NULL},
    {{"keywords", TRAJDB_CELL_TEXT, 0}, NULL},      {{"text", TRAJDB_CELL_TEXT, 0}, NULL},
};

int trajdb_rows_of_points(void *rows, const trajdb_trajectory *trajectory) {
    const trajdb_datum *attributes =
        ((trajdb_rows *)rows)->attribute_count > 0 ? ((const trajdb_exported *)trajectory)->attributes : NULL;
    int stop = 0;
    for (size_t i = 0; i < trajectory->point_count && !stop; i++)
        stop = GIVE_ROW_WITH(rows, NULL, attributes, POINTS, {trajectory->id},
                             INTEGER(trajectory->time_us[i]), REAL(trajectory->lat[i]),
                             REAL(trajectory->lon[i]), {trajectory->keywords[i]}, {trajectory->text[i]});
    return stop;
}

static const Column PROFILES[] = {
    {{"id", TRAJDB_CELL_TEXT, 0}, NULL},          {{"points", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"keywords", TRAJDB_CELL_INTEGER, 0}, NULL}, {{"first_time", TRAJDB_CELL_TIME, 0}, NULL},
    {{"last_time", TRAJDB_CELL_TIME, 0}, NULL},   {{"min_lat", TRAJDB_CELL_REAL, 0}, NULL},
    {{"max_lat", TRAJDB_CELL_REAL, 0}, NULL},     {{"min_lon", TRAJDB_CELL_REAL, 0}, NULL},
    {{"max_lon", TRAJDB_CELL_REAL, 0}, NULL},     {{"radius_m", TRAJDB_CELL_REAL, 1}, NULL},
    {{"length_m", TRAJDB_CELL_REAL, 1}, NULL},    {{"duration_s", TRAJDB_CELL_REAL, 0}, NULL},
};

int trajdb_rows_of_profiles(void *rows, const trajdb_profile *profile) {
    return GIVE_ROW_WITH(rows, NULL, profile->attributes, PROFILES, {profile->id}, INTEGER(profile->points),
                         INTEGER(profile->keywords), INTEGER(profile->first_time_us),
                         INTEGER(profile->last_time_us), REAL(profile->min_lat), REAL(profile->max_lat),
                         REAL(profile->min_lon), REAL(profile->max_lon), REAL(profile->radius_m),
                         REAL(profile->length_m), REAL(profile->duration_s));
}

static const Column WORDS[] = {
    {{"word", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"points", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"idf", TRAJDB_CELL_REAL, 0}, NULL},
};

int trajdb_rows_of_words(void *rows, const trajdb_word *word) {
    return GIVE_ROW(rows, WORDS, {word->word}, INTEGER(word->points), REAL(word->idf));
}

static const Column PROBLEMS[] = {
    {{"id", TRAJDB_CELL_OPTIONAL_TEXT, 0}, NULL},
    {{"lost", TRAJDB_CELL_BOOLEAN, 0}, NULL},
    {{"problem", TRAJDB_CELL_TEXT, 0}, NULL},
};

int trajdb_rows_of_problems(void *rows, const trajdb_problem *problem) {
    return GIVE_ROW(rows, PROBLEMS, {problem->id ? problem->id : ""}, INTEGER(problem->is_lost),
                    {problem->description});
}

static const Column SUMMARY[] = {
    {{"trajectories", TRAJDB_CELL_INTEGER, 0}, NULL}, {{"points", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"words", TRAJDB_CELL_INTEGER, 0}, NULL},        {{"first_time", TRAJDB_CELL_TIME, 0}, NULL},
    {{"last_time", TRAJDB_CELL_TIME, 0}, NULL},       {{"alpha", TRAJDB_CELL_REAL, 0}, NULL},
    {{"max_dist_m", TRAJDB_CELL_REAL, 0}, NULL},      {{"format_version", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"attributes", TRAJDB_CELL_TEXT, 0}, NULL},
};

int trajdb_rows_of_summary(void *rows, const trajdb_summary *summary) {
    trajdb_summary all = {0};
    sized_copy(&all, sizeof all, summary);
    return GIVE_ROW(rows, SUMMARY, INTEGER(all.trajectories), INTEGER(all.points), INTEGER(all.words),
                    INTEGER(all.first_time_us), INTEGER(all.last_time_us), REAL(all.alpha),
                    REAL(all.max_dist_m), INTEGER(all.format_version),
                    {all.attributes ? all.attributes : ""});
}

static const Column DEFAULTS[] = {
    {{"measure", TRAJDB_CELL_TEXT, 0}, NULL},    {{"alpha", TRAJDB_CELL_REAL, 0}, NULL},
    {{"max_dist_m", TRAJDB_CELL_REAL, 0}, NULL}, {{"eps_m", TRAJDB_CELL_REAL, 0}, NULL},
    {{"stored", TRAJDB_CELL_TEXT, 0}, NULL},
};

int trajdb_rows_of_defaults(void *rows, const trajdb_defaults *defaults) {
    trajdb_defaults all = {.measure = "", .stored = ""};
    sized_copy(&all, sizeof all, defaults);
    return GIVE_ROW(rows, DEFAULTS, {all.measure}, REAL(all.alpha), REAL(all.max_dist_m), REAL(all.eps_m),
                    {all.stored});
}

static const Column STATS[] = {
    {{"device", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"device_name", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"kernel", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"threads", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"load_ms", TRAJDB_CELL_REAL, 3}, NULL},
    {{"query_ms", TRAJDB_CELL_REAL, 3}, NULL},
    {{"point_pairs", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"point_pairs_scored", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"measure", TRAJDB_CELL_TEXT, 0}, NULL},
    {{"alpha", TRAJDB_CELL_REAL, 0}, NULL},
    {{"max_dist_m", TRAJDB_CELL_REAL, 0}, NULL},
    {{"eps_m", TRAJDB_CELL_REAL, 0}, NULL},
    {{"state", TRAJDB_CELL_CODE, 0}, NULL},
    {{"with_state", TRAJDB_CELL_CODE, 0}, NULL},
    {{"front_matches", TRAJDB_CELL_INTEGER, 0}, NULL},
    {{"strategy", TRAJDB_CELL_TEXT, 0}, NULL},
};

int trajdb_rows_of_stats(void *rows, const trajdb_query_stats *stats) {
    trajdb_query_stats all = {.device = "", .device_name = "", .kernel = "", .measure = "", .strategy = ""};
    sized_copy(&all, sizeof all, stats);
    return GIVE_ROW(rows, STATS, {all.device}, {all.device_name}, {all.kernel}, INTEGER(all.threads),
                    REAL(all.load_ms), REAL(all.query_ms), INTEGER(all.point_pairs),
                    INTEGER(all.point_pairs_scored), {all.measure}, REAL(all.alpha), REAL(all.max_dist_m),
                    REAL(all.eps_m), INTEGER(all.state), INTEGER(all.with_state), INTEGER(all.front_matches),
                    {all.strategy});
}

static bool has_column(const trajdb_rows *rows, const char *name) {
    for (size_t i = 0; i < rows->column_count; i++)
        if (names_equal(rows->columns[i]->name, name))
            return true;
    return false;
}

static void add_attributes(trajdb_rows *rows, const AttributeNames *names, const char *prefix) {
    for (size_t i = 0; i < names->count; i++) {
        char *name = rows->attribute_names[rows->attribute_count];
        (void)snprintf(name, sizeof rows->attribute_names[0], "%s%s", prefix, names->items[i].text);
        for (unsigned tries = 0; has_column(rows, name); tries++)
            (void)snprintf(name, sizeof rows->attribute_names[0], "attribute%.0u_%s%s", tries, prefix,
                           names->items[i].text);
        rows->attributes[rows->attribute_count] = (trajdb_heading){name, TRAJDB_CELL_DATUM, 0};
        rows->columns[rows->column_count++] = &rows->attributes[rows->attribute_count++];
    }
}

void trajdb_rows_start(trajdb_rows *rows, trajdb_result result, const trajdb_query_options *options,
                       trajdb_row_callback callback, void *context) {
    static const struct {
        const Column *columns;
        size_t count;
        const char *prefixes[2]; // for each trajectory of a row that can have attributes
    } RESULTS[] = {
        [TRAJDB_RESULT_MATCHES] = {MATCHES, COUNT_OF(MATCHES), {""}},
        [TRAJDB_RESULT_PAIRS] = {PAIRS, COUNT_OF(PAIRS), {"a_", "b_"}},
        [TRAJDB_RESULT_LINKS] = {LINKS, COUNT_OF(LINKS), {NULL}},
        [TRAJDB_RESULT_POINTS] = {POINTS, COUNT_OF(POINTS), {""}},
        [TRAJDB_RESULT_PROFILES] = {PROFILES, COUNT_OF(PROFILES), {""}},
        [TRAJDB_RESULT_PROBLEMS] = {PROBLEMS, COUNT_OF(PROBLEMS), {NULL}},
        [TRAJDB_RESULT_SUMMARY] = {SUMMARY, COUNT_OF(SUMMARY), {NULL}},
        [TRAJDB_RESULT_STATS] = {STATS, COUNT_OF(STATS), {NULL}},
        [TRAJDB_RESULT_DEFAULTS] = {DEFAULTS, COUNT_OF(DEFAULTS), {NULL}},
        [TRAJDB_RESULT_PASSES] = {PASSES, COUNT_OF(PASSES), {""}},
        [TRAJDB_RESULT_MEETINGS] = {MEETINGS, COUNT_OF(MEETINGS), {"a_", "b_"}},
        [TRAJDB_RESULT_HITS] = {HITS, COUNT_OF(HITS), {""}},
        [TRAJDB_RESULT_MEMBERS] = {MEMBERS, COUNT_OF(MEMBERS), {""}},
        [TRAJDB_RESULT_CLUSTERS] = {CLUSTERS, COUNT_OF(CLUSTERS), {""}},
        [TRAJDB_RESULT_OUTLIERS] = {OUTLIERS, COUNT_OF(OUTLIERS), {""}},
        [TRAJDB_RESULT_GUESSES] = {GUESSES, COUNT_OF(GUESSES), {""}},
        [TRAJDB_RESULT_TRIALS] = {TRIALS, COUNT_OF(TRIALS), {NULL}},
        [TRAJDB_RESULT_WORDS] = {WORDS, COUNT_OF(WORDS), {NULL}},
    };
    trajdb_query_options chosen = TRAJDB_QUERY_OPTIONS_INIT;
    sized_copy(&chosen, sizeof chosen, options);
    rows->column_count = rows->attribute_count = 0;
    rows->callback = callback;
    rows->context = context;
    if ((size_t)result >= COUNT_OF(RESULTS))
        return;
    for (size_t i = 0; i < RESULTS[result].count; i++) {
        const Column *column = &RESULTS[result].columns[i];
        if (!options || !column->is_shown || column->is_shown(&chosen))
            rows->columns[rows->column_count++] = &column->heading;
    }
    AttributeNames names;
    Error ignored; // since the call itself will refuse the list
    (void)attribute_names_read(chosen.show, "show", &names, NULL, &ignored);
    for (size_t side = 0; side < 2 && RESULTS[result].prefixes[side]; side++)
        add_attributes(rows, &names, RESULTS[result].prefixes[side]);
}
