#include "api/query_side.h"

#include "questions/meet/usual_step.h"

static ImageUse use_for(const QueryCall *call, const TrackSet *outside) {
    return scores_by_a_measure(call->kind) && (!outside || outside->terms.word.count > 0) ? USE_WORDS
                                                                                          : USE_SUMMARIES;
}

// `set` and `attributes` are set, and the database has been refreshed.
static Status find_partners(QuerySide *side, QueryCall *call, Error *error) {
    const Attributes *stored = &call->db->engine.attributes;
    TRY(query_restrict(call, error));
    TRY(kin_add_conditions(&side->kin, &call->same, true, stored, side->attributes, error));
    return kin_add_conditions(&side->kin, &call->different, false, stored, side->attributes, error);
}

Status query_side_of_own_set(QuerySide *side, QueryCall *call, Error *error) {
    side->set = &side->outside.set;
    side->attributes = &side->outside.attributes.kept.columns;
    side->partners = PARTNERS_ALL;
    TRY(query_refresh(call, call->db, use_for(call, side->set), error));
    TRY(find_partners(side, call, error));
    return find_tracks(&side->set->ids, NULL, 0, &side->tracks, error);
}

static Status take_stored(QuerySide *side, QueryCall *call, Partners partners, Error *error) {
    side->set = &call->db->engine.image.set;
    side->attributes = &call->db->engine.attributes;
    side->partners = partners;
    TRY(query_refresh(call, call->db, use_for(call, NULL), error));
    return find_partners(side, call, error);
}

static Status ask_for_each_partner(QuerySide *side, const QueryCall *call, Error *error) {
    return ARRAY_APPEND(side->tracks, call->db->engine.corpus.partners, error);
}

Status query_side_of_queries(QuerySide *side, QueryCall *call, const trajdb_queries *queries, Error *error) {
    if (are_from_outside(queries)) {
        TRY(outside_read(&side->outside, call, queries, error));
        return query_side_of_own_set(side, call, error);
    }
    TRY(take_stored(side, call, PARTNERS_OTHERS, error));
    return queries->ids || queries->are_unfiltered
               ? find_tracks(&side->set->ids, queries->ids, queries->id_count, &side->tracks, error)
               : ask_for_each_partner(side, call, error);
}

// The other database's tracks are all queries, so all that pass are loaded. So is the sample from which meet
// takes the usual step, whatever the filter.
static Status read_other(QuerySide *side, QueryCall *call, trajdb *with, Error *error) {
    TRY(query_refresh(call, with, USE_SUMMARIES, error));
    TRY(query_find_passing(call, with, &side->tracks, error));
    if (call->kind == QUERY_MEET) {
        TRY(usual_step_pick(&with->engine.image.set, &call->tracks, error));
        TRY(query_load(call, with, &call->tracks, error));
    }
    return query_load(call, with, &side->tracks, error);
}

Status query_side_of_pairs(QuerySide *side, QueryCall *call, trajdb *with, Error *error) {
    if (!with || with == call->db) {
        TRY(take_stored(side, call, with ? PARTNERS_ALL : PARTNERS_LATER, error));
        call->with_state = with ? with->engine.image.state : 0;
        return ask_for_each_partner(side, call, error);
    }
    const Status status = read_other(side, call, with, error);
    engine_let_go(&with->engine);
    TRY(status);
    side->set = &with->engine.image.set;
    side->attributes = &with->engine.attributes;
    side->partners = PARTNERS_ALL;
    call->with_state = with->engine.image.state;
    TRY(query_refresh(call, call->db, use_for(call, side->set), error));
    return find_partners(side, call, error);
}

Pairing query_side_pairing(QuerySide *side, const QueryCall *call) {
    const Engine *engine = &call->db->engine;
    return (Pairing){side->set,
                     &side->tracks,
                     &engine->image.set,
                     &engine->corpus.partners,
                     engine->corpus.partner_points,
                     side->partners};
}

void query_side_free(QuerySide *side) {
    ARRAY_FREE(side->tracks);
    outside_free(&side->outside);
    kin_free(&side->kin);
}
