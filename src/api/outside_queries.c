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

static bool comes_from_the_id(const AttributeName *name) {
    return names_equal(name->text, "source") || names_equal(name->text, "id");
}

// Spells the attributes that are to be read from the queries' own columns, as `keep` takes them.
static Status list_kept(const QueryCall *call, AttributeNames *names, Bytes *keep, Error *error) {
    const AttributeNames *lists[] = {&call->same, &call->different};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (const AttributeName *name = lists[list]->items; name < lists[list]->items + lists[list]->count;
             name++) {
            TRY(attribute_names_add(names, text_of(name->text), "different", error));
            if (!comes_from_the_id(name))
                TRY(attribute_name_spell(name->text, ",", keep, error));
        }
    }
    return keep->count > 0 ? ARRAY_PUSH(*keep, '\0', error) : TRAJDB_OK;
}

static Status add_column_of_ids(Outside *outside, const AttributeName *name, Error *error) {
    Attributes *columns = &outside->attributes.kept.columns;
    TRY(attributes_add_column(columns, name, error));
    AttributeColumn *column = &columns->items[columns->count - 1];
    const bool takes_trips = outside->attributes.ids_are_trips && names_equal(name->text, "source");
    TRY(attribute_pad(column, outside->set.tracks.count, error));
    for (size_t track = 0; track < outside->set.tracks.count; track++) {
        AttributeValue value;
        TRY(attribute_intern_text(column, source_of(strings_at(&outside->set.ids, track), takes_trips),
                                  &value, error));
        attribute_set(column, track, value);
    }
    return TRAJDB_OK;
}

static Status read_queries(Outside *outside, const QueryCall *call, const trajdb_queries *queries,
                           Bytes *keep, Error *error) {
    trajdb_ingest_options options = TRAJDB_INGEST_OPTIONS_INIT;
    trajdb_ingest_report report = {0};
    AttributeNames names = {0};
    TRY(sized_read(&options, sizeof options, queries->read_options, error));
    TRY(list_kept(call, &names, keep, error));
    options.threads = options.threads > 0 ? options.threads : call->options.threads;
    options.if_stored = TRAJDB_IF_STORED_FAIL;
    options.keep = keep->items;
    options.attributes = NULL;
    Input input = {.paths = queries->paths,
                   .path_count = queries->path_count,
                   .content = queries->content,
                   .are_queries = true};
    TRY(sized_read(&input.table, sizeof input.table, queries->table, error));
    TRY(ingest_read(&input, &options, &call->db->monitor, &outside->set, &outside->attributes, &report,
                    error));
    warn_of_lost_points(&report, &call->db->monitor);
    for (size_t i = 0; i < names.count; i++)
        if (comes_from_the_id(&names.items[i]))
            TRY(add_column_of_ids(outside, &names.items[i], error));
    return TRAJDB_OK;
}

Status outside_read(Outside *outside, QueryCall *call, const trajdb_queries *queries, Error *error) {
    const double start_ms = clock_ms();
    Bytes keep = {0};
    const Status status = read_queries(outside, call, queries, &keep, error);
    if (status != TRAJDB_OK && strstr(error->message, "⟦keep⟧"))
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
