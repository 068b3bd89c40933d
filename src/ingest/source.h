// The bytes of one input, read through a window that grows only as far as its reader needs.
#pragma once

#include "base/array.h"
#include "base/monitor.h"
#include "base/text.h"

typedef struct Source {
    const char *name; // for messages
    int descriptor;
    Monitor *monitor;
    uint64_t size; // 0 if not known
    uint64_t bytes_read;
    Bytes window;
    size_t consumed;
    bool ended;
} Source;

// "-" is standard input. Follow with source_close, after a failure too.
Status source_open(Source *source, const char *path, Monitor *monitor, Error *error);

// Reads until `length` unread bytes are at hand or the input ends. The window may move.
Status source_fill(Source *source, size_t length, Error *error);

static inline Text source_unread(const Source *source) {
    return (Text){source->window.items + source->consumed, source->window.count - source->consumed};
}

static inline void source_consume_to(Source *source, const char *position) {
    source->consumed = (size_t)(position - source->window.items);
}

void source_close(Source *source);
