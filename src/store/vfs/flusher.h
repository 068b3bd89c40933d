// Brings a large change to the disk while the change is still being written, so that its commit has little
// left to wait for. A disk may take 30 ms to flush 30 MB.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

// Zeroed, it is idle.
typedef struct Flusher {
    size_t waiting_bytes; // written since the latest flush began
    pid_t process;        // that has `thread`, or 0 if there is no thread to join
    pthread_t thread;
    int descriptor;
    atomic_bool is_at_work;
    bool has_failed;
} Flusher;

// Call it after each write. Now and then it starts a flush on another thread.
void flusher_note_write(Flusher *flusher, int descriptor, size_t bytes);

// Waits for any flush, and tells whether all flushes since the last call succeeded. Linux reports a failed
// write only once, so a later sync cannot be trusted to report it again.
bool flusher_finish(Flusher *flusher);
