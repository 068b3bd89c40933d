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

void matches_forget(Matches *matches, const Packed *packed, size_t block) {
    for (size_t query = 0; query < matches->queries.count; query++) {
        Best *best = &matches->queries.items[query].best;
        const size_t count = best->count;
        best->count = 0;
        for (size_t i = 0; i < count; i++)
            if (packed_seat(packed, best->matches[i].track).block != block)
                best_offer(best, best->matches[i]);
        matches->total -= count - best->count;
    }
}

typedef ARRAY(Match) MatchList;

// Orders by track, and puts the match that a track keeps before its other.
static int compare_by_track(const void *left, const void *right) {
    const Match *a = left;
    const Match *b = right;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    if (a->merit != b->merit)
        return a->merit > b->merit ? -1 : 1;
    return (int)a->direction - (int)b->direction;
}

static Status merge_query(Matches *matches, size_t query, const Best *more, MatchList *both, Error *error) {
    Best *best = &matches->queries.items[query].best;
    TRY(ARRAY_RESIZE(*both, best->count + more->count, error));
    for (size_t i = 0; i < both->count; i++)
        both->items[i] = i < best->count ? best->matches[i] : more->matches[i - best->count];
    qsort(both->items, both->count, sizeof *both->items, compare_by_track);
    matches->total -= best->count;
    best->count = 0;
    for (size_t i = 0; i < both->count; i++)
        if (i == 0 || both->items[i].track != both->items[i - 1].track)
            TRY(matches_offer(matches, query, both->items[i], error));
    return TRAJDB_OK;
}

Status matches_merge(Matches *matches, const Matches *more, Error *error) {
    while (matches->queries.count > more->queries.count)
        drop_last(matches);
    MatchList both = {0};
    Status status = TRAJDB_OK;
    for (size_t query = 0; status == TRAJDB_OK && query < matches->queries.count; query++)
        status = merge_query(matches, query, &more->queries.items[query].best, &both, error);
    ARRAY_FREE(both);
    return status;
}

void matches_free(Matches *matches) {
    while (matches->queries.count > 0)
        drop_last(matches);
    ARRAY_FREE(matches->queries);
}
