// Decimal text and float64, exactly and in any locale.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Reads the signed decimal, with any exponent, that starts at `start`, and returns its end; NULL if there is
// none. "inf" and "nan" are not decimals, but one too large for a double reads as infinity.
const char *number_scan(const char *start, const char *end, double *value);

// Writes the shortest decimal that reads back as `value`, and a NUL. `size` is at least 32.
void number_format(double value, char *text, size_t size);

#ifdef __cplusplus
}
#endif
