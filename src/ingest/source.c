#include "ingest/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static Status cannot_read(const Source *source, Error *error) {
    return FAIL(error, TRAJDB_IO_ERROR, "cannot read %s: %s", source->name, strerror(errno));
}

Status source_open(Source *source, const char *path, Monitor *monitor, Error *error) {
    const bool is_stdin = strcmp(path, "-") == 0;
    *source = (Source){.name = is_stdin ? "stdin" : path, .monitor = monitor};
    source->descriptor =
        is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    if (source->descriptor < 0 || fstat(source->descriptor, &file) != 0)
        return cannot_read(source, error);
    source->size = S_ISREG(file.st_mode) ? (uint64_t)file.st_size : 0;
    return ARRAY_RESERVE(source->window, 1, error);
}

Status source_fill(Source *source, size_t length, Error *error) {
    Bytes *window = &source->window;
    const Text unread = source_unread(source);
    if (unread.length >= length)
        return TRAJDB_OK;
    memmove(window->items, unread.bytes, unread.length);
    window->count = unread.length;
    source->consumed = 0;
    TRY(ARRAY_RESERVE(*window, length, error));
    while (window->count < length && !source->ended) {
        TRY(monitor_progress(source->monitor, "reading", source->bytes_read, source->size, error));
        const ssize_t got = read(source->descriptor, window->items + window->count, length - window->count);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return cannot_read(source, error);
        source->ended = got == 0;
        window->count += (size_t)got;
        source->bytes_read += (size_t)got;
    }
    return TRAJDB_OK;
}

void source_close(Source *source) {
    if (source->descriptor >= 0)
        (void)close(source->descriptor); // read only, so nothing can be lost
    ARRAY_FREE(source->window);
}
