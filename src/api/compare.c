#include "api/pair.h"
#include "api/views.h"
#include "explain/explanation.h"

static const char *const KIND_NAMES[] = {"a_to_b", "b_to_a", "pair", "match", "mismatch", "a_only", "b_only"};

// The columns of the result for one of the two trajectories.
typedef struct Party {
    I64s index;
    F64s lat, lon;
} Party;

typedef struct Compare {
    PairCall pair;
    Party a, b;
    Views views;
    Explanation explanation;

    ARRAY(const char *) kind, shared_words;
    F64s distance_m, similarity;
    StringList words;
} Compare;

static Status add_point(Party *party, const TrackSet *set, uint32_t track, uint32_t point, Error *error) {
    const bool is_missing = point == NO_POINT;
    const uint32_t place =
        is_missing ? 0 : set->point_place.items[set->tracks.items[track].first_point + point];
    TRY(ARRAY_PUSH(party->index, is_missing ? -1 : (int64_t)point, error));
    TRY(ARRAY_PUSH(party->lat, is_missing ? NAN : set->places.lat.items[place], error));
    return ARRAY_PUSH(party->lon, is_missing ? NAN : set->places.lon.items[place], error);
}

static Status add_shared_words(Compare *compare, Link link, Error *error) {
    const Block *a = &compare->pair.blocks[0];
    const Block *b = &compare->pair.blocks[1];
    const bool may_share =
        !is_distance(compare->explanation.params.measure) && a->term_count > 0 && b->term_count > 0;
    TermRange of_a = may_share ? terms_at(a, a->slot_place[link.a]) : (TermRange){0};
    TermRange of_b = may_share ? terms_at(b, b->slot_place[link.b]) : (TermRange){0};
    for (size_t shared = 0; of_a.first < of_a.end && of_b.first < of_b.end;) {
        const uint32_t a_word = a->term_word[of_a.first];
        const uint32_t b_word = b->term_word[of_b.first];
        of_a.first += a_word <= b_word;
        of_b.first += b_word <= a_word;
        if (a_word != b_word)
            continue;
        const Text word = strings_at(&compare->pair.call.db->engine.image.vocabulary.words, a_word);
        TRY(bytes_append(&compare->words.bytes, " ", shared++ > 0, error));
        TRY(bytes_append(&compare->words.bytes, word.bytes, word.length, error));
    }
    return strings_end(&compare->words, error);
}

static Status add_link(Compare *compare, Link link, Error *error) {
    const bool has_both = link.a != NO_POINT && link.b != NO_POINT;
    const double metres = has_both ? metres_between(point_of(&compare->pair.blocks[0], link.a),
                                                    point_of(&compare->pair.blocks[1], link.b))
                                   : NAN;
    const bool is_sts = !is_distance(compare->explanation.params.measure);
    TRY(ARRAY_PUSH(compare->kind, KIND_NAMES[link.kind], error));
    const bool is_reversed = link.a != NO_POINT && compare->pair.facing == DIRECTION_OPPOSITE;
    const uint32_t stored_a = is_reversed ? compare->pair.blocks[0].point_count - 1 - link.a : link.a;
    TRY(add_point(&compare->a, compare->pair.sets[0], compare->pair.tracks[0], stored_a, error));
    TRY(add_point(&compare->b, compare->pair.sets[1], compare->pair.tracks[1], link.b, error));
    TRY(ARRAY_PUSH(compare->distance_m, metres, error));
    TRY(ARRAY_PUSH(compare->similarity, is_sts ? link.similarity : NAN, error));
    return add_shared_words(compare, link, error);
}

static double textual_share(const Explanation *explanation) {
    double share = 0;
    for (size_t i = 0; i < explanation->links.count; i++) {
        const Link link = explanation->links.items[i];
        share += link.textual / (link.kind == LINK_A_TO_B ? explanation->a : explanation->b)->point_count;
    }
    return share;
}

static int64_t longest_link(const F64s *distance_m) {
    size_t longest = 0;
    for (size_t i = 1; i < distance_m->count; i++)
        longest = distance_m->items[i] > distance_m->items[longest] ? i : longest;
    return (int64_t)longest;
}

