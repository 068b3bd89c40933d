// What changes cost, counted in bytes and entries. bench/changes.py has the times.
#include <unistd.h>

#include "api/handle.h"
#include "base/random.h"
#include "faulty_vfs.h"
#include "scene.h"
#include "store/part.h"

static size_t file_bytes(void) {
    Bytes file = read_file(DB_PATH);
    free(file.items);
    return file.count;
}

static size_t bytes_moved(Status status) {
    assert_ok(status);
    const size_t bytes = faulty_vfs.bytes_read + faulty_vfs.bytes_written;
    faulty_vfs = (FaultyVfs){0};
    return bytes;
}

static void a_small_change_touches_little_of_a_large_file(void **state) {
    (void)state;
    Visits visits = {0, 40000, 30000, 1};
    ingest_visits(visits);
    const size_t whole = file_bytes();
    assert_true(whole > 6 << 20);
    bytes_moved(TRAJDB_OK);

    // A chunk is a sixteenth of the points. Rewriting one reads it twice, and writes it and its journal.
    assert_in_range(bytes_moved(delete_tracks(777, 1)), 1, whole / 4);
    write_visits((Visits){visits.count, 1, visits.venues, 1});
    assert_in_range(bytes_moved(ingest_csv(TRAJDB_IF_STORED_FAIL)), 1, whole / 40);
    write_visits((Visits){12345, 1, visits.venues, 2});
    assert_in_range(bytes_moved(ingest_csv(TRAJDB_IF_STORED_REPLACE)), 1, whole / 3);
    write_visits((Visits){23456, 1, visits.venues, 2});
    assert_in_range(bytes_moved(ingest_csv(TRAJDB_IF_STORED_APPEND)), 1, whole / 3);
    assert_ok(check_database());
}

static void a_live_feed_writes_little(void **state) {
    (void)state;
    enum { TURNS = 20 };
    ingest_visits((Visits){0, 40000, 30000, 1});
    const size_t whole = file_bytes();
    bytes_moved(TRAJDB_OK);
    for (unsigned turn = 0; turn < TURNS; turn++) {
        write_fixes(1000, turn);
        assert_ok(ingest_csv(TRAJDB_IF_STORED_APPEND));
    }
    assert_in_range(faulty_vfs.bytes_written / TURNS, 1, whole / 8);
    assert_ok(check_database());
}

// Each track is a line of its own, far from all but a few others.
static void ingest_lines(unsigned count, unsigned points) {
    Bytes csv = {0};
    Random random = {1};
    print_to(&csv, "id,lat,lon\n");
    for (unsigned track = 0; track < count; track++)
        for (unsigned i = 0; i < points; i++)
            print_to(&csv, "t%u,%.6f,%.6f\n", track, 0.01 * track + random_between(&random, 0, 0.001),
                     1e-4 * i);
    write_file(CSV_PATH, text_in(csv));
    ARRAY_FREE(csv);
    assert_ok(ingest_csv(TRAJDB_IF_STORED_FAIL));
}

static Status find_nearest_line(trajdb *db) {
    const trajdb_queries queries = {.size = sizeof queries, .ids = (const char *[]){"t500"}, .id_count = 1};
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    options.measure = "frechet";
    options.k = 1;
    Bytes text = {0};
    const Status status = trajdb_topk(db, &queries, &options, print_matches, &text, NULL, &test_error);
    assert_true(text.count > 0);
    ARRAY_FREE(text);
    return status;
}

static void a_call_reads_only_what_it_needs(void **state) {
    (void)state;
    ingest_lines(4000, 400);
    const size_t whole = file_bytes();
    trajdb *db = NULL;
    trajdb_summary info = {.size = sizeof info};
    bytes_moved(TRAJDB_OK);
    assert_ok(trajdb_open(DB_PATH, 0, NULL, &db, &test_error));
    assert_in_range(bytes_moved(trajdb_info(db, &info, &test_error)), 1, whole / 50);
    assert_in_range(bytes_moved(find_nearest_line(db)), 1, whole / 4);
    bytes_moved(delete_tracks(3000, 1));
    assert_in_range(bytes_moved(find_nearest_line(db)), 1, whole / 25);
    trajdb_close(db);
}

typedef struct Loaded {
    size_t bytes;
    Counts count;
    Bytes answers;
} Loaded;

static Loaded load(void) {
    Loaded loaded = {0};
    trajdb *db = NULL;
    TrackSet set = {0};
    assert_ok(trajdb_open(DB_PATH, 0, NULL, &db, &test_error));
    bytes_moved(TRAJDB_OK);
    loaded.bytes = bytes_moved(load_on_one_thread(db, READ_CONTENT, &set, &test_error));
    loaded.count = counts_of(&set);
    tracks_free(&set);
    trajdb_close(db);
    assert_ok(print_answers(&loaded.answers));
    return loaded;
}

static void a_thousand_ingests_load_little_more_than_one(void **state) {
    (void)state;
    enum { INGESTS = 1000, VENUES = 3000 };
    for (unsigned track = 0; track < INGESTS; track++)
        ingest_visits((Visits){track, 1, VENUES, 1});
    Loaded many = load();
    assert_int_equal(unlink(DB_PATH), 0);
    ingest_visits((Visits){0, INGESTS, VENUES, 1});
    Loaded one = load();
    assert_true(text_equal(text_in(many.answers), text_in(one.answers)));
    assert_in_range(many.bytes, 1, one.bytes * 3 / 2);
    assert_in_range(many.count.of[PLACES], 1, one.count.of[PLACES] * 3 / 2);
    assert_in_range(entry_weight(&many.count), 1, entry_weight(&one.count) * 3 / 2);
    ARRAY_FREE(many.answers);
    ARRAY_FREE(one.answers);
}

int main(void) {
    faulty_vfs_install();
    const struct CMUnitTest tests[] = {
        IN_SCENE(a_small_change_touches_little_of_a_large_file),
        IN_SCENE(a_live_feed_writes_little),
        IN_SCENE(a_call_reads_only_what_it_needs),
        IN_SCENE(a_thousand_ingests_load_little_more_than_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
