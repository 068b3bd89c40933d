#include "api/query_call.h"

#include "api/defaults.h"
#include "api/values.h"
#include "query/arithmetic/kinship.h"

static bool needs_a_label(QueryKind kind) {
    return kind == QUERY_CLASSIFY || kind == QUERY_EVALUATE;
}

static Status check_options(const trajdb_query_options *options, QueryKind kind, Error *error) {
    TRY(check_parameters(options, error));
    if (options->gpu_memory > 0 && options->gpu_memory < 1 << 20)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦gpu_memory⟧ must be at least 1 MiB, not %u bytes; write it with a unit, as in 256MiB",
                    (unsigned)options->gpu_memory);
    if (options->shard >= MAX(options->shard_count, 1))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "there is no shard %u of %u, since they count from 0",
                    options->shard, options->shard_count);
    if (options->shard_count > 1 && kind != QUERY_TOPK && kind != QUERY_MEET &&
        (kind != QUERY_JOIN || options->k > 0))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦shard⟧ is for topk and meet, and for a join by ⟦threshold⟧ with no ⟦k⟧");
    if (options->part && kind != QUERY_TOPK)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦part⟧ is for topk");
    if ((options->threshold != TRAJDB_AUTO || options->threshold_text) &&
        (kind == QUERY_OUTLIERS || needs_a_label(kind)))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "outliers and classify take no ⟦threshold⟧");
    if (needs_a_label(kind) && !options->label)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "classify needs ⟦label⟧, which names the attribute to predict");
    if (options->save && kind != QUERY_EVALUATE)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦save⟧ goes with ⟦tune⟧ or ⟦evaluate⟧");
    return check_device(options->device, error);
}

static void note_ignored_parameters(const QueryCall *call, const Measure *measure, Direction direction) {
    const trajdb_query_options *options = &call->options;
    const struct {
        const char *name;
        bool is_given;
    } parameters[] = {
        {"alpha", options->alpha != TRAJDB_AUTO},
        {"max_dist", options->max_dist_m != TRAJDB_AUTO},
        {"no_idf", options->no_idf},
        {"eps", options->eps_m != TRAJDB_AUTO},
        {"direction", direction != DIRECTION_SAME},
    };
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        if (parameters[i].is_given && !measure_uses(measure, parameters[i].name))
            monitor_note(&call->db->monitor, "⟦%s⟧ is for %s; %s ignores it", parameters[i].name,
                         measures_using(parameters[i].name).text, measure->traits.name);
}

double query_max_dist_m(const QueryCall *call, bool counts) {
    const Engine *engine = &call->db->engine;
    if (call->options.max_dist_m != TRAJDB_AUTO)
        return call->options.max_dist_m;
    if (counts && engine->stored_defaults.max_dist_m == TRAJDB_AUTO)
        warn_of_shaky_max_dist(&engine->radii, &call->db->monitor);
    return engine->defaults.max_dist_m;
}

// The measure and the direction are set already.
static void complete_params(QueryCall *call) {
    const trajdb_query_options *options = &call->options;
    const Engine *engine = &call->db->engine;
    Params *params = &call->params;
    const bool tries_every_measure = options->tune && !options->measure;
    if (!tries_every_measure)
        note_ignored_parameters(call, params->measure, params->direction);
    params->alpha = options->alpha == TRAJDB_AUTO ? engine->defaults.alpha : options->alpha;
    params->max_dist_m =
        query_max_dist_m(call, measure_uses(params->measure, "max_dist") && options->alpha != 0);
    params->eps_m = options->eps_m == TRAJDB_AUTO ? engine->defaults.eps_m : options->eps_m;
    if (!params->measure->traits.is_ordered)
        params->direction = DIRECTION_SAME;
}

static Status choose_method(QueryCall *call, bool is_sts_topk, Error *error) {
    const char *name = call->options.kernel ? call->options.kernel : kernel_name(KERNEL_FUSED);
    Kernel kernel = KERNEL_FUSED;
    while (kernel < KERNEL_COUNT && strcmp(name, kernel_name(kernel)) != 0)
        kernel++;
    if (kernel == KERNEL_COUNT)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "no kernel is named '%s'; there are fused, pairwise, staged and sparse",
                    excerpt(text_of(name)).string);
    if (kernel != KERNEL_FUSED) {
        if (!is_sts_topk || call->options.device == TRAJDB_DEVICE_CPU)
            return FAIL(error, TRAJDB_BAD_ARGUMENT,
                        "the %s kernel serves only topk by sts on a GPU; use ⟦kernel=fused⟧", name);
        call->options.device = TRAJDB_DEVICE_GPU;
        call->options.no_prune = true;
    }
    call->method = (Method){call->options.no_prune ? PRUNE_NEVER : PRUNE_IF_FASTER, kernel};
    return TRAJDB_OK;
}

