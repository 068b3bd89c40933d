#include "base/cpu_count.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"

// The text is empty if the file cannot be read.
static Text read_start(const char *folder, const char *name, char *buffer, size_t size) {
    char path[PATH_MAX];
    const bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX;
    const int descriptor = fits ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const ssize_t length = descriptor < 0 ? 0 : read(descriptor, buffer, size - 1);
    if (descriptor >= 0)
        (void)close(descriptor);
    buffer[MAX(length, 0)] = '\0';
    return text_of(buffer);
}

// Version 2 has both numbers in cpu.max, with "max" for no quota. Version 1 has a file for each, with -1.
static unsigned quota_of_folder(const char *folder, bool is_version_2) {
    char text[64];
    char *rest = NULL;
    const long long quota_us =
        strtoll(read_start(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", text, sizeof text).bytes,
                &rest, 10);
    const long long period_us = strtoll(
        is_version_2 ? rest : read_start(folder, "cpu.cfs_period_us", text, sizeof text).bytes, NULL, 10);
    return quota_us > 0 && period_us > 0 ? (unsigned)MIN((quota_us - 1) / period_us + 1, UINT_MAX) : UINT_MAX;
}

// A container may have only its own cgroup mounted, at the top. Going up the path reaches that one too.
static unsigned least_quota_above(const char *root, Text group, bool is_version_2) {
    unsigned least = UINT_MAX;
    for (;;) {
        char folder[PATH_MAX];
        if (snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%.*s", root, is_version_2 ? "" : "/cpu",
                     (int)group.length, group.bytes) < PATH_MAX) {
            const unsigned quota = quota_of_folder(folder, is_version_2);
            least = MIN(least, quota);
        }
        const char *slash = memrchr(group.bytes, '/', group.length);
        if (!slash)
            return least;
        group = text_between(group.bytes, slash);
    }
}

static bool lists_cpu(Text controllers) {
    for (Text name; text_take_field(&controllers, ',', &name);)
        if (text_is(name, "cpu"))
            return true;
    return false;
}

unsigned cgroup_cpu_quota(const char *root) {
    char buffer[8192];
    unsigned least = UINT_MAX;
    // Each line is NUMBER:CONTROLLERS:PATH, and that of version 2 lists no controllers.
    for (Text rest = read_start(root, "proc/self/cgroup", buffer, sizeof buffer); rest.length > 0;) {
        Text group = text_take_line(&rest);
        Text number;
        Text controllers;
        if (text_take_field(&group, ':', &number) && text_take_field(&group, ':', &controllers) &&
            group.bytes && (controllers.length == 0 || lists_cpu(controllers))) {
            const unsigned quota = least_quota_above(root, group, controllers.length == 0);
            least = MIN(least, quota);
        }
    }
    return least;
}

static unsigned process_quota;

static void read_process_quota(void) {
    process_quota = cgroup_cpu_quota("");
}

unsigned usable_cpus(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, read_process_quota); // which cannot fail with valid arguments
    cpu_set_t allowed;
    const long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                          : sysconf(_SC_NPROCESSORS_ONLN);
    return MIN((unsigned)MAX(cpus, 1), process_quota);
}
