#include "base/monitor.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

void monitor_note(const Monitor *monitor, const char *format, ...) {
    if (!monitor->observer.note)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    monitor->observer.note(monitor->observer.context, message);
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
