// Looks up the ids that a caller names, and suggests near ones for those that are not there.
#include "api/handle.h"
#include "api/suggestions.h"

// With nothing near, the first few ids show what the ids look like.
static Status unknown_id(const StringList *ids, Text asked, Error *error) {
    const Suggestions found = suggest_for(asked, ids);
    return FAIL(error, TRAJDB_NOT_FOUND, "no trajectory has the id '%s'; %s%s%s", excerpt(asked).string,
                found.are_near  ? "did you mean "
                : found.list[0] ? "the ids begin with "
                                : "the database is empty",
                found.list, found.are_near ? "?" : "");
}

Status find_tracks(const StringList *sorted_ids, const char *const *ids, size_t count, U32s *tracks,
                   Error *error) {
    TRY(ARRAY_RESIZE(*tracks, ids ? count : strings_count(sorted_ids), error));
    for (size_t i = 0; i < tracks->count; i++) {
        tracks->items[i] = ids ? strings_find(sorted_ids, ids[i]) : (uint32_t)i;
        if (ids && tracks->items[i] == NO_NUMBER)
            return unknown_id(sorted_ids, text_of(ids[i]), error);
    }
    return TRAJDB_OK;
}

Status sort_ids(const char *const *ids, size_t count, StringList *sorted, Error *error) {
    for (size_t i = 0; i < count; i++)
        TRY(strings_add(sorted, text_of(ids[i]), error));
    U32s order = {0};
    const Status status = strings_sort_unique(sorted, &order, error);
    ARRAY_FREE(order);
    return status;
}

Status explain_unknown_id(trajdb *db, const char *const *ids, size_t count, Error *error) {
    TrackSet stored = {0};
    U32s tracks = {0};
    Status status = load_on_one_thread(db, READ_TRACKS, &stored, error);
    if (status == TRAJDB_OK)
        status = find_tracks(&stored.ids, ids, count, &tracks, error);
    tracks_free(&stored);
    ARRAY_FREE(tracks);
    TRY(status);
    return FAIL(error, TRAJDB_NOT_FOUND, "one of the ids was not stored until a moment ago; try again");
}
