#include "api/filter.h"

#include "base/calendar.h"
#include "store/attributes/read.h"

Status read_filter(const trajdb_filter *given, trajdb_filter *filter, Error *error) {
    *filter = (trajdb_filter){0};
    TRY(sized_read(filter, sizeof *filter, given, error));
    if (filter->param_count > 0 && !filter->where)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦params⟧ is for the parameters of a ⟦where⟧, but there is none");
    return filter_check(filter, error);
}

UnknownIds find_unknown_ids(const char *const *listed, size_t count, const StringList *ids) {
    UnknownIds unknown = {0};
    for (size_t i = 0, hint = 0; i < count; i++)
        if (strings_find_next(ids, listed[i], &hint) == NO_NUMBER && unknown.count++ == 0)
            unknown.first = excerpt(text_of(listed[i]));
    return unknown;
}

// Sets `passes` of the listed ids, and returns how many of them there are.
static size_t mark(const char *const *listed, size_t count, const StringList *ids, bool pass, char *passes) {
    size_t found = 0;
    for (size_t i = 0, hint = 0; i < count; i++) {
        const uint32_t number = strings_find_next(ids, listed[i], &hint);
        if (number != NO_NUMBER)
            passes[number] = (char)pass;
        found += number != NO_NUMBER;
    }
    return found;
}

static void note_unknown(const char *option, UnknownIds unknown, const Store *store, const Monitor *monitor) {
    monitor_note(monitor, "ids in ⟦%s⟧ that are not stored in %s: %zu, such as '%s'", option,
                 store_path(store), unknown.count, unknown.first.string);
}

Status filter_by_ids(const trajdb_filter *filter, Store *store, const StringList *ids, bool are_all,
                     const Monitor *monitor, U32s *passing, Error *error) {
    TRY(filter->where ? attributes_where(store, filter, ids, passing, error)
                      : find_tracks(ids, NULL, 0, passing, error));
    if (!filter->among && filter->exclude_count == 0)
        return TRAJDB_OK;
    char *passes = NULL;
    TRY(ALLOCATE(passes, strings_count(ids), error));
    memset(passes, !filter->among, strings_count(ids));
    if (filter->among && mark(filter->among, filter->among_count, ids, true, passes) < filter->among_count &&
        are_all)
        note_unknown("among", find_unknown_ids(filter->among, filter->among_count, ids), store, monitor);
    if (mark(filter->exclude, filter->exclude_count, ids, false, passes) < filter->exclude_count && are_all)
        note_unknown("exclude", find_unknown_ids(filter->exclude, filter->exclude_count, ids), store,
                     monitor);
    size_t kept = 0;
    for (size_t i = 0; i < passing->count; i++)
        if (passes[passing->items[i]])
            passing->items[kept++] = passing->items[i];
    passing->count = kept;
    free(passes);
    return TRAJDB_OK;
}

void note_that_none_pass(const trajdb *db, const trajdb_filter *filter, bool has_times) {
    const char *hint = filter->has_box || filter->has_crossed_box
                           ? "; is the box west,south,east,north, with longitude first?"
                           : "";
    if (filter->has_until && filter->until_us % DAY_US == 0)
        hint = "; a date alone is the start of that day";
    if (filter_needs_times(filter) && !has_times)
        hint = "; none has a time";
    monitor_note(&db->monitor, "no trajectory passes the filter in %s%s", store_path(db->store), hint);
}
