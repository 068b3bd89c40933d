// Binary formats that people give to ingest, known by their first bytes.
#pragma once

#include "base/text.h"

typedef struct Signature {
    size_t offset;
    Text bytes;
} Signature;

// False for text, since some signatures are letters with which a table's header could start too.
bool has_signature(Text start, Signature signature);

typedef struct BinaryFormat {
    const char *name;
    const char *remedy; // the way to read it
} BinaryFormat;

// NULL if the bytes start no such file.
const BinaryFormat *binary_format_of(Text start);
