#include "api/handle.h"

#include "base/calendar.h"
#include "ingest/ingest.h"
#include "query/defaults.h"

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

void sized_write(void *given, const void *value, size_t size) {
    const size_t skipped = sizeof(size_t);
    if (given && *(size_t *)given > skipped)
        memcpy((char *)given + skipped, (const char *)value + skipped, MIN(*(size_t *)given, size) - skipped);
}

trajdb_status trajdb_open(const char *path, unsigned flags, const trajdb_observer *observer, trajdb **db,
                          trajdb_error *error) {
    *db = NULL;
    if (!path || !path[0])
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the database's path is empty");
    if (flags & ~TRAJDB_OPEN_CREATE)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "unknown flags 0x%x for trajdb_open", flags);
    trajdb *opened = NULL;
    TRY(ALLOCATE(opened, 1, error));
    Status status = sized_read(&opened->monitor.observer, sizeof *observer, observer, error);
    if (status == TRAJDB_OK)
        status = store_open(path, flags & TRAJDB_OPEN_CREATE, &opened->monitor, &opened->store, error);
    if (status == TRAJDB_OK)
        *db = opened;
    else
        trajdb_close(opened);
    return status;
}

void trajdb_close(trajdb *db) {
    if (!db)
        return;
    engine_free(&db->engine);
    store_close(db->store);
    free(db);
}

static Status summarise(trajdb *db, TrackSet *set, U64s *word_points, trajdb_summary *summary, Error *error) {
    TRY(store_read(db->store, READ_POINTS | READ_TIMES | READ_TERMS, NULL, set, NULL, error));
    TRY(tracks_count_words(set, word_points, error));
    const StsParams defaults = default_params(set, word_points);
    const TimeSpan span = time_span(set->point_time.items, set->point_time.count);
    const trajdb_summary found = {.trajectories = set->tracks.count,
                                  .points = set->point_place.count,
                                  .words = words_in_use(word_points),
                                  .first_time_us = span.first_us,
                                  .last_time_us = span.last_us,
                                  .alpha = defaults.alpha,
                                  .max_dist_m = defaults.max_dist_m,
                                  .format_version = STORE_FORMAT_VERSION};
    sized_write(summary, &found, sizeof found);
    return TRAJDB_OK;
}

trajdb_status trajdb_info(trajdb *db, trajdb_summary *summary, trajdb_error *error) {
    TrackSet set = {0};
    U64s word_points = {0};
    const Status status = summarise(db, &set, &word_points, summary, error);
    tracks_free(&set);
    ARRAY_FREE(word_points);
    return status;
}

trajdb_status trajdb_ingest(trajdb *db, const char *const *paths, size_t path_count,
                            const trajdb_ingest_options *options, trajdb_ingest_report *report,
                            trajdb_error *error) {
    trajdb_ingest_options chosen = TRAJDB_INGEST_OPTIONS_INIT;
    TRY(sized_read(&chosen, sizeof chosen, options, error));
    if (path_count == 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "ingest needs at least one file");

    // Files are parsed before the database is locked, or even created.
    TrackSet set = {0};
    trajdb_ingest_report counts = {0};
    StoreAdded added = {0};
    Status status = ingest_files(paths, path_count, &chosen, &db->monitor, &set, &counts, error);
    Pool *pool = NULL;
    if (status == TRAJDB_OK)
        status = pool_open(chosen.threads, &db->monitor, &pool, error);
    if (status == TRAJDB_OK)
        status = store_add(db->store, &set, pool, &added, error);
    pool_close(pool);
    tracks_free(&set);
    TRY(status);
    counts.trajectories_added = added.trajectories;
    counts.points_added = added.points;
    counts.trajectories_unchanged = added.unchanged;
    sized_write(report, &counts, sizeof counts);
    return TRAJDB_OK;
}
