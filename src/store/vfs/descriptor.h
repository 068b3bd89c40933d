// The process's descriptors of database files, and the locks on them.
//
// SQLite takes POSIX record locks, which belong to the whole process. They have two hazards for a library.
// They do not exclude a second copy of SQLite in the same process, and closing any descriptor of a file drops
// all of the process's locks on that file. So trajdb takes open-file-description locks, which conflict with
// POSIX locks even within a process, and it closes a descriptor only while nobody holds a lock on the file.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

typedef struct Descriptor {
    int number; // -1 in a forked child
    bool is_writable;
    dev_t device;
    ino_t inode;
    bool is_taken;
    struct Descriptor *next;
} Descriptor;

// Returns a descriptor that no other connection is using, or NULL with errno set. It is writable if the file
// allows that. A missing file is created with `create_mode`, unless that is 0.
Descriptor *descriptor_take(const char *path, mode_t create_mode);

// Releases the descriptor's locks. It stays open, and is idle until the next descriptor_take of its file.
void descriptor_give_back(Descriptor *descriptor);

// Closes the idle descriptors, except those of files on which someone holds a lock.
void descriptors_close_idle(void);

// Sets a lock of the type F_RDLCK, F_WRLCK or F_UNLCK without waiting. A `length` of 0 reaches to the end of
// the file. Returns SQLITE_OK, SQLITE_BUSY or SQLITE_IOERR_LOCK.
int descriptor_lock(const Descriptor *descriptor, short type, off_t start, off_t length);

// The type of a lock that someone else holds on these bytes, F_UNLCK if there is none, or -1 after an error.
int descriptor_find_lock(const Descriptor *descriptor, off_t start, off_t length);

// The three handlers for pthread_atfork. A child closes every descriptor, since its copies would keep the
// parent's locks alive if the parent were killed.
void descriptors_before_fork(void);
void descriptors_in_parent(void);
void descriptors_in_child(void);
