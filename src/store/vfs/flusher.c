#include "store/vfs/flusher.h"

#include <errno.h>
#include <unistd.h>

enum { LEAST_FLUSHED_BYTES = 2 << 20 };

static void *flush(void *context) {
    Flusher *flusher = context;
    flusher->has_failed |= TEMP_FAILURE_RETRY(fdatasync(flusher->descriptor)) != 0;
    atomic_store(&flusher->is_at_work, false);
    return NULL;
}

// A forked child does not have its parent's thread.
static void join_thread(Flusher *flusher) {
    if (flusher->process == getpid())
        pthread_join(flusher->thread, NULL);
    flusher->process = 0;
}

void flusher_note_write(Flusher *flusher, int descriptor, size_t bytes) {
    flusher->waiting_bytes += bytes;
    if (flusher->waiting_bytes < LEAST_FLUSHED_BYTES || atomic_load(&flusher->is_at_work))
        return;
    join_thread(flusher);
    flusher->waiting_bytes = 0;
    flusher->descriptor = descriptor;
    atomic_store(&flusher->is_at_work, true);
    // Where the system refuses a thread, the commit flushes everything.
    if (pthread_create(&flusher->thread, NULL, flush, flusher) == 0)
        flusher->process = getpid();
}

bool flusher_finish(Flusher *flusher) {
    join_thread(flusher);
    const bool has_failed = flusher->has_failed;
    *flusher = (Flusher){0};
    return !has_failed;
}
