#include "query/search/matches.h"

static void drop_last(Matches *matches) {
    const Best *best = &matches->queries.items[--matches->queries.count].best;
    matches->total -= best->count;
    free(best->matches);
}

Status matches_start(Matches *matches, size_t count, size_t k, Error *error) {
    matches_free(matches);
    TRY(ARRAY_RESIZE(matches->queries, count, error));
    for (size_t query = 0; query < count; query++)
        matches->queries.items[query] = (QueryMatches){.best.capacity = k};
    return TRAJDB_OK;
}

Status matches_offer(Matches *matches, size_t query, Match match, Error *error) {
    QueryMatches *found = &matches->queries.items[query];
    Best *best = &found->best;
    if (best->count < best->capacity) {
        if (best->count == found->room)
            TRY(memory_grow((void *)&best->matches, &found->room, best->count + 1, sizeof *best->matches,
                            error));
        matches->total++;
    }
    best_offer(best, match);
    return TRAJDB_OK;
}

void matches_shed(Matches *matches, size_t most) {
    while (matches->total > most && matches->queries.count > 1)
        drop_last(matches);
}

void matches_forget(Matches *matches, const uint32_t *block_of, size_t block) {
    for (size_t query = 0; query < matches->queries.count; query++) {
        Best *best = &matches->queries.items[query].best;
        const size_t count = best->count;
        best->count = 0;
        for (size_t i = 0; i < count; i++)
            if (block_of[best->matches[i].track] != block)
                best_offer(best, best->matches[i]);
        matches->total -= count - best->count;
    }
}

void matches_free(Matches *matches) {
    while (matches->queries.count > 0)
        drop_last(matches);
    ARRAY_FREE(matches->queries);
}
