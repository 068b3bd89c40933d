#include "explain/explanation.h"
#include "query/scalar_real.h"

#include "query/distance_exact.h"
#include "query/sts_exact.h"

typedef struct BestMatch {
    double merit, remoteness;
    double least_remoteness; // of any point met so far
} BestMatch;

typedef struct Matching {
    Explanation *explanation;
    StsModel model;  // for hausdorff, zeroed
    BestMatch *best; // of each link
    double *weights; // of each word, at the point of a in hand
} Matching;

// With `on` false, undoes it.
static void spread_weights(Matching *matching, uint32_t point, bool on) {
    const Block *a = matching->explanation->a;
    const TermRange terms = matching->model.with_words ? terms_at(a, a->slot_place[point]) : (TermRange){0};
    for (size_t term = terms.first; term < terms.end; term++)
        matching->weights[a->term_word[term]] = on ? a->term_weight[term] : 0;
}

static double dot_with(const Matching *matching, uint32_t point) {
    const Block *b = matching->explanation->b;
    const TermRange terms = matching->model.with_words ? terms_at(b, b->slot_place[point]) : (TermRange){0};
    double dot = 0;
    for (size_t term = terms.first; term < terms.end; term++)
        dot += matching->weights[b->term_word[term]] * b->term_weight[term];
    return dot;
}

static void offer(BestMatch *best, Link *kept, Link link, double merit, double remoteness) {
    best->least_remoteness = MIN(best->least_remoteness, remoteness);
    if (merit < best->merit || (merit == best->merit && remoteness >= best->remoteness))
        return;
    best->merit = merit;
    best->remoteness = remoteness;
    *kept = link;
}

static void meet_all(Matching *matching, uint32_t i) {
    const Explanation *explanation = matching->explanation;
    const StsExact *model = &matching->model.exact;
    const Vector3 unit = point_of(explanation->a, i);
    const RealPoint here = {unit.x, unit.y, unit.z};
    for (uint32_t j = 0; j < explanation->b->point_count; j++) {
        const size_t other = (size_t)explanation->a->point_count + j;
        const Vector3 there = point_of(explanation->b, j);
        const double remoteness =
            point_cost(NULL, MEASURE_HAUSDORFF, here, (RealPoint){there.x, there.y, there.z});
        const double dot = dot_with(matching, j);
        // With no word in common, only a nearer point can do better.
        if (dot == 0 && remoteness >= matching->best[i].least_remoteness &&
            remoteness >= matching->best[other].least_remoteness)
            continue;
        const double merit =
            explanation->params.measure == MEASURE_STS ? exact_similarity(model, here, there, dot) : 0;
        const double textual = model->text_weight * dot;
        offer(&matching->best[i], &explanation->links.items[i],
              (Link){LINK_A_TO_B, i, j, merit - textual, textual}, merit, remoteness);
        offer(&matching->best[other], &explanation->links.items[other],
              (Link){LINK_B_TO_A, i, j, merit - textual, textual}, merit, remoteness);
    }
}

static double half_score(const BestMatch *best, uint32_t points) {
    uint64_t sum = 0;
    for (size_t i = 0; i < points; i++)
        sum += exact_fixed(best[i].merit, exact_unit(points));
    return sts_half(sum, points);
}

static Status match_points(Matching *matching, Error *error) {
    Explanation *explanation = matching->explanation;
    const uint32_t a_points = explanation->a->point_count;
    const uint32_t b_points = explanation->b->point_count;
    const size_t count = (size_t)a_points + b_points;
    TRY(ARRAY_RESIZE(explanation->links, count, error));
    TRY(ALLOCATE(matching->best, count, error));
    TRY(ALLOCATE(matching->weights, explanation->a->word_count, error));
    for (size_t i = 0; i < count; i++)
        matching->best[i] = (BestMatch){-1, INFINITY, INFINITY};
    for (uint32_t i = 0; i < a_points; i++) {
        spread_weights(matching, i, true);
        meet_all(matching, i);
        spread_weights(matching, i, false);
        TRY(report_row(explanation, b_points, i, a_points, error));
    }
    double farthest = 0;
    for (size_t i = 0; i < count; i++)
        farthest = MAX(farthest, matching->best[i].remoteness);
    explanation->score =
        explanation->params.measure == MEASURE_STS
            ? half_score(matching->best, a_points) + half_score(matching->best + a_points, b_points)
            : distance_score(MEASURE_HAUSDORFF, farthest, a_points, b_points);
    return TRAJDB_OK;
}

Status explain_by_best_matches(Explanation *explanation, Error *error) {
    Matching matching = {.explanation = explanation};
    if (explanation->params.measure == MEASURE_STS)
        matching.model = sts_model(explanation->params, explanation->a, explanation->b);
    const Status status = match_points(&matching, error);
    free(matching.best);
    free(matching.weights);
    return status;
}