// Checks the options that depend on the measure.
static Status take_measure(QueryCall *call, const Measure *measure, Error *error) {
    trajdb_query_options *options = &call->options;
    if (options->part && !measure->to_part)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦part⟧ is for %s, not for %s; give ⟦measure=frechet⟧",
                    measures_using("part").text, measure->traits.name);
    call->params.measure = options->part ? measure->to_part : measure;
    if (options->threshold_text)
        TRY(parse_threshold(options->threshold_text, measure, options->measure != NULL, &options->threshold,
                            error));
    if (options->threshold != TRAJDB_AUTO)
        TRY(check_threshold(measure, options->threshold, error));
    return choose_method(call, call->kind == QUERY_TOPK && !is_distance(measure), error);
}

static bool names_attributes(const QueryCall *call) {
    return call->same.count + call->different.count + call->shown.count + call->label.count > 0;
}

static Status read_names(QueryCall *call, Error *error) {
    TRY(attribute_names_read(call->options.same, "same", &call->same, NULL, error));
    TRY(attribute_names_read(call->options.different, "different", &call->different, NULL, error));
    TRY(attribute_names_read(call->options.show, "show", &call->shown, NULL, error));
    if (needs_a_label(call->kind))
        TRY(attribute_names_add(&call->label, text_of(call->options.label), "label", error));
    if (call->same.count + call->different.count > MOST_KIN_CONDITIONS)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦same⟧ and ⟦different⟧ take at most %d columns together",
                    MOST_KIN_CONDITIONS);
    if (call->kind == QUERY_OTHER && names_attributes(call))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦same⟧, ⟦different⟧ and ⟦show⟧ are not for a matrix or a comparison");
    if (call->kind == QUERY_SEARCH && call->same.count + call->different.count > 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦same⟧ and ⟦different⟧ compare with a query, but a search has none");
    return TRAJDB_OK;
}

Status query_begin(QueryCall *call, trajdb *db, const trajdb_query_options *options, QueryKind kind,
                   Error *error) {
    *call = (QueryCall){.db = db, .options = TRAJDB_QUERY_OPTIONS_INIT, .kind = kind, .start_ms = clock_ms()};
    const trajdb_query_options *chosen = &call->options;
    TRY(sized_read(&call->options, sizeof call->options, options, error));
    const Measure *measure = NULL;
    TRY(measure_named(chosen->measure, &measure, error));
    TRY(direction_named(chosen->direction, &call->params.direction, error));
    TRY(check_options(chosen, kind, error));
    TRY(read_filter(chosen->filter, &call->filter, error));
    TRY(read_names(call, error));
    if (!scores_by_a_measure(kind))
        call->params.alpha = call->params.max_dist_m = call->params.eps_m = NAN;
    else if (chosen->measure)
        TRY(take_measure(call, measure, error));
    return pool_open(chosen->threads, &db->monitor, &call->pool, error);
}

static ImageUse needed_use(const QueryCall *call, const Engine *engine, ImageUse use) {
    Params params = call->params;
    params.alpha = call->options.alpha == TRAJDB_AUTO ? engine->stored_defaults.alpha : call->options.alpha;
    return filter_needs_summaries(&call->filter) || call->options.tune ||
                   (use == USE_WORDS && params.measure && index_applies(params, true))
               ? USE_SUMMARIES
               : use;
}

static Status read_attributes(QueryCall *call, trajdb *db, Error *error) {
    Engine *engine = &db->engine;
    if (names_attributes(call)) {
        TRY(engine_check_attributes(engine, error));
        TRY(engine_read_attributes(engine, &call->same, "same", error));
        TRY(engine_read_attributes(engine, &call->different, "different", error));
        TRY(engine_read_attributes(engine, &call->shown, "show", error));
        TRY(engine_read_attributes(engine, &call->label, "label", error));
    }
    if (!filter_needs_ids(&call->filter))
        return TRAJDB_OK;
    return filter_by_ids(&call->filter, db->store, &engine->image.set.ids, true, &db->monitor,
                         &call->passing_by_id, error);
}

Status query_refresh(QueryCall *call, trajdb *db, ImageUse use, Error *error) {
    const double start_ms = clock_ms();
    Engine *engine = &db->engine;
    TRY(engine_begin(engine, error));
    const bool needs_params = db == call->db && scores_by_a_measure(call->kind);
    if (needs_params && !call->options.measure) {
        const Measure *measure = NULL;
        TRY(stored_measure(&engine->stored_defaults, &measure, error));
        TRY(take_measure(call, measure, error));
    }
    const unsigned times = call->kind == QUERY_PASSES || call->kind == QUERY_MEET ? READ_TIMES : 0;
    const ImageNeeds needs = {.use = needed_use(call, engine, use),
                              .columns = call->options.with_points ? READ_TIMES | READ_LABELS : times,
                              .keeps_lock = names_attributes(call) || filter_needs_ids(&call->filter)};
    TRY(engine_refresh(engine, needs, call->pool, error));
    TRY(image_end_step(&engine->image, db->store, read_attributes(call, db, error), error));
    if (needs_params)
        complete_params(call);
    call->load_ms += clock_ms() - start_ms;
    return TRAJDB_OK;
}

