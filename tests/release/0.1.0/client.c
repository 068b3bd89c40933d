// A program written against release 0.1.0. It is compiled with that release's header, and calls every
// function.
//
// Each struct that may grow lies at the very end of a page, before memory that cannot be touched, and its
// padding is filled with garbage. So a library that reads or writes a later field crashes or goes wrong.
#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "trajdb.h"

static trajdb_error error;

static void expect_ok(trajdb_status status) {
    if (status != TRAJDB_OK) {
        printf("unexpected failure: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

// Gives a zeroed struct whose `size` is set, and whose padding starts at `fields_end`.
static void *fenced(size_t size, size_t fields_end) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        abort();
    char *start = pages + page - size;
    memcpy(start, &size, sizeof size);
    memset(start + fields_end, 0xA5, size - fields_end);
    return start;
}

#define NEW(type, last_field)                                                                                \
    ((type *)fenced(sizeof(type), offsetof(type, last_field) + sizeof(__typeof__((type){0}.last_field))))

static trajdb_query_options *query_options(const char *measure, uint64_t k) {
    trajdb_query_options *options = fenced(sizeof *options, sizeof *options);
    *options = (trajdb_query_options)TRAJDB_QUERY_OPTIONS_INIT;
    options->measure = measure;
    options->k = k;
    options->device = TRAJDB_DEVICE_CPU;
    return options;
}

// ---- Callbacks ----

typedef struct Counts {
    int notes, progress;
} Counts;

static void count_note(void *context, const char *message) {
    ((Counts *)context)->notes += message[0] != '\0';
}

static int count_progress(void *context, const char *stage, uint64_t done, uint64_t total) {
    ((Counts *)context)->progress += stage[0] != '\0' && (total == 0 || done <= total);
    return 0;
}

static int print_trajectory(void *context, const trajdb_trajectory *track) {
    (void)context;
    for (size_t i = 0; i < track->point_count; i++)
        printf("point %s %" PRId64 " %.7f %.7f [%s] [%s]\n", track->id, track->time_us[i], track->lat[i],
               track->lon[i], track->keywords[i], track->text[i]);
    return 0;
}

static int print_profile(void *context, const trajdb_profile *profile) {
    (void)context;
    printf("profile %s %" PRIu64 " %" PRIu64 " %.5f %.5f %.5f %.5f %" PRId64 " %" PRId64 " %.2f\n",
           profile->id, profile->points, profile->keywords, profile->min_lat, profile->max_lat,
           profile->min_lon, profile->max_lon, profile->first_time_us, profile->last_time_us,
           profile->radius_m);
    return 0;
}

static int print_matches(void *context, const trajdb_matches *matches) {
    for (size_t i = 0; i < matches->count; i++) {
        printf("match %s %s %.6f\n", matches->query, matches->ids[i], matches->scores[i]);
        if (matches->trajectories)
            print_trajectory(context, &matches->trajectories[i + 1]);
    }
    return 0;
}

static int stop(void *context, const trajdb_matches *matches) {
    (void)context;
    (void)matches;
    return 1;
}

static int print_row(void *context, const trajdb_matrix_row *row) {
    (void)context;
    for (size_t i = 0; i < row->count; i++)
        printf("cell %s %s %.3f\n", row->ids[row->row], row->ids[i], row->scores[i]);
    return 0;
}

static int print_comparison(void *context, const trajdb_comparison *pair) {
    printf("comparison %s %s %zu %zu %s %.6f %.6f %.6f %g %g %g %" PRId64 "\n", pair->a, pair->b,
           pair->a_points, pair->b_points, pair->measure, pair->score, pair->spatial, pair->textual,
           pair->alpha, pair->max_dist_m, pair->eps_m, pair->deciding_link);
    for (size_t i = 0; i < pair->link_count; i++)
        printf("link %s %" PRId64 " %" PRId64 " %.5f %.5f %.5f %.5f %.3f %.6f [%s]\n", pair->kind[i],
               pair->a_index[i], pair->b_index[i], pair->a_lat[i], pair->a_lon[i], pair->b_lat[i],
               pair->b_lon[i], pair->distance_m[i], pair->similarity[i], pair->shared_words[i]);
    return pair->trajectories ? print_trajectory(context, &pair->trajectories[1]) : 0;
}

static int print_problem(void *context, const trajdb_problem *problem) {
    (void)context;
    printf("problem %d %s\n", problem->is_lost, problem->description);
    return 0;
}

static int print_selftest(void *context, const trajdb_selftest_result *result) {
    (void)context;
    printf("selftest %s %s %" PRIu64 " %d %d\n", result->name, result->device, result->problem_size,
           result->passed, result->error <= result->tolerance);
    return 0;
}

// ---- Calls ----

static void print_report(const trajdb_ingest_report *report) {
    printf("ingested %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 ", skipped %" PRIu64
           " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
           report->trajectories_added, report->trajectories_replaced, report->trajectories_extended,
           report->points_added, report->trajectories_unchanged, report->rows_without_fix, report->rows_bad,
           report->rows_at_zero, report->trajectories_too_short, report->files_skipped);
}

static const trajdb_table *visits(void) {
    static const int64_t who[] = {7, 7, 7};
    static const double lat[] = {48.2, 48.21, 0};
    static const double lon[] = {16.37, 16.38, 0};
    static const int64_t when[] = {1712138400000000, 1712139600000000, 1712139700000000};
    static const char *const kind[] = {"opera", NULL, "art"};
    static const trajdb_column columns[] = {{"id", TRAJDB_COLUMN_INTEGER, who},
                                            {"lat", TRAJDB_COLUMN_REAL, lat},
                                            {"lon", TRAJDB_COLUMN_REAL, lon},
                                            {"time", TRAJDB_COLUMN_TIME, when},
                                            {"keywords", TRAJDB_COLUMN_TEXT, kind}};
    trajdb_table *table = NEW(trajdb_table, row_count);
    table->name = "visits";
    table->columns = columns;
    table->column_count = 5;
    table->row_count = 3;
    return table;
}

static const char *const DAYS[] = {"days.csv"};
static const char *const TWO[] = {"music-01", "art-01"};

static void fill(trajdb *db) {
    trajdb_ingest_options *options = NEW(trajdb_ingest_options, skip_zero);
    trajdb_ingest_report *report = NEW(trajdb_ingest_report, files_skipped);
    expect_ok(trajdb_ingest(db, DAYS, 1, options, report, &error));
    print_report(report);
    options->skip_zero = true;
    expect_ok(trajdb_ingest_table(db, visits(), options, report, &error));
    print_report(report);
    printf("conflict %d\n", trajdb_ingest_table(db, visits(), NULL, NULL, &error));
    options->skip_zero = false;
    options->if_stored = TRAJDB_IF_STORED_APPEND;
    expect_ok(trajdb_ingest_table(db, visits(), options, report, &error));
    print_report(report);

    trajdb_delete_report *deleted = NEW(trajdb_delete_report, points);
    expect_ok(trajdb_delete(db, (const char *const[]){"7"}, 1, deleted, &error));
    printf("deleted %" PRIu64 " %" PRIu64 "\n", deleted->trajectories, deleted->points);
}

static void print_summary(trajdb *db) {
    trajdb_summary *summary = NEW(trajdb_summary, format_version);
    expect_ok(trajdb_info(db, summary, &error));
    printf("info %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRId64 " %" PRId64 " %g %g %d\n",
           summary->trajectories, summary->points, summary->words, summary->first_time_us,
           summary->last_time_us, summary->alpha, summary->max_dist_m, summary->format_version >= 1);
}

static void read_back(trajdb *db) {
    trajdb_check_report *checked = NEW(trajdb_check_report, points_sound);
    expect_ok(trajdb_check(db, print_problem, NULL, checked, &error));
    printf("checked %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", checked->problems,
           checked->trajectories_lost, checked->trajectories_sound, checked->points_sound);

    trajdb_filter *filter = NEW(trajdb_filter, keyword_count);
    filter->has_box = filter->has_since = filter->has_until = true;
    filter->west = 16;
    filter->south = 48;
    filter->east = 17;
    filter->north = 49;
    filter->until_us = 1800000000000000;
    filter->keywords = (const char *const[]){"art"};
    filter->keyword_count = 1;
    trajdb_selection *selection = NEW(trajdb_selection, filter);
    selection->filter = filter;
    expect_ok(trajdb_list(db, selection, print_profile, NULL, &error));
    selection->ids = TWO;
    selection->id_count = 2;
    expect_ok(trajdb_export(db, selection, print_trajectory, NULL, &error));
}

static void search(trajdb *db) {
    trajdb_queries *queries = NEW(trajdb_queries, read_options);
    trajdb_query_stats *stats = NEW(trajdb_query_stats, front_matches);
    expect_ok(trajdb_topk(db, queries, query_options(NULL, 1), print_matches, NULL, stats, &error));
    uint64_t state = 0;
    expect_ok(trajdb_state(db, &state, &error));
    printf("stats %s %s %s %" PRIu64 " %g %g %d\n", stats->device, stats->kernel, stats->measure,
           stats->point_pairs, stats->alpha, stats->max_dist_m, stats->state == state);
    printf("interrupted %d\n", trajdb_topk(db, queries, NULL, stop, NULL, NULL, &error));

    trajdb_query_options *options = query_options("lcss", 1);
    options->eps_m = 500;
    options->with_points = true;
    queries->ids = TWO;
    queries->id_count = 2;
    expect_ok(trajdb_topk(db, queries, options, print_matches, NULL, NULL, &error));
    expect_ok(trajdb_compare(db, TWO[0], TWO[1], NULL, print_comparison, NULL, &error));
    options->k = 0;
    expect_ok(trajdb_compare(db, TWO[0], TWO[1], options, print_comparison, NULL, &error));

    queries = NEW(trajdb_queries, read_options);
    queries->table = visits();
    trajdb_ingest_options *read_options = NEW(trajdb_ingest_options, skip_zero);
    read_options->skip_zero = true;
    queries->read_options = read_options;
    expect_ok(trajdb_topk(db, queries, query_options("dtw", 2), print_matches, NULL, NULL, &error));

    expect_ok(trajdb_join(db, NULL, query_options("frechet", 3), print_matches, NULL, NULL, &error));
    expect_ok(trajdb_matrix(db, TWO, 2, query_options("hausdorff", 0), print_row, NULL, NULL, &error));
    double score = 0;
    expect_ok(trajdb_score(db, TWO[0], TWO[1], query_options("edr", 0), &score, &error));
    printf("score %.6f\n", score);
    printf("unknown id %d\n", trajdb_score(db, TWO[0], "nobody", NULL, &score, &error));
}

static void borrow_a_connection(void) {
    sqlite3 *connection = NULL;
    trajdb *db = NULL;
    if (sqlite3_open("trajdb.db", &connection) != SQLITE_OK)
        abort();
    expect_ok(trajdb_open_connection(connection, NULL, &db, &error));
    print_summary(db);
    trajdb_close(db);
    printf("closed %d\n", sqlite3_close(connection));
}

static void convert_values(void) {
    double metres = 0;
    double threshold = 0;
    trajdb_device device = TRAJDB_DEVICE_AUTO;
    uint32_t numbers[3] = {0};
    uint64_t bytes = 0;
    int64_t time_us = 0;
    int64_t duration_us = 0;
    expect_ok(trajdb_parse_length("2nmi", &metres, &error));
    expect_ok(trajdb_parse_threshold("1km", "dtw", &threshold, &error));
    expect_ok(trajdb_parse_device("gpu:3", &device, &numbers[0], &error));
    expect_ok(trajdb_parse_shard("2/5", &numbers[1], &numbers[2], &error));
    expect_ok(trajdb_parse_size("2MiB", &bytes, &error));
    expect_ok(trajdb_parse_time("2024-04-03T12:00:00.5+02:00", &time_us, &error));
    expect_ok(trajdb_parse_duration("1.5h", &duration_us, &error));
    char time[TRAJDB_VALUE_TEXT_SIZE];
    char number[TRAJDB_VALUE_TEXT_SIZE];
    trajdb_format_time(time_us, time);
    trajdb_format_number(0.1 + 0.2, number);
    printf("values %g %g %d %u %u %u %" PRIu64 " %" PRId64 " %s %s\n", metres, threshold, device, numbers[0],
           numbers[1], numbers[2], bytes, duration_us, time, number);
}

static void test_the_device(void) {
    trajdb_selftest_options *options = NEW(trajdb_selftest_options, threads);
    options->problem_size = 64;
    options->seed = 1;
    options->device = TRAJDB_DEVICE_CPU;
    expect_ok(trajdb_selftest((const char *const[]){"matmul", "sort"}, 2, options, NULL, print_selftest, NULL,
                              &error));
    printf("plausible GPUs %d\n", trajdb_gpu_count() < 1000);
}

int main(void) {
    Counts counts = {0};
    trajdb_observer *observer = NEW(trajdb_observer, progress);
    observer->context = &counts;
    observer->note = count_note;
    observer->progress = count_progress;
    trajdb *db = NULL;
    printf("no database %d\n", trajdb_open("trajdb.db", 0, NULL, &db, &error));
    expect_ok(trajdb_open("trajdb.db", TRAJDB_OPEN_CREATE, observer, &db, &error));
    fill(db);
    print_summary(db);
    read_back(db);
    search(db);
    trajdb_close(db);
    printf("observed %d %d\n", counts.notes > 0, counts.progress > 0);
    borrow_a_connection();
    convert_values();
    test_the_device();
    printf("as new as the header %d\n", strverscmp(trajdb_version(), TRAJDB_VERSION) >= 0);
    return EXIT_SUCCESS;
}
