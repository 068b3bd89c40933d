#include "api/question.h"

#include <stdio.h>

Status question_check_lengths(const trajdb_query_options *options, const char *command, Error *error) {
    if (options->within_m == 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "%s needs to know how near is near; give it as in ⟦within=100m⟧", command);
    if (!(options->within_m >= MIN_LENGTH_M && isfinite(options->within_m)))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦within⟧ must be finite and at least 1 mm, not %g",
                    options->within_m);
    return options->max_gap_us >= 0 ? TRAJDB_OK
                                    : FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦max_gap⟧ cannot be negative");
}

static Status load(void *context, const U32s *tracks, Error *error) {
    QueryCall *call = context;
    return query_load(call, call->db, tracks, error);
}

static void finish_loading(void *context) {
    engine_let_go(&((QueryCall *)context)->db->engine);
}

Status question_prepare(Question *question, Error *error) {
    QueryCall *call = &question->call;
    Engine *engine = &call->db->engine;
    TRY(devices_open_cpu(&engine->devices, error));
    call->device = &engine->devices.cpu;
    question->inquiry = (Inquiry){.corpus = &engine->corpus,
                                  .loader = {load, finish_loading, call},
                                  .is_loaded = engine->image.unloaded_points == 0,
                                  .no_prune = call->options.no_prune,
                                  .query_set = question->side.set,
                                  .queries = &question->side.tracks,
                                  .partners = question->side.partners,
                                  .kinship = kin_kinship(&question->side.kin),
                                  .kernels = call->device->backend->lines,
                                  .pool = call->pool,
                                  .monitor = &call->db->monitor};
    return TRAJDB_OK;
}

Status question_load_queries(Question *question, Error *error) {
    QueryCall *call = &question->call;
    Corpus *corpus = &call->db->engine.corpus;
    if (query_side_is_stored(&question->side, call))
        TRY(query_load(call, call->db, &question->side.tracks, error));
    const double start_ms = clock_ms();
    TRY(index_update(&corpus->index, corpus->set, call->pool, error));
    call->load_ms += clock_ms() - start_ms;
    return TRAJDB_OK;
}

void question_report(Question *question, const char *strategy, uint64_t point_pairs,
                     trajdb_query_stats *stats) {
    QueryCall *call = &question->call;
    (void)snprintf(call->db->strategy.text, sizeof call->db->strategy.text, "%s", strategy);
    call->report.point_pairs_scored = question->inquiry.point_pairs_scored;
    query_report(call, point_pairs, stats);
}

Status question_end(Question *question, Status status, Error *error) {
    query_end(&question->call);
    query_side_free(&question->side);
    subjects_free(&question->subjects);
    return spell_error(&question->call.db->monitor, status, error);
}
