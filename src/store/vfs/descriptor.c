#include "store/vfs/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/sqlite_api.h"

enum { MOST_IDLE = 16 };

// The mutex is also held while a descriptor opens or closes, so that a fork never copies an unlisted one.
static pthread_mutex_t list_mutex = PTHREAD_MUTEX_INITIALIZER;
static Descriptor *list;

// ---- Locks ----

int descriptor_lock(const Descriptor *descriptor, short type, off_t start, off_t length) {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    if (fcntl(descriptor->number, F_OFD_SETLK, &lock) == 0)
        return SQLITE_OK;
    return errno == EAGAIN || errno == EACCES || errno == EINTR ? SQLITE_BUSY : SQLITE_IOERR_LOCK;
}

int descriptor_find_lock(const Descriptor *descriptor, off_t start, off_t length) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return fcntl(descriptor->number, F_OFD_GETLK, &lock) == 0 ? lock.l_type : -1;
}

// ---- Closing ----

// The folder has a link for each thread, besides the two that every folder has.
static bool is_only_thread(void) {
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

// Another thread could take a lock between the test and the close. An exclusive lock, which the close
// releases, rules that out. It makes the file busy for a moment, so it is taken only where it is needed. A
// descriptor that only reads cannot take it, but then the process has no change to lose.
static bool is_safe_to_close(const Descriptor *descriptor) {
    const int other = descriptor_find_lock(descriptor, 0, 0);
    if (other == F_RDLCK || other == F_WRLCK)
        return false;
    return !descriptor->is_writable || is_only_thread() ||
           descriptor_lock(descriptor, F_WRLCK, 0, 0) != SQLITE_BUSY;
}

static bool is_deleted(const Descriptor *descriptor) {
    struct stat file;
    return fstat(descriptor->number, &file) != 0 || file.st_nlink == 0;
}

// Spares the `spared` newest idle descriptors, unless their files have been deleted.
static void close_idle(size_t spared) {
    size_t idle = 0;
    for (Descriptor **link = &list; *link;) {
        Descriptor *descriptor = *link;
        if (!descriptor->is_taken && (++idle > spared || is_deleted(descriptor)) &&
            is_safe_to_close(descriptor)) {
            (void)close(descriptor->number); // whatever was written has been synced
            *link = descriptor->next;
            free(descriptor);
        } else {
            link = &descriptor->next;
        }
    }
}

void descriptors_close_idle(void) {
    pthread_mutex_lock(&list_mutex);
    close_idle(0);
    pthread_mutex_unlock(&list_mutex);
}

// ---- Opening ----

// A database must not get the number of a closed standard stream, or a stray message would be written to it.
static void occupy_standard_streams(void) {
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (fcntl(number, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY);
}

static Descriptor *find_idle(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0)
        return NULL;
    const bool is_writable = faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
    for (Descriptor *found = list; found; found = found->next)
        if (!found->is_taken && found->device == file.st_dev && found->inode == file.st_ino &&
            found->is_writable == is_writable)
            return found;
    return NULL;
}

static Descriptor *open_new(const char *path, mode_t create_mode) {
    close_idle(MOST_IDLE);
    occupy_standard_streams();
    Descriptor *opened = malloc(sizeof *opened);
    if (!opened)
        return NULL;
    int number = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | (create_mode ? O_CREAT : 0), create_mode);
    const int why_not_writable = number < 0 ? errno : 0;
    if (number < 0)
        number = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (number < 0) {
        free(opened);
        errno = why_not_writable;
        return NULL;
    }
    // Without its file's identity a descriptor still works, but is not used again.
    struct stat file = {0};
    (void)fstat(number, &file);
    *opened = (Descriptor){number, why_not_writable == 0, file.st_dev, file.st_ino, false, list};
    return list = opened;
}

Descriptor *descriptor_take(const char *path, mode_t create_mode) {
    pthread_mutex_lock(&list_mutex);
    Descriptor *descriptor = find_idle(path);
    if (!descriptor)
        descriptor = open_new(path, create_mode);
    if (descriptor)
        descriptor->is_taken = true;
    pthread_mutex_unlock(&list_mutex);
    return descriptor;
}

void descriptor_give_back(Descriptor *descriptor) {
    if (descriptor->number < 0) {
        free(descriptor);
        return;
    }
    (void)descriptor_lock(descriptor, F_UNLCK, 0, 0); // if this fails, the next unlock or the close does it
    pthread_mutex_lock(&list_mutex);
    descriptor->is_taken = false;
    pthread_mutex_unlock(&list_mutex);
}

// ---- Forks ----

void descriptors_before_fork(void) {
    pthread_mutex_lock(&list_mutex);
}

void descriptors_in_parent(void) {
    pthread_mutex_unlock(&list_mutex);
}

void descriptors_in_child(void) {
    while (list) {
        Descriptor *descriptor = list;
        list = descriptor->next;
        (void)close(descriptor->number);
        descriptor->number = -1;
        if (!descriptor->is_taken)
            free(descriptor);
    }
    pthread_mutex_unlock(&list_mutex);
}
