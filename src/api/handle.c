#include "api/handle.h"

#include "api/defaults.h"

enum { USUAL_TIMEOUT_S = 60 };

// With a connection, `name` is that of one of its databases, and otherwise it is a path.
static Status open_handle(const char *name, StoreUse use, struct sqlite3 *connection,
                          const trajdb_observer *observer, trajdb **db, Error *error) {
    trajdb *opened = NULL;
    TRY(ALLOCATE(opened, 1, error));
    Status status = monitor_open(&opened->monitor, observer, error);
    if (status == TRAJDB_OK)
        status = connection ? store_borrow(connection, name, &opened->monitor, &opened->store, error)
                            : store_open(name, use, &opened->monitor, &opened->store, error);
    opened->engine.store = opened->store;
    if (status == TRAJDB_OK)
        *db = opened;
    else
        trajdb_close(opened);
    return status;
}

trajdb_status trajdb_open_with_timeout(const char *path, unsigned flags, double timeout_s,
                                       const trajdb_observer *observer, trajdb **db, trajdb_error *error) {
    *db = NULL;
    if (!path || !path[0])
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the database's path is empty");
    if (flags & ~(TRAJDB_OPEN_CREATE | TRAJDB_OPEN_READ_ONLY))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "unknown flags 0x%x for trajdb_open", flags);
    if (!(timeout_s >= 0))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the timeout must be 0 or more seconds, not %g", timeout_s);
    const StoreUse use = {flags & TRAJDB_OPEN_CREATE, flags & TRAJDB_OPEN_READ_ONLY, timeout_s};
    return open_handle(path, use, NULL, observer, db, error);
}

trajdb_status trajdb_open(const char *path, unsigned flags, const trajdb_observer *observer, trajdb **db,
                          trajdb_error *error) {
    return trajdb_open_with_timeout(path, flags, USUAL_TIMEOUT_S, observer, db, error);
}

trajdb_status trajdb_open_attached(struct sqlite3 *connection, const char *schema,
                                   const trajdb_observer *observer, trajdb **db, trajdb_error *error) {
    *db = NULL;
    if (!connection || !schema)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the %s is NULL", connection ? "schema" : "connection");
    return open_handle(schema, (StoreUse){0}, connection, observer, db, error);
}

trajdb_status trajdb_open_connection(struct sqlite3 *connection, const trajdb_observer *observer, trajdb **db,
                                     trajdb_error *error) {
    return trajdb_open_attached(connection, "main", observer, db, error);
}

void trajdb_close(trajdb *db) {
    if (!db)
        return;
    engine_free(&db->engine);
    store_close(db->store);
    ARRAY_FREE(db->attribute_list);
    free(db);
}

Status load_on_one_thread(trajdb *db, unsigned columns, TrackSet *set, Error *error) {
    Pool *pool = NULL;
    TRY(pool_open(1, &db->monitor, &pool, error));
    const Status status = store_load(db->store, columns, pool, set, error);
    pool_close(pool);
    return status;
}

Status read_totals(trajdb *db, StoreTotals *totals, Params *defaults, Error *error) {
    Pool *pool = NULL;
    TRY(pool_open(1, &db->monitor, &pool, error));
    const Status status = store_totals(db->store, pool, totals, &db->attribute_list, error);
    pool_close(pool);
    TRY(status);
    *defaults = database_defaults(&totals->defaults, &totals->radii, totals->words > 0);
    if (totals->defaults.max_dist_m == TRAJDB_AUTO)
        warn_of_shaky_max_dist(&totals->radii, &db->monitor);
    return TRAJDB_OK;
}

trajdb_status trajdb_info(trajdb *db, trajdb_summary *summary, trajdb_error *error) {
    TRY(sized_check_output(summary, "trajdb_summary", error));
    StoreTotals totals = {0};
    Params defaults;
    TRY(read_totals(db, &totals, &defaults, error));
    const trajdb_summary found = {.trajectories = totals.tracks,
                                  .points = totals.points,
                                  .words = totals.words,
                                  .first_time_us = totals.span.first_us,
                                  .last_time_us = totals.span.last_us,
                                  .alpha = defaults.alpha,
                                  .max_dist_m = defaults.max_dist_m,
                                  .format_version = totals.format_version,
                                  .attributes = db->attribute_list.items};
    sized_write(summary, &found, sizeof found);
    return TRAJDB_OK;
}

trajdb_status trajdb_state(trajdb *db, uint64_t *state, trajdb_error *error) {
    return store_state(db->store, state, error);
}

trajdb_status trajdb_check(trajdb *db, trajdb_problem_callback callback, void *context,
                           trajdb_check_report *report, trajdb_error *error) {
    TRY(sized_check_output(report, "trajdb_check_report", error));
    trajdb_check_report counts = {0};
    const Status status = store_check(db->store, callback, context, &counts, error);
    sized_write(report, &counts, sizeof counts);
    return status;
}
