// Verifies the whole file, and works out which trajectories its damage costs.
#include "base/survey.h"
#include "store/attributes/read.h"
#include "store/cache.h"
#include "store/ledger.h"
#include "store/pages.h"
#include "store/roster.h"
#include "store/sql.h"
#include "store/stat_info.h"

typedef struct Check {
    Store *store;
    Manifest manifest;
    Roster roster;
    Losses lost;  // tracks that cannot be exported
    Losses flaws; // that cost no trajectory by themselves
    uint64_t tracks_sound, points_sound;

    // Of the tracks that could be read with all their columns.
    StringList ids;
    RowPrints row_prints;
    VocabularySum words;
    Vocabulary counted, recorded;

    StringList named; // the ids of the other tracks
    U32s verdicts, order;
    StringList other_rows;
} Check;

// What the check of one portion of the tracks needs.
typedef struct Portion {
    Gatherer whole,
        exportable; // the second has no terms and no summaries, and is read only if the first misses some
    Losses missed, lost; // by each of them
} Portion;

static Status note_if_damaged(Check *check, Status status, Error *error) {
    return status == TRAJDB_BAD_DATABASE ? losses_add(&check->flaws, text_of(""), error->message, error)
                                         : status;
}

static Status count_pages(Check *check, Error *error) {
    int64_t found = 0;
    TRY(sql_integer(check->store, "SELECT count(*) FROM main.trajdb_page", &found, error));
    for (PartKind kind = 0; kind < PART_KINDS; kind++)
        for (size_t i = 0; i < check->manifest.parts[kind].count; i++)
            found -= (int64_t)check->manifest.parts[kind].items[i].page_count;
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

static Status check_totals(const Part *chunk, const TrackSet *set, Error *error) {
    RadiusCounts radii = {0};
    radii_count(&radii, set);
    const TimeSpan span = tracks_time_span(set);
    if (memcmp(&radii, &chunk->radii, sizeof radii) != 0 || span.first_us != chunk->span.first_us ||
        span.last_us != chunk->span.last_us)
        return DAMAGED(error, "the totals of part %llu are wrong", (unsigned long long)chunk->id);
    return TRAJDB_OK;
}

// A part is read whole, since no track may need the page that is damaged.
static Status check_part(Store *store, const Part *part, Error *error) {
    PartCodec codec = {0};
    Frames frames = {0};
    TrackSet set = {0};
    Status status = pages_fetch(store, part, READ_ALL, &frames, error);
    if (status == TRAJDB_OK)
        status = part_decode_alone(&codec, part, &frames, READ_ALL, &set, error);
    if (status == TRAJDB_OK && holds_tracks(part->kind) && part->version >= 2)
        status = check_totals(part, &set, error);
    part_codec_free(&codec);
    strings_free(&frames);
    tracks_free(&set);
    return status;
}

static Status check_parts(Check *check, Error *error) {
    Manifest *manifest = &check->manifest;
    TRY(manifest_salvage(check->store, manifest, error));
    TRY(note_if_damaged(check,
                        manifest->damage.status == TRAJDB_OK ? count_pages(check, error)
                                                             : error_pass_on(&manifest->damage, error),
                        error));
    for (PartKind kind = 0; kind <= PART_TAIL; kind++)
        for (size_t i = 0; i < manifest->parts[kind].count; i++)
            TRY(note_if_damaged(check, check_part(check->store, &manifest->parts[kind].items[i], error),
                                error));
    return TRAJDB_OK;
}

// This also gives the tracks their lengths.
static Status check_summaries(Check *check, TrackSet *set, Error *error) {
    for (size_t track = 0; track < set->tracks.count; track++) {
        const Survey survey = survey_track(set, &set->tracks.items[track]);
        set->tracks.items[track].length_m = survey.length_m;
        const Summary *summary = set->summaries.count == set->tracks.count ? track_summary(set, track) : NULL;
        if (summary &&
            (!summary_fits(summary, &survey.figure) || summary->span.first_us != survey.span.first_us ||
             summary->span.last_us != survey.span.last_us))
            TRY(losses_add(&check->flaws, strings_at(&set->ids, track), "its summary in the index is wrong",
                           error));
    }
    return TRAJDB_OK;
}

static Status take_losses(Check *check, const Losses *lost, Error *error) {
    for (size_t i = 0; i < strings_count(&lost->ids); i++) {
        const Text id = strings_at(&lost->ids, i);
        TRY(strings_add(&check->named, id, error));
        // A chunk whose ids are lost has been noted with its part.
        if (id.length > 0)
            TRY(losses_add(&check->lost, id, strings_at(&lost->reasons, i).bytes, error));
    }
    return TRAJDB_OK;
}

// Terms and summaries are made from the points and their labels, so a trajectory that has lost only those can
// be exported and ingested again.
static Status find_what_is_lost(Check *check, Portion *portion, const StringList *ids, Error *error) {
    TrackSet *exportable = &portion->exportable.set;
    TRY(gather_stored(&portion->exportable, ids, error));
    const Status sorted = tracks_sort_ids(exportable, error);
    if (sorted != TRAJDB_BAD_DATABASE) // which has been noted
        TRY(sorted);
    for (size_t i = 0; i < strings_count(&portion->missed.ids); i++) {
        const Text id = strings_at(&portion->missed.ids, i);
        TRY(strings_add(&check->named, id, error));
        if (strings_find(&exportable->ids, id.bytes) != NO_NUMBER)
            TRY(losses_add(&check->flaws, id, strings_at(&portion->missed.reasons, i).bytes, error));
    }
    return take_losses(check, &portion->lost, error);
}

static Status check_portion(Check *check, Portion *portion, Error *error) {
    const StringList *ids = NULL;
    TRY(roster_next(&check->roster, &ids, error));
    TrackSet *set = &portion->whole.set;
    TRY(gather_stored(&portion->whole, ids, error));
    gather_finish(&portion->whole);
    TRY(note_if_damaged(check, tracks_sort(set, NULL, error), error));
    TRY(check_summaries(check, set, error));
    TRY(vocabulary_sum_count(&check->words, set, 1, error));
    TRY(stat_info_print(set, &check->row_prints, error));
    for (size_t track = 0; track < set->tracks.count; track++)
        TRY(strings_add(&check->ids, strings_at(&set->ids, track), error));
    if (strings_count(&portion->missed.ids) > 0) {
        TRY(find_what_is_lost(check, portion, ids, error));
        set = &portion->exportable.set;
    }
    check->tracks_sound += set->tracks.count;
    for (size_t track = 0; track < set->tracks.count; track++)
        check->points_sound += set->tracks.items[track].point_count;
    return TRAJDB_OK;
}

static Status check_tracks(Check *check, Error *error) {
    TRY(roster_open(&check->roster, check->store, &check->manifest, NULL, error));
    TRY(take_losses(check, &check->roster.losses, error));
    while (roster_has_next(&check->roster)) {
        Portion portion = {.whole = {.store = check->store,
                                     .manifest = &check->manifest,
                                     .columns = READ_CONTENT | READ_SUMMARIES,
                                     .losses = &portion.missed},
                           .exportable = {.store = check->store,
                                          .manifest = &check->manifest,
                                          .columns = READ_CONTENT & ~READ_TERMS,
                                          .losses = &portion.lost}};
        const Status status = check_portion(check, &portion, error);
        gather_free(&portion.whole);
        gather_free(&portion.exportable);
        losses_free(&portion.missed);
        losses_free(&portion.lost);
        TRY(status);
    }
    return strings_sort_unique(&check->named, &check->order, error);
}

// The ledgers can be compared with the tracks only if those are all sound.
static Status check_ledgers(Check *check, Error *error) {
    const bool is_sound_so_far = strings_count(&check->flaws.ids) + strings_count(&check->lost.ids) == 0;
    if (check->manifest.version < 2 || check->manifest.damage.status != TRAJDB_OK)
        return TRAJDB_OK;
    TRY(ledger_read(check->store, &check->manifest, &check->recorded, error));
    const Vocabulary *counted = &check->counted;
    bool agree = counted->word_points.count == check->recorded.word_points.count;
    for (size_t word = 0; agree && word < counted->word_points.count; word++)
        agree = counted->word_points.items[word] == check->recorded.word_points.items[word] &&
                text_equal(strings_at(&counted->words, word), strings_at(&check->recorded.words, word));
    return agree || !is_sound_so_far ? TRAJDB_OK : DAMAGED(error, "its counts of words are wrong");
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
    const Status scan = stat_info_compare(check->store, check->store->version, &check->ids,
                                          &check->row_prints, &check->verdicts, &check->other_rows, error);
    if (scan == TRAJDB_BAD_DATABASE)
        error_prefix(error, "stat_info cannot be read in full: ");
    TRY(note_if_damaged(check, scan, error));
    for (size_t track = 0; track < check->row_prints.count; track++) {
        const RowVerdict verdict = check->verdicts.items[track];
        if (verdict == ROW_WRONG || (verdict == ROW_MISSING && scan == TRAJDB_OK))
            TRY(losses_add(&check->flaws, strings_at(&check->ids, track),
                           verdict == ROW_WRONG ? "its row of stat_info is wrong"
                                                : "it has no row in stat_info",
                           error));
    }
    return account_for_other_rows(check, error);
}

static Status check_attributes(Check *check, Error *error) {
    U32s lacking = {0};
    Status status = attributes_find_lacking(check->store, &check->ids, &lacking, error);
    if (status == TRAJDB_BAD_DATABASE)
        error_prefix(error, "trajdb_attribute cannot be read in full: ");
    for (size_t i = 0; status == TRAJDB_OK && i < lacking.count; i++)
        status = losses_add(&check->flaws, strings_at(&check->ids, lacking.items[i]),
                            "it has no row in trajdb_attribute", error);
    ARRAY_FREE(lacking);
    return note_if_damaged(check, status, error);
}

static Status examine(Check *check, Error *error) {
    Store *store = check->store;
    TRY(store_require_own_file(store, error));
    cache_free(store->cache); // so that everything is read from the file
    store->cache = NULL;
    TRY(monitor_progress(store->monitor, "checking", 0, 0, error));
    TRY(note_if_damaged(check, check_structure(store, error), error));
    TRY(store_commit(store, error));
    TRY(store_begin(store, ACCESS_SALVAGE, error));
    TRY(check_parts(check, error));
    TRY(vocabulary_sum_finish(&check->words, &check->counted, check_tracks(check, error), error));
    TRY(note_if_damaged(check, check_ledgers(check, error), error));
    TRY(check_stat_info(check, error));
    return store->version >= 2 ? check_attributes(check, error) : TRAJDB_OK;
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
    Status status = store_end(store, examine(&check, error), error);
    report->trajectories_sound = check.tracks_sound;
    report->points_sound = check.points_sound;
    if (status == TRAJDB_OK)
        status = report_each(&check.flaws, false, callback, context, report, error);
    if (status == TRAJDB_OK)
        status = report_each(&check.lost, true, callback, context, report, error);
    roster_free(&check.roster);
    strings_free(&check.ids);
    ARRAY_FREE(check.row_prints);
    vocabulary_free(&check.counted);
    vocabulary_free(&check.recorded);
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
