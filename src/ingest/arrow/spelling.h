// Spells Arrow's values exactly, and as a file would have them, so that they mean what they would in a file.
#pragma once

#include "ingest/arrow/field.h"

typedef struct Spelled {
    Text text;      // in the array or in `room`
    bool is_number; // or a boolean
    bool is_local_time;
    Bytes room;
} Spelled;

// A list becomes [a, b], and a map or a struct {"a": 0.8}, as keywords are written. It fails with
// TRAJDB_BAD_INPUT for a value that is not text, or has no spelling.
Status value_spell(Value value, Spelled *spelled, Error *error);
