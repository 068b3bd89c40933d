// What the table of options needs of the parsers, besides their public forms in trajdb.h.
#pragma once

#include "base/error.h"

// Does what trajdb_parse_threshold does, but leaves the options that an error mentions unspelled.
Status parse_threshold(const char *text, const char *measure, double *threshold, Error *error);
