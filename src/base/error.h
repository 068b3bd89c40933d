// Status codes with a message, passed up by TRY.
//
// A message or a note mentions an option in double brackets, as in "name it with ⟦id⟧, or give ⟦id=none⟧".
// Each front end then shows the option in its own spelling; see api/spelling.h.
#pragma once

#include "trajdb.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef trajdb_status Status;
typedef trajdb_error Error;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, (format_index), (format_index) + 1)))

void error_set(Error *error, Status status, const char *format, ...) PRINTF_LIKE(3);

// Puts the place of an error in front of its message.
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Returns the status of `kept`, which is copied to `error` unless that is TRAJDB_OK.
static inline Status error_pass_on(const Error *kept, Error *error) {
    if (kept->status != TRAJDB_OK)
        *error = *kept;
    return kept->status;
}

// Fills `error` and evaluates to `status`.
#define FAIL(error, status, ...) (error_set((error), (status), __VA_ARGS__), (status))

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        const Status tried = (call);                                                                         \
        if (tried != TRAJDB_OK)                                                                              \
            return tried;                                                                                    \
    } while (0)

#ifdef __cplusplus
}
#endif
