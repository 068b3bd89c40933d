#include "api/labelling.h"

Status labelling_open(Labelling *labelling, Error *error) {
    const QueryCall *call = &labelling->grouping.call;
    Engine *engine = &call->db->engine;
    const char *name = call->label.items[0].text;
    labelling->ballot.labels = attributes_find(&engine->attributes, name);
    const U32s *passing = &engine->corpus.partners;
    for (size_t i = 0; i < passing->count; i++)
        if (labelling_class(labelling, passing->items[i]) != NO_NUMBER)
            TRY(ARRAY_PUSH(labelling->labelled, passing->items[i], error));
    if (labelling->labelled.count == 0)
        return FAIL(error, TRAJDB_BAD_INPUT, "no trajectory%s has a value of '%s' to learn from",
                    filter_is_set(&call->filter) ? " that passes the filter" : "", name);
    TRY(ballot_open(&labelling->ballot, error));
    return engine_restrict(engine, &labelling->labelled, error);
}

trajdb_status labelling_end(Labelling *labelling, Status status, trajdb_query_stats *stats, Error *error) {
    ARRAY_FREE(labelling->labelled);
    ballot_free(&labelling->ballot);
    return grouping_end(&labelling->grouping, status, stats, error);
}
