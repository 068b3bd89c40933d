#include <math.h>

#include "base/calendar.h"
#include "store/segment.h"

typedef struct Extent {
    int64_t keywords;
    double min_lat, max_lat, min_lon, max_lon;
} Extent;

static Extent track_extent(const TrackSet *set, const Track *track) {
    Extent extent = {0, INFINITY, -INFINITY, INFINITY, -INFINITY};
    for (size_t point = track->first_point; point < track->first_point + track->point_count; point++) {
        const uint32_t place = set->point_place.items[point];
        const uint32_t label = set->places.label.items[place];
        extent.keywords += (int64_t)(terms_end(&set->terms, label) - terms_start(&set->terms, label));
        extent.min_lat = MIN(extent.min_lat, set->places.lat.items[place]);
        extent.max_lat = MAX(extent.max_lat, set->places.lat.items[place]);
        extent.min_lon = MIN(extent.min_lon, set->places.lon.items[place]);
        extent.max_lon = MAX(extent.max_lon, set->places.lon.items[place]);
    }
    return extent;
}

static int bind_time(sqlite3_stmt *insert, int parameter, int64_t time_us) {
    return time_us == TRAJDB_NO_TIME ? sqlite3_bind_null(insert, parameter)
                                     : sqlite3_bind_int64(insert, parameter, time_us);
}

static Status insert_row(Store *store, sqlite3_stmt *insert, const TrackSet *set, size_t number,
                         Error *error) {
    const Track *track = &set->tracks.items[number];
    const Extent extent = track_extent(set, track);
    const TimeSpan span = time_span(set->point_time.items + track->first_point, track->point_count);
    const int bound[] = {
        sqlite3_bind_text(insert, 1, strings_at(&set->ids, number).bytes, -1, SQLITE_STATIC),
        sqlite3_bind_int64(insert, 2, track->point_count),
        sqlite3_bind_int64(insert, 3, extent.keywords),
        sqlite3_bind_double(insert, 4, extent.min_lat),
        sqlite3_bind_double(insert, 5, extent.max_lat),
        sqlite3_bind_double(insert, 6, extent.min_lon),
        sqlite3_bind_double(insert, 7, extent.max_lon),
        bind_time(insert, 8, span.first_us),
        bind_time(insert, 9, span.last_us),
        sqlite3_bind_double(insert, 10, track->radius_m),
    };
    for (size_t i = 0; i < COUNT_OF(bound); i++)
        TRY(sql_check(store, bound[i], error));
    return sql_run(store, insert, error);
}

Status stat_info_write(Store *store, const TrackSet *set, const U32s *chosen, Error *error) {
    sqlite3_stmt *insert = NULL;
    Status status = sql_prepare(store,
                                "REPLACE INTO stat_info (id, points, keywords, min_lat, max_lat, min_lon, "
                                "max_lon, first_time_us, last_time_us, radius_m) "
                                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                                &insert, error);
    for (size_t i = 0; status == TRAJDB_OK && i < chosen->count; i++)
        status = insert_row(store, insert, set, chosen->items[i], error);
    sqlite3_finalize(insert);
    return status;
}
