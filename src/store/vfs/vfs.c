#include "store/vfs/vfs.h"

#include <pthread.h>
#include <stdio.h>

#include "base/array.h"
#include "store/vfs/database_file.h"

static pthread_mutex_t registering = PTHREAD_MUTEX_INITIALIZER;
static bool has_fork_handlers;
static sqlite3_vfs *unix_vfs; // NULL until the VFS is registered
static sqlite3_vfs own_vfs;
static char own_name[32];

// ---- Forks ----

// A child that was forked while another thread held one of SQLite's global mutexes would wait for it for
// ever. So a fork takes them all, in the order in which SQLite nests them.
static const int GLOBAL_MUTEXES[] = {
    SQLITE_MUTEX_STATIC_OPEN, SQLITE_MUTEX_STATIC_PRNG, SQLITE_MUTEX_STATIC_VFS1, SQLITE_MUTEX_STATIC_LRU,
    SQLITE_MUTEX_STATIC_MAIN, SQLITE_MUTEX_STATIC_PMEM, SQLITE_MUTEX_STATIC_MEM};

static void before_fork(void) {
    pthread_mutex_lock(&registering);
    descriptors_before_fork();
    for (size_t i = 0; i < COUNT_OF(GLOBAL_MUTEXES); i++)
        sqlite3_mutex_enter(sqlite3_mutex_alloc(GLOBAL_MUTEXES[i]));
}

static void leave_mutexes(void) {
    for (size_t i = COUNT_OF(GLOBAL_MUTEXES); i-- > 0;)
        sqlite3_mutex_leave(sqlite3_mutex_alloc(GLOBAL_MUTEXES[i]));
    pthread_mutex_unlock(&registering);
}

static void in_parent(void) {
    descriptors_in_parent();
    leave_mutexes();
}

static void in_child(void) {
    descriptors_in_child();
    leave_mutexes();
}

// ---- The VFS ----

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *flags_used) {
    (void)vfs;
    return flags & SQLITE_OPEN_MAIN_DB ? database_file_open((DatabaseFile *)file, path, flags, flags_used)
                                       : unix_vfs->xOpen(unix_vfs, path, file, flags, flags_used);
}

static int register_once(void) {
    if (unix_vfs)
        return SQLITE_OK;
    sqlite3_vfs *found = sqlite3_vfs_find("unix");
    if (!found || (!has_fork_handlers && pthread_atfork(before_fork, in_parent, in_child) != 0))
        return SQLITE_NOMEM;
    has_fork_handlers = true;
    // A process may load two copies of this library, and each must find its own VFS.
    (void)snprintf(own_name, sizeof own_name, "trajdb-%p", (void *)&own_vfs);
    own_vfs = *found;
    own_vfs.zName = own_name;
    own_vfs.szOsFile = MAX(found->szOsFile, (int)sizeof(DatabaseFile));
    own_vfs.xOpen = open_file;
    const int code = sqlite3_vfs_register(&own_vfs, false);
    unix_vfs = code == SQLITE_OK ? found : NULL;
    return code;
}

int vfs_register(const char **name) {
    pthread_mutex_lock(&registering);
    const int code = register_once();
    pthread_mutex_unlock(&registering);
    *name = own_name;
    return code;
}
