// Random runs of changes, by an open handle and by others, after which that handle must answer as a fresh
// ingest does. The argument is the device: cpu or gpu.
#include <sys/wait.h>
#include <unistd.h>

#include "api/handle.h"
#include "base/random.h"
#include "scene.h"

#define FRESH_PATH "fresh.db"

enum { TRACKS_AT_MOST = 900, VISITS_AT_MOST = 160, VENUES = 500, STEPS = 24 };

// A run of changes takes as long as so many seeds of the other tests.
enum { SEEDS_PER_RUN = 6 };

typedef struct Checkin {
    uint32_t second, venue;
} Checkin;

// What should be stored. A track with no visits is not stored.
typedef struct Model {
    Random random;
    uint32_t counts[TRACKS_AT_MOST];
    Checkin visits[TRACKS_AT_MOST][VISITS_AT_MOST];
    uint32_t seconds_used;
    trajdb *watcher; // which stays open
} Model;

static trajdb_device device = TRAJDB_DEVICE_CPU;

// ---- Changes ----

// Venues lie in 20 towns, and a track keeps to one town, so that the index has something to rule out.
static void print_visit(Bytes *csv, uint32_t track, Checkin visit) {
    Random venue = {visit.venue};
    const uint32_t town = track % 20;
    print_to(csv, "t%u,%u,%.6f,", track, 1700000000 + visit.second,
             48 + 0.05 * town + random_between(&venue, 0, 0.03));
    print_to(csv, "%.6f,", random_between(&venue, 16, 16.03));
    for (uint32_t words = random_below(&venue, 4); words > 0; words--)
        print_to(csv, "w%u ", random_below(&venue, VENUES));
    print_to(csv, "\n");
}

// To CSV_PATH. It frees the rows.
static void write_rows(Bytes *rows) {
    Bytes csv = {0};
    print_to(&csv, "id,time,lat,lon,keywords\n");
    assert_ok(bytes_append(&csv, rows->items, rows->count, &test_error));
    write_file(CSV_PATH, text_in(csv));
    ARRAY_FREE(csv);
    ARRAY_FREE(*rows);
}

static void ingest_text(trajdb *db, Bytes *rows, trajdb_if_stored if_stored) {
    write_rows(rows);
    const trajdb_ingest_options options = {.size = sizeof options, .if_stored = if_stored};
    assert_ok(trajdb_ingest(db, (const char *[]){CSV_PATH}, 1, &options, NULL, &test_error));
}

// No two visits have the same time. Most are later than all others, and the rest are earlier.
static void add_visits(Model *model, uint32_t track, uint32_t count, Bytes *rows) {
    for (; count > 0 && model->counts[track] < VISITS_AT_MOST; count--) {
        const uint32_t offset = ++model->seconds_used;
        const Checkin visit = {random_below(&model->random, 30) > 0 ? 1000000 + offset : 1000000 - offset,
                               random_below(&model->random, VENUES)};
        model->visits[track][model->counts[track]++] = visit;
        print_visit(rows, track, visit);
    }
}

static void append_to(Model *model, trajdb *db, uint32_t first, uint32_t count, uint32_t most_visits) {
    Bytes rows = {0};
    for (uint32_t track = first; track < first + count; track++)
        add_visits(model, track, 1 + random_below(&model->random, most_visits), &rows);
    if (rows.count > 0)
        ingest_text(db, &rows, TRAJDB_IF_STORED_APPEND);
}

// A track keeps its length, so that only its stamp tells the watcher of the change.
static void replace(Model *model, trajdb *db, uint32_t first, uint32_t count) {
    Bytes rows = {0};
    for (uint32_t track = first; track < first + count; track++) {
        const uint32_t visits = MAX(model->counts[track], 1U);
        model->counts[track] = 0;
        add_visits(model, track, visits, &rows);
    }
    ingest_text(db, &rows, TRAJDB_IF_STORED_REPLACE);
}

