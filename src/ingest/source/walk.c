// glibc's fts would do, but it crashes or stops sorting when memory is short.
#include "ingest/source/walk.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"

typedef struct Level {
    struct dirent **entries;
    int count, next;
    size_t path_length;
    struct stat folder;
} Level;

typedef struct Walk {
    Bytes path; // of the entry in hand, with a NUL past its count
    ARRAY(Level) levels;
    WalkVisitor visit;
    void *context;
} Walk;

static Status cannot_read(const Walk *walk, Error *error) {
    return FAIL(error, TRAJDB_IO_ERROR, "cannot read %s: %s", walk->path.items, strerror(errno));
}

static Status extend_path(Walk *walk, const char *name, Error *error) {
    if (walk->path.count > 0 && walk->path.items[walk->path.count - 1] != '/')
        TRY(ARRAY_PUSH(walk->path, '/', error));
    TRY(bytes_append(&walk->path, name, strlen(name) + 1, error));
    walk->path.count--;
    return TRAJDB_OK;
}

static int is_own_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static Status take_entry(Walk *walk, Error *error) {
    const char *path = walk->path.items;
    Level level = {.path_length = walk->path.count};
    if (stat(path, &level.folder) != 0)
        return errno == ENOENT || errno == ELOOP ? walk->visit(walk->context, path, "it leads nowhere", error)
                                                 : cannot_read(walk, error);
    if (!S_ISDIR(level.folder.st_mode))
        return walk->visit(walk->context, path,
                           S_ISREG(level.folder.st_mode) ? NULL : "it is not a plain file or folder", error);
    for (size_t i = 0; i < walk->levels.count; i++) {
        const struct stat *above = &walk->levels.items[i].folder;
        if (above->st_dev == level.folder.st_dev && above->st_ino == level.folder.st_ino)
            return walk->visit(walk->context, path, "it leads back to a folder that it is in", error);
    }
    TRY(ARRAY_RESERVE(walk->levels, walk->levels.count + 1, error));
    level.count = scandir(path, &level.entries, is_own_entry, compare_names);
    if (level.count < 0)
        return cannot_read(walk, error);
    walk->levels.items[walk->levels.count++] = level;
    return TRAJDB_OK;
}

static void leave_level(Walk *walk) {
    const Level *level = &walk->levels.items[--walk->levels.count];
    for (int i = 0; i < level->count; i++)
        free(level->entries[i]);
    free((void *)level->entries);
}

static Status walk_from(Walk *walk, const char *path, Error *error) {
    TRY(extend_path(walk, path, error));
    TRY(take_entry(walk, error));
    while (walk->levels.count > 0) {
        Level *level = &walk->levels.items[walk->levels.count - 1];
        if (level->next == level->count) {
            leave_level(walk);
            continue;
        }
        const char *name = level->entries[level->next++]->d_name;
        walk->path.count = level->path_length;
        TRY(extend_path(walk, name, error));
        TRY(name[0] == '.' ? walk->visit(walk->context, walk->path.items, "it is hidden", error)
                           : take_entry(walk, error));
    }
    return TRAJDB_OK;
}

Status walk_folder(const char *path, WalkVisitor visit, void *context, Error *error) {
    Walk walk = {.visit = visit, .context = context};
    const Status status = walk_from(&walk, path, error);
    while (walk.levels.count > 0)
        leave_level(&walk);
    ARRAY_FREE(walk.levels);
    ARRAY_FREE(walk.path);
    return status;
}
