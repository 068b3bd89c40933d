// Every change, with every fault, at each of its writes and syncs.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faulty_vfs.h"
#include "scene.h"

static const Visits STORED = {0, 40, 60, 1};

typedef Status (*Change)(void);

static Status ingest(void) {
    return ingest_csv(TRAJDB_IF_STORED_FAIL);
}

static Status replace(void) {
    return ingest_csv(TRAJDB_IF_STORED_REPLACE);
}

static Status append(void) {
    return ingest_csv(TRAJDB_IF_STORED_APPEND);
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
                fail_msg("fault %d at step %zu leaves the wrong content: %s", (int)fault, step,
                         outcome == SAID_NOTHING ? "" : test_error.message);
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
    disturb_every_step(replace);
    disturb_every_step(append);
}

static void a_deletion_alone_and_with_tidying(void **state) {
    (void)state;
    ingest_visits(STORED);
    const size_t syncs_of_one_transaction = disturb_every_step(delete_one);
    assert_true(syncs_of_one_transaction > 0);
    assert_int_equal(disturb_every_step(delete_most), 2 * syncs_of_one_transaction);
}

int main(void) {
    faulty_vfs_install();
    const struct CMUnitTest tests[] = {
        IN_SCENE(a_first_ingest),
        IN_SCENE(a_later_ingest),
        IN_SCENE(a_replacement_and_an_append),
        IN_SCENE(a_deletion_alone_and_with_tidying),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
