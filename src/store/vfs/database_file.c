#include "store/vfs/database_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    PENDING_BYTE = 0x40000000,
    RESERVED_BYTE = PENDING_BYTE + 1,
    FIRST_SHARED_BYTE = PENDING_BYTE + 2,
    SHARED_BYTES = 510,
    SECTOR_BYTES = 4096,
    NEW_FILE_MODE = 0644,
};

static DatabaseFile *file_of(sqlite3_file *base) {
    return (DatabaseFile *)base;
}

static int number_of(sqlite3_file *base) {
    return file_of(base)->descriptor->number;
}

// ---- Contents ----

static int read_at(sqlite3_file *base, void *data, int length, sqlite3_int64 offset) {
    for (ssize_t done = 0, got = 0; done < length; done += got) {
        got = TEMP_FAILURE_RETRY(
            pread(number_of(base), (char *)data + done, (size_t)(length - done), offset + done));
        if (got < 0)
            return SQLITE_IOERR_READ;
        if (got == 0) {
            memset((char *)data + done, 0, (size_t)(length - done));
            return SQLITE_IOERR_SHORT_READ;
        }
    }
    return SQLITE_OK;
}

static int write_at(sqlite3_file *base, const void *data, int length, sqlite3_int64 offset) {
    for (ssize_t done = 0, put = 0; done < length; done += put) {
        put = TEMP_FAILURE_RETRY(
            pwrite(number_of(base), (const char *)data + done, (size_t)(length - done), offset + done));
        if (put <= 0)
            return put == 0 || errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
    }
    flusher_note_write(&file_of(base)->flusher, number_of(base), (size_t)length);
    return SQLITE_OK;
}

static int truncate_to(sqlite3_file *base, sqlite3_int64 size) {
    return TEMP_FAILURE_RETRY(ftruncate(number_of(base), size)) == 0 ? SQLITE_OK : SQLITE_IOERR_TRUNCATE;
}

static int sync_to_disk(sqlite3_file *base, int flags) {
    (void)flags;
    const bool is_synced = TEMP_FAILURE_RETRY(fdatasync(number_of(base))) == 0;
    return flusher_finish(&file_of(base)->flusher) && is_synced ? SQLITE_OK : SQLITE_IOERR_FSYNC;
}

static int measure(sqlite3_file *base, sqlite3_int64 *size) {
    struct stat status;
    if (fstat(number_of(base), &status) != 0)
        return SQLITE_IOERR_FSTAT;
    *size = status.st_size;
    return SQLITE_OK;
}

// ---- Locks ----

// A writer that waits for the readers to leave holds the pending byte, which keeps new readers out.
static int lock_to_read(const Descriptor *descriptor) {
    int code = descriptor_lock(descriptor, F_RDLCK, PENDING_BYTE, 1);
    if (code != SQLITE_OK)
        return code;
    code = descriptor_lock(descriptor, F_RDLCK, FIRST_SHARED_BYTE, SHARED_BYTES);
    return descriptor_lock(descriptor, F_UNLCK, PENDING_BYTE, 1) == SQLITE_OK ? code : SQLITE_IOERR_UNLOCK;
}

static int lock_exclusively(DatabaseFile *file) {
    const int code = descriptor_lock(file->descriptor, F_WRLCK, PENDING_BYTE, 1);
    if (code != SQLITE_OK)
        return code;
    file->lock_level = SQLITE_LOCK_PENDING;
    return descriptor_lock(file->descriptor, F_WRLCK, FIRST_SHARED_BYTE, SHARED_BYTES);
}

static int raise_lock(sqlite3_file *base, int level) {
    DatabaseFile *file = file_of(base);
    if (file->lock_level >= level)
        return SQLITE_OK;
    const int code = level == SQLITE_LOCK_SHARED ? lock_to_read(file->descriptor)
                     : level == SQLITE_LOCK_RESERVED
                         ? descriptor_lock(file->descriptor, F_WRLCK, RESERVED_BYTE, 1)
                         : lock_exclusively(file);
    if (code == SQLITE_OK)
        file->lock_level = level;
    return code;
}

