#include "store/stat_info.h"

#include "base/profile.h"
#include "store/sql.h"

#define FIELD_NAMES                                                                                          \
    "id, points, keywords, min_lat, max_lat, min_lon, max_lon, first_time_us, last_time_us, radius_m"

// A statement takes many rows, which halves the time of each.
enum { FIELDS = 10, STATEMENT_ROWS = 64 };

// A field after the id. Its type is SQLITE_INTEGER, SQLITE_FLOAT or SQLITE_NULL.
typedef struct Field {
    int type;
    int64_t integer;
    double real;
} Field;

typedef struct Row {
    Field fields[FIELDS - 1];
} Row;

static Field integer_field(int64_t value) {
    return (Field){value == TRAJDB_NO_TIME ? SQLITE_NULL : SQLITE_INTEGER, value, 0};
}

static Field real_field(double value) {
    return (Field){SQLITE_FLOAT, 0, value};
}

static Row row_of(const Profiler *profiler, size_t track) {
    const trajdb_profile profile = profile_of(profiler, track);
    return (Row){{integer_field((int64_t)profile.points), integer_field((int64_t)profile.keywords),
                  real_field(profile.min_lat), real_field(profile.max_lat), real_field(profile.min_lon),
                  real_field(profile.max_lon), integer_field(profile.first_time_us),
                  integer_field(profile.last_time_us), real_field(profile.radius_m)}};
}

// ---- Writing ----

typedef struct RowWriter {
    Store *store;
    Profiler profiler;
    sqlite3_stmt *insert;
    size_t insert_rows;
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
    return sql_check(writer->store, sqlite3_prepare_v2(writer->store->sql, text, -1, &writer->insert, NULL),
                     error);
}

static Status write_rows(RowWriter *writer, const TrackSet *set, const U32s *chosen, Error *error) {
    TRY(profiler_open(&writer->profiler, set, error));
    for (size_t first = 0; first < chosen->count; first += STATEMENT_ROWS) {
        const size_t rows = MIN(chosen->count - first, STATEMENT_ROWS);
        TRY(monitor_progress(writer->store->monitor, "writing", first, chosen->count, error));
        TRY(prepare_for(writer, rows, error));
        for (size_t i = 0; i < rows; i++)
            TRY(bind_row(writer, (int)i * FIELDS + 1, chosen->items[first + i], error));
        TRY(sql_run(writer->store, writer->insert, error));
    }
    return TRAJDB_OK;
}

Status stat_info_write(Store *store, const TrackSet *set, const U32s *chosen, Error *error) {
    RowWriter writer = {.store = store};
    const Status status = write_rows(&writer, set, chosen, error);
    sqlite3_finalize(writer.insert);
    profiler_free(&writer.profiler);
    return status;
}

Status stat_info_delete(Store *store, const StringList *ids, Error *error) {
    sqlite3_stmt *removal = NULL;
    TRY(sql_statement(store, "DELETE FROM main.stat_info WHERE id = ?", &removal, error));
    for (size_t i = 0; i < strings_count(ids); i++) {
        SQL_TRY(sqlite3_bind_text(removal, 1, strings_at(ids, i).bytes, -1, SQLITE_STATIC));
        TRY(sql_run(store, removal, error));
    }
    return TRAJDB_OK;
}

// ---- Comparing ----

typedef struct Comparison {
    Store *store;
    Profiler profiler;
    U32s *verdicts;
    StringList *other_ids;
    StringList id; // of the row in hand
} Comparison;

static bool row_says(sqlite3_stmt *found, Row row) {
    bool same = true;
    for (int column = 1; same && column < FIELDS; column++) {
        const Field *field = &row.fields[column - 1];
        same = sqlite3_column_type(found, column) == field->type &&
               (field->type != SQLITE_INTEGER || sqlite3_column_int64(found, column) == field->integer) &&
               (field->type != SQLITE_FLOAT || sqlite3_column_double(found, column) == field->real);
    }
    return same;
}

static Status compare_row(void *context, sqlite3_stmt *found, Error *error) {
    Comparison *comparison = context;
    const bool is_text = sqlite3_column_type(found, 0) == SQLITE_TEXT;
    Text whole;
    TRY(sql_bytes(comparison->store, found, 0, &whole, error));
    const Text id = {whole.bytes, MIN(text_valid_length(whole), MAX_ID_BYTES)};
    strings_clear(&comparison->id);
    TRY(strings_add(&comparison->id, id, error));
    const uint32_t track = strings_find(&comparison->profiler.set->ids, comparison->id.bytes.items);
    if (track == NO_NUMBER)
        return strings_add(comparison->other_ids, id, error);
    uint32_t *verdict = &comparison->verdicts->items[track];
    const bool is_right =
        is_text && id.length == whole.length && row_says(found, row_of(&comparison->profiler, track));
    *verdict = is_right && *verdict != ROW_WRONG ? ROW_RIGHT : ROW_WRONG;
    return TRAJDB_OK;
}

#define SELECT_ROWS "SELECT " FIELD_NAMES " FROM main.stat_info ORDER BY id"

Status stat_info_compare(Store *store, const TrackSet *set, U32s *verdicts, StringList *other_ids,
                         Error *error) {
    Comparison comparison = {.store = store, .verdicts = verdicts, .other_ids = other_ids};
    TRY(u32s_fill(verdicts, set->tracks.count, ROW_MISSING, error));
    TRY(profiler_open(&comparison.profiler, set, error));
    const Status status =
        sql_salvage_rows(store, SELECT_ROWS, SELECT_ROWS " DESC", compare_row, &comparison, error);
    profiler_free(&comparison.profiler);
    strings_free(&comparison.id);
    return status;
}
