#include "scene.h"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"

static char folder[32];

int scene_enter(void **state) {
    (void)state;
    (void)snprintf(folder, sizeof folder, "/tmp/trajdb-test-XXXXXX");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

int scene_leave(void **state) {
    (void)state;
    (void)unlink(DB_PATH);
    (void)unlink(CSV_PATH);
    return chdir("/") == 0 ? rmdir(folder) : -1;
}

// A file that is truncated and written again gets flushed to the disk, which is slow.
static FILE *create(const char *path) {
    (void)unlink(path);
    FILE *file = fopen(path, "wbe");
    assert_non_null(file);
    return file;
}

void write_file(const char *path, Text content) {
    FILE *file = create(path);
    assert_int_equal(fwrite(content.bytes, 1, content.length, file), content.length);
    assert_int_equal(fclose(file), 0);
}

Bytes read_file(const char *path) {
    Bytes content = {0};
    struct stat facts;
    if (stat(path, &facts) != 0)
        return content;
    assert_ok(ARRAY_RESIZE(content, (size_t)facts.st_size, &test_error));
    FILE *file = fopen(path, "rbe");
    assert_non_null(file);
    assert_int_equal(fread(content.items, 1, content.count, file), content.count);
    assert_int_equal(fclose(file), 0);
    return content;
}

void write_visits(Visits visits) {
    FILE *file = create(CSV_PATH);
    fputs("id,time,lat,lon,keywords\n", file);
    for (unsigned track = visits.first; track < visits.first + visits.count; track++) {
        Random steps = {visits.seed << 32 | track};
        for (uint32_t left = 8 + random_below(&steps, 16); left > 0; left--) {
            Random venue = {random_below(&steps, visits.venues)};
            fprintf(file, "t%u,%u,%.6f", track, 1700000000 + random_below(&steps, 9000),
                    random_between(&venue, 48, 48.1));
            fprintf(file, ",%.6f,", random_between(&venue, 16, 16.1));
            for (uint32_t words = random_below(&venue, 4); words > 0; words--)
                fprintf(file, "w%u ", random_below(&venue, visits.venues / 4 + 1));
            fputc('\n', file);
        }
    }
    assert_int_equal(fclose(file), 0);
}

void write_fixes(unsigned count, unsigned turn) {
    FILE *file = create(CSV_PATH);
    Random random = {turn};
    fputs("id,time,lat,lon\n", file);
    for (unsigned i = 0; i < count; i++) {
        fprintf(file, "t%u,%u,%.6f", 10 * i, 1800000000 + turn, random_between(&random, 48, 48.1));
        fprintf(file, ",%.6f\n", random_between(&random, 16, 16.1));
    }
    assert_int_equal(fclose(file), 0);
}

Status ingest_csv(trajdb_if_stored if_stored) {
    trajdb *db = NULL;
    TRY(trajdb_open(DB_PATH, TRAJDB_OPEN_CREATE, NULL, &db, &test_error));
    const trajdb_ingest_options options = {.size = sizeof options, .if_stored = if_stored};
    const Status status = trajdb_ingest(db, (const char *[]){CSV_PATH}, 1, &options, NULL, &test_error);
    trajdb_close(db);
    return status;
}

void ingest_visits(Visits visits) {
    write_visits(visits);
    assert_ok(ingest_csv(TRAJDB_IF_STORED_FAIL));
}

Status delete_tracks(unsigned first, unsigned count) {
    char names[64][16];
    const char *ids[COUNT_OF(names)];
    assert_in_range(count, 1, COUNT_OF(names));
    for (unsigned i = 0; i < count; i++) {
        (void)snprintf(names[i], sizeof names[i], "t%u", first + i);
        ids[i] = names[i];
    }
    trajdb *db = NULL;
    TRY(trajdb_open(DB_PATH, 0, NULL, &db, &test_error));
    const Status status = trajdb_delete(db, ids, count, NULL, &test_error);
    trajdb_close(db);
    return status;
}

Status check_database(void) {
    trajdb *db = NULL;
    TRY(trajdb_open(DB_PATH, 0, NULL, &db, &test_error));
    const Status status = trajdb_check(db, NULL, NULL, NULL, &test_error);
    trajdb_close(db);
    return status;
}

void print_to(Bytes *text, const char *format, ...) {
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    assert_ok(bytes_append(text, line, strlen(line), &test_error));
}

// The numbers go as their bytes, which is exact and quick.
int print_trajectory(void *text, const trajdb_trajectory *trajectory) {
    const size_t count = trajectory->point_count;
    print_to(text, "%s\n", trajectory->id);
    assert_ok(bytes_append(text, trajectory->time_us, count * sizeof(int64_t), &test_error));
    assert_ok(bytes_append(text, trajectory->lat, count * sizeof(double), &test_error));
    assert_ok(bytes_append(text, trajectory->lon, count * sizeof(double), &test_error));
    for (size_t i = 0; i < count; i++) {
        assert_ok(
            bytes_append(text, trajectory->keywords[i], strlen(trajectory->keywords[i]) + 1, &test_error));
        assert_ok(bytes_append(text, trajectory->text[i], strlen(trajectory->text[i]) + 1, &test_error));
    }
    return 0;
}

int print_matches(void *text, const trajdb_matches *matches) {
    for (size_t i = 0; i < matches->count; i++)
        print_to(text, "%s,%s,%.6f\n", matches->query, matches->ids[i], matches->scores[i]);
    return 0;
}

int print_member(void *text, const trajdb_member *member) {
    print_to(text, "%s %d %s %s\n", member->id, (int)member->cluster, member->medoid, member->words);
    return 0;
}

int print_matrix_row(void *text, const trajdb_matrix_row *row) {
    assert_ok(bytes_append(text, row->scores, row->count * sizeof *row->scores, &test_error));
    return 0;
}

Status print_export(const trajdb_selection *selection, Bytes *text) {
    trajdb *db = NULL;
    TRY(trajdb_open(DB_PATH, 0, NULL, &db, &test_error));
    const Status status = trajdb_export(db, selection, print_trajectory, text, &test_error);
    trajdb_close(db);
    return status;
}

static Status ask(trajdb *db, Bytes *text) {
    trajdb_summary info = {.size = sizeof info};
    TRY(trajdb_info(db, &info, &test_error));
    print_to(text, "%zu %zu %zu %g %g\n", (size_t)info.trajectories, (size_t)info.points, (size_t)info.words,
             info.alpha, info.max_dist_m);
    const trajdb_queries queries = {.size = sizeof queries, .ids = (const char *[]){"t0"}, .id_count = 1};
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    options.k = 1000;
    options.threads = 1;
    options.device = TRAJDB_DEVICE_CPU;
    return trajdb_topk(db, &queries, &options, print_matches, text, NULL, &test_error);
}

Status print_answers(Bytes *text) {
    trajdb *db = NULL;
    TRY(trajdb_open(DB_PATH, 0, NULL, &db, &test_error));
    const Status status = ask(db, text);
    trajdb_close(db);
    return status;
}

static int print_row(void *text, int count, char **cells, char **names) {
    for (int i = 0; i < count; i++)
        print_to(text, "%s=%s ", names[i], cells[i] ? cells[i] : "NULL");
    return 0;
}

void print_attributes(Bytes *text) {
    sqlite3 *connection = NULL;
    if (sqlite3_open_v2(DB_PATH, &connection, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
        sqlite3_exec(connection, "SELECT * FROM trajdb_attribute", print_row, text, NULL) != SQLITE_OK)
        assert_non_null(strstr(sqlite3_errmsg(connection), "no such table"));
    assert_int_equal(sqlite3_close(connection), SQLITE_OK);
}