static void delete_stored(Model *model, trajdb *db, uint32_t first, uint32_t count) {
    static char names[TRACKS_AT_MOST][16];
    const char *ids[TRACKS_AT_MOST];
    size_t stored = 0;
    for (uint32_t track = first; track < first + count; model->counts[track++] = 0) {
        (void)snprintf(names[stored], sizeof names[stored], "t%u", track);
        ids[stored] = names[stored];
        stored += model->counts[track] > 0;
    }
    assert_ok(trajdb_delete(db, ids, stored, NULL, &test_error));
}

// Half of the changes go to the first few tracks, so that they meet each other. t0 is never deleted.
static void change(Model *model) {
    static const uint32_t COUNTS[] = {1, 1, 3, 8, 40, 300};
    Random *random = &model->random;
    const uint32_t count = COUNTS[random_below(random, COUNT_OF(COUNTS))];
    const uint32_t first = random_below(random, random_below(random, 2) ? 10 : TRACKS_AT_MOST - count);
    trajdb *other = NULL;
    assert_ok(trajdb_open(DB_PATH, 0, NULL, &other, &test_error));
    trajdb *db = random_below(random, 3) == 0 ? model->watcher : other;
    const uint32_t action = random_below(random, 6);
    if (action == 0)
        delete_stored(model, db, first + 1, count);
    else if (action == 1)
        replace(model, db, first, count);
    else
        append_to(model, db, first, count, action == 2 ? 70 : 2);
    trajdb_close(other);
}

// ---- Questions ----

typedef struct Question {
    trajdb_query_options options;
    trajdb_filter filter;
    uint32_t kind;
} Question;

static void choose_question(Random *random, Question *question) {
    static const char *const MEASURE_NAMES[] = {"sts", "sts", "sts", "frechet", "dtw", "hausdorff", "lcss"};
    static const char *const KEYWORDS[] = {"w7"};
    *question =
        (Question){TRAJDB_QUERY_OPTIONS_INIT, {.size = sizeof(trajdb_filter)}, random_below(random, 8)};
    trajdb_query_options *options = &question->options;
    options->measure = MEASURE_NAMES[random_below(random, COUNT_OF(MEASURE_NAMES))];
    options->k = 1 + random_below(random, 3);
    options->alpha = random_below(random, 3) == 0 ? 1 : TRAJDB_AUTO;
    options->no_idf = random_below(random, 4) == 0;
    options->filter = &question->filter;
    const uint32_t filter = random_below(random, 6);
    if (filter == 0)
        question->filter = (trajdb_filter){.size = sizeof(trajdb_filter),
                                           .has_box = true,
                                           .west = 16,
                                           .east = 16.002,
                                           .south = 48,
                                           .north = 48.5};
    question->filter.has_until = filter == 1;
    question->filter.until_us = 1701000000 * 1000000LL;
    question->filter.keywords = KEYWORDS;
    question->filter.keyword_count = filter == 2;
}

// Most questions have one query, so that the watcher mostly holds the points of only a few tracks.
static Bytes answer(trajdb *db, const Question *question) {
    Bytes text = {0};
    const trajdb_queries queries = {.size = sizeof queries, .ids = (const char *[]){"t0"}, .id_count = 1};
    trajdb_summary info = {.size = sizeof info};
    assert_ok(trajdb_info(db, &info, &test_error));
    print_to(&text, "%zu %zu %zu %g\n", (size_t)info.trajectories, (size_t)info.points, (size_t)info.words,
             info.max_dist_m);
    assert_ok(question->kind == 0
                  ? trajdb_join(db, NULL, &question->options, print_matches, &text, NULL, &test_error)
                  : trajdb_topk(db, &queries, &question->options, print_matches, &text, NULL, &test_error));
    if (question->kind == 1)
        assert_ok(trajdb_export(db, NULL, print_trajectory, &text, &test_error));
    return text;
}