Status query_load(QueryCall *call, trajdb *db, const U32s *tracks, Error *error) {
    const double start_ms = clock_ms();
    TRY(engine_load(&db->engine, tracks, call->pool, error));
    call->load_ms += clock_ms() - start_ms;
    return TRAJDB_OK;
}

// Both lists ascend.
static void keep_those_in(const U32s *allowed, U32s *tracks) {
    size_t kept = 0;
    for (size_t i = 0, j = 0; i < tracks->count && j < allowed->count;) {
        const uint32_t own = tracks->items[i];
        const uint32_t other = allowed->items[j];
        tracks->items[kept] = own;
        kept += own == other;
        i += own <= other;
        j += other <= own;
    }
    tracks->count = kept;
}

Status query_filter(QueryCall *call, trajdb *db, U32s *tracks, Error *error) {
    const TrackSet *set = &db->engine.image.set;
    if (tracks->count == 0 || !filter_is_set(&call->filter))
        return TRAJDB_OK;
    if (filter_needs_ids(&call->filter))
        keep_those_in(&call->passing_by_id, tracks);
    if (filter_needs_summaries(&call->filter))
        filter_by_summaries(&call->filter, set, tracks);
    if (filter_needs_points(&call->filter))
        TRY(query_load(call, db, tracks, error));
    TRY(filter_by_points(&call->filter, set, tracks, call->pool, error));
    if (tracks->count == 0)
        note_that_none_pass(db, &call->filter,
                            !filter_needs_times(&call->filter) ||
                                tracks_time_span(set).first_us != TRAJDB_NO_TIME);
    return TRAJDB_OK;
}

Status query_find_passing(QueryCall *call, trajdb *db, U32s *tracks, Error *error) {
    TRY(find_tracks(&db->engine.image.set.ids, NULL, 0, tracks, error));
    return query_filter(call, db, tracks, error);
}

Status query_restrict(QueryCall *call, Error *error) {
    const bool has_filter = filter_is_set(&call->filter);
    if (has_filter)
        TRY(query_find_passing(call, call->db, &call->tracks, error));
    const double start_ms = clock_ms();
    TRY(engine_restrict(&call->db->engine, has_filter ? &call->tracks : NULL, error));
    call->load_ms += clock_ms() - start_ms;
    return TRAJDB_OK;
}

Status query_called_back(QueryCall *call, double start_ms, int returned, Error *error) {
    call->callback_ms += clock_ms() - start_ms;
    return callback_status(returned, error);
}

void query_advise(const QueryCall *call) {
    const Params params = call->params;
    if (call->gave_the_worst_score && measure_uses(params.measure, "eps"))
        monitor_note(&call->db->monitor,
                     "some scores are 1; an ⟦eps⟧ larger than %.10g m may tell them apart", params.eps_m);
    else if (call->gave_the_worst_score)
        monitor_note(&call->db->monitor,
                     "some scores are 0; a ⟦max_dist⟧ larger than %.10g m%s may tell them apart",
                     params.max_dist_m, params.alpha == 0 ? ", with an ⟦alpha⟧ above 0," : "");
}

void query_report(const QueryCall *call, uint64_t point_pairs, trajdb_query_stats *stats) {
    const Measure *measure = call->params.measure;
    if (measure)
        call->db->strategy = work_report_steps(&call->report);
    point_pairs *= scores_per_pair(call->params);
    // A query that was shed has met some blocks twice.
    const uint64_t point_pairs_scored = MIN(call->report.point_pairs_scored, point_pairs);
    const trajdb_query_stats measured = {.device = call->device->backend->device,
                                         .device_name = call->device->backend->name,
                                         .kernel = kernel_name(call->method.kernel),
                                         .threads = pool_threads(call->pool),
                                         .load_ms = call->load_ms,
                                         .query_ms =
                                             clock_ms() - call->start_ms - call->load_ms - call->callback_ms,
                                         .point_pairs = point_pairs,
                                         .point_pairs_scored = point_pairs_scored,
                                         .measure = measure ? measure->traits.name : "",
                                         .alpha = call->params.alpha,
                                         .max_dist_m = call->params.max_dist_m,
                                         .eps_m = call->params.eps_m,
                                         .state = call->db->engine.image.state,
                                         .with_state = call->with_state,
                                         .front_matches = call->front_matches,
                                         .strategy = call->db->strategy.text};
    sized_write(stats, &measured, sizeof measured);
    query_advise(call);
}

void query_end(QueryCall *call) {
    engine_let_go(&call->db->engine);
    pool_close(call->pool);
    ARRAY_FREE(call->tracks);
    ARRAY_FREE(call->passing_by_id);
}
