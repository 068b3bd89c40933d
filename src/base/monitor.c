#include "base/monitor.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

void monitor_say(const Monitor *monitor, trajdb_note_level level, const char *format, ...) {
    const trajdb_observer *observer = &monitor->observer;
    if (!observer->note && !observer->note_with_level)
        return;
    char marked[1024];
    char message[sizeof marked];
    const size_t start =
        (size_t)snprintf(marked, sizeof marked, "%s", level == TRAJDB_NOTE_WARNING ? "warning: " : "");
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(marked + start, sizeof marked - start, format, arguments);
    va_end(arguments);
    monitor->spell(observer, marked, message, sizeof message);
    if (observer->note_with_level)
        observer->note_with_level(observer->context, level, message);
    else
        observer->note(observer->context, message);
}

Status monitor_progress(Monitor *monitor, const char *stage, uint64_t done, uint64_t total, Error *error) {
    monitor->stage = stage;
    monitor->done = done;
    monitor->total = total;
    return monitor_poll(monitor, error);
}

Status monitor_poll(const Monitor *monitor, Error *error) {
    const trajdb_observer *observer = &monitor->observer;
    if (!observer->progress)
        return TRAJDB_OK;
    const char *stage = monitor->stage ? monitor->stage : "starting";
    return callback_status(observer->progress(observer->context, stage, monitor->done, monitor->total),
                           error);
}

Status monitor_input(const Monitor *monitor, const char *path, Error *error) {
    const trajdb_observer *observer = &monitor->observer;
    return observer->input ? callback_status(observer->input(observer->context, path), error) : TRAJDB_OK;
}

Status callback_status(int returned, Error *error) {
    return returned == 0 ? TRAJDB_OK : FAIL(error, TRAJDB_INTERRUPTED, "interrupted");
}

double clock_ms(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now); // cannot fail for this clock
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
