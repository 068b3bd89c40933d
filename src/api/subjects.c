#include "api/subjects.h"

void subjects_clear(Subjects *subjects) {
    subjects->shown.count = 0;
    views_clear(&subjects->views);
}

static Status add(Subjects *subjects, const QueryCall *call, const TrackSet *set,
                  const Attributes *attributes, uint32_t track, Error *error) {
    const size_t first = subjects->shown.count;
    if (call->shown.count > 0) {
        TRY(ARRAY_RESIZE(subjects->shown, first + call->shown.count, error));
        attributes_of_row(attributes, &call->shown, track, subjects->shown.items + first);
    }
    return call->options.with_points ? views_add(&subjects->views, set, track, error) : TRAJDB_OK;
}

Status subjects_add_stored(Subjects *subjects, const QueryCall *call, uint32_t track, Error *error) {
    const Engine *engine = &call->db->engine;
    return add(subjects, call, &engine->image.set, &engine->attributes, track, error);
}

Status subjects_add_query(Subjects *subjects, const QueryCall *call, const QuerySide *side, uint32_t query,
                          Error *error) {
    return add(subjects, call, side->set, side->attributes, query, error);
}

void subjects_free(Subjects *subjects) {
    ARRAY_FREE(subjects->shown);
    views_free(&subjects->views);
}
