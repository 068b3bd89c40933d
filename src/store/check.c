// Verifies the whole file, and works out which trajectories its damage costs.
#include "store/connection.h"
#include "store/gather.h"
#include "store/sql.h"
#include "store/stat_info.h"

typedef struct Check {
    Store *store;
    Manifest manifest;
    Gatherer whole, exportable; // the second has no terms, and is read only if the first misses some
    Losses unqueryable, lost;   // what each of them misses
    Losses flaws;               // that cost no trajectory by themselves
    U32s verdicts, order;
    StringList other_rows, named;
} Check;

static Status note_if_damaged(Check *check, Status status, Error *error) {
    return status == TRAJDB_BAD_DATABASE ? losses_add(&check->flaws, text_of(""), error->message, error)
                                         : status;
}

static Status count_pages(Check *check, Error *error) {
    int64_t found = 0;
    TRY(sql_integer(check->store, "SELECT count(*) FROM main.trajdb_page", &found, error));
    for (PartKind kind = 0; kind < PART_KINDS; kind++)
        for (size_t i = 0; i < check->manifest.parts[kind].count; i++)
            found -= (int64_t)part_pages(&check->manifest.parts[kind].items[i]);
    return found > 0 ? DAMAGED(error, "%lld of its pages belong to no part", (long long)found) : TRAJDB_OK;
}

// As an ordinary reader, since one that salvages is not told of missing pages or a damaged schema.
static Status check_structure(Store *store, Error *error) {
    int64_t bytes = 0;
    TRY(store_begin(store, ACCESS_READ, error));
    if (store->unread_definition.string[0])
        monitor_warn(store->monitor,
                     "only trajdb's own tables were checked, since SQLite %s cannot read the "
                     "definition %s",
                     sqlite3_libversion(), store->unread_definition.string);
    TRY(store_measure(store, &bytes, error));
    return sql_check_structure(store, error);
}

static Status check_parts(Check *check, Error *error) {
    Manifest *manifest = &check->manifest;
    TRY(manifest_salvage(check->store, manifest, error));
    TRY(note_if_damaged(check,
                        manifest->damage.status == TRAJDB_OK ? count_pages(check, error)
                                                             : error_pass_on(&manifest->damage, error),
                        error));
    for (Counted kind = 0; kind < (Counted)ENTRY_KINDS; kind++)
        for (size_t i = 0; i < manifest->parts[kind].count; i++)
            TRY(note_if_damaged(check, gather_read_dictionary(&check->whole, kind, i, error), error));
    TRY(gather_stored(&check->whole, NULL, error));
    gather_finish(&check->whole);
    return note_if_damaged(check, tracks_sort(&check->whole.set, error), error);
}

// Terms are made from labels, so a trajectory that has lost only those can be exported and ingested again.
static Status find_what_is_lost(Check *check, Error *error) {
    const Losses *missed = &check->unqueryable;
    if (strings_count(&missed->ids) == 0)
        return TRAJDB_OK;
    TRY(gather_stored(&check->exportable, NULL, error));
    const Status sorted = tracks_sort_ids(&check->exportable.set, error);
    if (sorted != TRAJDB_BAD_DATABASE) // which has been noted
        TRY(sorted);
    for (size_t i = 0; i < strings_count(&missed->ids); i++) {
        const Text id = strings_at(&missed->ids, i);
        TRY(strings_add(&check->named, id, error));
        if (strings_find(&check->exportable.set.ids, id.bytes) != NO_NUMBER)
            TRY(losses_add(&check->flaws, id, strings_at(&missed->reasons, i).bytes, error));
    }
    return strings_sort_unique(&check->named, &check->order, error);
}

// A row of stat_info is the only trace of a trajectory whose chunk has lost its ids.
static Status account_for_other_rows(Check *check, Error *error) {
    const char *unnamed_loss =
        check->manifest.damage.status == TRAJDB_OK ? NULL : check->manifest.damage.message;

    if (strings_find(&check->named, "") != NO_NUMBER)
        unnamed_loss = "the ids of its chunk cannot be read";
    TRY(strings_sort_unique(&check->other_rows, &check->order, error));
    for (size_t i = 0; i < strings_count(&check->other_rows); i++) {
        const Text id = strings_at(&check->other_rows, i);
        if (strings_find(&check->named, id.bytes) == NO_NUMBER)
            TRY(losses_add(unnamed_loss ? &check->lost : &check->flaws, id,
                           unnamed_loss ? unnamed_loss : "stat_info has a row for it, but it is not stored",
                           error));
    }
    return TRAJDB_OK;
}

