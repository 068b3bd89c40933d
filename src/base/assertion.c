#include "base/assertion.h"

#include <stdio.h>
#include <stdlib.h>

bool assertions_are_on = TRAJDB_ASSERTS;

void assertion_failed(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
    abort();
}
