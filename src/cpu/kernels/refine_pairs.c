// The float64 kernel for a model that is pair by pair. A query is taken a strip at a time, with a member's
// points streamed past it.
#include "cpu/kernels/refine.h"

enum { VISITS = 64 }; // fetched at once
enum { POINTS_PER_POLL = 4096 };

typedef struct Strip {
    const uint32_t *place; // NULL before the first
    size_t slots, points;
    double x[STRIP_SLOTS], y[STRIP_SLOTS], z[STRIP_SLOTS];
    double dot[STRIP_SLOTS], best[STRIP_SLOTS];
    Posting *postings;
    uint32_t *last_posting;
} Strip;

// With `on` false, undoes it.
static void index_words(Strip *strip, const Refining *refining, bool on) {
    const Block *queries = refining->queries;
    uint32_t count = 0;
    for (size_t slot = 0; on && refining->with_words && slot < strip->points; slot++)
        prefetch_terms(queries, terms_at(queries, strip->place[slot]));
    for (uint32_t slot = 0; refining->with_words && slot < strip->points; slot++) {
        const TermRange terms = terms_at(queries, strip->place[slot]);
        for (size_t term = terms.first; term < terms.end; term++) {
            uint32_t *last = &strip->last_posting[queries->term_word[term]];
            if (on)
                strip->postings[count++] = (Posting){*last, slot, queries->term_weight[term]};
            *last = count;
        }
    }
}

// Pairs come in runs with the same query, so the strip is often the one already loaded.
static void load_strip(Strip *strip, const Refining *refining, size_t query, size_t start) {
    const Block *queries = refining->queries;
    const uint32_t *place = queries->slot_place + queries->stat.first_slot[query] + start;
    if (place != strip->place) {
        index_words(strip, refining, false);
        strip->place = place;
        strip->points = MIN(queries->stat.length[query] - start, STRIP_SLOTS);
        strip->slots = round_up(strip->points, DOUBLES);
        for (size_t i = 0; i < strip->slots; i++) {
            strip->x[i] = queries->x[place[i]];
            strip->y[i] = queries->y[place[i]];
            strip->z[i] = queries->z[place[i]];
            strip->dot[i] = 0;
        }
        index_words(strip, refining, true);
    }
    for (size_t i = 0; i < strip->slots; i++)
        strip->best[i] = 0;
}

// A member's point, as the strip needs it.
typedef struct Encounter {
    Vector3 position;
    TermRange terms;
} Encounter;

// Places lie all over memory. Each loop here is one step of the way to their terms, so that its reads
// overlap.
static void fetch_visits(Encounter *visits, const Refining *refining, const uint32_t *places, size_t count) {
    const Block *block = refining->block;
    for (size_t j = 0; j < count; j++)
        visits[j] = (Encounter){{block->x[places[j]], block->y[places[j]], block->z[places[j]]}, {0}};
    if (!refining->with_words)
        return;
    for (size_t j = 0; j < count; j++)
        visits[j].terms = terms_at(block, places[j]);
    for (size_t j = 0; j < count; j++)
        prefetch_terms(block, visits[j].terms);
}

static void add_products(Strip *strip, const Block *block, const Encounter *visit) {
    for (size_t term = visit->terms.first; term < visit->terms.end; term++) {
        for (uint32_t next = strip->last_posting[block->term_word[term]]; next != 0;) {
            const Posting *posting = &strip->postings[next - 1];
            strip->dot[posting->slot] += posting->weight * block->term_weight[term];
            next = posting->previous;
        }
    }
}

// Tells whether any similarity could be above `to_beat`, without taking a root. An arc is never shorter than
// its chord, and the margin is far more than all roundings.
static inline bool could_beat(const StsExact *model, Doubles squares, Doubles dot, Doubles to_beat) {
    const Doubles lead = model->text_weight * dot + 1e-12 - to_beat;
    const Doubles most_loss = doubles_max(lead + model->alpha, (Doubles){0});
    const double loss_per_chord = model->alpha * model->loss_per_radian;
    return any_double_exceeds(
        doubles_max(lead, most_loss * most_loss - squares * (loss_per_chord * loss_per_chord)), 0);
}

