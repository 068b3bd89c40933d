// trajdb_search.
#include "questions/search/search.h"

#include "api/question.h"
#include "api/suggestions.h"
#include "base/number.h"
#include "questions/search/stop_bounds.h"

// A score that prints as 0 is not listed.
#define LEAST_SCORE 1e-6

typedef struct SearchCall {
    Question question;
    trajdb_hit_callback callback;
    void *context;
    Itinerary itinerary;
    trajdb_stop stops[MOST_STOPS];
} SearchCall;

static Status read_least_score(const trajdb_query_options *options, double *score, Error *error) {
    const Text text = text_trim(text_of(options->threshold_text ? options->threshold_text : ""));
    *score = options->threshold == TRAJDB_AUTO ? 0 : options->threshold;
    if ((options->threshold_text && number_scan(text.bytes, text_end(text), score) != text_end(text)) ||
        !(*score >= 0 && *score <= 1))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the ⟦threshold⟧ of a search is a score from 0 to 1");
    *score = MAX(*score, LEAST_SCORE);
    return TRAJDB_OK;
}

// Only the stops without words may need the summaries, and only the lexicon needs every point.
static Status read_database(SearchCall *own, Error *error) {
    QueryCall *call = &own->question.call;
    Engine *engine = &call->db->engine;
    TRY(query_refresh(call, call->db, own->itinerary.has_a_bare_place ? USE_SUMMARIES : USE_WORDS, error));
    TRY(query_restrict(call, error));
    if (!stops_need_the_lexicon(&own->itinerary, &engine->corpus, engine_has_words(engine)))
        return TRAJDB_OK;
    TRY(query_load(call, call->db, NULL, error));
    const double start_ms = clock_ms();
    TRY(engine_open_lexicon(engine, &call->db->monitor, error));
    call->load_ms += clock_ms() - start_ms;
    return TRAJDB_OK;
}

static void note_unknown_words(const Itinerary *itinerary, const trajdb *db) {
    for (size_t i = 0; i < strings_count(&itinerary->words); i++) {
        if (itinerary->in_lexicon[i] != NO_NUMBER)
            continue;
        const Text word = strings_at(&itinerary->words, i);
        const Suggestions found = suggest_for(word, &db->engine.lexicon.words);
        if (found.are_near)
            monitor_note(&db->monitor, "no point has the word '%s'; did you mean %s?", excerpt(word).string,
                         found.list);
        else
            monitor_note(&db->monitor, "no point has the word '%s'%s", excerpt(word).string,
                         engine_has_words(&db->engine) ? "" : ", since the database has no words");
    }
}

static void describe_stops(SearchCall *own) {
    const Itinerary *itinerary = &own->itinerary;
    for (size_t i = 0; i < itinerary->stop_count; i++) {
        const uint32_t place = itinerary->stops[i].place;
        own->stops[i] = (trajdb_stop){own->question.call.options.stops[i],
                                      place == NO_NUMBER ? NAN : itinerary->places.lat.items[place],
                                      place == NO_NUMBER ? NAN : itinerary->places.lon.items[place]};
    }
}

static Status deliver(void *context, size_t rank, Match match, const int64_t *taken, Error *error) {
    SearchCall *own = context;
    Question *question = &own->question;
    QueryCall *call = &question->call;
    const Engine *engine = &call->db->engine;
    subjects_clear(&question->subjects);
    TRY(subjects_add_stored(&question->subjects, call, match.track, error));
    const trajdb_hit hit = {rank,
                            strings_at(&engine->image.set.ids, match.track).bytes,
                            match.merit,
                            own->itinerary.stop_count,
                            own->stops,
                            taken,
                            question->subjects.shown.items,
                            views_finish(&question->subjects.views)};
    call->front_matches++;
    const double start_ms = clock_ms();
    return query_called_back(call, start_ms, own->callback(own->context, &hit), error);
}

static Status run(SearchCall *own, trajdb_query_stats *stats, Error *error) {
    Question *question = &own->question;
    QueryCall *call = &question->call;
    const trajdb_query_options *options = &call->options;
    const Engine *engine = &call->db->engine;
    Itinerary *itinerary = &own->itinerary;
    SearchRequest request = {.itinerary = itinerary,
                             .lexicon = &engine->lexicon,
                             .is_ordered = options->ordered,
                             .k = query_k(call),
                             .sink = deliver,
                             .context = own};
    TRY(itinerary_read(itinerary, options->stops, options->stop_count, options->near, error));
    TRY(read_least_score(options, &request.least_score, error));
    TRY(read_database(own, error));
    request.max_dist_m = call->params.max_dist_m = query_max_dist_m(call, itinerary->places.lat.count > 0);
    TRY(question_prepare(question, error));
    TRY(itinerary_weigh(itinerary, &engine->lexicon, &engine->image.set, question->inquiry.kernels, error));
    note_unknown_words(itinerary, call->db);
    describe_stops(own);
    TRY(search_run(&question->inquiry, &request, error));
    question_report(question, "bound by words and summaries, match the stops",
                    itinerary->stop_count * engine->corpus.partner_points, stats);
    return TRAJDB_OK;
}

trajdb_status trajdb_search(trajdb *db, const trajdb_query_options *options, trajdb_hit_callback callback,
                            void *context, trajdb_query_stats *stats, trajdb_error *error) {
    TRY(sized_check_output(stats, "trajdb_query_stats", error));
    SearchCall own = {.callback = callback, .context = context};
    Status status = query_begin(&own.question.call, db, options, QUERY_SEARCH, error);
    if (status == TRAJDB_OK)
        status = run(&own, stats, error);
    itinerary_free(&own.itinerary);
    return question_end(&own.question, status, error);
}
