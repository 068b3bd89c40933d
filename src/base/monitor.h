// The library's side of a trajdb_observer: notes, progress and cancelling. A zeroed monitor is silent.
#pragma once

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Monitor {
    trajdb_observer observer;
    // Spells the options that a note mentions. It must be set if the observer takes notes.
    void (*spell)(const trajdb_observer *observer, const char *message, char *spelled, size_t size);
    const char *stage;
    uint64_t done, total;
} Monitor;

// Gives the observer a note.
void monitor_say(const Monitor *monitor, trajdb_note_level level, const char *format, ...) PRINTF_LIKE(3);

#define monitor_note(monitor, ...) monitor_say(monitor, TRAJDB_NOTE_INFO, __VA_ARGS__)
#define monitor_warn(monitor, ...) monitor_say(monitor, TRAJDB_NOTE_WARNING, __VA_ARGS__)

// Reports progress. Fails with TRAJDB_INTERRUPTED if the observer asks to stop.
Status monitor_progress(Monitor *monitor, const char *stage, uint64_t done, uint64_t total, Error *error);

// Repeats the last report, as a chance to stop.
Status monitor_poll(const Monitor *monitor, Error *error);

// Tells the observer of a file that has given points. Fails with TRAJDB_INTERRUPTED if it asks to stop.
Status monitor_input(const Monitor *monitor, const char *path, Error *error);

// The status for what one of the caller's callbacks returned.
Status callback_status(int returned, Error *error);

// Milliseconds on a steady clock.
double clock_ms(void);

#ifdef __cplusplus
}
#endif