static void compare_with_a_fresh_ingest(Model *model) {
    Bytes rows = {0};
    for (uint32_t track = 0; track < TRACKS_AT_MOST; track++)
        for (uint32_t i = 0; i < model->counts[track]; i++)
            print_visit(&rows, track, model->visits[track][i]);
    trajdb *fresh = NULL;
    assert_ok(trajdb_open(FRESH_PATH, TRAJDB_OPEN_CREATE, NULL, &fresh, &test_error));
    ingest_text(fresh, &rows, TRAJDB_IF_STORED_FAIL);
    for (int turn = 0; turn < 2; turn++) {
        Question question;
        choose_question(&model->random, &question);
        question.options.device = TRAJDB_DEVICE_CPU;
        question.options.no_prune = question.kind != 0;
        Bytes expected = answer(fresh, &question);
        question.options.device = device;
        question.options.no_prune = false;
        Bytes found = answer(model->watcher, &question);
        assert_true(text_equal(text_in(found), text_in(expected)));
        ARRAY_FREE(expected);
        ARRAY_FREE(found);
    }
    trajdb_close(fresh);
    assert_int_equal(unlink(FRESH_PATH), 0);
}

static void an_open_handle_answers_as_a_fresh_ingest(void **state) {
    (void)state;
    static Model model;
    for (uint64_t seed = 0; seed < divide_up(test_seeds(18), SEEDS_PER_RUN); seed++) {
        memset(&model, 0, sizeof model);
        model.random = (Random){seed};
        assert_ok(trajdb_open(DB_PATH, TRAJDB_OPEN_CREATE, NULL, &model.watcher, &test_error));
        append_to(&model, model.watcher, 0, TRACKS_AT_MOST - 100, 30);
        for (int step = 0; step < STEPS; step++) {
            compare_with_a_fresh_ingest(&model);
            for (uint32_t changes = 1 + random_below(&model.random, 3); changes > 0; changes--)
                change(&model);
        }
        assert_ok(check_database());
        trajdb_close(model.watcher);
        assert_int_equal(unlink(DB_PATH), 0);
    }
}

// Each child moves t0 and keeps its length.
static void changes_by_the_children_of_a_fork_are_told_apart(void **state) {
    (void)state;
    static Model model;
    assert_ok(trajdb_open(DB_PATH, TRAJDB_OPEN_CREATE, NULL, &model.watcher, &test_error));
    append_to(&model, model.watcher, 0, 60, 30);
    for (int turn = 0; turn < 3; turn++) {
        Bytes rows = {0};
        const uint32_t visits = model.counts[0];
        model.counts[0] = 0;
        add_visits(&model, 0, visits, &rows);
        write_rows(&rows);
        const pid_t child = fork();
        if (child == 0)
            _exit((int)ingest_csv(TRAJDB_IF_STORED_REPLACE));
        int status = -1;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
        compare_with_a_fresh_ingest(&model);
    }
    trajdb_close(model.watcher);
}

// A search with words leaves the summaries unread. They are read for the first search by the index, and must
// then fit tracks that have come, gone and grown in the meantime.
static void the_index_serves_a_handle_that_began_with_words(void **state) {
    (void)state;
    static Model model;
    assert_ok(trajdb_open(DB_PATH, TRAJDB_OPEN_CREATE, NULL, &model.watcher, &test_error));
    append_to(&model, model.watcher, 0, 700, 30);
    append_to(&model, model.watcher, 0, 20, 2);
    Question question = {.options = TRAJDB_QUERY_OPTIONS_INIT, .kind = 2};
    question.options.device = device;
    for (int turn = 0; turn < 2; turn++) {
        Bytes by_words = answer(model.watcher, &question);
        ARRAY_FREE(by_words);
        assert_true(model.watcher->engine.image.lacks_summaries);
        delete_stored(&model, model.watcher, 30 + 100 * (uint32_t)turn, 40);
        append_to(&model, model.watcher, 10, 20, 2);
    }
    question.options.measure = "hausdorff";
    Bytes found = answer(model.watcher, &question);
    assert_false(model.watcher->engine.image.lacks_summaries);
    question.options.no_prune = true;
    Bytes expected = answer(model.watcher, &question);
    assert_true(text_equal(text_in(found), text_in(expected)));
    ARRAY_FREE(expected);
    ARRAY_FREE(found);
    compare_with_a_fresh_ingest(&model);
    trajdb_close(model.watcher);
}

int main(int argc, char **argv) {
    if (!choose_device(argc, argv, &device))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        IN_SCENE(an_open_handle_answers_as_a_fresh_ingest),
        IN_SCENE(the_index_serves_a_handle_that_began_with_words),
        IN_SCENE(changes_by_the_children_of_a_fork_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
