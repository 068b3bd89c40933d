// The functions that add to a database, or upgrade it.
#include "api/handle.h"
#include "ingest/ingest.h"

static Status ingest(trajdb *db, Input *input, const trajdb_ingest_options *options,
                     trajdb_ingest_report *report, Error *error) {
    trajdb_ingest_options chosen = TRAJDB_INGEST_OPTIONS_INIT;
    TRY(sized_read(&chosen, sizeof chosen, options, error));
    TRY(sized_check_output(report, "trajdb_ingest_report", error));
    TRY(store_require_writable(db->store, error));
    if ((unsigned)chosen.if_stored > TRAJDB_IF_STORED_APPEND)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "unknown if_stored %d", (int)chosen.if_stored);
    TRY(sized_read(&input->attribute_table, sizeof input->attribute_table, chosen.attribute_table, error));
    TRY(sized_read(&input->hooks, sizeof input->hooks, chosen.hooks, error));
    if (input->path_count == 0 && input->table.size == 0 && !chosen.attributes && !chosen.attribute_table)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "ingest needs at least one file");

    // Files are parsed before the database is locked, or even created.
    TrackSet set = {0};
    IngestedAttributes attributes = {0};
    trajdb_ingest_report counts = {0};
    Status status = ingest_read(input, &chosen, &db->monitor, &set, &attributes, &counts, error);
    Pool *pool = NULL;
    if (status == TRAJDB_OK)
        status = pool_open(chosen.threads, &db->monitor, &pool, error);
    if (status == TRAJDB_OK)
        status = store_add(db->store, &set, &attributes, &chosen, pool, &counts, error);
    pool_close(pool);
    tracks_free(&set);
    ingested_attributes_free(&attributes);
    TRY(status);
    sized_write(report, &counts, sizeof counts);
    return TRAJDB_OK;
}

trajdb_status trajdb_ingest(trajdb *db, const char *const *paths, size_t path_count,
                            const trajdb_ingest_options *options, trajdb_ingest_report *report,
                            trajdb_error *error) {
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

trajdb_status trajdb_ingest_arrow(trajdb *db, struct ArrowArrayStream *stream,
                                  const trajdb_ingest_options *options, trajdb_ingest_report *report,
                                  trajdb_error *error) {
    const trajdb_table table = {.size = sizeof table, .name = "table", .stream = stream};
    return trajdb_ingest_table(db, stream ? &table : NULL, options, report, error);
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
