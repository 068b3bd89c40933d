// Times as files spell them.
#pragma once

#include "base/error.h"
#include "base/text.h"

// Reads ISO 8601 or Unix time; or, if `format` is not NULL, that strptime pattern or "unix" alone.
// `*is_small_number` tells that it was a number below 1e8, which may not be a Unix time at all.
Status time_parse(Text text, const char *format, int64_t *time_us, bool *is_small_number, Error *error);

// Whether it starts like 9:24, with no date.
bool is_time_of_day(Text text);