// Raises the strip's best by one point, and returns that point's best, which is at least `known`. With
// `is_choosy`, it passes over the similarities that could raise neither.
SPECIALISED double meet(Strip *strip, const StsModel *model, const Block *block, const Encounter *visit,
                        double known, bool is_choosy) {
    add_products(strip, block, visit);
    const Vector3 there = visit->position;
    Doubles best = doubles_of(known);
    for (size_t v = 0; v < strip->slots / DOUBLES; v++) {
        const RealPoint here = {((Doubles *)strip->x)[v], ((Doubles *)strip->y)[v], ((Doubles *)strip->z)[v]};
        const Doubles dot = ((Doubles *)strip->dot)[v];
        ((Doubles *)strip->dot)[v] = (Doubles){0};
        if (is_choosy && !could_beat(&model->exact, exact_chord_squared(here, there), dot,
                                     doubles_min(((Doubles *)strip->best)[v], doubles_of(known))))
            continue;
        const Doubles similarity = exact_similarity(&model->exact, here, there, dot);
        ((Doubles *)strip->best)[v] = doubles_max(((Doubles *)strip->best)[v], similarity);
        best = doubles_max(best, similarity);
    }
    double largest = best[0];
    for (size_t i = 1; i < DOUBLES; i++)
        largest = MAX(largest, best[i]);
    return largest;
}

// Other threads may be raising it too.
static void raise_best(double *best, double similarity) { // NOLINT(readability-non-const-parameter)
    double seen = 0;
    __atomic_load(best, &seen, __ATOMIC_RELAXED);
    while (seen < similarity &&
           !__atomic_compare_exchange(best, &seen, &similarity, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

// A part has every so many strips of the query.
static void refine_part(const Refining *refining, size_t number, size_t part, Strip *strip, unsigned worker) {
    const Pair pair = refining->pairs[number];
    const bool is_shared = refining->parts > 1;
    double *member_best = refining->scratch + refining->scratch_doubles * (is_shared ? number : worker);
    const StsModel copy = refining->model; // which stores to the strip cannot alias
    const StsModel *model = &copy;
    const Block *block = refining->block;
    const uint32_t query_points = refining->queries->stat.length[pair.query];
    const uint32_t member_points = block->stat.length[pair.member];
    const uint32_t *member_place = block->slot_place + block->stat.first_slot[pair.member];
    if (!is_shared)
        memset(member_best, 0, member_points * sizeof *member_best);

    for (size_t start = part * STRIP_SLOTS; start < query_points; start += refining->parts * STRIP_SLOTS) {
        if (start > 0 && pool_is_stopping(refining->pool, worker))
            return;
        load_strip(strip, refining, pair.query, start);
        Encounter visits[VISITS];
        for (size_t j = 0; j < member_points; j++) {
            if (j % POINTS_PER_POLL == POINTS_PER_POLL - 1 && pool_is_stopping(refining->pool, worker))
                return;
            if (j % VISITS == 0)
                fetch_visits(visits, refining, member_place + j, MIN(member_points - j, VISITS));
            double known = 0;
            __atomic_load(&member_best[j], &known, __ATOMIC_RELAXED);
            const double best = start > 0 ? meet(strip, model, block, &visits[j % VISITS], known, true)
                                          : meet(strip, model, block, &visits[j % VISITS], known, false);
            if (is_shared)
                raise_best(&member_best[j], best);
            else
                member_best[j] = best;
        }
        add_to_sum(&refining->sums[number].query,
                   sum_similarities(refining->queries, pair.query, start, strip->points, strip->best));
    }
    if (!is_shared)
        refining->sums[number].member = sum_similarities(block, pair.member, 0, member_points, member_best);
}

void VARIANT(refine_by_pairs)(void *context, size_t first, size_t end, unsigned worker) {
    const Refining *refining = context;
    Strip strip __attribute__((aligned(64))) = {0};
    strip.postings = refining->postings + refining->posting_count * worker;
    strip.last_posting = refining->last_posting + (size_t)refining->block->word_count * worker;
    for (size_t i = first; i < end; i++)
        refine_part(refining, i / refining->parts, i % refining->parts, &strip, worker);
    index_words(&strip, refining, false);
}
