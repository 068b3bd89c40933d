#include "query/search/filter.h"

#include "api/handle.h"
#include "base/calendar.h"

Status read_filter(const trajdb_filter *given, trajdb_filter *filter, Error *error) {
    *filter = (trajdb_filter){0};
    TRY(sized_read(filter, sizeof *filter, given, error));
    return filter_check(filter, error);
}

Status apply_filter(const trajdb *db, const trajdb_filter *filter, const TrackSet *set, U32s *tracks,
                    Error *error) {
    if (tracks->count == 0 || !filter_is_set(filter))
        return TRAJDB_OK;
    TRY(filter_tracks(filter, set, tracks, error));
    if (tracks->count > 0)
        return TRAJDB_OK;
    const char *hint = filter->has_box ? "; is the box west,south,east,north, with longitude first?" : "";
    if (filter->has_until && filter->until_us % DAY_US == 0)
        hint = "; a date alone is the start of that day";
    if (filter_needs_times(filter) &&
        time_span(set->point_time.items, set->point_time.count).first_us == TRAJDB_NO_TIME)
        hint = "; none has a time";
    monitor_note(&db->monitor, "no trajectory passes the filter in %s%s", store_path(db->store), hint);
    return TRAJDB_OK;
}
