// A SQLite VFS over the real one, which counts what passes and can go wrong at a chosen step. It skips the
// real syncs, which only a power cut would miss.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum Fault {
    FAULT_KILL,          // the process dies before the step
    FAULT_KILL_IN_WRITE, // or half-way through it
    FAULT_IO_ERROR,      // that step alone fails
    FAULT_DEAD_DISK,     // so does every later one, and with them the rollback
    FAULT_FULL_DISK,     // from then on, no file can grow
    FAULT_COUNT,
} Fault;

// A step is a write, a sync, a truncation or a deletion.
typedef struct FaultyVfs {
    Fault fault;
    size_t faulty_step; // counted from 1; 0 for none
    size_t steps, syncs;
    size_t bytes_read, bytes_written;
} FaultyVfs;

extern FaultyVfs faulty_vfs;

// Makes it the default.
void faulty_vfs_install(void);
