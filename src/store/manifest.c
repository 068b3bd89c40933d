#include "store/manifest.h"

#include <xxhash.h>

#include "store/defaults.h"
#include "store/pages.h"
#include "store/sql.h"

// Far beyond any real file, and small enough that no sum overflows.
#define MAX_NUMBER (UINT64_C(1) << 48)

// What the manifest's row says of the parts.
typedef struct Roll {
    uint64_t count, checksum_sum;
} Roll;

static Roll roll_of(const Manifest *manifest, PartKind first, PartKind last) {
    Roll roll = {0, 0};
    for (PartKind kind = first; kind <= last; kind++) {
        roll.count += manifest->parts[kind].count;
        for (size_t i = 0; i < manifest->parts[kind].count; i++)
            roll.checksum_sum += manifest->parts[kind].items[i].checksum;
    }
    return roll;
}

// The id is the seed, so that a row cannot stand in for another.
static uint64_t row_checksum(uint64_t id, Text data) {
    return XXH3_64bits_withSeed(data.bytes, data.length, id);
}

Counts manifest_count(const Manifest *manifest, PartKind first, PartKind last) {
    Counts sum = {{0}};
    for (PartKind kind = first; kind <= last; kind++)
        for (size_t i = 0; i < manifest->parts[kind].count; i++)
            counts_add(&sum, &manifest->parts[kind].items[i].count);
    return sum;
}

// ---- Reading ----

typedef struct Reading {
    Store *store;
    Manifest *manifest;
    bool has_row, has_lost_a_part, needs_later_release;
    Roll roll, tail_roll;
} Reading;

// Of a row of either table. `*data` is empty if it fails its checksum.
static Status read_row(Store *store, sqlite3_stmt *row, Text *data, uint64_t *checksum, Error *error) {
    TRY(sql_bytes(store, row, 2, data, error));
    *checksum = (uint64_t)sqlite3_column_int64(row, 1);
    if (*checksum != row_checksum((uint64_t)sqlite3_column_int64(row, 0), *data))
        data->length = 0;
    return TRAJDB_OK;
}

static Status take_manifest_row(void *context, sqlite3_stmt *row, Error *error) {
    Reading *reading = context;
    Manifest *manifest = reading->manifest;
    Text data;
    TRY(read_row(reading->store, row, &data, &manifest->state, error));
    if (data.length == 0)
        return DAMAGED(error, "its manifest fails its checksum");
    ByteReader reader = byte_reader(data.bytes, data.length);
    manifest->next_id = varint_get_at_most(&reader, MAX_NUMBER);
    manifest->dictionary_id = varint_get(&reader);
    reading->roll.count = varint_get(&reader);
    reading->roll.checksum_sum = varint_get(&reader);
    manifest->needed_weight = varint_get_at_most(&reader, MAX_NUMBER);
    const uint8_t *census = reader.at;
    reader.overrun |= (size_t)(reader.end - census) < sizeof manifest->census;
    reader.at += reader.overrun ? 0 : sizeof manifest->census;
    manifest->version = reader.at == reader.end ? 1 : 2;
    if (manifest->version >= 2) {
        reading->tail_roll.count = varint_get(&reader);
        reading->tail_roll.checksum_sum = varint_get(&reader);
    }
    manifest->defaults = reader.at == reader.end ? NO_STORED_DEFAULTS : defaults_decode(&reader);
    reading->has_row = !reader.overrun && reader.at == reader.end;
    if (!reading->has_row)
        return DAMAGED(error, "its manifest is malformed");
    memcpy(&manifest->census, census, sizeof manifest->census);
    return TRAJDB_OK;
}

static Status read_manifest_row(Reading *reading, Error *error) {
    TRY(sql_each_row(reading->store, "SELECT id, checksum, data FROM main.trajdb_manifest WHERE id = 1",
                     take_manifest_row, reading, error));
    return reading->has_row ? TRAJDB_OK : DAMAGED(error, "its manifest is missing");
}

Status manifest_read_state(Store *store, StoreState *state, Error *error) {
    Manifest manifest = {0};
    TRY(read_manifest_row(&(Reading){.store = store, .manifest = &manifest}, error));
    *state = manifest.state;
    return TRAJDB_OK;
}

