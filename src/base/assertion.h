// Assertions state what must be true if the code is right. They never check input, which gets an error.
#pragma once

#include <stdbool.h>

// This is true in the C test programs and in builds with a sanitizer. In the library that users get it is
// false, so that library evaluates no assertion and never aborts. Set it before any thread starts.
extern bool assertions_are_on;

// Prints the condition and its place, and aborts.
_Noreturn void assertion_failed(const char *condition, const char *file, int line);

#define ASSERT(condition)                                                                                    \
    (assertions_are_on && !(condition) ? assertion_failed(#condition, __FILE__, __LINE__) : (void)0)
