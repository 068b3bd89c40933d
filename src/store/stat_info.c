#include "store/stat_info.h"

#include <math.h>
#include <xxhash.h>

#include "base/profile.h"
#include "store/sql.h"

#define FIELDS_OF_VERSION_1                                                                                  \
    "id, points, keywords, min_lat, max_lat, min_lon, max_lon, first_time_us, last_time_us, radius_m"
#define FIELD_NAMES FIELDS_OF_VERSION_1 ", length_m"

// A statement takes many rows, which halves the time of each.
enum { FIELDS = 11, STATEMENT_ROWS = 64 };

// A field after the id. Its type is SQLITE_INTEGER, SQLITE_FLOAT or SQLITE_NULL.
typedef struct Field {
    int64_t type;
    int64_t integer;
    double real;
} Field;

typedef struct Row {
    Field fields[FIELDS - 1];
} Row;

static Field integer_field(int64_t value) {
    return value == TRAJDB_NO_TIME ? (Field){SQLITE_NULL, 0, 0} : (Field){SQLITE_INTEGER, value, 0};
}

static Field real_field(double value) {
    return (Field){SQLITE_FLOAT, 0, value + 0.0}; // SQLite keeps no negative zero
}

static Row row_of(const Profiler *profiler, size_t track) {
    const trajdb_profile profile = profile_of(profiler, track);
    return (Row){{integer_field((int64_t)profile.points), integer_field((int64_t)profile.keywords),
                  real_field(profile.min_lat), real_field(profile.max_lat), real_field(profile.min_lon),
                  real_field(profile.max_lon), integer_field(profile.first_time_us),
                  integer_field(profile.last_time_us), real_field(profile.radius_m),
                  real_field(profile.length_m)}};
}

// ---- Writing ----

typedef struct RowWriter {
    Store *store;
    Profiler profiler;
    sqlite3_stmt *insert;
    size_t insert_rows;
    bool in_place;
} RowWriter;

static Status bind_row(const RowWriter *writer, int parameter, size_t track, Error *error) {
    Store *store = writer->store;
    sqlite3_stmt *insert = writer->insert;
    const Row row = row_of(&writer->profiler, track);
    SQL_TRY(sqlite3_bind_text(insert, parameter, strings_at(&writer->profiler.set->ids, track).bytes, -1,
                              SQLITE_STATIC));
    for (const Field *field = row.fields; field < row.fields + COUNT_OF(row.fields); field++) {
        parameter++;
        SQL_TRY(field->type == SQLITE_INTEGER ? sqlite3_bind_int64(insert, parameter, field->integer)
                : field->type == SQLITE_FLOAT ? sqlite3_bind_double(insert, parameter, field->real)
                                              : sqlite3_bind_null(insert, parameter));
    }
    return TRAJDB_OK;
}

static Status prepare_for(RowWriter *writer, size_t rows, Error *error) {
    static const char head[] = "REPLACE INTO main.stat_info (" FIELD_NAMES ") VALUES ";
    static const char row[] = "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?),";
    static const char update[] =
        " ON CONFLICT (id) DO UPDATE SET points = excluded.points, keywords = excluded.keywords,"
        " min_lat = excluded.min_lat, max_lat = excluded.max_lat, min_lon = excluded.min_lon,"
        " max_lon = excluded.max_lon, first_time_us = excluded.first_time_us,"
        " last_time_us = excluded.last_time_us, radius_m = excluded.radius_m, length_m = excluded.length_m";
    if (rows == writer->insert_rows)
        return TRAJDB_OK;
    char text[sizeof head + STATEMENT_ROWS * sizeof row + sizeof update];
    char *end = stpcpy(text, head);
    for (size_t i = 0; i < rows; i++)
        end = stpcpy(end, row);
    stpcpy(end - 1, writer->in_place ? update : "");
    sqlite3_finalize(writer->insert);
    writer->insert_rows = rows;
    return sql_check(writer->store, sqlite3_prepare_v2(writer->store->sql, text, -1, &writer->insert, NULL),
                     error);
}

static Status write_rows(RowWriter *writer, const TrackSet *set, const U32s *chosen, Error *error) {
    const size_t count = chosen ? chosen->count : set->tracks.count;
    if (count == 0)
        return TRAJDB_OK;
    TRY(profiler_open(&writer->profiler, set, error));
    for (size_t first = 0; first < count; first += STATEMENT_ROWS) {
        const size_t rows = MIN(count - first, STATEMENT_ROWS);
        TRY(monitor_progress(writer->store->monitor, "writing", first, count, error));
        TRY(prepare_for(writer, rows, error));
        for (size_t i = 0; i < rows; i++)
            TRY(bind_row(writer, (int)i * FIELDS + 1, chosen ? chosen->items[first + i] : first + i, error));
        TRY(sql_run(writer->store, writer->insert, error));
    }
    return TRAJDB_OK;
}

Status stat_info_write(Store *store, const TrackSet *set, const U32s *chosen, bool in_place, Error *error) {
    RowWriter writer = {.store = store, .in_place = in_place};
    const Status status = write_rows(&writer, set, chosen, error);
    sqlite3_finalize(writer.insert);
    profiler_free(&writer.profiler);
    return status;
}