static trajdb_comparison comparison_of(Compare *compare) {
    const Explanation *explanation = &compare->explanation;
    const Params params = explanation->params;
    const bool is_sts = !is_distance(params.measure);
    const double score = as_printed(explanation->score);
    const double textual = is_sts ? fmin(as_printed(textual_share(explanation)), score) : NAN;
    return (trajdb_comparison){.a = strings_at(&compare->pair.sets[0]->ids, compare->pair.tracks[0]).bytes,
                               .b = strings_at(&compare->pair.sets[1]->ids, compare->pair.tracks[1]).bytes,
                               .a_points = compare->pair.blocks[0].point_count,
                               .b_points = compare->pair.blocks[1].point_count,
                               .measure = params.measure->traits.name,
                               .score = score,
                               .spatial = is_sts ? as_printed(score - textual) : NAN,
                               .textual = textual,
                               .alpha = is_sts ? params.alpha : NAN,
                               .max_dist_m = is_sts ? params.max_dist_m : NAN,
                               .eps_m = measure_uses(params.measure, "eps") ? params.eps_m : NAN,
                               .deciding_link = !is_sts && takes_the_worst(params.measure->recurrence)
                                                    ? longest_link(&compare->distance_m)
                                                    : -1,
                               .link_count = explanation->links.count,
                               .kind = compare->kind.items,
                               .a_index = compare->a.index.items,
                               .b_index = compare->b.index.items,
                               .a_lat = compare->a.lat.items,
                               .a_lon = compare->a.lon.items,
                               .b_lat = compare->b.lat.items,
                               .b_lon = compare->b.lon.items,
                               .distance_m = compare->distance_m.items,
                               .similarity = compare->similarity.items,
                               .shared_words = compare->shared_words.items,
                               .trajectories = views_finish(&compare->views),
                               .direction = direction_name(compare->pair.facing)};
}

static Status explain(Compare *compare, Error *error) {
    QueryCall *call = &compare->pair.call;
    for (size_t side = 0; call->options.with_points && side < 2; side++)
        TRY(views_add(&compare->views, compare->pair.sets[side], compare->pair.tracks[side], error));
    if (call->params.direction == DIRECTION_EITHER)
        TRY(pair_score(&compare->pair, &(double){0}, error)); // which finds the direction to explain
    Explanation *explanation = &compare->explanation;
    const Measure *measure = call->params.measure;
    *explanation = (Explanation){.params = call->params,
                                 .a = &compare->pair.blocks[0],
                                 .b = &compare->pair.blocks[1],
                                 .pool = call->pool,
                                 .monitor = &call->db->monitor};
    TRY(!measure->traits.is_ordered ? explain_by_best_matches(explanation, error)
                                    : explain_by_alignment(explanation, USUAL_CHECKPOINTING, error));
    for (size_t i = 0; i < explanation->links.count; i++)
        TRY(add_link(compare, explanation->links.items[i], error));
    for (size_t i = 0; i < explanation->links.count; i++)
        TRY(ARRAY_PUSH(compare->shared_words, strings_at(&compare->words, i).bytes, error));
    return TRAJDB_OK;
}

static void party_free(Party *party) {
    ARRAY_FREE(party->index);
    ARRAY_FREE(party->lat);
    ARRAY_FREE(party->lon);
}

trajdb_status trajdb_compare(trajdb *db, const char *a, const char *b, const trajdb_query_options *options,
                             trajdb_comparison_callback callback, void *context, trajdb_error *error) {
    return trajdb_compare_outside(db, NULL, a, b, options, callback, context, error);
}

trajdb_status trajdb_compare_outside(trajdb *db, const trajdb_queries *outside, const char *a, const char *b,
                                     const trajdb_query_options *options, trajdb_comparison_callback callback,
                                     void *context, trajdb_error *error) {
    Compare compare = {0};
    Status status = pair_begin(&compare.pair, db, outside, a, b, options, error);
    if (status == TRAJDB_OK)
        status = explain(&compare, error);
    if (status == TRAJDB_OK) {
        const trajdb_comparison comparison = comparison_of(&compare);
        query_saw_score(&compare.pair.call, comparison.score);
        status = callback_status(callback(context, &comparison), error);
    }
    if (status == TRAJDB_OK)
        query_advise(&compare.pair.call);
    pair_end(&compare.pair);
    views_free(&compare.views);
    party_free(&compare.a);
    party_free(&compare.b);
    ARRAY_FREE(compare.explanation.links);
    ARRAY_FREE(compare.kind);
    ARRAY_FREE(compare.shared_words);
    ARRAY_FREE(compare.distance_m);
    ARRAY_FREE(compare.similarity);
    strings_free(&compare.words);
    return spell_error(&db->monitor, status, error);
}
