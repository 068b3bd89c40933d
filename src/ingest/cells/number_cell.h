// Tells the cells that are kept as numbers from those that only look like numbers.
#pragma once

#include "base/text.h"
#include "trajdb.h"

// A number is written as a program would write it, as in 7, -0.50 or 1e-05. So 007, +43 and the hexadecimal
// 400e12 are not numbers, nor is a whole number that 64 bits cannot hold. With `takes_comma`, a comma may
// stand for the decimal point.
bool number_cell_parse(Text cell, bool takes_comma, trajdb_datum *number);

// Tells whether the digits come in groups of three, as in 1,400, 1.400 or 1 250,75.
bool has_digit_groups(Text cell);

// For a cell that its format marks as a number or a boolean. It is false for a number that cannot be held.
bool typed_cell_parse(Text cell, trajdb_datum *number);
