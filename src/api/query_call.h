// What every kind of query does before and after its own work: options, loading, the device and the times.
#pragma once

#include "api/filter.h"
#include "query/strategy/device_choice.h"

typedef enum QueryKind {
    QUERY_TOPK,
    QUERY_JOIN,
    QUERY_OTHER,
    QUERY_PASSES,
    QUERY_MEET,
    QUERY_SEARCH,
    QUERY_CLUSTER,
    QUERY_OUTLIERS,
    QUERY_CLASSIFY,
    QUERY_EVALUATE
} QueryKind;

// The three questions have no measure.
static inline bool scores_by_a_measure(QueryKind kind) {
    return kind != QUERY_PASSES && kind != QUERY_MEET && kind != QUERY_SEARCH;
}

typedef struct QueryCall {
    trajdb *db;
    trajdb_query_options options;
    QueryKind kind;
    trajdb_filter filter;
    U32s passing_by_id; // in the database that was refreshed last, if the filter needs ids
    AttributeNames same, different, shown, label;
    Params params; // with a NULL measure for a question
    Method method;
    Demand demand; // the caller fills it in
    U32s tracks;   // for the caller's use
    Pool *pool;
    Device *device;
    WorkReport report;
    StoreState with_state;
    uint64_t front_matches;
    uint64_t point_pairs; // of the searches by neighbours_find so far

    bool gave_the_worst_score;
    uint64_t results, results_of_first_attempt;

    double start_ms;
    double load_ms;
    double callback_ms; // the caller adds to it
} QueryCall;

// Checks the options. Follow with query_end, after a failure too.
Status query_begin(QueryCall *call, trajdb *db, const trajdb_query_options *options, QueryKind kind,
                   Error *error);

static inline bool query_has_threshold(const QueryCall *call) {
    return call->options.threshold != TRAJDB_AUTO || call->options.threshold_text;
}

enum { DEFAULT_K = 10 };

// The most results that a query may have. UINT64_MAX stands for no limit at all.
static inline uint64_t query_k(const QueryCall *call) {
    return call->options.k > 0         ? MIN(call->options.k, UINT64_MAX - 1)
           : query_has_threshold(call) ? UINT64_MAX
                                       : DEFAULT_K;
}

// Brings a handle's engine up to date, with the attributes that the call needs. For the call's own handle, it
// also completes the parameters. USE_WORDS is for a search whose queries may have words, whether or not they
// count.
Status query_refresh(QueryCall *call, trajdb *db, ImageUse use, Error *error);

// Loads the points of some of a handle's tracks, or of all if `tracks` is NULL.
Status query_load(QueryCall *call, trajdb *db, const U32s *tracks, Error *error);

// Drops from the ascending `tracks` those that fail the call's filter, and loads the points that this takes.
Status query_filter(QueryCall *call, trajdb *db, U32s *tracks, Error *error);

// Lists in ascending order the tracks of a handle that pass that filter.
Status query_find_passing(QueryCall *call, trajdb *db, U32s *tracks, Error *error);

// Makes those tracks of the call's own handle the partners.
Status query_restrict(QueryCall *call, Error *error);

// The max_dist of the options, or else the default. With `counts`, it warns of a default that is in doubt.
double query_max_dist_m(const QueryCall *call, bool counts);

// Turns what a callback has returned into a status, and books the time since `start_ms` to the callbacks.
Status query_called_back(QueryCall *call, double start_ms, int returned, Error *error);

// Counts a result, and tells whether the first attempt has already delivered it.
static inline bool query_repeats_result(QueryCall *call) {
    return call->results++ < call->results_of_first_attempt;
}

// For each score that is delivered, as printed.
static inline void query_saw_score(QueryCall *call, double score) {
    const Measure *measure = call->params.measure;
    call->gave_the_worst_score |= merit_of(measure, score) == worst_merit(measure);
}

// Gives a note if some of those scores were the worst that there is.
void query_advise(const QueryCall *call);

// Fills the statistics of a job with so many pairs of points, and calls query_advise. For a question, set
// the handle's `strategy` first.
void query_report(const QueryCall *call, uint64_t point_pairs, trajdb_query_stats *stats);

void query_end(QueryCall *call);
