#include "api/grouping.h"

Status grouping_describe(Grouping *grouping, uint32_t track, Subject *subject, Error *error) {
    Subjects *subjects = &grouping->subjects;
    subjects_clear(subjects);
    TRY(subjects_add_query(subjects, &grouping->call, &grouping->side, track, error));
    *subject = (Subject){strings_at(&grouping->side.set->ids, track).bytes, subjects->shown.items,
                         views_finish(&subjects->views)};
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
    subjects_free(&grouping->subjects);
    return spell_error(&call->db->monitor, status, error);
}
