#include "api/outside_queries.h"

#include <inttypes.h>

#include "ingest/ingest.h"

static void warn_of_lost_points(const trajdb_ingest_report *report, const Monitor *monitor) {
    const uint64_t rows = report->rows_without_fix + report->rows_bad + report->rows_at_zero;
    if (rows > 0)
        monitor_warn(monitor, "%" PRIu64 " of the queries' rows gave no point and were skipped", rows);
    if (report->trajectories_too_short > 0)
        monitor_warn(monitor, "%" PRIu64 " of the queries had too few points and were dropped",
                     report->trajectories_too_short);
}

static bool has_a_stored_word(const Engine *engine, const TrackSet *set, const Track *track) {
    for (size_t point = track->first_point; point < track->first_point + track->point_count; point++) {
        const uint32_t label = set->places.label.items[set->point_place.items[point]];
        for (size_t term = terms_start(&set->terms, label); term < terms_end(&set->terms, label); term++) {
            const Text word = strings_at(&set->words, set->terms.word.items[term]);
            if (strings_find(&engine->image.vocabulary.words, word.bytes) != NO_NUMBER)
                return true;
        }
    }
    return false;
}

void warn_of_lost_words(const QueryCall *call, const TrackSet *set) {
    const Engine *engine = &call->db->engine;
    if (is_distance(call->params.measure) || call->options.alpha == 1)
        return;
    if (!engine_has_words(engine)) {
        if (set->terms.word.count > 0)
            monitor_warn(&call->db->monitor, "the database has no words, so the queries' words play no part");
        return;
    }
    size_t count = 0;
    size_t first = 0;
    for (size_t track = 0; track < set->tracks.count; track++)
        if (!has_a_stored_word(engine, set, &set->tracks.items[track]) && count++ == 0)
            first = track;
    if (count > 0)
        monitor_warn(&call->db->monitor,
                     "%zu of the queries, such as '%s', have no word that the database has, so only their "
                     "places can match; name their ⟦keywords⟧ or ⟦text⟧, or give ⟦alpha=1⟧",
                     count, excerpt(strings_at(&set->ids, first)).string);
}

Status outside_queries_read(QueryCall *call, const trajdb_queries *queries, TrackSet *set, Error *error) {
    trajdb_ingest_options options = TRAJDB_INGEST_OPTIONS_INIT;
    trajdb_ingest_report report = {0};
    const double start_ms = clock_ms();
    TRY(sized_read(&options, sizeof options, queries->read_options, error));
    options.threads = options.threads > 0 ? options.threads : call->options.threads;
    options.if_stored = TRAJDB_IF_STORED_FAIL;
    Input input = {.paths = queries->paths, .path_count = queries->path_count};
    TRY(sized_read(&input.table, sizeof input.table, queries->table, error));
    TRY(ingest_read(&input, &options, &call->db->monitor, set, &(IngestedAttributes){0}, &report, error));
    warn_of_lost_points(&report, &call->db->monitor);
    call->load_ms += clock_ms() - start_ms;
    return TRAJDB_OK;
}
