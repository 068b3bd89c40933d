#include "query/search/matches.h"

void matches_keep_queries(Matches *matches, size_t count) {
    while (matches->queries.count > count)
        free(matches->queries.items[--matches->queries.count].best.matches);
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
    if (best->count < best->capacity && best->count == found->room)
        TRY(memory_grow((void *)&best->matches, &found->room, best->count + 1, sizeof *best->matches, error));
    best_offer(best, match);
    return TRAJDB_OK;
}

size_t matches_total(const Matches *matches) {
    size_t total = 0;
    for (size_t query = 0; query < matches->queries.count; query++)
        total += matches->queries.items[query].best.count;
    return total;
}

void matches_shed(Matches *matches, size_t most) {
    size_t kept = 0;
    for (size_t total = 0; kept < matches->queries.count; kept++)
        if ((total += matches->queries.items[kept].best.count) > most && kept > 0)
            break;
    matches_keep_queries(matches, kept);
}

void matches_forget(Matches *matches, const Packed *packed, size_t block) {
    for (size_t query = 0; query < matches->queries.count; query++) {
        Best *best = &matches->queries.items[query].best;
        const size_t count = best->count;
        best->count = 0;
        for (size_t i = 0; i < count; i++)
            if (packed_seat(packed, best->matches[i].track).block != block)
                best_offer(best, best->matches[i]);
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
    best->count = 0;
    for (size_t i = 0; i < both->count; i++)
        if (i == 0 || both->items[i].track != both->items[i - 1].track)
            TRY(matches_offer(matches, query, both->items[i], error));
    return TRAJDB_OK;
}

Status matches_merge(Matches *matches, const Matches *more, Error *error) {
    matches_keep_queries(matches, more->queries.count);
    MatchList both = {0};
    Status status = TRAJDB_OK;
    for (size_t query = 0; status == TRAJDB_OK && query < matches->queries.count; query++)
        status = merge_query(matches, query, &more->queries.items[query].best, &both, error);
    ARRAY_FREE(both);
    return status;
}

void matches_free(Matches *matches) {
    matches_keep_queries(matches, 0);
    ARRAY_FREE(matches->queries);
}
