#include "query/search/join.h"

typedef struct FoundPair {
    Match match;
    size_t query;
} FoundPair;

typedef struct Join {
    const TopkRequest *request;
    TopkRequest search;
    ARRAY(FoundPair) pairs;
} Join;

static int compare_by_id(const void *left, const void *right) {
    const uint32_t a = ((const Match *)left)->track;
    const uint32_t b = ((const Match *)right)->track;
    return (a > b) - (a < b);
}

static Status pass_on_in_id_order(void *context, size_t query, Match *matches, size_t count, Error *error) {
    const TopkRequest *request = ((Join *)context)->request;
    if (count == 0)
        return TRAJDB_OK;
    qsort(matches, count, sizeof *matches, compare_by_id);
    return request->sink(request->context, query, matches, count, error);
}

static int compare_best_first(const void *left, const void *right) {
    const FoundPair *a = left;
    const FoundPair *b = right;
    if (a->match.merit != b->match.merit)
        return a->match.merit > b->match.merit ? -1 : 1;
    if (a->query != b->query)
        return a->query < b->query ? -1 : 1;
    return compare_by_id(&a->match, &b->match);
}

static void keep_the_best(Join *join) {
    if (join->pairs.count > 1)
        qsort(join->pairs.items, join->pairs.count, sizeof *join->pairs.items, compare_best_first);
    if (join->pairs.count < join->request->k)
        return;
    join->pairs.count = join->request->k;
    // Later queries lose ties, so they must do better than the last pair.
    join->search.least_merit = nextafter(join->pairs.items[join->pairs.count - 1].match.merit, INFINITY);
}

static Status collect(void *context, size_t query, Match *matches, size_t count, Error *error) {
    Join *join = context;
    for (size_t i = 0; i < count && matches[i].merit >= join->search.least_merit; i++)
        TRY(ARRAY_PUSH(join->pairs, ((FoundPair){matches[i], query}), error));
    if (join->pairs.count / 2 >= join->request->k)
        keep_the_best(join);
    return TRAJDB_OK;
}

Status join_run(Corpus *corpus, Backend *backend, const TopkRequest *request, WorkReport *report,
                Error *error) {
    Join join = {.request = request, .search = *request};
    join.search.sink = request->k == UINT64_MAX ? pass_on_in_id_order : collect;
    join.search.context = &join;
    Status status = topk_run(corpus, backend, &join.search, report, error);
    if (status == TRAJDB_OK)
        keep_the_best(&join);
    for (size_t i = 0; status == TRAJDB_OK && i < join.pairs.count; i++)
        status =
            request->sink(request->context, join.pairs.items[i].query, &join.pairs.items[i].match, 1, error);
    ARRAY_FREE(join.pairs);
    return status;
}
