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
    if (report->trajectories_below_length > 0)
        monitor_warn(monitor, "%" PRIu64 " of the queries had too short a line and were dropped",
                     report->trajectories_below_length);
    if (report->points_stray + report->points_in_stops > 0)
        monitor_note(monitor, "%" PRIu64 " of the queries' points were stray or in stops, and were dropped",
                     report->points_stray + report->points_in_stops);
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

static void warn_of_lost_words(const QueryCall *call, const TrackSet *set) {
    const Engine *engine = &call->db->engine;
    if (is_distance(call->params.measure) || call->options.alpha == 1 || engine->stored_defaults.alpha == 1)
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

// Spells as `keep` takes them the attributes that the queries need, after those that `keep` has already.
static Status list_kept(const QueryCall *call, const char *given, AttributeNames *names, Bytes *keep,
                        Error *error) {
    AttributeNames headers;
    TRY(attribute_names_read(given, "keep", names, &headers, error));
    TRY(bytes_append(keep, given, given ? strlen(given) : 0, error));
    const AttributeNames *lists[] = {&call->same, &call->different};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (const AttributeName *name = lists[list]->items; name < lists[list]->items + lists[list]->count;
             name++) {
            if (attribute_names_have(names, name->text))
                continue;
            TRY(attribute_names_add(names, text_of(name->text), "keep", error));
            if (!names_equal(name->text, "id"))
                TRY(attribute_name_spell(name->text, ",", keep, error));
        }
    }
    return keep->count > 0 ? ARRAY_PUSH(*keep, '\0', error) : TRAJDB_OK;
}

// Gives `id`, and `source` where the queries' own file has none, their values from the ids.
static Status fill_from_ids(Outside *outside, const AttributeName *name, Error *error) {
    Attributes *columns = &outside->attributes.kept.columns;
    const bool is_source = names_equal(name->text, "source");
    if (!is_source)
        TRY(attributes_add_column(columns, name, error));
    AttributeColumn *column = columns->items + (attributes_find(columns, name->text) - columns->items);
    TRY(attribute_pad(column, outside->set.tracks.count, error));
    for (size_t track = 0; track < outside->set.tracks.count; track++) {
        const Text id = strings_at(&outside->set.ids, track);
        AttributeValue value;
        TRY(attribute_intern_text(column, source_of(id, is_source && outside->attributes.ids_are_trips),
                                  &value, error));
        (void)attribute_offer(column, track, value);
    }
    return TRAJDB_OK;
}

static Status read_queries(Outside *outside, const QueryCall *call, const trajdb_queries *queries,
                           Bytes *keep, Error *error) {
    trajdb_ingest_options options = TRAJDB_INGEST_OPTIONS_INIT;
    trajdb_ingest_report report = {0};
    AttributeNames names = {0};
    TRY(sized_read(&options, sizeof options, queries->read_options, error));
    TRY(list_kept(call, options.keep, &names, keep, error));
    options.threads = options.threads > 0 ? options.threads : call->options.threads;
    options.if_stored = TRAJDB_IF_STORED_FAIL;
    options.keep = keep->count > 0 ? keep->items : NULL;
    options.attributes = NULL;
    Input input = {.paths = queries->paths,
                   .path_count = queries->path_count,
                   .content = queries->content,
                   .are_queries = true};
    TRY(sized_read(&input.table, sizeof input.table, queries->table, error));
    TRY(sized_read(&input.hooks, sizeof input.hooks, options.hooks, error));
    TRY(ingest_read(&input, &options, &call->db->monitor, &outside->set, &outside->attributes, &report,
                    error));
    warn_of_lost_points(&report, &call->db->monitor);
    for (size_t i = 0; i < names.count; i++)
        if (text_is_among(text_of(names.items[i].text), "id source"))
            TRY(fill_from_ids(outside, &names.items[i], error));
    return TRAJDB_OK;
}

Status outside_read(Outside *outside, QueryCall *call, const trajdb_queries *queries, Error *error) {
    const double start_ms = clock_ms();
    Bytes keep = {0};
    const Status status = read_queries(outside, call, queries, &keep, error);
    if (status != TRAJDB_OK && call->same.count + call->different.count > 0 &&
        strstr(error->message, "⟦keep⟧"))
        error_prefix(error, "⟦%s⟧ needs the queries' own values, which are read as by ⟦keep⟧: ",
                     call->same.count > 0 ? "same" : "different");
    ARRAY_FREE(keep);
    call->load_ms += clock_ms() - start_ms;
    return status;
}

Status outside_open_packer(Outside *outside, const QueryCall *call, Error *error) {
    warn_of_lost_words(call, &outside->set);
    return packer_open(&outside->packer, &outside->set,
                       engine_weighting(&call->db->engine, !call->options.no_idf), error);
}

void outside_free(Outside *outside) {
    packer_free(&outside->packer);
    tracks_free(&outside->set);
    ingested_attributes_free(&outside->attributes);
}
