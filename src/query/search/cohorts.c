#include "query/search/cohorts.h"

enum {
    // A shortlist has 2k keys and so many more, for the bounds that exceed their scores.
    SPARE_KEYS = 22,
    MOST_KEYS = 512,
    KEYS_WITH_THRESHOLD = 256,
    // With more cohorts, the tables would be made too often to pay.
    MOST_COHORTS = 64,
};

// Shortlists are taken if they look like taking less than this share of the time, since a query whose
// shortlist proves too short is searched again.
#define WORTHWHILE_SHARE 0.7

static bool asks_for_all_pairs(const Corpus *corpus, const TopkRequest *request) {
    const QueryList *queries = &request->queries;
    return request->method.pruning == PRUNE_IF_FASTER && !is_distance(request->params.measure) &&
           request->partners != PARTNERS_ALL && queries->count == corpus->partners.count &&
           queries->count > 1 &&
           memcmp(queries->tracks, corpus->partners.items, queries->count * sizeof *queries->tracks) == 0 &&
           corpus_is_supplied(corpus);
}

// Returns 0 if k is too large.
static uint32_t keys_to_keep(const Corpus *corpus, const TopkRequest *request) {
    const uint64_t for_k = 2 * MIN(request->k, corpus->partners.count) + SPARE_KEYS;
    if (topk_has_threshold(request))
        return (uint32_t)MIN(for_k, KEYS_WITH_THRESHOLD);
    return for_k <= MOST_KEYS ? (uint32_t)for_k : 0;
}

// Leaves no cohorts if the memory is too small, or a block has a giant.
static Status cut_cohorts(CohortPlanning *planning, const Packed *packed, size_t bytes, Error *error) {
    const Block *blocks = packed->blocks.items;
    size_t places = 0;
    for (size_t i = 0; i < packed->blocks.count; i++) {
        if (blocks[i].is_giant)
            return TRAJDB_OK;
        places = MAX(places, blocks[i].place_count);
    }
    const bool needs_one_table =
        packed->blocks.count == 1 && nearest_table_bytes(blocks->stat.count, blocks->place_count) <= bytes;
    const size_t most_steps = bytes / (needs_one_table ? 1 : 2) / MAX(places, 1) / COHORT_STEP;
    for (uint32_t i = 0;
         most_steps > 0 && i < packed->blocks.count && planning->cohorts.count <= MOST_COHORTS; i++) {
        const uint32_t members = blocks[i].stat.count;
        const size_t steps = divide_up(members, COHORT_STEP);
        const uint32_t size = (uint32_t)(divide_up(steps, divide_up(steps, most_steps)) * COHORT_STEP);
        for (uint32_t first = 0; first < members; first += size)
            TRY(ARRAY_PUSH(planning->cohorts, ((Cohort){i, first, MIN(members - first, size)}), error));
    }
    planning->cohorts.count = planning->cohorts.count <= MOST_COHORTS ? planning->cohorts.count : 0;
    return TRAJDB_OK;
}

// Each cohort meets itself and then every later cohort, so its table lasts as long as the later cohorts stay
// in one block.
static Status list_crossings(CohortPlanning *planning, const Block *blocks, const Backend *backend,
                             const TopkRequest *request, Error *error) {
    const Cohort *cohorts = planning->cohorts.items;
    for (size_t a = 0; a < planning->cohorts.count; a++) {
        for (size_t b = a; b < planning->cohorts.count; b++) {
            Crossing crossing = {.cohorts = {cohorts[a], cohorts[b]},
                                 .has_first_table = b > a && cohorts[b].block == cohorts[b - 1].block};
            for (size_t side = 0; side < 2; side++) {
                const Block *own = &blocks[crossing.cohorts[side].block];
                const Block *other = &blocks[crossing.cohorts[1 - side].block];
                const Situation situation =
                    situation_of(backend->can, request->params, PRUNE_IF_FASTER, other, own);
                const Job job = job_for(&situation, other, own, 0);
                const size_t bytes = nearest_table_bytes(crossing.cohorts[side].count, other->place_count);
                crossing.bounds[side] = job.model.coarse;
                crossing.with_words = job.strategy.with_words;
                planning->plan.table_bytes[side] =
                    MAX(planning->plan.table_bytes[side], side == 1 && a == b ? 0 : bytes);
            }
            TRY(ARRAY_PUSH(planning->crossings, crossing, error));
        }
    }
    return TRAJDB_OK;
}

