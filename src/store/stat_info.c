#include <math.h>

#include "base/calendar.h"
#include "store/segment.h"

typedef struct Extent {
    int64_t keywords;
    double min_lat, max_lat, min_lon, max_lon;
} Extent;

// A place as one read from memory, for sets in which places repeat.
typedef struct PlaceFacts {
    double lat, lon;
    int64_t keywords;
} PlaceFacts;

static PlaceFacts facts_of(const TrackSet *set, size_t place) {
    const uint32_t label = set->places.label.items[place];
    return (PlaceFacts){set->places.lat.items[place], set->places.lon.items[place],
                        (int64_t)(terms_end(&set->terms, label) - terms_start(&set->terms, label))};
}

// `facts` may be NULL.
static Extent track_extent(const TrackSet *set, const Track *track, const PlaceFacts *facts) {
    Extent extent = {0, INFINITY, -INFINITY, INFINITY, -INFINITY};
    for (size_t i = 0; facts && i < MIN(track->point_count, 64); i++)
        __builtin_prefetch(&facts[set->point_place.items[track->first_point + i]]);
    for (size_t point = track->first_point; point < track->first_point + track->point_count; point++) {
        const uint32_t number = set->point_place.items[point];
        const PlaceFacts place = facts ? facts[number] : facts_of(set, number);
        extent.keywords += place.keywords;
        extent.min_lat = MIN(extent.min_lat, place.lat);
        extent.max_lat = MAX(extent.max_lat, place.lat);
        extent.min_lon = MIN(extent.min_lon, place.lon);
        extent.max_lon = MAX(extent.max_lon, place.lon);
    }
    return extent;
}

static int bind_time(sqlite3_stmt *insert, int parameter, int64_t time_us) {
    return time_us == TRAJDB_NO_TIME ? sqlite3_bind_null(insert, parameter)
                                     : sqlite3_bind_int64(insert, parameter, time_us);
}

// A statement takes many rows, which halves the time of each.
enum { FIELDS = 10, STATEMENT_ROWS = 64 };

typedef struct RowWriter {
    Store *store;
    const TrackSet *set;
    PlaceFacts *facts;
    sqlite3_stmt *insert;
    size_t insert_rows;
} RowWriter;

static Status bind_row(const RowWriter *writer, int before, size_t number, Error *error) {
    const TrackSet *set = writer->set;
    const Track *track = &set->tracks.items[number];
    const Extent extent = track_extent(set, track, writer->facts);
    const TimeSpan span = time_span(set->point_time.items + track->first_point, track->point_count);
    sqlite3_stmt *insert = writer->insert;
    const int bound[FIELDS] = {
        sqlite3_bind_text(insert, before + 1, strings_at(&set->ids, number).bytes, -1, SQLITE_STATIC),
        sqlite3_bind_int64(insert, before + 2, track->point_count),
        sqlite3_bind_int64(insert, before + 3, extent.keywords),
        sqlite3_bind_double(insert, before + 4, extent.min_lat),
        sqlite3_bind_double(insert, before + 5, extent.max_lat),
        sqlite3_bind_double(insert, before + 6, extent.min_lon),
        sqlite3_bind_double(insert, before + 7, extent.max_lon),
        bind_time(insert, before + 8, span.first_us),
        bind_time(insert, before + 9, span.last_us),
        sqlite3_bind_double(insert, before + 10, track->radius_m),
    };
    for (size_t i = 0; i < FIELDS; i++)
        TRY(sql_check(writer->store, bound[i], error));
    return TRAJDB_OK;
}

static Status prepare_for(RowWriter *writer, size_t rows, Error *error) {
    static const char head[] = "REPLACE INTO stat_info (id, points, keywords, min_lat, max_lat, min_lon, "
                               "max_lon, first_time_us, last_time_us, radius_m) VALUES ";
    static const char row[] = "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?),";
    if (rows == writer->insert_rows)
        return TRAJDB_OK;
    char text[sizeof head + STATEMENT_ROWS * sizeof row];
    char *end = stpcpy(text, head);
    for (size_t i = 0; i < rows; i++)
        end = stpcpy(end, row);
    end[-1] = '\0';
    sqlite3_finalize(writer->insert);
    writer->insert_rows = rows;
    return sql_prepare(writer->store, text, &writer->insert, error);
}

static Status write_rows(RowWriter *writer, const U32s *chosen, Error *error) {
    const TrackSet *set = writer->set;
    if (set->places.lat.count <= set->point_place.count / 2)
        TRY(ALLOCATE(writer->facts, set->places.lat.count, error));
    for (size_t place = 0; writer->facts && place < set->places.lat.count; place++)
        writer->facts[place] = facts_of(set, place);
    for (size_t first = 0; first < chosen->count; first += STATEMENT_ROWS) {
        const size_t rows = MIN(chosen->count - first, STATEMENT_ROWS);
        TRY(monitor_progress(writer->store->monitor, "writing", first, chosen->count, error));
        TRY(prepare_for(writer, rows, error));
        for (size_t i = 0; i < rows; i++)
            TRY(bind_row(writer, (int)i * FIELDS, chosen->items[first + i], error));
        TRY(sql_run(writer->store, writer->insert, error));
    }
    return TRAJDB_OK;
}

Status stat_info_write(Store *store, const TrackSet *set, const U32s *chosen, Error *error) {
    RowWriter writer = {.store = store, .set = set};
    const Status status = write_rows(&writer, chosen, error);
    sqlite3_finalize(writer.insert);
    free(writer.facts);
    return status;
}