static Status check_stat_info(Check *check, Error *error) {
    const TrackSet *set = &check->whole.set;
    const Status scan = stat_info_compare(check->store, set, &check->verdicts, &check->other_rows, error);
    if (scan == TRAJDB_BAD_DATABASE)
        error_prefix(error, "stat_info cannot be read in full: ");
    TRY(note_if_damaged(check, scan, error));
    for (size_t track = 0; track < set->tracks.count; track++) {
        const RowVerdict verdict = check->verdicts.items[track];
        if (verdict == ROW_WRONG || (verdict == ROW_MISSING && scan == TRAJDB_OK))
            TRY(losses_add(&check->flaws, strings_at(&set->ids, track),
                           verdict == ROW_WRONG ? "its row of stat_info is wrong"
                                                : "it has no row in stat_info",
                           error));
    }
    return account_for_other_rows(check, error);
}

static Status examine(Check *check, Error *error) {
    Store *store = check->store;
    TRY(store_require_own_file(store, error));
    TRY(monitor_progress(store->monitor, "checking", 0, 0, error));
    TRY(note_if_damaged(check, check_structure(store, error), error));
    TRY(store_commit(store, error));
    TRY(store_begin(store, ACCESS_SALVAGE, error));
    TRY(check_parts(check, error));
    TRY(find_what_is_lost(check, error));
    return check_stat_info(check, error);
}

static Status report_each(const Losses *losses, bool are_lost, trajdb_problem_callback callback,
                          void *context, trajdb_check_report *report, Error *error) {
    for (size_t i = 0; i < strings_count(&losses->ids); i++) {
        const Text id = strings_at(&losses->ids, i);
        const trajdb_problem problem = {id.length > 0 ? id.bytes : NULL, are_lost && id.length > 0,
                                        strings_at(&losses->reasons, i).bytes};
        report->problems++;
        report->trajectories_lost += problem.is_lost;
        if (callback)
            TRY(callback_status(callback(context, &problem), error));
    }
    return TRAJDB_OK;
}

Status store_check(Store *store, trajdb_problem_callback callback, void *context, trajdb_check_report *report,
                   Error *error) {
    Check check = {.store = store};
    check.whole = (Gatherer){
        .store = store, .manifest = &check.manifest, .with_terms = true, .losses = &check.unqueryable};
    check.exportable = (Gatherer){.store = store, .manifest = &check.manifest, .losses = &check.lost};
    Status status = store_end(store, examine(&check, error), error);
    report->trajectories_sound = MAX(check.whole.set.tracks.count, check.exportable.set.tracks.count);
    report->points_sound = MAX(check.whole.set.point_place.count, check.exportable.set.point_place.count);
    if (status == TRAJDB_OK)
        status = report_each(&check.flaws, false, callback, context, report, error);
    if (status == TRAJDB_OK)
        status = report_each(&check.lost, true, callback, context, report, error);
    gather_free(&check.whole);
    gather_free(&check.exportable);
    losses_free(&check.unqueryable);
    manifest_free(&check.manifest);
    losses_free(&check.lost);
    losses_free(&check.flaws);
    ARRAY_FREE(check.verdicts);
    ARRAY_FREE(check.order);
    strings_free(&check.other_rows);
    strings_free(&check.named);
    if (status != TRAJDB_OK || report->problems == 0)
        return status;
    if (report->trajectories_sound == 0) {
        error_set(error, TRAJDB_BAD_DATABASE, "see the problems listed");
        return store_beyond_saving(store, error);
    }
    return FAIL(
        error, TRAJDB_BAD_DATABASE,
        "%s is damaged (trajectories known to be lost: %llu; sound: %llu); restore a backup, or save the "
        "sound ones with 'trajdb export --skip-damaged' and ingest them into a new database",
        store->path, (unsigned long long)report->trajectories_lost,
        (unsigned long long)report->trajectories_sound);
}
