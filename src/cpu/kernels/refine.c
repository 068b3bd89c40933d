// The float64 kernel. A query is taken a strip at a time, with a member's points streamed past it.
#include "base/array.h"
#include "cpu/kernels/tasks.h"

typedef Doubles Real;
#define REAL_FUNCTION static inline
#define real_sqrt doubles_sqrt
#define real_max doubles_max
#include "query/sts_exact.h"

// A "merit" is a similarity or, unless the model is pair by pair, the negative of a squared chord. Both are
// above this.
#define WORST_MERIT (-8.0)

typedef struct Strip {
    const uint32_t *place;
    size_t slots, points;
    double x[STRIP_SLOTS], y[STRIP_SLOTS], z[STRIP_SLOTS];
    double dot[STRIP_SLOTS], best[STRIP_SLOTS];
    Posting *postings;
    uint32_t *last_posting;
} Strip;

static void load_strip(Strip *strip, const Block *queries, size_t query, size_t start) {
    strip->place = queries->slot_place + queries->stat.first_slot[query] + start;
    strip->points = MIN(queries->stat.point_count[query] - start, STRIP_SLOTS);
    strip->slots = round_up(strip->points, DOUBLES);
    for (size_t i = 0; i < strip->slots; i++) {
        strip->x[i] = queries->x[strip->place[i]];
        strip->y[i] = queries->y[strip->place[i]];
        strip->z[i] = queries->z[strip->place[i]];
        strip->dot[i] = 0;
        strip->best[i] = WORST_MERIT;
    }
}

// With `on` false, undoes it.
static void index_words(Strip *strip, const Block *queries, bool on) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < strip->points; slot++) {
        const uint32_t vector = queries->place_vector[strip->place[slot]];
        for (size_t term = queries->first_term[vector]; term < queries->first_term[vector + 1]; term++) {
            uint32_t *last = &strip->last_posting[queries->term_word[term]];
            if (on)
                strip->postings[count++] = (Posting){*last, slot, queries->term_weight[term]};
            *last = count;
        }
    }
}

static void add_products(Strip *strip, const Block *block, uint32_t vector) {
    for (size_t term = block->first_term[vector]; term < block->first_term[vector + 1]; term++) {
        for (uint32_t next = strip->last_posting[block->term_word[term]]; next != 0;) {
            const Posting *posting = &strip->postings[next - 1];
            strip->dot[posting->slot] += posting->weight * block->term_weight[term];
            next = posting->previous;
        }
    }
}

// Raises the strip's merits by one place, and returns that place's best.
static double meet_place(Strip *strip, const StsModel *model, const Block *block, uint32_t place) {
    if (model->with_words)
        add_products(strip, block, block->place_vector[place]);
    const Vector3 there = {block->x[place], block->y[place], block->z[place]};
    const Doubles zero = {0};
    Doubles best = zero + WORST_MERIT;
    for (size_t v = 0; v < strip->slots / DOUBLES; v++) {
        const RealPoint here = {((Doubles *)strip->x)[v], ((Doubles *)strip->y)[v], ((Doubles *)strip->z)[v]};
        Doubles merit = -exact_chord_squared(here, there);
        if (model->exact.pair_by_pair) {
            merit = exact_similarity(&model->exact, here, there, ((Doubles *)strip->dot)[v]);
            ((Doubles *)strip->dot)[v] = zero;
        }
        ((Doubles *)strip->best)[v] = doubles_max(((Doubles *)strip->best)[v], merit);
        best = doubles_max(best, merit);
    }
    double largest = best[0];
    for (size_t i = 1; i < DOUBLES; i++)
        largest = MAX(largest, best[i]);
    return largest;
}

// `merits` has valid values up to a whole vector.
static uint64_t sum_merits(const StsModel *model, const double *merits, size_t count, double unit) {
    uint64_t sum = 0;
    for (size_t start = 0; start < count; start += DOUBLES) {
        const Doubles merit = *(const Doubles *)(merits + start);
        const Doubles similarity = model->exact.pair_by_pair ? merit : exact_closeness(&model->exact, -merit);
        for (size_t i = 0; i < MIN(count - start, DOUBLES); i++)
            sum += exact_fixed(similarity[i], unit);
    }
    return sum;
}

static PairSums refine_pair(const Refining *refining, Pair pair, Strip *strip, unsigned worker) {
    double *member_best = refining->member_best + refining->member_slots * worker;
    const StsModel *model = &refining->model;
    const Block *block = refining->block;
    const uint32_t query_points = refining->queries->stat.point_count[pair.query];
    const uint32_t member_points = block->stat.point_count[pair.member];
    const uint32_t *member_place = block->slot_place + block->stat.first_slot[pair.member];
    for (size_t j = 0; j < round_up(member_points, DOUBLES); j++)
        member_best[j] = WORST_MERIT;

    PairSums sums = {0};
    for (size_t start = 0; start < query_points; start += STRIP_SLOTS) {
        if (start > 0 && pool_is_stopping(refining->pool, worker))
            break;
        load_strip(strip, refining->queries, pair.query, start);
        if (model->with_words)
            index_words(strip, refining->queries, true);
        for (size_t j = 0; j < member_points; j++) {
            const double merit = meet_place(strip, model, block, member_place[j]);
            member_best[j] = MAX(member_best[j], merit);
        }
        if (model->with_words)
            index_words(strip, refining->queries, false);
        sums.query += sum_merits(model, strip->best, strip->points, exact_unit(query_points));
    }
    sums.member = sum_merits(model, member_best, member_points, exact_unit(member_points));
    return sums;
}

void VARIANT(refine)(void *context, size_t first, size_t end, unsigned worker) {
    const Refining *refining = context;
    Strip strip __attribute__((aligned(64)));
    strip.postings = refining->postings + refining->posting_count * worker;
    strip.last_posting = refining->last_posting + (size_t)refining->block->word_count * worker;
    for (size_t i = first; i < end; i++)
        refining->sums[i] = refine_pair(refining, refining->pairs[i], &strip, worker);
}
