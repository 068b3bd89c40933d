// A filtered search must equal the whole ranking filtered afterwards, also while another program updates the
// attributes. The argument is the device: cpu or gpu.
#include <sqlite3.h>
#include <unistd.h>

#include "base/random.h"
#include "scene.h"

enum { TRACKS = 330, TOWNS = 6, VENUES = 40, KINDS = 10, QUESTIONS_PER_MEASURE = 5, MISSING = -1 };

// A database takes as long as so many seeds of the other tests.
enum { SEEDS_PER_DATABASE = 6 };

typedef struct Ranked {
    int track;
    double score;
} Ranked;

typedef struct Model {
    Random random;
    char ids[TRACKS][16];
    int user[TRACKS], kind[TRACKS];
    uint32_t points[TRACKS];
    Ranked rankings[TRACKS][TRACKS - 1]; // with no filter and no pruning
    trajdb *db;
} Model;

static trajdb_device device = TRAJDB_DEVICE_CPU;

static int track_of(const char *id) {
    return (int)strtol(id + 1, NULL, 10);
}

// ---- The data ----

static void print_value(Bytes *text, int value, const char *if_missing) {
    if (value == MISSING)
        print_to(text, "%s", if_missing);
    else
        print_to(text, "%d", value);
}

// A user's tracks keep to a few venues of one town, so a query's best matches are mostly its own user's.
static void print_track(Model *model, int track, Bytes *csv) {
    Random *random = &model->random;
    const uint32_t user = random_below(random, 12);
    (void)snprintf(model->ids[track], sizeof model->ids[track], "t%03d", track);
    model->user[track] = random_below(random, 10) == 0 ? MISSING : (int)user;
    model->kind[track] = random_below(random, 10) == 0 ? MISSING : (int)random_below(random, KINDS);
    model->points[track] = 1 + random_below(random, random_below(random, 20) == 0 ? 70 : 9);
    for (uint32_t point = 0; point < model->points[track]; point++) {
        Random venue = {user * VENUES / 2 + random_below(random, VENUES)};
        print_to(csv, "%s,%.6f,", model->ids[track], 48 + user % TOWNS + random_between(&venue, 0, 0.02));
        print_to(csv, "%.6f,w%u,", random_between(&venue, 16, 16.02), random_below(&venue, 30));
        print_value(csv, model->user[track], "");
        print_to(csv, ",");
        print_value(csv, model->kind[track], "");
        print_to(csv, "\n");
    }
}

static void create(Model *model) {
    Bytes csv = {0};
    print_to(&csv, "trajectory_id,lat,lon,keywords,owner,kind\n");
    for (int track = 0; track < TRACKS; track++)
        print_track(model, track, &csv);
    write_file(CSV_PATH, text_in(csv));
    ARRAY_FREE(csv);
    const trajdb_ingest_options options = {.size = sizeof options, .keep = "owner AS user,kind"};
    assert_ok(trajdb_open(DB_PATH, TRAJDB_OPEN_CREATE, NULL, &model->db, &test_error));
    assert_ok(trajdb_ingest(model->db, (const char *[]){CSV_PATH}, 1, &options, NULL, &test_error));
}

