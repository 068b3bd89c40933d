// The table of options. A new option is a row in table.c; docs/internals/recipes.md has an example.
#pragma once

#include "api/options/readers.h"

typedef struct OptionRow {
    trajdb_option option;
    ValueReader read;
    size_t field_offset; // in a Settings
} OptionRow;

// Options are read in the order of the rows, so a reader may depend on the options above its own.
extern const OptionRow OPTION_ROWS[];
extern const size_t OPTION_ROW_COUNT;