// Damage is kept for later, and any other failure passed on.
static Status bear(Manifest *manifest, Status status, const Error *error) {
    if (status == TRAJDB_BAD_DATABASE && manifest->damage.status == TRAJDB_OK)
        manifest->damage = *error;
    return status == TRAJDB_BAD_DATABASE ? TRAJDB_OK : status;
}

// Unless it is there already.
static Status take_in_order(Parts *parts, Part *part, Error *error) {
    size_t index = parts->count;
    while (index > 0 && parts->items[index - 1].id > part->id)
        index--;
    if (index > 0 && parts->items[index - 1].id == part->id)
        return TRAJDB_OK;
    TRY(ARRAY_RESERVE(*parts, parts->count + 1, error));
    memmove(parts->items + index + 1, parts->items + index, (parts->count++ - index) * sizeof *part);
    parts->items[index] = *part;
    part->header = (Bytes){0};
    return TRAJDB_OK;
}

static Status read_part(Reading *reading, sqlite3_stmt *row, Part *part, Error *error) {
    Text data;
    TRY(read_row(reading->store, row, &data, &part->checksum, error));
    if (data.length == 0 || part->id > MAX_NUMBER)
        return DAMAGED(error, "the header of part %llu fails its checksum", (unsigned long long)part->id);
    TRY(bytes_append(&part->header, data.bytes, data.length, error));
    TRY(part_read_header(part, error));
    reading->needs_later_release |= part->needs_later_release;
    return take_in_order(&reading->manifest->parts[part->kind], part, error);
}

static Status take_part_row(void *context, sqlite3_stmt *row, Error *error) {
    Part part = {.id = (uint64_t)sqlite3_column_int64(row, 0)};
    Reading *reading = context;
    const Status status = read_part(reading, row, &part, error);
    reading->has_lost_a_part |= status != TRAJDB_OK;
    ARRAY_FREE(part.header);
    return bear(reading->manifest, status, error);
}

// The dictionary's numbers have no gaps, and nothing refers past their ends.
static bool parts_agree(const Manifest *manifest) {
    Counts total = {{0}};
    bool agree = true;
    for (PartKind kind = 0; kind < PART_KINDS; kind++) {
        for (size_t i = 0; i < manifest->parts[kind].count; i++) {
            const Part *part = &manifest->parts[kind].items[i];
            agree &= (kind == PART_LEDGER || part->dictionary_id == manifest->dictionary_id) &&
                     part->id + part->page_count <= manifest->next_id &&
                     (kind < PART_CHUNK || part->version == manifest->version);
            for (size_t entry = 0; entry < ENTRY_KINDS; entry++)
                agree &= entry == kind ? part->base[entry] == total.of[entry]
                                       : part->base[entry] <= total.of[entry];
            if (kind < PART_CHUNK)
                counts_add(&total, &part->count);
        }
    }
    return agree;
}

static Status call_the_roll(const Reading *reading, Error *error) {
    Manifest *manifest = reading->manifest;
    const Roll found = roll_of(manifest, 0, PART_KINDS - 1);
    if (found.count < reading->roll.count)
        return DAMAGED(error, "%llu of its %llu parts cannot be found",
                       (unsigned long long)(reading->roll.count - found.count),
                       (unsigned long long)reading->roll.count);
    manifest->has_strangers = found.count > reading->roll.count ||
                              found.checksum_sum != reading->roll.checksum_sum || !parts_agree(manifest);
    return manifest->has_strangers ? DAMAGED(error, "its parts do not agree with its manifest") : TRAJDB_OK;
}

#define SELECT_PARTS "SELECT id, checksum, data FROM main.trajdb_part ORDER BY id"

Status manifest_salvage(Store *store, Manifest *manifest, Error *error) {
    Reading reading = {.store = store, .manifest = manifest};
    TRY(bear(manifest, read_manifest_row(&reading, error), error));
    const Status scan =
        sql_salvage_rows(store, SELECT_PARTS, SELECT_PARTS " DESC", take_part_row, &reading, error);
    TRY(bear(manifest, scan, error));
    store->is_refused = reading.needs_later_release;
    if (store->is_refused)
        return FAIL(error, TRAJDB_BAD_DATABASE,
                    "%s has a column that this trajdb does not know; upgrade trajdb", store->path);
    const Roll tails = roll_of(manifest, PART_TAIL, PART_TAIL);
    manifest->may_lack_tails = reading.has_row ? tails.count != reading.tail_roll.count ||
                                                     tails.checksum_sum != reading.tail_roll.checksum_sum
                                               : scan != TRAJDB_OK || reading.has_lost_a_part;
    return reading.has_row ? bear(manifest, call_the_roll(&reading, error), error) : TRAJDB_OK;
}

