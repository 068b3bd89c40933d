// trajdb_outliers.
#include <inttypes.h>

#include "api/grouping.h"

enum { DEFAULT_NEIGHBOURS = 10 };

typedef struct OutlierCall {
    Grouping grouping;
    trajdb_outlier_callback callback;
    void *context;
    uint64_t neighbours;
    ARRAY(Match) isolation; // each track, with the merit of its last neighbour or else minus infinity
    size_t lacking_neighbours;
} OutlierCall;

static Status take_neighbours(void *context, uint32_t track, Match *matches, size_t count, Error *error) {
    OutlierCall *own = context;
    own->lacking_neighbours += count < own->neighbours;
    const double merit = count == own->neighbours ? matches[count - 1].merit : -INFINITY;
    return ARRAY_PUSH(own->isolation, ((Match){merit, track, DIRECTION_SAME}), error);
}

static int compare_worst_first(const void *left, const void *right) {
    const Match *a = left;
    const Match *b = right;
    return a->merit != b->merit ? (a->merit > b->merit) - (a->merit < b->merit)
                                : (a->track > b->track) - (a->track < b->track);
}

static Status deliver(OutlierCall *own, size_t rank, Match isolation, Error *error) {
    QueryCall *call = &own->grouping.call;
    const double score = isfinite(isolation.merit) ? merit_of(call->params.measure, isolation.merit) : NAN;
    query_saw_score(call, score);
    Subject subject;
    TRY(grouping_describe(&own->grouping, isolation.track, &subject, error));
    const trajdb_outlier outlier = {rank, subject.id, score, subject.attributes, subject.trajectory};
    return grouping_called_back(&own->grouping, own->callback(own->context, &outlier), error);
}

static Status run(OutlierCall *own, Error *error) {
    QueryCall *call = &own->grouping.call;
    TRY(grouping_take_all(&own->grouping, error));
    const size_t count = own->grouping.side.tracks.count;
    const uint64_t wanted = call->options.neighbours > 0 ? call->options.neighbours : DEFAULT_NEIGHBOURS;
    own->neighbours = MIN(wanted, MAX(count, 2) - 1);
    if (count > 1 && own->neighbours < wanted)
        monitor_note(&call->db->monitor,
                     "using ⟦neighbours=%" PRIu64 "⟧, since there are only %zu trajectories", own->neighbours,
                     count);
    const NeighbourRequest request = {.k = own->neighbours, .sink = take_neighbours, .context = own};
    TRY(neighbours_find(call, &own->grouping.side, request, error));
    if (count > 1 && own->lacking_neighbours > 0)
        monitor_note(&call->db->monitor,
                     "%zu of the %zu trajectories have too few neighbours, and come first with no score; try "
                     "a smaller ⟦neighbours⟧",
                     own->lacking_neighbours, count);
    if (own->isolation.count > 1)
        qsort(own->isolation.items, own->isolation.count, sizeof *own->isolation.items, compare_worst_first);
    for (size_t i = 0; i < own->isolation.count && (call->options.k == 0 || i < call->options.k); i++)
        TRY(deliver(own, i + 1, own->isolation.items[i], error));
    return TRAJDB_OK;
}

trajdb_status trajdb_outliers(trajdb *db, const trajdb_query_options *options,
                              trajdb_outlier_callback callback, void *context, trajdb_query_stats *stats,
                              trajdb_error *error) {
    TRY(sized_check_output(stats, "trajdb_query_stats", error));
    OutlierCall own = {.callback = callback, .context = context};
    Status status = query_begin(&own.grouping.call, db, options, QUERY_OUTLIERS, error);
    if (status == TRAJDB_OK)
        status = run(&own, error);
    ARRAY_FREE(own.isolation);
    return grouping_end(&own.grouping, status, stats, error);
}
