// What changes cost, counted in bytes and entries. bench/changes.py has the times.
#include <unistd.h>

#include "api/handle.h"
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
        IN_SCENE(a_thousand_ingests_load_little_more_than_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