static void update_from_outside(Model *model) {
    const int step = 2 + (int)random_below(&model->random, 5);
    const int user = (int)random_below(&model->random, 13) - 1;
    Bytes statement = {0};
    print_to(&statement, "UPDATE trajdb_attribute SET kind = (kind + 1) %% %d, user = ", KINDS);
    print_value(&statement, user, "NULL");
    print_to(&statement, " WHERE substr(id, 2) %% %d = 0", step);
    assert_ok(ARRAY_PUSH(statement, '\0', &test_error));
    sqlite3 *other = NULL;
    assert_int_equal(sqlite3_open(DB_PATH, &other), SQLITE_OK);
    assert_int_equal(sqlite3_exec(other, statement.items, NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_close(other), SQLITE_OK);
    ARRAY_FREE(statement);
    for (int track = 0; track < TRACKS; track += step) {
        model->user[track] = user;
        model->kind[track] = model->kind[track] == MISSING ? MISSING : (model->kind[track] + 1) % KINDS;
    }
}

static int keep_ranking(void *context, const trajdb_matches *matches) {
    Ranked *ranking = ((Model *)context)->rankings[track_of(matches->query)];
    assert_int_equal(matches->count, TRACKS - 1);
    for (size_t i = 0; i < matches->count; i++)
        ranking[i] = (Ranked){track_of(matches->ids[i]), matches->scores[i]};
    return 0;
}

// ---- Questions ----

typedef enum Search { ONE_QUERY, SOME_QUERIES, ALL_QUERIES, JOIN, SEARCHES } Search;

typedef struct Question {
    Search search;
    trajdb_query_options options;
    trajdb_filter filter;
    trajdb_datum params[2];
    const char *among[TRACKS], *exclude[TRACKS];
    bool passes[TRACKS];
} Question;

static void choose_filter(Model *model, Question *question) {
    Random *random = &model->random;
    trajdb_filter *filter = &question->filter;
    const uint32_t parts = random_below(random, 8);
    const int least_kind = (int)random_below(random, KINDS);
    const uint32_t least_points = random_below(random, 4);
    question->params[0] = (trajdb_datum){.type = TRAJDB_DATUM_INTEGER, .integer = least_kind};
    question->params[1] = (trajdb_datum){.type = TRAJDB_DATUM_REAL, .real = least_points};
    if (parts & 1)
        *filter = (trajdb_filter){
            .where = "kind >= ? AND points >= ?", .params = question->params, .param_count = 2};
    filter->size = sizeof *filter;
    filter->among = parts & 2 ? question->among : NULL;
    filter->exclude = question->exclude;
    for (int track = 0; track < TRACKS; track++) {
        const bool is_among = !(parts & 2) || random_below(random, 3) > 0;
        const bool is_excluded = (parts & 4) && random_below(random, 4) == 0;
        if ((parts & 2) && is_among)
            question->among[filter->among_count++] = model->ids[track];
        if (is_excluded)
            question->exclude[filter->exclude_count++] = model->ids[track];
        question->passes[track] =
            is_among && !is_excluded &&
            (!filter->where || (model->kind[track] >= least_kind && model->points[track] >= least_points));
    }
}

static void choose_question(Model *model, const char *measure, Question *question) {
    static const char *const KINSHIPS[][2] = {{NULL, NULL},   {NULL, "user"},   {NULL, "user"},
                                              {"user", NULL}, {"kind", "user"}, {NULL, "kind,user"}};
    Random *random = &model->random;
    *question =
        (Question){.search = (Search)random_below(random, SEARCHES), .options = TRAJDB_QUERY_OPTIONS_INIT};
    trajdb_query_options *options = &question->options;
    const char *const *kinship = KINSHIPS[random_below(random, COUNT_OF(KINSHIPS))];
    options->measure = measure;
    options->device = device;
    options->same = kinship[0];
    options->different = kinship[1];
    options->show = "user";
    options->filter = &question->filter;
    if (question->search == JOIN)
        options->threshold = model->rankings[0][random_below(random, 40)].score;
    else
        options->k = 1 + random_below(random, 12);
    choose_filter(model, question);
}

static bool are_equal(int a, int b) {
    return a != MISSING && a == b;
}

static bool are_kin(const Model *model, const trajdb_query_options *options, int a, int b) {
    const bool same_user = are_equal(model->user[a], model->user[b]);
    const bool same_kind = are_equal(model->kind[a], model->kind[b]);
    const char *same = options->same ? options->same : "";
    const char *different = options->different ? options->different : "";
    return (same_user || !strstr(same, "user")) && (same_kind || !strstr(same, "kind")) &&
           !(same_user && strstr(different, "user")) && !(same_kind && strstr(different, "kind"));
}

static void print_match(Bytes *text, int query, Ranked match, int user) {
    print_to(text, "%d %d %.6f %d\n", query, match.track, match.score, user);
}

static void expect_best(const Model *model, const Question *question, int query, Bytes *text) {
    uint64_t taken = 0;
    for (const Ranked *match = model->rankings[query];
         match < model->rankings[query] + TRACKS - 1 && taken < question->options.k; match++) {
        if (question->passes[match->track] && are_kin(model, &question->options, query, match->track)) {
            print_match(text, query, *match, model->user[match->track]);
            taken++;
        }
    }
}

static void expect_pairs(const Model *model, const Question *question, int a, Bytes *text) {
    const bool more_is_better = strcmp(question->options.measure, "sts") == 0;
    const double threshold = question->options.threshold;
    double scores[TRACKS] = {0};
    for (const Ranked *match = model->rankings[a]; match < model->rankings[a] + TRACKS - 1; match++)
        scores[match->track] = match->score;
    for (int b = a + 1; b < TRACKS; b++)
        if (question->passes[b] && are_kin(model, &question->options, a, b) &&
            (more_is_better ? scores[b] >= threshold : scores[b] <= threshold))
            print_match(text, a, (Ranked){b, scores[b]}, model->user[b]);
}

static int print_found(void *text, const trajdb_matches *matches) {
    for (size_t i = 0; i < matches->count; i++) {
        const trajdb_datum user = matches->attributes[1 + i];
        print_match(text, track_of(matches->query), (Ranked){track_of(matches->ids[i]), matches->scores[i]},
                    user.type == TRAJDB_DATUM_NULL ? MISSING : (int)user.integer);
    }
    return 0;
}

// A query that is named need not pass the filter. Returns the size of the answer.
static size_t ask(Model *model, const Question *question) {
    const char *ids[24];
    trajdb_queries queries = {.size = sizeof queries, .ids = question->search < ALL_QUERIES ? ids : NULL};
    Bytes expected = {0};
    while (queries.ids && queries.id_count < (question->search == ONE_QUERY ? 1 : COUNT_OF(ids))) {
        const int query = (int)random_below(&model->random, TRACKS);
        ids[queries.id_count++] = model->ids[query];
        expect_best(model, question, query, &expected);
    }
    for (int query = 0; !queries.ids && query < TRACKS; query++)
        if (question->passes[query])
            (question->search == JOIN ? expect_pairs : expect_best)(model, question, query, &expected);
    Bytes found = {0};
    assert_ok(
        question->search == JOIN
            ? trajdb_join(model->db, NULL, &question->options, print_found, &found, NULL, &test_error)
            : trajdb_topk(model->db, &queries, &question->options, print_found, &found, NULL, &test_error));
    if (!text_equal(text_in(found), text_in(expected)))
        fail_msg("search %d by %s differs", (int)question->search, question->options.measure);
    const size_t size = found.count;
    ARRAY_FREE(found);
    ARRAY_FREE(expected);
    return size;
}

static void a_filtered_search_is_the_whole_ranking_filtered(void **state) {
    (void)state;
    static Model model;
    static Question question;
    for (uint64_t seed = 0; seed < divide_up(test_seeds(18), SEEDS_PER_DATABASE); seed++) {
        model.random = (Random){seed};
        create(&model);
        for (size_t number = 0; trajdb_measure_at(number); number++) {
            trajdb_query_options whole = TRAJDB_QUERY_OPTIONS_INIT;
            whole.measure = trajdb_measure_at(number)->name;
            whole.k = TRACKS;
            whole.no_prune = true;
            whole.device = TRAJDB_DEVICE_CPU;
            assert_ok(trajdb_topk(model.db, NULL, &whole, keep_ranking, &model, NULL, &test_error));
            size_t answered = 0;
            for (int turn = 0; turn < QUESTIONS_PER_MEASURE; turn++) {
                if (turn == 0) {
                    trajdb_close(model.db);
                    assert_ok(trajdb_open(DB_PATH, 0, NULL, &model.db, &test_error));
                }
                if (turn % 2 == 1)
                    update_from_outside(&model);
                choose_question(&model, whole.measure, &question);
                answered += ask(&model, &question);
            }
            assert_true(answered > 0);
        }
        trajdb_close(model.db);
        assert_int_equal(unlink(DB_PATH), 0);
    }
}

int main(int argc, char **argv) {
    if (!choose_device(argc, argv, &device))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {IN_SCENE(a_filtered_search_is_the_whole_ranking_filtered)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
