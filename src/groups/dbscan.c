#include "groups/dbscan.h"

#include "base/string_list.h"

Status dbscan_open(Dbscan *dbscan, size_t track_count, Error *error) {
    TRY(u32s_fill(&dbscan->nearby, track_count, 1, error));
    return forest_open(&dbscan->cores, track_count, error);
}

static bool is_a_core(const Dbscan *dbscan, uint32_t track) {
    return dbscan->nearby.items[track] >= dbscan->min_size;
}

Status dbscan_add(Dbscan *dbscan, uint32_t track, const Match *matches, size_t count, Error *error) {
    dbscan->nearby.items[track] += (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        dbscan->nearby.items[matches[i].track]++;
        if (is_a_core(dbscan, track) && is_a_core(dbscan, matches[i].track))
            forest_unite(&dbscan->cores, track, matches[i].track);
        else
            TRY(ARRAY_PUSH(dbscan->waiting, ((struct WaitingPair){track, matches[i]}), error));
    }
    return TRAJDB_OK;
}

static void offer_core(const Dbscan *dbscan, Match *nearest_core, uint32_t core, double merit) {
    const Match match = {merit, core, DIRECTION_SAME};
    if (is_a_core(dbscan, core) && match_beats(match, *nearest_core))
        *nearest_core = match;
}

Status dbscan_finish(Dbscan *dbscan, U32s *marks, Error *error) {
    const size_t count = dbscan->nearby.count;
    Match *nearest_cores = NULL;
    TRY(ARRAY_RESIZE(*marks, count, error));
    TRY(ALLOCATE(nearest_cores, count, error));
    for (size_t track = 0; track < count; track++)
        nearest_cores[track] = floor_at(-INFINITY);
    for (size_t i = 0; i < dbscan->waiting.count; i++) {
        const uint32_t a = dbscan->waiting.items[i].track;
        const Match match = dbscan->waiting.items[i].match;
        if (is_a_core(dbscan, a) && is_a_core(dbscan, match.track))
            forest_unite(&dbscan->cores, a, match.track);
        offer_core(dbscan, &nearest_cores[a], match.track, match.merit);
        offer_core(dbscan, &nearest_cores[match.track], a, match.merit);
    }
    for (uint32_t track = 0; track < count; track++) {
        const uint32_t core = is_a_core(dbscan, track) ? track : nearest_cores[track].track;
        marks->items[track] = core == NO_NUMBER ? NO_NUMBER : forest_root(&dbscan->cores, core);
    }
    free(nearest_cores);
    return TRAJDB_OK;
}

void dbscan_free(Dbscan *dbscan) {
    ARRAY_FREE(dbscan->nearby);
    forest_free(&dbscan->cores);
    ARRAY_FREE(dbscan->waiting);
}
