// What only a program that keeps a handle can see. The command-line tests cover the rest.
#include <sqlite3.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ingest/arrow/table_stream.h"
#include "support.h"

#define HEADER "id,lat,lon,keywords\n"
#define THREE_TRACKS HEADER "a,10,10,x y\nb,10,10.001,x\nc,10,10.005,x y z\n"

typedef struct Fixture {
    char folder[32], db_path[64], csv_path[64];
    trajdb *db;
    unsigned reports, stop_at_report; // 0 for never
} Fixture;

static int count_reports(void *context, const char *stage, uint64_t done, uint64_t total) {
    Fixture *fixture = context;
    assert_non_null(stage);
    assert_true(total == 0 || done <= total);
    return ++fixture->reports == fixture->stop_at_report;
}

static int set_up(void **state) {
    static Fixture fixture;
    fixture = (Fixture){.folder = "/tmp/trajdb-test-XXXXXX"};
    assert_non_null(mkdtemp(fixture.folder));
    (void)snprintf(fixture.db_path, sizeof fixture.db_path, "%s/test.db", fixture.folder);
    (void)snprintf(fixture.csv_path, sizeof fixture.csv_path, "%s/test.csv", fixture.folder);
    const trajdb_observer observer = {
        .size = sizeof observer, .context = &fixture, .progress = count_reports};
    assert_ok(trajdb_open(fixture.db_path, TRAJDB_OPEN_CREATE, &observer, &fixture.db, &test_error));
    *state = &fixture;
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    trajdb_close(fixture->db);
    (void)unlink(fixture->db_path);
    (void)unlink(fixture->csv_path);
    return rmdir(fixture->folder); // fails if a journal was left
}

static Status ingest(const Fixture *fixture, trajdb *db, const char *csv) {
    FILE *file = fopen(fixture->csv_path, "w");
    assert_non_null(file);
    assert_true(fputs(csv, file) >= 0);
    assert_int_equal(fclose(file), 0);
    return trajdb_ingest(db, (const char *[]){fixture->csv_path}, 1, NULL, NULL, &test_error);
}

typedef struct Best {
    char id[16];
    double score;
} Best;

static int keep_best(void *context, const trajdb_matches *matches) {
    Best *best = context;
    (void)snprintf(best->id, sizeof best->id, "%s", matches->ids[0]);
    best->score = matches->scores[0];
    return 0;
}

static Status ask(trajdb *db, const trajdb_query_options *options, Best *best) {
    const trajdb_queries queries = {.size = sizeof queries, .ids = (const char *[]){"a"}, .id_count = 1};
    return trajdb_topk(db, &queries, options, keep_best, best, NULL, &test_error);
}

static Best best_match(trajdb *db, const trajdb_query_options *options) {
    Best best = {"", 0};
    assert_ok(ask(db, options, &best));
    return best;
}

static uint64_t stored_trajectories(trajdb *db) {
    trajdb_summary summary = {.size = sizeof summary};
    const Status status = trajdb_info(db, &summary, &test_error);
    assert_true(status == TRAJDB_OK || status == TRAJDB_NOT_FOUND);
    return summary.trajectories;
}

static void a_handle_sees_another_writers_changes(void **state) {
    Fixture *fixture = *state;
    assert_ok(ingest(fixture, fixture->db, THREE_TRACKS));
    assert_string_equal(best_match(fixture->db, NULL).id, "b");
    trajdb *other = NULL;
    assert_ok(trajdb_open(fixture->db_path, 0, NULL, &other, &test_error));
    assert_ok(ingest(fixture, other, HEADER "twin,10,10,y x\n"));
    assert_string_equal(best_match(fixture->db, NULL).id, "twin");
    assert_near(best_match(fixture->db, NULL).score, 2, 0);
    assert_ok(trajdb_delete(other, (const char *[]){"twin"}, 1, NULL, &test_error));
    trajdb_close(other);
    assert_string_equal(best_match(fixture->db, NULL).id, "b");
}

static void a_handle_sees_a_file_put_in_its_place(void **state) {
    Fixture *fixture = *state;
    assert_ok(ingest(fixture, fixture->db, THREE_TRACKS));
    assert_string_equal(best_match(fixture->db, NULL).id, "b");
    assert_int_equal(unlink(fixture->db_path), 0);
    assert_int_equal(ask(fixture->db, NULL, &(Best){"", 0}), TRAJDB_NOT_FOUND);
    trajdb *other = NULL;
    assert_ok(trajdb_open(fixture->db_path, TRAJDB_OPEN_CREATE, NULL, &other, &test_error));
    assert_ok(ingest(fixture, other, HEADER "a,10,10,x y\nd,10,10.001,x\ne,10,10.005,z\n"));
    trajdb_close(other);
    assert_string_equal(best_match(fixture->db, NULL).id, "d");
}

