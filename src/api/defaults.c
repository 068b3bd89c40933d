#include "api/defaults.h"

#include <stdio.h>

#include "api/handle.h"

Params database_defaults(const StoredDefaults *stored, const RadiusCounts *radii, bool has_words) {
    Params params = default_params(radii, has_words);
    params.alpha = stored->alpha == TRAJDB_AUTO ? params.alpha : stored->alpha;
    params.max_dist_m = stored->max_dist_m == TRAJDB_AUTO ? params.max_dist_m : stored->max_dist_m;
    params.eps_m = stored->eps_m == TRAJDB_AUTO ? params.eps_m : stored->eps_m;
    return params;
}

Status stored_measure(const StoredDefaults *stored, const Measure **measure, Error *error) {
    if (measure_named(stored->measure[0] ? stored->measure : NULL, measure, error) == TRAJDB_OK)
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_ARGUMENT,
                "the database's default measure is '%s', which this trajdb lacks; choose a ⟦measure⟧",
                excerpt(text_of(stored->measure)).string);
}

static Status check_length(double metres, const char *name, Error *error) {
    if (metres != TRAJDB_AUTO && !(metres >= MIN_LENGTH_M && isfinite(metres)))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "%s must be finite and at least 0.001, not %g%s", name,
                    metres,
                    metres == 0 ? "; start the options from TRAJDB_QUERY_OPTIONS_INIT or "
                                  "trajdb_query_options_init, not from zeros"
                                : "");
    return TRAJDB_OK;
}

Status check_parameters(const trajdb_query_options *options, Error *error) {
    if (options->alpha != TRAJDB_AUTO && !(options->alpha >= 0 && options->alpha <= 1))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "alpha must be from 0 to 1, not %g", options->alpha);
    TRY(check_length(options->max_dist_m, "max_dist_m", error));
    return check_length(options->eps_m, "eps_m", error);
}

trajdb_status trajdb_default_measure(trajdb *db, const trajdb_measure **measure, trajdb_error *error) {
    StoredDefaults stored;
    const Measure *found = NULL;
    TRY(store_defaults(db->store, &stored, error));
    TRY(spell_error(&db->monitor, stored_measure(&stored, &found, error), error));
    *measure = &found->traits;
    return TRAJDB_OK;
}

trajdb_status trajdb_defaults_get(trajdb *db, trajdb_defaults *defaults, trajdb_error *error) {
    TRY(sized_check_output(defaults, "trajdb_defaults", error));
    StoreTotals totals = {0};
    Params params;
    TRY(read_totals(db, &totals, &params, error));
    const StoredDefaults *stored = &totals.defaults;
    (void)snprintf(db->default_measure, sizeof db->default_measure, "%s",
                   stored->measure[0] ? stored->measure : trajdb_measure_at(0)->name);
    (void)snprintf(db->stored_defaults, sizeof db->stored_defaults, "%s%s%s%s",
                   stored->measure[0] ? ",measure" : "", stored->alpha != TRAJDB_AUTO ? ",alpha" : "",
                   stored->max_dist_m != TRAJDB_AUTO ? ",max_dist" : "",
                   stored->eps_m != TRAJDB_AUTO ? ",eps" : "");
    const trajdb_defaults found = {.measure = db->default_measure,
                                   .alpha = params.alpha,
                                   .max_dist_m = params.max_dist_m,
                                   .eps_m = params.eps_m,
                                   .stored = db->stored_defaults + (db->stored_defaults[0] == ',')};
    sized_write(defaults, &found, sizeof found);
    return TRAJDB_OK;
}

static Status set_defaults(trajdb *db, const trajdb_query_options *given, bool reset, Error *error) {
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    const Measure *measure = NULL;
    TRY(sized_read(&options, sizeof options, given, error));
    TRY(check_parameters(&options, error));
    TRY(measure_named(options.measure, &measure, error));
    StoredDefaults defaults = {"", options.alpha, options.max_dist_m, options.eps_m};
    (void)snprintf(defaults.measure, sizeof defaults.measure, "%s",
                   options.measure ? measure->traits.name : "");
    if (!reset && !options.measure && options.alpha == TRAJDB_AUTO && options.max_dist_m == TRAJDB_AUTO &&
        options.eps_m == TRAJDB_AUTO)
        return TRAJDB_OK;
    Pool *pool = NULL;
    TRY(pool_open(1, &db->monitor, &pool, error));
    const Status status = store_set_defaults(db->store, defaults, reset, pool, error);
    pool_close(pool);
    return status;
}

trajdb_status trajdb_defaults_set(trajdb *db, const trajdb_query_options *options, bool reset,
                                  trajdb_error *error) {
    return spell_error(&db->monitor, set_defaults(db, options, reset, error), error);
}
