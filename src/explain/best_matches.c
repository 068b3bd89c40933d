#include "explain/explanation.h"
#include "query/arithmetic/scalar_real.h"

#include "query/arithmetic/distance_exact.h"
#include "query/arithmetic/sts_exact.h"

// The pairs of points in one task, roughly.
enum { TASK_PAIRS = 1 << 20 };

typedef struct BestMatch {
    uint32_t point;
    double remoteness, similarity, textual;
} BestMatch;

// From each point of one trajectory to the other.
typedef struct Matching {
    const Block *own, *other;
    StsModel model; // for hausdorff, zeroed
    bool with_words;
    BestMatch *best; // of each own point
    double *weights; // for each worker, of each word at its point in hand
} Matching;

static BestMatch match_by_place(const Matching *matching, RealPoint here, uint32_t point) {
    const Vector3 there = point_of(matching->other, point);
    return (BestMatch){
        point, point_cost(NULL, RECURRENCE_NEAREST, here, (RealPoint){there.x, there.y, there.z}), 0, 0};
}

static bool is_better(BestMatch a, BestMatch b) {
    if (a.similarity != b.similarity)
        return a.similarity > b.similarity;
    return a.remoteness < b.remoteness || (a.remoteness == b.remoteness && a.point < b.point);
}

// A good `guess` lets it pass over most runs.
static BestMatch find_nearest(const Matching *matching, RealPoint here, uint32_t guess) {
    const Block *other = matching->other;
    BestMatch nearest = match_by_place(matching, here, guess);
    double chord = sqrt(nearest.remoteness) + 1e-12; // at least
    for (uint32_t run = 0; run < runs_for(other->point_count); run++) {
        const double reach = chord + other->runs.radius[run];
        if (exact_chord_squared(here, place_at(other, other->runs.centre[run])) > reach * reach)
            continue;
        for (uint32_t j = run * RUN_POINTS; j < MIN((run + 1) * RUN_POINTS, other->point_count); j++) {
            const BestMatch match = match_by_place(matching, here, j);
            nearest = is_better(match, nearest) ? match : nearest;
        }
        chord = sqrt(nearest.remoteness) + 1e-12;
    }
    return nearest;
}

// Only shared words can beat the nearest point.
static BestMatch find_most_similar(const Matching *matching, RealPoint here, const double *weights,
                                   BestMatch nearest) {
    const Block *other = matching->other;
    BestMatch best = nearest;
    for (uint32_t j = 0; j < other->point_count; j++) {
        const TermRange terms = terms_at(other, other->slot_place[j]);
        double dot = 0;
        for (size_t term = terms.first; term < terms.end; term++)
            dot += weights[other->term_word[term]] * other->term_weight[term];
        const double textual = matching->model.exact.text_weight * dot;
        if (dot == 0 || nearest.similarity + textual + 1e-12 < best.similarity)
            continue;
        BestMatch match = match_by_place(matching, here, j);
        match.similarity = exact_similarity(&matching->model.exact, here, point_of(other, j), dot);
        match.textual = textual;
        best = is_better(match, best) ? match : best;
    }
    return best;
}

static void match_points(void *context, size_t first, size_t end, unsigned worker) {
    const Matching *matching = context;
    const Block *own = matching->own;
    double *weights = matching->weights + (size_t)own->word_count * worker;
    BestMatch nearest = {0};
    for (size_t i = first; i < end; i++) {
        const Vector3 unit = point_of(own, (uint32_t)i);
        const RealPoint here = {unit.x, unit.y, unit.z};
        nearest = find_nearest(matching, here, nearest.point);
        nearest.similarity =
            exact_similarity(&matching->model.exact, here, point_of(matching->other, nearest.point), 0);
        const TermRange terms = matching->with_words ? terms_at(own, own->slot_place[i]) : (TermRange){0};
        for (size_t term = terms.first; term < terms.end; term++)
            weights[own->term_word[term]] = own->term_weight[term];
        matching->best[i] =
            terms.first < terms.end ? find_most_similar(matching, here, weights, nearest) : nearest;
        for (size_t term = terms.first; term < terms.end; term++)
            weights[own->term_word[term]] = 0;
    }
}

static Status add_side(Explanation *explanation, Matching *matching, LinkKind kind, Error *error) {
    const bool from_a = kind == LINK_A_TO_B;
    matching->own = from_a ? explanation->a : explanation->b;
    matching->other = from_a ? explanation->b : explanation->a;
    const uint32_t points = matching->own->point_count;
    TRY(monitor_progress(explanation->monitor, "comparing", !from_a, 2, error));
    TRY(pool_run(explanation->pool, points, TASK_PAIRS / matching->other->point_count + 1, match_points,
                 matching, error));
    uint64_t sum = 0;
    double farthest = 0;
    for (uint32_t i = 0; i < points; i++) {
        const BestMatch best = matching->best[i];
        const Link link = {kind, from_a ? i : best.point, from_a ? best.point : i, best.similarity,
                           best.textual};
        TRY(ARRAY_PUSH(explanation->links, link, error));
        sum += exact_fixed(best.similarity, exact_unit(points));
        farthest = MAX(farthest, best.remoteness);
    }
    explanation->score = !is_distance(explanation->params.measure)
                             ? explanation->score + sts_half(sum, points)
                             : fmax(explanation->score, distance_score(explanation->params.measure, farthest,
                                                                       points, matching->other->point_count));
    return TRAJDB_OK;
}

static Status add_both_sides(Explanation *explanation, Matching *matching, Error *error) {
    TRY(ALLOCATE(matching->best, MAX(explanation->a->point_count, explanation->b->point_count), error));
    TRY(ALLOCATE(matching->weights, (size_t)explanation->a->word_count * pool_threads(explanation->pool),
                 error));
    TRY(add_side(explanation, matching, LINK_A_TO_B, error));
    return add_side(explanation, matching, LINK_B_TO_A, error);
}

Status explain_by_best_matches(Explanation *explanation, Error *error) {
    Matching matching = {0};
    if (!is_distance(explanation->params.measure)) {
        matching.model = sts_model(explanation->params, explanation->a, explanation->b);
        matching.with_words =
            explanation->params.alpha < 1 && explanation->a->term_count > 0 && explanation->b->term_count > 0;
    }
    const Status status = add_both_sides(explanation, &matching, error);
    free(matching.best);
    free(matching.weights);
    return status;
}