static void options_may_change_between_queries(void **state) {
    Fixture *fixture = *state;
    assert_ok(ingest(fixture, fixture->db, THREE_TRACKS));
    const Best usual = best_match(fixture->db, NULL);
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    options.alpha = 0;
    options.no_idf = true;
    assert_near(best_match(fixture->db, &options).score, 1.632993, 0); // 2 * 2 / sqrt(2 * 3)
    assert_near(best_match(fixture->db, NULL).score, usual.score, 0);
}

static void the_measure_and_the_filter_may_change_between_queries(void **state) {
    Fixture *fixture = *state;
    assert_ok(ingest(fixture, fixture->db,
                     "id,lat,lon,time,keywords\n"
                     "a,0,0,2020-01-01,x\nnear,0,0.001,2020-01-01,y\nalike,0,0.002,2020-01-01,x\n"
                     "late,0,0.003,2022-01-01,z\n"));
    trajdb_filter filter = {.size = sizeof filter};
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    options.filter = &filter;
    assert_ok(trajdb_parse_time("2021-01-01", &filter.since_us, &test_error));
    for (int round = 0; round < 2; round++) {
        assert_string_equal(best_match(fixture->db, NULL).id, "alike");
        options.measure = "frechet";
        assert_string_equal(best_match(fixture->db, &options).id, "near");
        filter.has_since = true;
        assert_near(best_match(fixture->db, &options).score, 333.585241, 0); // 0.003 degrees of arc
        options.measure = "sts";
        assert_string_equal(best_match(fixture->db, &options).id, "late");
        filter.has_since = false;
    }
}

static void an_ingest_stopped_at_any_report_changes_nothing(void **state) {
    Fixture *fixture = *state;
    const char *batches[] = {THREE_TRACKS, HEADER "d,1,2,w\n"};
    for (size_t batch = 0; batch < COUNT_OF(batches); batch++) {
        unsigned stops = 0;
        for (;; stops++) {
            fixture->reports = 0;
            fixture->stop_at_report = stops + 1;
            const Status status = ingest(fixture, fixture->db, batches[batch]);
            fixture->stop_at_report = 0;
            if (status == TRAJDB_OK)
                break;
            assert_int_equal(status, TRAJDB_INTERRUPTED);
            assert_int_equal(stored_trajectories(fixture->db), 3 * batch);
        }
        assert_true(stops > 10);
        assert_int_equal(stored_trajectories(fixture->db), 3 + batch);
    }
}

static void a_query_stopped_at_any_report_leaves_the_handle_sound(void **state) {
    Fixture *fixture = *state;
    assert_ok(ingest(fixture, fixture->db, THREE_TRACKS));
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    options.no_idf = true;
    const Best expected = best_match(fixture->db, NULL);
    unsigned stops = 0;
    for (Status status = TRAJDB_INTERRUPTED; status != TRAJDB_OK; stops++) {
        Best best;
        fixture->reports = 0;
        fixture->stop_at_report = stops + 1;
        status = ask(fixture->db, &options, &best);
        fixture->stop_at_report = 0;
        assert_true(status == TRAJDB_OK || status == TRAJDB_INTERRUPTED);
        assert_near(best_match(fixture->db, NULL).score, expected.score, 0);
    }
    assert_true(stops > 5);
}

static void structs_are_used_up_to_their_size(void **state) {
    Fixture *fixture = *state;
    assert_ok(ingest(fixture, fixture->db, THREE_TRACKS));
    trajdb_summary summary = {.size = offsetof(trajdb_summary, words), .words = 99};
    assert_ok(trajdb_info(fixture->db, &summary, &test_error));
    assert_int_equal(summary.points, 3);
    assert_int_equal(summary.words, 99);

    trajdb_query_options options = {.size = offsetof(trajdb_query_options, alpha), .k = 1, .alpha = 7};
    Best best;
    assert_ok(ask(fixture->db, &options, &best));
    options.size = 0;
    assert_int_equal(ask(fixture->db, &options, &best), TRAJDB_BAD_ARGUMENT);
}