static double all_pairs_ns(const CohortPlanning *planning, const Block *blocks, const Estimate *estimate) {
    double ns = 0;
    for (size_t i = 0; i < planning->crossings.count; i++) {
        const Crossing *crossing = &planning->crossings.items[i];
        for (size_t side = 0; side < (is_within_one_cohort(crossing) ? 1 : 2); side++) {
            const Cohort own = crossing->cohorts[side];
            const Cohort other = crossing->cohorts[1 - side];
            const uint32_t *first_slot = blocks[own.block].stat.first_slot + own.first;
            const double slots = first_slot[own.count] - first_slot[0];
            if (side == 1 || !crossing->has_first_table)
                ns += tabulating_ns(estimate, blocks[own.block].place_count, slots,
                                    blocks[other.block].place_count);
            ns += crossing_ns(estimate, slots * other.count);
        }
    }
    return ns;
}

static bool looks_quicker(const CohortPlanning *planning, const Corpus *corpus, const Backend *backend,
                          const TopkRequest *request) {
    const Packed *packed = &corpus->packed;
    const Bulk partners = corpus_bulk(corpus);
    const bool has_words = packed->packer.searched_word_count > 0;
    const Situation situation = rough_situation(backend->can, request->params, PRUNE_IF_FASTER, has_words,
                                                bulk_repeats_places(partners));
    const Estimate estimate = {&backend->costs, backend_threads(backend),
                               partners,        choose_strategy(&situation),
                               partners.tracks, partners.points};
    if (estimate.strategy.scan != SCAN_BY_LEVELS)
        return false;
    double by_batches_ns = pruning_ns(&estimate, 0);
    // A threshold, or the best pairs of a join so far, leave the index little to do for each query.
    const bool has_floor = topk_has_threshold(request) || request->partners == PARTNERS_LATER;
    if (index_applies(request->params, has_words) && backend->can.uses_host_threads)
        by_batches_ns = fmin(by_batches_ns, index_search_ns(&estimate, has_floor ? 1 : (double)request->k));
    return all_pairs_ns(planning, packed->blocks.items, &estimate) < WORTHWHILE_SHARE * by_batches_ns;
}

Status cohorts_plan(CohortPlanning *planning, const Corpus *corpus, const Backend *backend,
                    const TopkRequest *request, Error *error) {
    if (!asks_for_all_pairs(corpus, request))
        return TRAJDB_OK;
    AllPairs *plan = &planning->plan;
    *plan = (AllPairs){.partners = request->partners,
                       .kinship = request->kinship,
                       .track_count = (uint32_t)corpus->set->tracks.count,
                       .kept = keys_to_keep(corpus, request),
                       .floor = floor_key(request->params.measure, floor_at(request->least_merit))};
    // A shortlist has a ceiling, a start and a count too, and its keys are copied once.
    const size_t list_bytes =
        (size_t)plan->track_count * (shortlist_room(plan->kept) + plan->kept + 3) * sizeof(RankKey);
    if (plan->kept == 0 || list_bytes >= backend->all_pairs_bytes)
        return TRAJDB_OK;
    TRY(cut_cohorts(planning, &corpus->packed, backend->all_pairs_bytes - list_bytes, error));
    TRY(list_crossings(planning, corpus->packed.blocks.items, backend, request, error));
    plan->crossings = planning->crossings.items;
    plan->crossing_count = looks_quicker(planning, corpus, backend, request) ? planning->crossings.count : 0;
    return TRAJDB_OK;
}

void cohorts_free(CohortPlanning *planning) {
    ARRAY_FREE(planning->cohorts);
    ARRAY_FREE(planning->crossings);
}
