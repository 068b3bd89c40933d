// JSON values, for the formats that are made of them.
#pragma once

#include "cli/output.h"

// In a page, these also escape what could end its script.
void write_json_cell(const Output *output, FieldKind kind, const char *cell);

// An object, but for its closing brace.
void write_json_members(const Output *output, Record record);
