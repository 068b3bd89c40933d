// Binary formats that people give to ingest, known by their first bytes.
#pragma once

#include "base/text.h"

typedef struct BinaryFormat {
    const char *name;
    const char *remedy; // the way to read it
} BinaryFormat;

// NULL if the bytes start no such file.
const BinaryFormat *binary_format_of(Text start);
