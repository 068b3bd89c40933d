// The flushes that another thread makes while a large change is being written.
#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/random.h"
#include "scene.h"

static atomic_bool early_flushes_fail;

// It takes the place of the C library's function. Only an early flush calls it off the main thread.
int fdatasync(int descriptor) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    if (!early_flushes_fail || syscall(SYS_gettid) == getpid())
        return (int)syscall(SYS_fdatasync, descriptor);
    early_flushes_fail = false;
    errno = EIO;
    return -1;
}

// To CSV_PATH: one trajectory whose words hardly compress.
static void write_random_words(size_t bytes) {
    Random random = {1};
    Bytes text = {0};
    print_to(&text, "id,lat,lon,keywords");
    for (size_t i = 0; text.count < bytes; i++)
        print_to(&text, "%s%016" PRIx64, i % 1000 == 0 ? "\nnew,48.2,16.4,w" : "", random_bits(&random));
    write_file(CSV_PATH, text_in(text));
    ARRAY_FREE(text);
}

static void a_failed_early_flush_fails_the_commit(void **state) {
    (void)state;
    Bytes before = {0};
    Bytes after = {0};
    ingest_visits((Visits){0, 40, 60, 1});
    assert_ok(print_export(NULL, &before));
    write_random_words(4 << 20);
    early_flushes_fail = true;
    assert_int_equal(ingest_csv(TRAJDB_IF_STORED_FAIL), TRAJDB_IO_ERROR);
    assert_ok(print_export(NULL, &after));
    assert_true(text_equal(text_in(before), text_in(after)));

    assert_ok(ingest_csv(TRAJDB_IF_STORED_FAIL));
    assert_ok(check_database());
    ARRAY_FREE(before);
    ARRAY_FREE(after);
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCENE(a_failed_early_flush_fails_the_commit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
