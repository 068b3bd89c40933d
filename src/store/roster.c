#include "store/roster.h"

// A portion takes about 20 MB. Each portion may have to look through all ids, so a large job has larger
// portions.
enum { LEAST_PORTION_POINTS = 1 << 19, MOST_PORTIONS = 128 };

Status roster_open(Roster *roster, Store *store, const Manifest *manifest, const StringList *ids,
                   Error *error) {
    uint64_t most_points = 0;
    for (PartKind kind = PART_CHUNK; kind <= PART_TAIL; kind++)
        for (const Part *chunk = manifest->parts[kind].items;
             chunk && chunk < manifest->parts[kind].items + manifest->parts[kind].count; chunk++)
            most_points += !ids || part_may_hold(chunk, ids) ? chunk->count.of[POINTS] : 0;
    roster->wanted = ids;
    roster->is_one_portion = most_points <= LEAST_PORTION_POINTS || (ids && strings_count(ids) == 1);
    if (roster->is_one_portion)
        return TRAJDB_OK;
    Gatherer gatherer = {.store = store, .manifest = manifest, .losses = &roster->losses};
    const Status status = gather_stored(&gatherer, ids, error);
    gather_finish(&gatherer);
    roster->set = gatherer.set;
    TRY(status);
    const Status sorted = tracks_sort_ids(&roster->set, error);
    uint64_t points = 0;
    for (size_t track = 0; track < roster->set.tracks.count; track++)
        points += roster->set.tracks.items[track].point_count;
    roster->portion_points = MAX(points / MOST_PORTIONS, LEAST_PORTION_POINTS);
    roster->is_one_portion = points <= roster->portion_points;
    if (roster->is_one_portion)
        losses_free(&roster->losses); // which gathering that portion will find again
    // So will the portion that has two tracks with one id.
    return sorted == TRAJDB_BAD_DATABASE ? TRAJDB_OK : sorted;
}

Status roster_next(Roster *roster, const StringList **ids, Error *error) {
    *ids = roster->is_one_portion ? roster->wanted : &roster->portion;
    if (roster->is_one_portion) {
        roster->next++;
        return TRAJDB_OK;
    }
    strings_clear(&roster->portion);
    for (uint64_t points = 0; points < roster->portion_points && roster_has_next(roster); roster->next++) {
        points += roster->set.tracks.items[roster->next].point_count;
        TRY(strings_add(&roster->portion, strings_at(&roster->set.ids, roster->next), error));
    }
    return TRAJDB_OK;
}

void roster_free(Roster *roster) {
    tracks_free(&roster->set);
    losses_free(&roster->losses);
    strings_free(&roster->portion);
}
