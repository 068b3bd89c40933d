// Moves whole columns to and from their compressed pages, inside the caller's transaction.
#pragma once

#include <zstd.h>

#include "store/manifest.h"

// A part's pages, made in memory by any thread. Zeroed, it has none.
typedef struct EncodedPart {
    Column columns[COLUMN_COUNT]; // which count their pages from 0
    Bytes frames;
    U64s frame_ends, checksums;
} EncodedPart;

// A thread's scratch. Zeroed, it is ready.
typedef struct PageEncoder {
    ZSTD_CCtx *compressor;
    ARRAY(uint8_t) encoded;
} PageEncoder;

Status pages_encode(PageEncoder *encoder, EncodedPart *part, ColumnName name, const void *values,
                    size_t count, Error *error);

void page_encoder_free(PageEncoder *encoder);
void encoded_part_free(EncodedPart *part);

// Set `store` and `manifest`, and zero the rest.
typedef struct Pages {
    Store *store;
    Manifest *manifest;
    sqlite3_stmt *select, *insert;
    ZSTD_DCtx *decompressor;
    ARRAY(uint8_t) encoded;
} Pages;

// Stores them as the columns of the manifest's last part.
Status pages_write(Pages *pages, const EncodedPart *part, Error *error);

Status pages_read(Pages *pages, const Part *part, ColumnName name, void *items_pointer, size_t *count,
                  size_t *capacity, Error *error);

// Appends a column to an array of its type. The array grows only as pages prove to be real.
#define PAGES_READ(pages, part, name, array, error)                                                          \
    pages_read(pages, part, name, &(array).items, &(array).count, &(array).capacity, error)

void pages_free(Pages *pages);