Status manifest_read(Store *store, Manifest *manifest, Error *error) {
    TRY(manifest_salvage(store, manifest, error));
    return error_pass_on(&manifest->damage, error);
}

// ---- Writing ----

void manifest_start(Manifest *manifest, uint64_t dictionary_id) {
    manifest->version = STORE_FORMAT_VERSION;
    manifest->next_id = MAX(manifest->next_id, 1);
    manifest->needed_weight = 0;
    manifest->census = (Census){{0}};
    manifest->dictionary_id = dictionary_id;
}

static Status write_row(Store *store, const char *text, uint64_t id, const Bytes *data, uint64_t *checksum,
                        Error *error) {
    sqlite3_stmt *insert = NULL;
    *checksum = row_checksum(id, (Text){data->items, data->count});
    TRY(sql_statement(store, text, &insert, error));
    SQL_TRY(sqlite3_bind_int64(insert, 1, (int64_t)id));
    SQL_TRY(sqlite3_bind_int64(insert, 2, (int64_t)*checksum));
    SQL_TRY(sqlite3_bind_blob64(insert, 3, data->items, data->count, SQLITE_STATIC));
    return sql_run(store, insert, error);
}

Status manifest_add(Store *store, Manifest *manifest, Part *part, const Frames *frames, Error *error) {
    part->id = manifest->next_id;
    manifest->next_id += part->page_count;
    TRY(write_row(store, "INSERT INTO main.trajdb_part (id, checksum, data) VALUES (?, ?, ?)", part->id,
                  &part->header, &part->checksum, error));
    TRY(pages_insert(store, part->id, frames, error));
    return take_in_order(&manifest->parts[part->kind], part, error);
}

Status manifest_drop(Store *store, Manifest *manifest, PartKind kind, size_t index, Error *error) {
    Parts *parts = &manifest->parts[kind];
    Part *part = &parts->items[index];
    sqlite3_stmt *removal = NULL;
    TRY(pages_delete(store, part, error));
    TRY(sql_statement(store, "DELETE FROM main.trajdb_part WHERE id = ?", &removal, error));
    SQL_TRY(sqlite3_bind_int64(removal, 1, (int64_t)part->id));
    TRY(sql_run(store, removal, error));
    ARRAY_FREE(part->header);
    memmove(part, part + 1, (--parts->count - index) * sizeof *part);
    return TRAJDB_OK;
}

static Status write_manifest_row(Store *store, const Manifest *manifest, Bytes *data, Error *error) {
    const Roll roll = roll_of(manifest, 0, PART_KINDS - 1);
    const uint64_t numbers[] = {manifest->next_id, manifest->dictionary_id, roll.count, roll.checksum_sum,
                                manifest->needed_weight};
    TRY(varints_append(data, numbers, COUNT_OF(numbers), error));
    TRY(bytes_append(data, &manifest->census, sizeof manifest->census, error));
    const Roll tails = roll_of(manifest, PART_TAIL, PART_TAIL);
    TRY(varints_append(data, (uint64_t[]){tails.count, tails.checksum_sum}, 2, error));
    TRY(defaults_encode(&manifest->defaults, data, error));
    uint64_t checksum = 0;
    return write_row(store, "REPLACE INTO main.trajdb_manifest (id, checksum, data) VALUES (?, ?, ?)", 1,
                     data, &checksum, error);
}

Status manifest_write(Store *store, const Manifest *manifest, Error *error) {
    Bytes data = {0};
    const Status status = write_manifest_row(store, manifest, &data, error);
    ARRAY_FREE(data);
    return status;
}

void manifest_free(Manifest *manifest) {
    for (PartKind kind = 0; kind < PART_KINDS; kind++) {
        for (size_t i = 0; i < manifest->parts[kind].count; i++)
            ARRAY_FREE(manifest->parts[kind].items[i].header);
        ARRAY_FREE(manifest->parts[kind]);
    }
    *manifest = (Manifest){0};
}
