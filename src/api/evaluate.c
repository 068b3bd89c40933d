// trajdb_evaluate.
#include "api/labelling.h"

// Tuning tries the round lengths from the default over the first number to the default times the second.
enum { SHORTEST_SHARE = 500, LONGEST_MULTIPLE = 10 };

typedef struct Trial {
    Params params;
    uint64_t correct;
} Trial;

typedef struct Evaluation {
    Labelling labelling;
    ARRAY(Trial) trials; // best first, and equal trials in the order in which they were made
    uint64_t correct;    // in the trial that is being made
} Evaluation;

static Status take_neighbours(void *context, uint32_t track, Match *matches, size_t count, Error *error) {
    (void)error;
    Evaluation *own = context;
    Labelling *labelling = &own->labelling;
    const uint32_t voter =
        ballot_vote(&labelling->ballot, labelling->grouping.call.params.measure, matches, count).voter;
    own->correct +=
        voter != NO_NUMBER && labelling_class(labelling, voter) == labelling_class(labelling, track);
    return TRAJDB_OK;
}

static bool are_same_params(Params a, Params b) {
    return a.measure == b.measure && a.alpha == b.alpha && a.max_dist_m == b.max_dist_m && a.eps_m == b.eps_m;
}

// It does nothing if the parameters have been tried.
static Status try_params(Evaluation *own, Params params, Error *error) {
    Grouping *grouping = &own->labelling.grouping;
    for (size_t i = 0; i < own->trials.count; i++)
        if (are_same_params(own->trials.items[i].params, params))
            return TRAJDB_OK;
    grouping->call.params = params;
    own->correct = 0;
    const NeighbourRequest request = {
        .k = labelling_k(&own->labelling), .sink = take_neighbours, .context = own};
    TRY(neighbours_find(&grouping->call, &grouping->side, request, error));
    TRY(ARRAY_PUSH(own->trials, ((Trial){params, own->correct}), error));
    Trial *trials = own->trials.items;
    for (size_t i = own->trials.count - 1; i > 0 && trials[i].correct > trials[i - 1].correct; i--)
        SWAP(trials[i], trials[i - 1]);
    return TRAJDB_OK;
}

// ---- Tuning ----

// The measure has been tried.
static Params best_params(const Evaluation *own, const Measure *measure) {
    const Trial *trial = own->trials.items;
    while (trial->params.measure != measure)
        trial++;
    return trial->params;
}

// Tries 1, 2, 5, 10, 20 m and so on as `*length_m`, which is a field of `*params`. It goes from long to
// short, so the most forgiving length wins a tie.
static Status try_lengths(Evaluation *own, const Params *params, double *length_m, double default_m,
                          Error *error) {
    static const double DIGITS[] = {5, 2, 1};
    for (int64_t decade_m = 1000000; decade_m >= 1; decade_m /= 10) {
        for (size_t i = 0; i < COUNT_OF(DIGITS); i++) {
            *length_m = DIGITS[i] * (double)decade_m;
            if (*length_m * SHORTEST_SHARE >= default_m && *length_m <= default_m * LONGEST_MULTIPLE)
                TRY(try_params(own, *params, error));
        }
    }
    return TRAJDB_OK;
}

// One parameter changes at a time, while the other parameters keep their best values so far.
static Status tune_measure(Evaluation *own, Params usual, Error *error) {
    static const double ALPHAS[] = {1, 0.75, 0.5, 0.25, 0};
    const QueryCall *call = &own->labelling.grouping.call;
    const Measure *measure = usual.measure;
    TRY(try_params(own, usual, error));
    Params params = usual;
    if (measure_uses(measure, "eps") && call->options.eps_m == TRAJDB_AUTO)
        TRY(try_lengths(own, &params, &params.eps_m, usual.eps_m, error));
    params = best_params(own, measure);
    // Under an alpha of 0, all lengths give the same scores.
    if (params.alpha == 0 && call->options.alpha == TRAJDB_AUTO)
        params.alpha = 0.5;
    if (measure_uses(measure, "max_dist") && call->options.max_dist_m == TRAJDB_AUTO && params.alpha != 0)
        TRY(try_lengths(own, &params, &params.max_dist_m, usual.max_dist_m, error));
    params = best_params(own, measure);
    const bool tunes_alpha = measure_uses(measure, "alpha") && call->options.alpha == TRAJDB_AUTO &&
                             engine_has_words(&call->db->engine);
    for (size_t i = 0; tunes_alpha && i < COUNT_OF(ALPHAS); i++) {
        params.alpha = ALPHAS[i];
        TRY(try_params(own, params, error));
    }
    return TRAJDB_OK;
}

