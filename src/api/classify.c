// trajdb_classify.
#include "api/labelling.h"

typedef struct ClassifyCall {
    Labelling labelling;
    trajdb_guess_callback callback;
    void *context;
} ClassifyCall;

static Status deliver(void *context, uint32_t query, Match *matches, size_t count, Error *error) {
    ClassifyCall *own = context;
    Grouping *grouping = &own->labelling.grouping;
    Ballot *ballot = &own->labelling.ballot;
    const Measure *measure = grouping->call.params.measure;
    const Verdict verdict = ballot_vote(ballot, measure, matches, count);
    if (count > 0)
        query_saw_score(&grouping->call, merit_of(measure, matches[0].merit));
    Subject subject;
    TRY(grouping_describe(grouping, query, &subject, error));
    const trajdb_guess guess = {subject.id,
                                verdict.voter == NO_NUMBER ? (trajdb_datum){0}
                                                           : attribute_at(ballot->labels, verdict.voter),
                                verdict.confidence, subject.attributes, subject.trajectory};
    return grouping_called_back(grouping, own->callback(own->context, &guess), error);
}

static void keep_unlabelled(Labelling *labelling) {
    const QueryCall *call = &labelling->grouping.call;
    U32s *tracks = &labelling->grouping.side.tracks;
    size_t kept = 0;
    for (size_t i = 0; i < tracks->count; i++)
        if (labelling_class(labelling, tracks->items[i]) == NO_NUMBER)
            tracks->items[kept++] = tracks->items[i];
    tracks->count = kept;
    if (kept == 0)
        monitor_note(&call->db->monitor,
                     "every trajectory has a value of '%s' already; give a query, or try ⟦evaluate⟧",
                     call->label.items[0].text);
}

static Status run(ClassifyCall *own, const trajdb_queries *given, Error *error) {
    QueryCall *call = &own->labelling.grouping.call;
    QuerySide *side = &own->labelling.grouping.side;
    trajdb_queries queries = {0};
    TRY(sized_read(&queries, sizeof queries, given, error));
    TRY(query_side_of_queries(side, call, &queries, error));
    TRY(labelling_open(&own->labelling, error));
    if (are_from_outside(&queries))
        TRY(outside_open_packer(&side->outside, call, error));
    else if (!queries.ids)
        keep_unlabelled(&own->labelling);
    const NeighbourRequest request = {.k = labelling_k(&own->labelling), .sink = deliver, .context = own};
    return neighbours_find(call, side, request, error);
}

trajdb_status trajdb_classify(trajdb *db, const trajdb_queries *queries, const trajdb_query_options *options,
                              trajdb_guess_callback callback, void *context, trajdb_query_stats *stats,
                              trajdb_error *error) {
    TRY(sized_check_output(stats, "trajdb_query_stats", error));
    ClassifyCall own = {.callback = callback, .context = context};
    Status status = query_begin(&own.labelling.grouping.call, db, options, QUERY_CLASSIFY, error);
    if (status == TRAJDB_OK)
        status = run(&own, queries, error);
    return labelling_end(&own.labelling, status, stats, error);
}