static void bad_options_are_refused(void **state) {
    Fixture *fixture = *state;
    assert_ok(ingest(fixture, fixture->db, THREE_TRACKS));
    const trajdb_query_options bad[] = {
        {.size = sizeof *bad, .k = 1, .max_dist_m = 1, .threshold = 2.5},
        {.size = sizeof *bad, .k = 1, .max_dist_m = 0},
        {.size = sizeof *bad, .k = 1, .max_dist_m = __builtin_inf()},
        {.size = sizeof *bad, .k = 1, .max_dist_m = 1, .alpha = __builtin_nan("")},
        {.size = sizeof *bad, .k = 1, .max_dist_m = 1, .alpha = 1.5},
        {.size = sizeof *bad, .k = 1, .max_dist_m = 1, .device = 3},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        Best best;
        assert_int_equal(ask(fixture->db, &bad[i], &best), TRAJDB_BAD_ARGUMENT);
    }
}

static int count_matches(void *calls, const trajdb_matches *matches) {
    (void)matches;
    ++*(int *)calls;
    return 0;
}

static int count_trajectories(void *calls, const trajdb_trajectory *trajectory) {
    (void)trajectory;
    return count_matches(calls, NULL);
}

static int count_rows(void *calls, const trajdb_matrix_row *row) {
    (void)row;
    return count_matches(calls, NULL);
}

static void no_ids_are_none_and_null_is_all(void **state) {
    Fixture *fixture = *state;
    assert_ok(ingest(fixture, fixture->db, THREE_TRACKS));
    const char *const *lists[] = {(const char *[]){"unused"}, NULL};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const trajdb_queries queries = {.size = sizeof queries, .ids = lists[i]};
        int calls = 0;
        assert_ok(trajdb_topk(fixture->db, &queries, NULL, count_matches, &calls, NULL, &test_error));
        const trajdb_selection selection = {.size = sizeof selection, .ids = lists[i]};
        assert_ok(trajdb_export(fixture->db, &selection, count_trajectories, &calls, &test_error));
        assert_ok(trajdb_matrix(fixture->db, lists[i], 0, NULL, count_rows, &calls, NULL, &test_error));
        assert_int_equal(calls, lists[i] ? 0 : 9);
    }
}

