#include "api/sized.h"

#include <string.h>

#include "base/array.h"

Status sized_read(void *defaults, size_t size, const void *given, Error *error) {
    if (!given)
        return TRAJDB_OK;
    const size_t given_size = *(const size_t *)given;
    if (given_size < sizeof given_size || given_size > size)
        return FAIL(
            error, TRAJDB_BAD_ARGUMENT,
            "a struct's size is %zu; set it to the sizeof, from a trajdb.h no newer than " TRAJDB_VERSION,
            given_size);
    memcpy(defaults, given, given_size);
    return TRAJDB_OK;
}

void sized_copy(void *defaults, size_t size, const void *given) {
    if (given)
        memcpy(defaults, given, MIN(*(const size_t *)given, size));
}

void sized_write(void *given, const void *value, size_t size) {
    const size_t skipped = sizeof(size_t);
    if (given && *(size_t *)given > skipped)
        memcpy((char *)given + skipped, (const char *)value + skipped, MIN(*(size_t *)given, size) - skipped);
}

Status sized_check_output(const void *given, const char *type_name, Error *error) {
    if (given && *(const size_t *)given <= sizeof(size_t))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the size of the %s is %zu; set it to the sizeof", type_name,
                    *(const size_t *)given);
    return TRAJDB_OK;
}

// A struct from a later header is zeroed past this version's fields, and keeps its size, so that the call
// that gets it refuses it.
static void start_from(void *given, size_t given_size, const void *defaults, size_t size) {
    if (given_size < sizeof given_size)
        return;
    memset(given, 0, given_size);
    *(size_t *)given = given_size;
    sized_write(given, defaults, size);
}

void trajdb_ingest_options_init(trajdb_ingest_options *options, size_t size) {
    start_from(options, size, &(trajdb_ingest_options)TRAJDB_INGEST_OPTIONS_INIT, sizeof *options);
}

void trajdb_query_options_init(trajdb_query_options *options, size_t size) {
    start_from(options, size, &(trajdb_query_options)TRAJDB_QUERY_OPTIONS_INIT, sizeof *options);
}

void trajdb_selftest_options_init(trajdb_selftest_options *options, size_t size) {
    start_from(options, size, &(trajdb_selftest_options)TRAJDB_SELFTEST_OPTIONS_INIT, sizeof *options);
}
