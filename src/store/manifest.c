#include "store/manifest.h"

#include <xxhash.h>

// Far beyond any real file, and small enough that no sum of page ids or counts overflows.
#define MAX_NUMBER (UINT64_C(1) << 48)

ValueType column_type(ColumnName name) {
    switch (name) {
    case COLUMN_WORDS:
    case COLUMN_LABELS:
    case COLUMN_IDS:
        return VALUE_BYTE;
    case COLUMN_TERM_WEIGHTS:
    case COLUMN_LATS:
    case COLUMN_LONS:
    case COLUMN_RADII:
        return VALUE_REAL;
    case COLUMN_TIMES:
        return VALUE_TIME;
    default:
        return VALUE_U32;
    }
}

static bool part_has(const Part *part, ColumnName name) {
    return part->is_chunk ? name >= COLUMN_LATS : name <= COLUMN_PLACE_LABELS;
}

static size_t page_count(const Part *part, ColumnName name) {
    return divide_up(part->columns[name].value_count, page_capacity(column_type(name)));
}

Status manifest_add_part(Manifest *manifest, bool is_chunk, Text first_id, Text last_id, Error *error) {
    TRY(strings_add(&manifest->id_ranges, first_id, error));
    TRY(strings_add(&manifest->id_ranges, last_id, error));
    return ARRAY_PUSH(manifest->parts, (Part){.is_chunk = is_chunk}, error);
}

// ---- Reading ----

static uint64_t get_bounded(ByteReader *reader, uint64_t most) {
    const uint64_t value = varint_get(reader);
    reader->overrun |= value > most;
    return reader->overrun ? 0 : value;
}

static Text get_text(ByteReader *reader) {
    const size_t length = get_bounded(reader, MAX_ID_BYTES);
    reader->overrun |= length > (size_t)(reader->end - reader->at);
    const Text text = {(const char *)reader->at, reader->overrun ? 0 : length};
    reader->at += text.length;
    return text;
}

static Status decode_part(ByteReader *reader, Manifest *manifest, Error *error) {
    // The first part must be a dictionary.
    const bool is_chunk = get_bounded(reader, manifest->parts.count > 0);
    const Text first_id = get_text(reader);
    const Text last_id = get_text(reader);
    TRY(manifest_add_part(manifest, is_chunk, first_id, last_id, error));
    Part *part = &manifest->parts.items[manifest->parts.count - 1];
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        if (!part_has(part, name))
            continue;
        Column *column = &part->columns[name];
        column->value_count = get_bounded(reader, MAX_NUMBER);
        column->first_page = get_bounded(reader, manifest->next_page);
        column->first_checksum = manifest->checksums.count;
        for (size_t page = 0; page < page_count(part, name) && !reader->overrun; page++)
            TRY(ARRAY_PUSH(manifest->checksums, varint_get(reader), error));
    }
    return TRAJDB_OK;
}

static Status decode_row(Store *store, sqlite3_stmt *select, Manifest *manifest, Error *error) {
    const int stepped = sqlite3_step(select);
    TRY(sql_check(store, stepped, error));
    const uint8_t *data = stepped == SQLITE_ROW ? sqlite3_column_blob(select, 1) : NULL;
    if (!data) {
        TRY(sql_check(store, sqlite3_errcode(store->sql), error));
        return DAMAGED(store, "its manifest is missing", error);
    }
    const size_t length = (size_t)sqlite3_column_bytes(select, 1);
    manifest->state = XXH3_64bits(data, length);
    if (manifest->state != (uint64_t)sqlite3_column_int64(select, 0))
        return DAMAGED(store, "its manifest fails its checksum", error);

    ByteReader reader = {data, data + length, false};
    manifest->database_id = varint_get(&reader);
    manifest->generation = varint_get(&reader);
    manifest->next_page = get_bounded(&reader, MAX_NUMBER);
    while (reader.at < reader.end && !reader.overrun)
        TRY(decode_part(&reader, manifest, error));
    return reader.overrun ? DAMAGED(store, "its manifest is malformed", error) : TRAJDB_OK;
}

Status manifest_read(Store *store, Manifest *manifest, Error *error) {
    sqlite3_stmt *select = NULL;
    TRY(sql_prepare(store, "SELECT checksum, data FROM trajdb_manifest WHERE id = 1", &select, error));
    const Status status = decode_row(store, select, manifest, error);
    sqlite3_finalize(select);
    return status;
}

// ---- Writing ----

void manifest_create(Manifest *manifest) {
    *manifest = (Manifest){.next_page = 1};
    sqlite3_randomness(sizeof manifest->database_id, &manifest->database_id);
}

static Status put_number(Bytes *data, uint64_t value, Error *error) {
    uint8_t encoded[MAX_VARINT_BYTES];
    return bytes_append(data, encoded, (size_t)(varint_put(encoded, value) - encoded), error);
}

static Status encode_part(const Manifest *manifest, size_t number, Bytes *data, Error *error) {
    const Part *part = &manifest->parts.items[number];
    TRY(put_number(data, part->is_chunk, error));
    for (size_t end = 0; end < 2; end++) {
        const Text id = strings_at(&manifest->id_ranges, 2 * number + end);
        TRY(put_number(data, id.length, error));
        TRY(bytes_append(data, id.bytes, id.length, error));
    }
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        if (!part_has(part, name))
            continue;
        const Column *column = &part->columns[name];
        TRY(put_number(data, column->value_count, error));
        TRY(put_number(data, column->first_page, error));
        for (size_t page = 0; page < page_count(part, name); page++)
            TRY(put_number(data, manifest->checksums.items[column->first_checksum + page], error));
    }
    return TRAJDB_OK;
}

static Status encode_row(Store *store, const Manifest *manifest, sqlite3_stmt *insert, Bytes *data,
                         Error *error) {
    TRY(put_number(data, manifest->database_id, error));
    TRY(put_number(data, manifest->generation, error));
    TRY(put_number(data, manifest->next_page, error));
    for (size_t number = 0; number < manifest->parts.count; number++)
        TRY(encode_part(manifest, number, data, error));
    TRY(sql_check(store, sqlite3_bind_int64(insert, 1, (int64_t)XXH3_64bits(data->items, data->count)),
                  error));
    TRY(sql_check(store, sqlite3_bind_blob64(insert, 2, data->items, data->count, SQLITE_STATIC), error));
    return sql_run(store, insert, error);
}

Status manifest_write(Store *store, Manifest *manifest, Error *error) {
    manifest->generation++;
    sqlite3_stmt *insert = NULL;
    TRY(sql_prepare(store, "REPLACE INTO trajdb_manifest (id, checksum, data) VALUES (1, ?, ?)", &insert,
                    error));
    Bytes data = {0};
    const Status status = encode_row(store, manifest, insert, &data, error);
    sqlite3_finalize(insert);
    ARRAY_FREE(data);
    return status;
}

void manifest_free(Manifest *manifest) {
    ARRAY_FREE(manifest->parts);
    strings_free(&manifest->id_ranges);
    ARRAY_FREE(manifest->checksums);
}
