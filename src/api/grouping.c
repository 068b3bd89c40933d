#include "api/grouping.h"

Status grouping_describe(Grouping *grouping, uint32_t track, Subject *subject, Error *error) {
    const QueryCall *call = &grouping->call;
    TRY(ARRAY_RESIZE(grouping->shown, call->shown.count, error));
    query_side_show(&grouping->side, call, track, grouping->shown.items);
    views_clear(&grouping->views);
    if (call->options.with_points)
        TRY(views_add(&grouping->views, grouping->side.set, track, error));
    *subject = (Subject){strings_at(&grouping->side.set->ids, track).bytes, grouping->shown.items,
                         views_finish(&grouping->views)};
    grouping->callback_start_ms = clock_ms();
    return TRAJDB_OK;
}

Status grouping_called_back(Grouping *grouping, int returned, Error *error) {
    return query_called_back(&grouping->call, grouping->callback_start_ms, returned, error);
}

trajdb_status grouping_end(Grouping *grouping, Status status, trajdb_query_stats *stats, Error *error) {
    QueryCall *call = &grouping->call;
    if (status == TRAJDB_OK)
        query_report(call, call->point_pairs, stats);
    query_end(call);
    query_side_free(&grouping->side);
    ARRAY_FREE(grouping->shown);
    views_free(&grouping->views);
    return spell_error(&call->db->monitor, status, error);
}
