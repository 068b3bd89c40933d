#include "store/vfs/wal_index.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "store/sqlite_api.h"

// Every connection holds a shared lock on the byte IN_USE for as long as it has the index open.
enum { FIRST_LOCK = 120, IN_USE = FIRST_LOCK + SQLITE_SHM_NLOCK };

// An index that nobody is using may be left from a crash, so its first user empties it.
static int join_users(const Descriptor *descriptor) {
    const int other = descriptor_find_lock(descriptor, IN_USE, 1);
    if (other < 0)
        return SQLITE_IOERR_LOCK;
    if (other == F_WRLCK)
        return SQLITE_BUSY;
    if (other == F_UNLCK) {
        if (!descriptor->is_writable)
            return SQLITE_READONLY_CANTINIT;
        const int code = descriptor_lock(descriptor, F_WRLCK, IN_USE, 1);
        if (code != SQLITE_OK)
            return code;
        if (ftruncate(descriptor->number, 0) != 0)
            return SQLITE_IOERR_SHMOPEN;
    }
    return descriptor_lock(descriptor, F_RDLCK, IN_USE, 1);
}

// Whoever may use the database must be able to use its index, so the index gets the same owner and mode.
static int open_file(WalIndex *index, const char *database_path) {
    struct stat database;
    struct stat own;
    if (stat(database_path, &database) != 0)
        return SQLITE_IOERR_FSTAT;
    char *path = NULL;
    if (asprintf(&path, "%s-shm", database_path) < 0)
        return SQLITE_NOMEM;
    const mode_t mode = database.st_mode & 0777;
    Descriptor *descriptor = descriptor_take(path, mode);
    if (!descriptor) {
        free(path);
        return errno == ENOMEM ? SQLITE_NOMEM : SQLITE_CANTOPEN;
    }
    *index = (WalIndex){.path = path, .descriptor = descriptor};
    // Only the file's owner can do the first, and only root the second.
    if (fstat(descriptor->number, &own) == 0 && own.st_size == 0 && fchmod(descriptor->number, mode) == 0 &&
        geteuid() == 0 && fchown(descriptor->number, database.st_uid, database.st_gid) != 0)
        sqlite3_log(SQLITE_WARNING, "trajdb: cannot give %s the owner of its database", path);
    return SQLITE_OK;
}

// Leaves the region unmapped if the file is too short for it and may not be extended.
static int map_region(const WalIndex *index, size_t number, bool may_extend) {
    const Descriptor *descriptor = index->descriptor;
    const size_t start = number * index->region_bytes;
    struct stat file;
    if (fstat(descriptor->number, &file) != 0)
        return SQLITE_IOERR_SHMSIZE;
    const off_t missing = (off_t)(start + index->region_bytes) - file.st_size;
    if (missing > 0 && !may_extend)
        return SQLITE_OK;
    // With real blocks behind the mapping, a full disk is an error here and not a signal later.
    if (missing > 0 && posix_fallocate(descriptor->number, file.st_size, missing) != 0)
        return SQLITE_IOERR_SHMSIZE;
    const size_t lead = start % (size_t)sysconf(_SC_PAGESIZE);
    void *mapping =
        mmap(NULL, lead + index->region_bytes, PROT_READ | (descriptor->is_writable ? PROT_WRITE : 0),
             MAP_SHARED, descriptor->number, (off_t)(start - lead));
    if (mapping == MAP_FAILED)
        return SQLITE_IOERR_SHMMAP;
    index->regions[number] = (WalRegion){mapping, lead};
    // A child's copy of the mapping would keep the descriptor's locks alive.
    return madvise(mapping, lead + index->region_bytes, MADV_DONTFORK) == 0 ? SQLITE_OK : SQLITE_IOERR_SHMMAP;
}

static int make_room_for(WalIndex *index, size_t region) {
    if (region < index->region_count)
        return SQLITE_OK;
    WalRegion *regions = reallocarray(index->regions, region + 1, sizeof *regions);
    if (!regions)
        return SQLITE_NOMEM;
    for (index->regions = regions; index->region_count <= region; index->region_count++)
        regions[index->region_count] = (WalRegion){0};
    return SQLITE_OK;
}

int wal_index_map(WalIndex *index, const char *database_path, size_t region, size_t region_bytes,
                  bool may_extend, volatile void **memory) {
    *memory = NULL;
    int code = index->descriptor ? SQLITE_OK : open_file(index, database_path);
    if (!index->descriptor)
        return code;
    if (index->region_count == 0)
        code = join_users(index->descriptor);
    if (code == SQLITE_OK)
        code = make_room_for(index, region);
    index->region_bytes = region_bytes;
    if (code == SQLITE_OK && !index->regions[region].mapping)
        code = map_region(index, region, may_extend);
    if (code != SQLITE_OK)
        return code;
    const WalRegion found = index->regions[region];
    *memory = found.mapping ? found.mapping + found.lead : NULL;
    return index->descriptor->is_writable ? SQLITE_OK : SQLITE_READONLY;
}

int wal_index_lock(const WalIndex *index, int first, int count, int flags) {
    if (!index->descriptor)
        return SQLITE_IOERR_SHMLOCK;
    const int type = flags & SQLITE_SHM_UNLOCK ? F_UNLCK : flags & SQLITE_SHM_SHARED ? F_RDLCK : F_WRLCK;
    // SQLite does without an exclusive lock that is busy, as a reader must.
    if (type == F_WRLCK && !index->descriptor->is_writable)
        return SQLITE_BUSY;
    return descriptor_lock(index->descriptor, (short)type, FIRST_LOCK + first, count);
}

void wal_index_close(WalIndex *index, bool deletes_file) {
    for (const WalRegion *region = index->regions; region && region < index->regions + index->region_count;
         region++)
        if (region->mapping)
            (void)munmap(region->mapping, region->lead + index->region_bytes);
    if (index->descriptor && deletes_file)
        (void)unlink(index->path); // an index that stays is emptied by its next user
    if (index->descriptor)
        descriptor_give_back(index->descriptor);
    free(index->regions);
    free(index->path);
    *index = (WalIndex){0};
}
