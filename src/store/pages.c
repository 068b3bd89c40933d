#include "store/pages.h"

#include <stdio.h>
#include <xxhash.h>

// The values are already difference coded, and higher levels gain little on them.
enum { COMPRESSION_LEVEL = 1 };

static Status check_zstd(size_t result, Error *error) {
    if (ZSTD_isError(result))
        return FAIL(error, TRAJDB_NO_MEMORY, "cannot compress: %s", ZSTD_getErrorName(result));
    return TRAJDB_OK;
}

static Status start_encoding(PageEncoder *encoder, Error *error) {
    encoder->compressor = ZSTD_createCCtx();
    if (!encoder->compressor)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for zstd");
    TRY(check_zstd(ZSTD_CCtx_setParameter(encoder->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL),
                   error));
    return check_zstd(ZSTD_CCtx_setParameter(encoder->compressor, ZSTD_c_checksumFlag, 1), error);
}

static Status encode_page(PageEncoder *encoder, EncodedPart *part, ValueType type, const void *values,
                          size_t count, Error *error) {
    TRY(ARRAY_RESERVE(encoder->encoded, page_encoded_bound(type, count), error));
    const size_t length = page_encode(type, values, count, encoder->encoded.items);
    TRY(ARRAY_RESERVE(part->frames, part->frames.count + ZSTD_compressBound(length), error));
    char *frame = part->frames.items + part->frames.count;
    const size_t size = ZSTD_compress2(encoder->compressor, frame, ZSTD_compressBound(length),
                                       encoder->encoded.items, length);
    TRY(check_zstd(size, error));
    part->frames.count += size;
    TRY(ARRAY_PUSH(part->frame_ends, part->frames.count, error));
    return ARRAY_PUSH(part->checksums, XXH3_64bits(frame, size), error);
}

Status pages_encode(PageEncoder *encoder, EncodedPart *part, ColumnName name, const void *values,
                    size_t count, Error *error) {
    if (!encoder->compressor)
        TRY(start_encoding(encoder, error));
    const ValueType type = column_type(name);
    part->columns[name] = (Column){count, part->checksums.count, part->checksums.count};
    for (size_t done = 0; done < count; done += page_capacity(type))
        TRY(encode_page(encoder, part, type, (const char *)values + done * value_size(type),
                        MIN(count - done, page_capacity(type)), error));
    return TRAJDB_OK;
}

void page_encoder_free(PageEncoder *encoder) {
    ZSTD_freeCCtx(encoder->compressor);
    ARRAY_FREE(encoder->encoded);
}

void encoded_part_free(EncodedPart *part) {
    ARRAY_FREE(part->frames);
    ARRAY_FREE(part->frame_ends);
    ARRAY_FREE(part->checksums);
}

Status pages_write(Pages *pages, const EncodedPart *part, Error *error) {
    Store *store = pages->store;
    Manifest *manifest = pages->manifest;
    if (!pages->insert)
        TRY(sql_prepare(store, "INSERT INTO trajdb_page (id, data) VALUES (?, ?)", &pages->insert, error));
    Column *columns = manifest->parts.items[manifest->parts.count - 1].columns;
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        columns[name] = part->columns[name];
        columns[name].first_page += manifest->next_page;
        columns[name].first_checksum += manifest->checksums.count;
    }
    for (size_t page = 0, start = 0; page < part->checksums.count; start = part->frame_ends.items[page++]) {
        TRY(monitor_poll(store->monitor, error));
        TRY(ARRAY_PUSH(manifest->checksums, part->checksums.items[page], error));
        TRY(sql_check(store, sqlite3_bind_int64(pages->insert, 1, (int64_t)manifest->next_page++), error));
        TRY(sql_check(store,
                      sqlite3_bind_blob64(pages->insert, 2, part->frames.items + start,
                                          part->frame_ends.items[page] - start, SQLITE_STATIC),
                      error));
        TRY(sql_run(store, pages->insert, error));
    }
    return TRAJDB_OK;
}

static Status start_reading(Pages *pages, Error *error) {
    pages->decompressor = ZSTD_createDCtx();
    if (!pages->decompressor)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for zstd");
    return sql_prepare(pages->store, "SELECT data FROM trajdb_page WHERE id = ?", &pages->select, error);
}

static Status damaged_page(const Pages *pages, uint64_t id, const char *fault, Error *error) {
    char what[64];
    (void)snprintf(what, sizeof what, "page %llu %s", (unsigned long long)id, fault);
    return DAMAGED(pages->store, what, error);
}

static Status read_page(Pages *pages, const Column *column, size_t page, ValueType type, void *values,
                        size_t count, Error *error) {
    Store *store = pages->store;
    const uint64_t id = column->first_page + page;
    TRY(sql_check(store, sqlite3_bind_int64(pages->select, 1, (int64_t)id), error));
    const int stepped = sqlite3_step(pages->select);
    TRY(sql_check(store, stepped, error));
    const void *frame = stepped == SQLITE_ROW ? sqlite3_column_blob(pages->select, 0) : NULL;
    if (!frame) {
        TRY(sql_check(store, sqlite3_errcode(store->sql), error));
        return damaged_page(pages, id, "is missing", error);
    }
    const size_t size = (size_t)sqlite3_column_bytes(pages->select, 0);
    if (XXH3_64bits(frame, size) != pages->manifest->checksums.items[column->first_checksum + page])
        return damaged_page(pages, id, "fails its checksum", error);

    const size_t bound = page_encoded_bound(type, count);
    TRY(ARRAY_RESERVE(pages->encoded, bound, error));
    const size_t length = ZSTD_decompressDCtx(pages->decompressor, pages->encoded.items, bound, frame, size);
    if (ZSTD_isError(length) || !page_decode(type, pages->encoded.items, length, values, count))
        return damaged_page(pages, id, "is malformed", error);
    return sql_check(store, sqlite3_reset(pages->select), error);
}

Status pages_read(Pages *pages, const Part *part, ColumnName name, void *items_pointer, size_t *count,
                  size_t *capacity, Error *error) {
    if (!pages->decompressor)
        TRY(start_reading(pages, error));
    const Column *column = &part->columns[name];
    const ValueType type = column_type(name);
    for (size_t page = 0, done = 0; done < column->value_count; page++) {
        const size_t in_page = MIN(column->value_count - done, page_capacity(type));
        if (*count + in_page > *capacity)
            TRY(memory_grow(items_pointer, capacity, *count + in_page, value_size(type), error));
        char *items = NULL;
        memcpy((void *)&items, items_pointer, sizeof items);
        TRY(read_page(pages, column, page, type, items + *count * value_size(type), in_page, error));
        *count += in_page;
        done += in_page;
    }
    return TRAJDB_OK;
}

void pages_free(Pages *pages) {
    sqlite3_finalize(pages->select);
    sqlite3_finalize(pages->insert);
    ZSTD_freeDCtx(pages->decompressor);

    ARRAY_FREE(pages->encoded);
}