static int lower_lock(sqlite3_file *base, int level) {
    DatabaseFile *file = file_of(base);
    const Descriptor *descriptor = file->descriptor;
    if (file->lock_level <= level)
        return SQLITE_OK;
    const bool goes_on_reading = level == SQLITE_LOCK_SHARED;
    if (goes_on_reading && descriptor_lock(descriptor, F_RDLCK, FIRST_SHARED_BYTE, SHARED_BYTES) != SQLITE_OK)
        return SQLITE_IOERR_RDLOCK;
    if (descriptor_lock(descriptor, F_UNLCK, PENDING_BYTE, goes_on_reading ? 2 : 0) != SQLITE_OK)
        return SQLITE_IOERR_UNLOCK;
    file->lock_level = level;
    return SQLITE_OK;
}

// This is how SQLite tells a live writer's journal from a dead one's, which it must roll back.
static int find_writer(sqlite3_file *base, int *is_writing) {
    const DatabaseFile *file = file_of(base);
    const int other = descriptor_find_lock(file->descriptor, RESERVED_BYTE, 1);
    *is_writing = file->lock_level >= SQLITE_LOCK_RESERVED || other != F_UNLCK;
    return other < 0 ? SQLITE_IOERR_CHECKRESERVEDLOCK : SQLITE_OK;
}

// ---- The index of a write-ahead log ----

static int map_index(sqlite3_file *base, int region, int region_bytes, int may_extend,
                     volatile void **memory) {
    DatabaseFile *file = file_of(base);
    return wal_index_map(&file->wal_index, file->path, (size_t)region, (size_t)region_bytes, may_extend,
                         memory);
}

static int lock_index(sqlite3_file *base, int first, int count, int flags) {
    return wal_index_lock(&file_of(base)->wal_index, first, count, flags);
}

static void order_index_accesses(sqlite3_file *base) {
    (void)base;
    atomic_thread_fence(memory_order_seq_cst);
}

static int unmap_index(sqlite3_file *base, int deletes_file) {
    wal_index_close(&file_of(base)->wal_index, deletes_file);
    return SQLITE_OK;
}

// ---- The file as a whole ----

// SQLite refuses to write to a file that is no longer at its path, where nobody would find the journal.
static int answer_question(sqlite3_file *base, int question, void *answer) {
    const DatabaseFile *file = file_of(base);
    struct stat at_path;
    if (question != SQLITE_FCNTL_HAS_MOVED)
        return SQLITE_NOTFOUND;
    *(int *)answer = stat(file->path, &at_path) != 0 || at_path.st_ino != file->descriptor->inode;
    return SQLITE_OK;
}

static int sector_bytes(sqlite3_file *base) {
    (void)base;
    return SECTOR_BYTES;
}

static int describe_device(sqlite3_file *base) {
    (void)base;
    return SQLITE_IOCAP_POWERSAFE_OVERWRITE;
}

static int close_file(sqlite3_file *base) {
    (void)flusher_finish(&file_of(base)->flusher); // what was committed has been synced
    wal_index_close(&file_of(base)->wal_index, false);
    descriptor_give_back(file_of(base)->descriptor);
    return SQLITE_OK;
}

int database_file_open(DatabaseFile *file, const char *path, int flags, int *flags_used) {
    static const sqlite3_io_methods METHODS = {.iVersion = 2,
                                               .xClose = close_file,
                                               .xRead = read_at,
                                               .xWrite = write_at,
                                               .xTruncate = truncate_to,
                                               .xSync = sync_to_disk,
                                               .xFileSize = measure,
                                               .xLock = raise_lock,
                                               .xUnlock = lower_lock,
                                               .xCheckReservedLock = find_writer,
                                               .xFileControl = answer_question,
                                               .xSectorSize = sector_bytes,
                                               .xDeviceCharacteristics = describe_device,
                                               .xShmMap = map_index,
                                               .xShmLock = lock_index,
                                               .xShmBarrier = order_index_accesses,
                                               .xShmUnmap = unmap_index};
    *file = (DatabaseFile){
        .path = path, .descriptor = descriptor_take(path, flags & SQLITE_OPEN_CREATE ? NEW_FILE_MODE : 0)};
    if (!file->descriptor)
        return errno == ENOMEM ? SQLITE_NOMEM : SQLITE_CANTOPEN;
    if (!file->descriptor->is_writable)
        flags = (flags & ~(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)) | SQLITE_OPEN_READONLY;
    if (flags_used)
        *flags_used = flags;
    file->base.pMethods = &METHODS;
    return SQLITE_OK;
}