static Status tune(Evaluation *own, Error *error) {
    const QueryCall *call = &own->labelling.grouping.call;
    Params usual = own->trials.items[0].params;
    Direction direction = DIRECTION_SAME;
    TRY(direction_named(call->options.direction, &direction, error));
    if (call->options.measure)
        return tune_measure(own, usual, error);
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        usual.measure = MEASURES[i];
        usual.direction = usual.measure->traits.is_ordered ? direction : DIRECTION_SAME;
        TRY(tune_measure(own, usual, error));
    }
    return TRAJDB_OK;
}

// ---- The results ----

static double if_used(Params params, const char *parameter, double value, double otherwise) {
    return measure_uses(params.measure, parameter) ? value : otherwise;
}

static Status save(const QueryCall *call, Params best, Error *error) {
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    options.measure = best.measure->traits.name;
    // Without words no alpha has been judged, and storing one would weigh the words that come later.
    if (call->options.alpha != TRAJDB_AUTO || engine_has_words(&call->db->engine))
        options.alpha = if_used(best, "alpha", best.alpha, TRAJDB_AUTO);
    options.max_dist_m = if_used(best, "max_dist", best.max_dist_m, TRAJDB_AUTO);
    options.eps_m = if_used(best, "eps", best.eps_m, TRAJDB_AUTO);
    engine_let_go(&call->db->engine);
    TRY(trajdb_defaults_set(call->db, &options, false, error));
    monitor_note(&call->db->monitor, "stored the best setting as the defaults");
    if (best.direction != DIRECTION_SAME)
        monitor_warn(&call->db->monitor, "⟦direction⟧ cannot be stored; give it again in each query");
    if (call->options.no_idf && measure_uses(best.measure, "no_idf"))
        monitor_warn(&call->db->monitor, "⟦no_idf⟧ cannot be stored; give it again in each query");
    return TRAJDB_OK;
}

static Status deliver(Evaluation *own, trajdb_trial_callback callback, void *context, Error *error) {
    const size_t count = own->labelling.labelled.count;
    for (size_t i = 0; i < own->trials.count; i++) {
        const Params params = own->trials.items[i].params;
        const trajdb_trial trial = {printed_share(own->trials.items[i].correct, count),
                                    count,
                                    params.measure->traits.name,
                                    if_used(params, "alpha", params.alpha, NAN),
                                    if_used(params, "max_dist", params.max_dist_m, NAN),
                                    if_used(params, "eps", params.eps_m, NAN),
                                    labelling_k(&own->labelling)};
        TRY(callback_status(callback(context, &trial), error));
    }
    return TRAJDB_OK;
}

static Status evaluate(Evaluation *own, Error *error) {
    Grouping *grouping = &own->labelling.grouping;
    QueryCall *call = &grouping->call;
    if (call->options.save)
        TRY(store_require_writable(call->db->store, error));
    TRY(grouping_take_all(grouping, error));
    TRY(labelling_open(&own->labelling, error));
    TRY(neighbours_restrict(call, &grouping->side, &own->labelling.labelled, error));
    TRY(try_params(own, call->params, error));
    if (call->options.tune) {
        TRY(tune(own, error));
        monitor_note(&call->db->monitor,
                     "the best accuracy is optimistic, since the same trajectories chose the setting");
    }
    call->params = own->trials.items[0].params;
    return call->options.save ? save(call, call->params, error) : TRAJDB_OK;
}

trajdb_status trajdb_evaluate(trajdb *db, const trajdb_query_options *options, trajdb_trial_callback callback,
                              void *context, trajdb_query_stats *stats, trajdb_error *error) {
    TRY(sized_check_output(stats, "trajdb_query_stats", error));
    Evaluation own = {0};
    Status status = query_begin(&own.labelling.grouping.call, db, options, QUERY_EVALUATE, error);
    if (status == TRAJDB_OK)
        status = evaluate(&own, error);
    if (status == TRAJDB_OK)
        status = deliver(&own, callback, context, error);
    ARRAY_FREE(own.trials);
    return labelling_end(&own.labelling, status, stats, error);
}