Status stat_info_delete(Store *store, const StringList *ids, Error *error) {
    return sql_run_for_each(store, "DELETE FROM main.stat_info WHERE id = ?", ids, error);
}

// ---- Reading ----

Status stat_info_points(Store *store, Text id, int64_t *points, Error *error) {
    sqlite3_stmt *select = NULL;
    TRY(sql_statement(store, "SELECT points FROM main.stat_info WHERE id = ?", &select, error));
    SQL_TRY(sqlite3_bind_text(select, 1, id.bytes, (int)id.length, SQLITE_STATIC));
    const int stepped = sqlite3_step(select);
    SQL_TRY(stepped);
    *points = stepped == SQLITE_ROW ? sqlite3_column_int64(select, 0) : 0;
    return sql_check(store, sqlite3_reset(select), error);
}

static RowPrint print_of(Row row) {
    return (RowPrint){XXH3_64bits(&row, sizeof row - sizeof(Field)), row.fields[FIELDS - 2].real};
}

// Machines differ in the last bit of a sine, which moves each step by some nanometres.
static bool is_same_row(RowPrint found, RowPrint expected, int64_t points) {
    return found.hash == expected.hash &&
           fabs(found.length_m - expected.length_m) <= 1e-7 * (double)points + 1e-9 * expected.length_m;
}

Status stat_info_print(const TrackSet *set, RowPrints *prints, Error *error) {
    Profiler profiler = {0};
    TRY(ARRAY_RESERVE(*prints, prints->count + set->tracks.count, error));
    TRY(profiler_open(&profiler, set, error));
    for (size_t track = 0; track < set->tracks.count; track++)
        prints->items[prints->count++] = print_of(row_of(&profiler, track));
    profiler_free(&profiler);
    return TRAJDB_OK;
}

typedef struct Comparison {
    Store *store;
    const StringList *ids;
    const RowPrints *prints;
    U32s *verdicts;
    StringList *other_ids;
    StringList id; // of the row in hand
} Comparison;

static Row row_in(sqlite3_stmt *found) {
    Row row = {{{0}}};
    for (int column = 1; column < sqlite3_column_count(found); column++) {
        const int type = sqlite3_column_type(found, column);
        row.fields[column - 1] =
            (Field){type, type == SQLITE_INTEGER ? sqlite3_column_int64(found, column) : 0,
                    type == SQLITE_FLOAT ? sqlite3_column_double(found, column) + 0.0 : 0};
    }
    return row;
}

static Status compare_row(void *context, sqlite3_stmt *found, Error *error) {
    Comparison *comparison = context;
    const bool is_text = sqlite3_column_type(found, 0) == SQLITE_TEXT;
    Text whole;
    TRY(sql_bytes(comparison->store, found, 0, &whole, error));
    const Text id = {whole.bytes, MIN(text_valid_length(whole), MAX_ID_BYTES)};
    strings_clear(&comparison->id);
    TRY(strings_add(&comparison->id, id, error));
    const uint32_t track = strings_find(comparison->ids, comparison->id.bytes.items);
    if (track == NO_NUMBER)
        return strings_add(comparison->other_ids, id, error);
    uint32_t *verdict = &comparison->verdicts->items[track];
    const Row row = row_in(found);
    RowPrint expected = comparison->prints->items[track];
    expected.length_m = sqlite3_column_count(found) == FIELDS ? expected.length_m : 0;
    const bool is_right =
        is_text && id.length == whole.length && is_same_row(print_of(row), expected, row.fields[0].integer);
    *verdict = is_right && *verdict != ROW_WRONG ? ROW_RIGHT : ROW_WRONG;
    return TRAJDB_OK;
}

// The rows are read in the table's own order, which needs no index to be sound. Version 1 has them by id, and
// has no lengths.
#define SCAN(fields, order) "SELECT " fields " FROM main.stat_info ORDER BY " order
#define SCANS(fields, order) SCAN(fields, order), SCAN(fields, order " DESC")

Status stat_info_compare(Store *store, unsigned version, const StringList *ids, const RowPrints *prints,
                         U32s *verdicts, StringList *other_ids, Error *error) {
    static const char *const SCANS_BY_KIND[][2] = {
        {SCANS(FIELDS_OF_VERSION_1, "id")}, {SCANS(FIELD_NAMES, "id")}, {SCANS(FIELD_NAMES, "rowid")}};
    Comparison comparison = {
        .store = store, .ids = ids, .prints = prints, .verdicts = verdicts, .other_ids = other_ids};
    TRY(u32s_fill(verdicts, strings_count(ids), ROW_MISSING, error));
    const Status by_rowid = sql_execute(store, "SELECT rowid FROM main.stat_info LIMIT 0", error);
    if (by_rowid != TRAJDB_BAD_DATABASE)
        TRY(by_rowid);
    const char *const *scans = SCANS_BY_KIND[by_rowid == TRAJDB_OK ? 2 : version >= 2];
    const Status status = sql_salvage_rows(store, scans[0], scans[1], compare_row, &comparison, error);
    strings_free(&comparison.id);
    return status;
}
