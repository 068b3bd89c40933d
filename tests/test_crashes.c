// Every change, with every fault, at each of its writes and syncs.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faulty_vfs.h"
#include "scene.h"

static const Visits STORED = {0, 40, 60, 1};

enum { LAST_BYTE_OF_USER_VERSION = 63 }; // in the header of a SQLite file

typedef Status (*Change)(void);

static Status ingest(void) {
    return ingest_csv(TRAJDB_IF_STORED_FAIL);
}

static Status append(void) {
    return ingest_csv(TRAJDB_IF_STORED_APPEND);
}

// The first visit's keywords stand in for an attribute.
static Status replace_and_keep(void) {
    trajdb *db = NULL;
    TRY(trajdb_open(DB_PATH, 0, NULL, &db, &test_error));
    const trajdb_ingest_options options = {
        .size = sizeof options, .if_stored = TRAJDB_IF_STORED_REPLACE, .keep = "keywords AS kind"};
    const Status status = trajdb_ingest(db, (const char *[]){CSV_PATH}, 1, &options, NULL, &test_error);
    trajdb_close(db);
    return status;
}

static Status upgrade(void) {
    trajdb *db = NULL;
    TRY(trajdb_open(DB_PATH, 0, NULL, &db, &test_error));
    const Status status = trajdb_upgrade(db, NULL, &test_error);
    trajdb_close(db);
    return status;
}

static Status delete_one(void) {
    return delete_tracks(7, 1);
}

static Status delete_most(void) {
    return delete_tracks(5, 30);
}

// Empty where there is no database. One that is there must be sound.
static Bytes content(void) {
    Bytes text = {0};
    const Status status = check_database();
    if (status != TRAJDB_NOT_FOUND) {
        assert_ok(status);
        assert_ok(print_export(NULL, &text));
        print_attributes(&text);
        Bytes file = read_file(DB_PATH);
        print_to(&text, "format version %d", file.items[LAST_BYTE_OF_USER_VERSION]);
        ARRAY_FREE(file);
    }
    return text;
}

static void restore(Bytes file) {
    (void)unlink(DB_PATH "-journal"); // an empty one may be left, which is harmless
    (void)unlink(DB_PATH);
    if (file.count > 0)
        write_file(DB_PATH, text_in(file));
}

typedef enum Outcome { SAID_DONE, SAID_NOT_DONE, SAID_NOTHING } Outcome;

static Outcome run_with_fault(Change change, Fault fault, size_t step) {
    faulty_vfs = (FaultyVfs){.fault = fault, .faulty_step = step};
    Outcome outcome = SAID_NOTHING;
    if (fault <= FAULT_KILL_IN_WRITE) {
        const pid_t child = fork();
        if (child == 0)
            _exit((int)change());
        int status = 0;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    } else {
        const Status status = change();
        assert_true(status == TRAJDB_OK || status == TRAJDB_IO_ERROR);
        outcome = status == TRAJDB_OK || strstr(test_error.message, "the change was made") ? SAID_DONE
                                                                                           : SAID_NOT_DONE;
    }
    faulty_vfs.faulty_step = 0;
    return outcome;
}

// Returns the number of syncs that the change makes.
static size_t disturb_every_step(Change change) {
    Bytes file = read_file(DB_PATH);
    Bytes before = content();
    faulty_vfs = (FaultyVfs){0};
    assert_ok(change());
    const FaultyVfs undisturbed = faulty_vfs;
    Bytes after = content();
    assert_false(text_equal(text_in(before), text_in(after)));

    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        size_t undone = 0;
        for (size_t step = 1; step <= undisturbed.steps; step++) {
            restore(file);
            const Outcome outcome = run_with_fault(change, fault, step);
            Bytes found = content();
            const bool is_new = text_equal(text_in(found), text_in(after));
            if (is_new ? outcome == SAID_NOT_DONE
                       : outcome == SAID_DONE || !text_equal(text_in(found), text_in(before)))
                fail_msg("fault %d at step %zu leaves the wrong content", (int)fault, step);
            ARRAY_FREE(found);
            if (is_new)
                continue;
            undone++;
            assert_ok(change());
            found = content();
            assert_true(text_equal(text_in(found), text_in(after)));
            ARRAY_FREE(found);
        }
        assert_in_range(undone, 5, undisturbed.steps - 1);
    }
    restore(file);
    ARRAY_FREE(file);
    ARRAY_FREE(before);
    ARRAY_FREE(after);
    return undisturbed.syncs;
}

static void a_first_ingest(void **state) {
    (void)state;
    write_visits((Visits){0, 3, 10, 1});
    disturb_every_step(ingest);
}

static void a_later_ingest(void **state) {
    (void)state;
    ingest_visits(STORED);
    write_visits((Visits){STORED.count, 2, 80, 1});
    disturb_every_step(ingest);
}

static void a_replacement_and_an_append(void **state) {
    (void)state;
    ingest_visits(STORED);
    write_visits((Visits){STORED.count - 1, 2, 80, 2});
    disturb_every_step(replace_and_keep);
    disturb_every_step(append);
}

static void a_deletion_alone_and_with_tidying(void **state) {
    (void)state;
    ingest_visits(STORED);
    const size_t syncs_of_one_transaction = disturb_every_step(delete_one);
    assert_true(syncs_of_one_transaction > 0);
    assert_int_equal(disturb_every_step(delete_most), 2 * syncs_of_one_transaction);
}

static void a_first_tail_and_a_later_one(void **state) {
    (void)state;
    ingest_visits(STORED);
    for (unsigned turn = 0; turn < 2; turn++) {
        write_fixes(3, turn);
        disturb_every_step(append);
        assert_ok(append());
    }
}

static void an_upgrade_alone_and_with_a_first_change(void **state) {
    (void)state;
    Bytes file = read_file(FORMAT_FOLDER "/v1-tiny/trajdb.db");
    assert_true(file.count > 0);
    restore(file);
    const size_t syncs_of_one_transaction = disturb_every_step(upgrade);
    write_visits((Visits){1000, 1, 10, 1});
    assert_int_equal(disturb_every_step(ingest), syncs_of_one_transaction);
    ARRAY_FREE(file);
}

int main(void) {
    faulty_vfs_install();
    const struct CMUnitTest tests[] = {
        IN_SCENE(a_first_ingest),
        IN_SCENE(a_later_ingest),
        IN_SCENE(a_replacement_and_an_append),
        IN_SCENE(a_deletion_alone_and_with_tidying),
        IN_SCENE(a_first_tail_and_a_later_one),
        IN_SCENE(an_upgrade_alone_and_with_a_first_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
