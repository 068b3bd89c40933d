#include "query/search/filter.h"

#include "api/handle.h"
#include "base/calendar.h"

Status read_filter(const trajdb_filter *given, trajdb_filter *filter, Error *error) {
    *filter = (trajdb_filter){0};
    TRY(sized_read(filter, sizeof *filter, given, error));
    return filter_check(filter, error);
}

void note_that_none_pass(const trajdb *db, const trajdb_filter *filter, bool has_times) {
    const char *hint = filter->has_box ? "; is the box west,south,east,north, with longitude first?" : "";
    if (filter->has_until && filter->until_us % DAY_US == 0)
        hint = "; a date alone is the start of that day";
    if (filter_needs_times(filter) && !has_times)
        hint = "; none has a time";
    monitor_note(&db->monitor, "no trajectory passes the filter in %s%s", store_path(db->store), hint);
}
