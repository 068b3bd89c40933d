// What the table of options needs of the parsers, besides their public forms in trajdb.h.
#pragma once

#include "query/measures/measure.h"

// Does what trajdb_parse_threshold does, but leaves the options that an error mentions unspelled. The measure
// `is_chosen` unless it is a default.
Status parse_threshold(const char *text, const Measure *named, bool is_chosen, double *threshold,
                       Error *error);

// Each field has its own usual unit of speed, so a bare number is refused.
Status parse_speed(const char *text, double *m_per_s, Error *error);