static void a_forked_child_can_query(void **state) {
    Fixture *fixture = *state;
    assert_ok(ingest(fixture, fixture->db, THREE_TRACKS));
    const Best expected = best_match(fixture->db, NULL);
    const pid_t child = fork();
    if (child == 0) {
        Best best = {"", 0};
        _exit(ask(fixture->db, NULL, &best) == TRAJDB_OK && best.score == expected.score ? 0 : 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void a_table_in_memory_is_read_as_a_file_is(void **state) {
    Fixture *fixture = *state;
    trajdb_column columns[] = {{"id", TRAJDB_COLUMN_TEXT, (const char *[]){"a", "b", "c", "d"}},
                               {"lat", TRAJDB_COLUMN_INTEGER, (int64_t[]){10, 10, 10, 10}},
                               {"lon", TRAJDB_COLUMN_REAL, (double[]){10, 10.001, 10.005, 361}},
                               {"keywords", TRAJDB_COLUMN_TEXT, (const char *[]){"x y", "x", "x y z", NULL}}};
    trajdb_table table = {sizeof table, "mine", columns, COUNT_OF(columns), 4, NULL, NULL};
    assert_int_equal(trajdb_ingest_table(fixture->db, &table, NULL, NULL, &test_error), TRAJDB_BAD_INPUT);
    assert_non_null(strstr(test_error.message, "mine:4: longitude 361"));
    assert_ok(ingest(fixture, fixture->db, THREE_TRACKS));
    table.row_count = 3;
    trajdb_ingest_report report = {.size = sizeof report};
    assert_ok(trajdb_ingest_table(fixture->db, &table, NULL, &report, &test_error));
    assert_int_equal(report.trajectories_unchanged, 3);
    ArrowArrayStream stream;
    assert_ok(table_stream_open(&table, &stream, &test_error));
    assert_ok(trajdb_ingest_arrow(fixture->db, &stream, NULL, &report, &test_error));
    assert_int_equal(report.trajectories_unchanged, 3);
    stream.release(&stream);
    assert_int_equal(trajdb_ingest_arrow(fixture->db, &stream, NULL, NULL, &test_error), TRAJDB_BAD_ARGUMENT);
    assert_int_equal(trajdb_ingest_arrow(fixture->db, NULL, NULL, NULL, &test_error), TRAJDB_BAD_ARGUMENT);
    columns[2].values = NULL;
    assert_int_equal(trajdb_ingest_table(fixture->db, &table, NULL, NULL, &test_error), TRAJDB_BAD_ARGUMENT);
}

static void a_borrowed_connection_only_reads(void **state) {
    Fixture *fixture = *state;
    assert_ok(ingest(fixture, fixture->db, THREE_TRACKS));
    sqlite3 *connection = NULL;
    trajdb *db = NULL;
    assert_int_equal(sqlite3_open(fixture->db_path, &connection), SQLITE_OK);
    assert_ok(trajdb_open_connection(connection, NULL, &db, &test_error));
    assert_string_equal(best_match(db, NULL).id, "b");
    assert_int_equal(ingest(fixture, db, HEADER "d,1,2,w\n"), TRAJDB_BAD_ARGUMENT);
    assert_int_equal(trajdb_delete(db, (const char *[]){"a"}, 1, NULL, &test_error), TRAJDB_BAD_ARGUMENT);
    assert_int_equal(trajdb_check(db, NULL, NULL, NULL, &test_error), TRAJDB_BAD_ARGUMENT);
    assert_int_equal(sqlite3_txn_state(connection, NULL), SQLITE_TXN_NONE);
    trajdb_close(db);
    assert_int_equal(sqlite3_close(connection), SQLITE_OK);
}

#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

static void options_start_from_a_function_as_from_a_macro(void **state) {
    Fixture *fixture = *state;
    assert_ok(ingest(fixture, fixture->db, THREE_TRACKS));
    trajdb_query_options options = {.size = sizeof options};
    assert_int_equal(ask(fixture->db, &options, &(Best){"", 0}), TRAJDB_BAD_ARGUMENT);
    assert_non_null(strstr(test_error.message, "trajdb_query_options_init"));
    memset(&options, 0xA5, sizeof options);
    trajdb_query_options_init(&options, sizeof options);
    assert_near(best_match(fixture->db, &options).score, best_match(fixture->db, NULL).score, 0);

    // The struct of an earlier version is shorter, and nothing past its end may be written.
    trajdb_selftest_options selftest = {.threads = 7};
    trajdb_selftest_options_init(&selftest, offsetof(trajdb_selftest_options, device));
    assert_true(selftest.size == offsetof(trajdb_selftest_options, device) && selftest.seed == 1 &&
                selftest.threads == 7);
    trajdb_ingest_options reading = {.skip_bad = true};
    trajdb_ingest_options_init(&reading, sizeof reading);
    assert_true(reading.size == sizeof reading && !reading.skip_bad);
}

static void a_report_of_size_0_is_refused_before_any_work(void **state) {
    Fixture *fixture = *state;
    trajdb *db = fixture->db;
    assert_ok(ingest(fixture, db, THREE_TRACKS));
    const char *path = fixture->csv_path;
    const Status statuses[] = {
        trajdb_delete(db, (const char *[]){"a"}, 1, &(trajdb_delete_report){0}, &test_error),
        trajdb_ingest(db, &path, 1, NULL, &(trajdb_ingest_report){0}, &test_error),
        trajdb_info(db, &(trajdb_summary){0}, &test_error),
        trajdb_check(db, NULL, NULL, &(trajdb_check_report){0}, &test_error),
        trajdb_topk(db, NULL, NULL, NULL, NULL, &(trajdb_query_stats){0}, &test_error),
        trajdb_join(db, NULL, NULL, NULL, NULL, &(trajdb_query_stats){0}, &test_error),
        trajdb_matrix(db, NULL, 0, NULL, NULL, NULL, &(trajdb_query_stats){0}, &test_error)};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], TRAJDB_BAD_ARGUMENT);
    assert_non_null(strstr(test_error.message, "set it to the sizeof"));
    assert_int_equal(stored_trajectories(db), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_handle_sees_another_writers_changes),
        WITH_FIXTURE(a_handle_sees_a_file_put_in_its_place),
        WITH_FIXTURE(options_may_change_between_queries),
        WITH_FIXTURE(the_measure_and_the_filter_may_change_between_queries),
        WITH_FIXTURE(an_ingest_stopped_at_any_report_changes_nothing),
        WITH_FIXTURE(a_query_stopped_at_any_report_leaves_the_handle_sound),
        WITH_FIXTURE(structs_are_used_up_to_their_size),
        WITH_FIXTURE(bad_options_are_refused),
        WITH_FIXTURE(options_start_from_a_function_as_from_a_macro),
        WITH_FIXTURE(a_report_of_size_0_is_refused_before_any_work),
        WITH_FIXTURE(no_ids_are_none_and_null_is_all),
        WITH_FIXTURE(a_forked_child_can_query),
        WITH_FIXTURE(a_table_in_memory_is_read_as_a_file_is),
        WITH_FIXTURE(a_borrowed_connection_only_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
