// The functions that change a database.
#include "api/handle.h"
#include "ingest/ingest.h"

static Status ingest(trajdb *db, const Input *input, const trajdb_ingest_options *options,
                     trajdb_ingest_report *report, Error *error) {
    trajdb_ingest_options chosen = TRAJDB_INGEST_OPTIONS_INIT;
    TRY(sized_read(&chosen, sizeof chosen, options, error));
    TRY(sized_check_output(report, "trajdb_ingest_report", error));
    if ((unsigned)chosen.if_stored > TRAJDB_IF_STORED_APPEND)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "unknown if_stored %d", (int)chosen.if_stored);

    // Files are parsed before the database is locked, or even created.
    TrackSet set = {0};
    trajdb_ingest_report counts = {0};
    Status status = ingest_read(input, &chosen, &db->monitor, &set, &(IngestedAttributes){0}, &counts, error);
    Pool *pool = NULL;
    if (status == TRAJDB_OK)
        status = pool_open(chosen.threads, &db->monitor, &pool, error);
    if (status == TRAJDB_OK)
        status = store_add(db->store, &set, chosen.if_stored, pool, &counts, error);
    pool_close(pool);
    tracks_free(&set);
    TRY(status);
    sized_write(report, &counts, sizeof counts);
    return TRAJDB_OK;
}

trajdb_status trajdb_ingest(trajdb *db, const char *const *paths, size_t path_count,
                            const trajdb_ingest_options *options, trajdb_ingest_report *report,
                            trajdb_error *error) {
    if (path_count == 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "ingest needs at least one file");
    return spell_error(&db->monitor,
                       ingest(db, &(Input){.paths = paths, .path_count = path_count}, options, report, error),
                       error);
}

trajdb_status trajdb_ingest_table(trajdb *db, const trajdb_table *table, const trajdb_ingest_options *options,
                                  trajdb_ingest_report *report, trajdb_error *error) {
    if (!table)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "ingest needs a table");
    Input input = {0};
    TRY(sized_read(&input.table, sizeof input.table, table, error));
    return spell_error(&db->monitor, ingest(db, &input, options, report, error), error);
}

trajdb_status trajdb_delete(trajdb *db, const char *const *ids, size_t id_count, trajdb_delete_report *report,
                            trajdb_error *error) {
    TRY(sized_check_output(report, "trajdb_delete_report", error));
    StringList sorted = {0};
    trajdb_delete_report counts = {0};
    Pool *pool = NULL;
    Status status = sort_ids(ids, id_count, &sorted, error);
    if (status == TRAJDB_OK)
        status = pool_open(1, &db->monitor, &pool, error);
    if (status == TRAJDB_OK)
        status = store_delete(db->store, &sorted, pool, &counts, error);
    pool_close(pool);
    strings_free(&sorted);
    if (status == TRAJDB_NOT_FOUND)
        return explain_unknown_id(db, ids, id_count, error);
    TRY(status);
    sized_write(report, &counts, sizeof counts);
    return TRAJDB_OK;
}

trajdb_status trajdb_upgrade(trajdb *db, trajdb_upgrade_report *report, trajdb_error *error) {
    TRY(sized_check_output(report, "trajdb_upgrade_report", error));
    Pool *pool = NULL;
    unsigned old_version = 0;
    TRY(pool_open(1, &db->monitor, &pool, error));
    const Status status = store_upgrade(db->store, pool, &old_version, error);
    pool_close(pool);
    TRY(status);
    const trajdb_upgrade_report versions = {.old_version = old_version, .new_version = STORE_FORMAT_VERSION};
    sized_write(report, &versions, sizeof versions);
    return TRAJDB_OK;
}
