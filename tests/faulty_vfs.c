#include "faulty_vfs.h"

#include <signal.h>
#include <sqlite3.h>

#include "store/vfs/vfs.h"
#include "support.h"

FaultyVfs faulty_vfs;

static sqlite3_vfs *real_vfs;

// The real VFS has one table of methods for databases and one for journals. Each gets a changed copy.
typedef struct Methods {
    sqlite3_io_methods changed;
    const sqlite3_io_methods *real;
} Methods;

static const sqlite3_io_methods *real_methods(const sqlite3_file *file) {
    return ((const Methods *)file->pMethods)->real;
}

// Counts a step, and tells whether it is to fail.
static bool step_fails(bool needs_space) {
    const size_t step = ++faulty_vfs.steps;
    if (faulty_vfs.faulty_step == 0 || step < faulty_vfs.faulty_step)
        return false;
    if (faulty_vfs.fault <= FAULT_KILL_IN_WRITE)
        (void)raise(SIGKILL);
    return faulty_vfs.fault == FAULT_FULL_DISK
               ? needs_space
               : faulty_vfs.fault == FAULT_DEAD_DISK || step == faulty_vfs.faulty_step;
}

static int failure(int io_error) {
    return faulty_vfs.fault == FAULT_FULL_DISK ? SQLITE_FULL : io_error;
}

static int on_read(sqlite3_file *file, void *data, int length, sqlite3_int64 offset) {
    faulty_vfs.bytes_read += (size_t)length;
    return real_methods(file)->xRead(file, data, length, offset);
}

static int on_write(sqlite3_file *file, const void *data, int length, sqlite3_int64 offset) {
    const sqlite3_io_methods *real = real_methods(file);
    const bool is_faulty = faulty_vfs.steps + 1 == faulty_vfs.faulty_step;
    sqlite3_int64 size = 0;
    int code = real->xFileSize(file, &size);
    if (code == SQLITE_OK && is_faulty && faulty_vfs.fault != FAULT_KILL && length > 1)
        code = real->xWrite(file, data, length / 2, offset);
    if (code != SQLITE_OK || step_fails(is_faulty || offset + length > size))
        return failure(SQLITE_IOERR_WRITE);
    faulty_vfs.bytes_written += (size_t)length;
    return real->xWrite(file, data, length, offset);
}

static int on_truncate(sqlite3_file *file, sqlite3_int64 size) {
    return step_fails(false) ? SQLITE_IOERR_TRUNCATE : real_methods(file)->xTruncate(file, size);
}

// Some file systems report a full disk only here.
static int on_sync(sqlite3_file *file, int flags) {
    (void)file, (void)flags;
    faulty_vfs.syncs++;
    return step_fails(faulty_vfs.steps + 1 == faulty_vfs.faulty_step) ? failure(SQLITE_IOERR_FSYNC)
                                                                      : SQLITE_OK;
}

static int on_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *flags_used) {
    (void)vfs;
    static Methods tables[2];
    const int code = real_vfs->xOpen(real_vfs, name, file, flags, flags_used);
    if (!file->pMethods)
        return code;
    Methods *table = &tables[(flags & SQLITE_OPEN_MAIN_DB) != 0];
    *table = (Methods){*file->pMethods, file->pMethods};
    table->changed.xRead = on_read;
    table->changed.xWrite = on_write;
    table->changed.xTruncate = on_truncate;
    table->changed.xSync = on_sync;
    file->pMethods = &table->changed;
    return code;
}

static int on_delete(sqlite3_vfs *vfs, const char *name, int syncs_folder) {
    (void)vfs;
    if (step_fails(false))
        return SQLITE_IOERR_DELETE;
    const int code = real_vfs->xDelete(real_vfs, name, false);
    return code == SQLITE_OK && syncs_folder && step_fails(false) ? SQLITE_IOERR_DIR_FSYNC : code;
}

void faulty_vfs_install(void) {
    static sqlite3_vfs vfs;
    const char *name = NULL;
    assert_int_equal(vfs_register(&name), SQLITE_OK);
    real_vfs = sqlite3_vfs_find(name);
    vfs = *real_vfs;
    vfs.xOpen = on_open;
    vfs.xDelete = on_delete;
    assert_int_equal(sqlite3_vfs_unregister(real_vfs), SQLITE_OK);
    assert_int_equal(sqlite3_vfs_register(&vfs, false), SQLITE_OK);
}
