// Moves whole columns to and from their compressed pages, inside the caller's transaction.
#pragma once

#include <zstd.h>

#include "store/manifest.h"

// Set `store` and `manifest`, and zero the rest.
typedef struct Pages {
    Store *store;
    Manifest *manifest;
    sqlite3_stmt *select, *insert;
    ZSTD_DCtx *decompressor;
    ZSTD_CCtx *compressor;
    ARRAY(uint8_t) encoded, compressed;
} Pages;

// Stores a column of the manifest's last part.
Status pages_write(Pages *pages, ColumnName name, const void *values, size_t count, Error *error);

#define PAGES_WRITE(pages, name, array, error) pages_write(pages, name, (array).items, (array).count, error)

Status pages_read(Pages *pages, const Part *part, ColumnName name, void *items_pointer, size_t *count,
                  size_t *capacity, Error *error);

// Appends a column to an array of its type. The array grows only as pages prove to be real.
#define PAGES_READ(pages, part, name, array, error)                                                          \
    pages_read(pages, part, name, &(array).items, &(array).count, &(array).capacity, error)

void pages_free(Pages *pages);
