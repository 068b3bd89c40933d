// Looks up the ids that a caller names, and suggests near ones for those that are not there.
#include <stdio.h>

#include "api/handle.h"
#include "query/arithmetic/rank.h"

enum { LONGEST_COMPARED = 64, SUGGESTIONS = 3, MOST_EDITS = 3 };

// Ignoring case; a swap of neighbours is one edit. `b` is at most LONGEST_COMPARED long.
static size_t edit_distance(Text a, Text b) {
    size_t rows[3][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a.length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b.length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            const bool same = ascii_lower(a.bytes[i - 1]) == ascii_lower(b.bytes[j - 1]);
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + !same);
            if (i > 1 && j > 1 && a.bytes[i - 1] == b.bytes[j - 2] && a.bytes[i - 2] == b.bytes[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.length % 3][b.length];
}

// 0 for an id that is nothing like the one asked for; higher is nearer.
static uint32_t nearness(Text id, Text asked) {
    const size_t allowed = MIN(asked.length / 3 + 1, MOST_EDITS);
    if (asked.length <= LONGEST_COMPARED &&
        MAX(id.length, asked.length) - MIN(id.length, asked.length) <= allowed) {
        const size_t edits = edit_distance(id, asked);
        if (edits <= allowed)
            return (uint32_t)(2 * (MOST_EDITS - edits) + 1);
    }
    // Containing it ranks just behind one edit.
    return asked.length >= 3 && strcasestr(id.bytes, asked.bytes) ? 2 * (MOST_EDITS - 1) : 0;
}

static Status unknown_id(const StringList *ids, Text asked, Error *error) {
    Match nearest[SUGGESTIONS];
    Best best = {nearest, 0, SUGGESTIONS};
    for (uint32_t i = 0; i < strings_count(ids); i++)
        best_offer(&best, (Match){.merit = nearness(strings_at(ids, i), asked), .track = i});
    best_sort(&best);

    // With nothing near, the first few ids show what the ids look like.
    const bool any_near = best.count > 0 && nearest[0].merit > 0;
    char list[SUGGESTIONS * (sizeof(Excerpt) + 4)] = "";
    for (size_t i = 0; i < best.count && (!any_near || nearest[i].merit > 0); i++) {
        const size_t length = strlen(list);
        (void)snprintf(list + length, sizeof list - length, "%s'%s'", i == 0 ? "" : ", ",
                       excerpt(strings_at(ids, nearest[i].track)).string);
    }
    return FAIL(error, TRAJDB_NOT_FOUND, "no trajectory has the id '%s'; %s%s%s", excerpt(asked).string,
                any_near         ? "did you mean "
                : best.count > 0 ? "the ids begin with "
                                 : "the database is empty",
                list, any_near ? "?" : "");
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
