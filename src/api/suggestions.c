#include "api/suggestions.h"

#include <stdio.h>

#include "query/arithmetic/rank.h"

enum { LONGEST_COMPARED = 64, MOST_EDITS = 3 };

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

// 0 for a name that is nothing like the name that was asked for; higher is nearer.
static uint32_t nearness(Text name, Text asked) {
    const size_t allowed = MIN(asked.length / 3 + 1, MOST_EDITS);
    if (asked.length <= LONGEST_COMPARED &&
        MAX(name.length, asked.length) - MIN(name.length, asked.length) <= allowed) {
        const size_t edits = edit_distance(name, asked);
        if (edits <= allowed)
            return (uint32_t)(2 * (MOST_EDITS - edits) + 1);
    }
    // Containing it ranks just behind one edit.
    return asked.length >= 3 && strcasestr(name.bytes, asked.bytes) ? 2 * (MOST_EDITS - 1) : 0;
}

Suggestions suggest_for(Text asked, const StringList *names) {
    Match nearest[SUGGESTIONS];
    Best best = {nearest, 0, SUGGESTIONS};
    for (uint32_t i = 0; i < strings_count(names); i++)
        best_offer(&best, (Match){.merit = nearness(strings_at(names, i), asked), .track = i});
    best_sort(&best);
    Suggestions found = {best.count > 0 && nearest[0].merit > 0, ""};
    for (size_t i = 0; i < best.count && (!found.are_near || nearest[i].merit > 0); i++) {
        const size_t length = strlen(found.list);
        (void)snprintf(found.list + length, sizeof found.list - length, "%s'%s'", i == 0 ? "" : ", ",
                       excerpt(strings_at(names, nearest[i].track)).string);
    }
    return found;
}
