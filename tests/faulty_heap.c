#include "faulty_heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// These run before a sanitizer has started.
#define BARE __attribute__((no_sanitize("address", "undefined")))

FaultyHeap faulty_heap;

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void (*free)(void *);
} next;

// Looking a function up may allocate, and copes if that fails.
BARE static bool is_ready(void) {
    static bool has_begun;
    if (!has_begun) {
        has_begun = true;
        *(void **)&next.malloc = dlsym(RTLD_NEXT, "malloc");
        *(void **)&next.calloc = dlsym(RTLD_NEXT, "calloc");
        *(void **)&next.realloc = dlsym(RTLD_NEXT, "realloc");
        *(void **)&next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
        *(void **)&next.free = dlsym(RTLD_NEXT, "free");
    }
    return next.free != NULL;
}

BARE static bool may_allocate(void) {
    if (is_ready() && atomic_fetch_sub(&faulty_heap.calls_left, 1) != 1)
        return true;
    errno = ENOMEM;
    return false;
}

BARE static void *counted(void *block) {
    atomic_fetch_add(&faulty_heap.blocks, block != NULL);
    return block;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

BARE void *malloc(size_t bytes) {
    return may_allocate() ? counted(next.malloc(bytes)) : NULL;
}

BARE void *calloc(size_t count, size_t size) {
    return may_allocate() ? counted(next.calloc(count, size)) : NULL;
}

BARE void *aligned_alloc(size_t alignment, size_t bytes) {
    return may_allocate() ? counted(next.aligned_alloc(alignment, bytes)) : NULL;
}

BARE void *realloc(void *block, size_t bytes) {
    if (!block)
        return malloc(bytes);
    return may_allocate() ? next.realloc(block, bytes) : NULL;
}

BARE void *reallocarray(void *block, size_t count, size_t size) {
    size_t bytes = 0;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(block, bytes);
}

BARE void free(void *block) {
    atomic_fetch_sub(&faulty_heap.blocks, block != NULL);
    if (is_ready())
        next.free(block);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#define VARIABLE "TRAJDB_FAULTY_ALLOCATION"

__attribute__((constructor)) static void arm(void) {
    const char *number = getenv(VARIABLE);
    atomic_store(&faulty_heap.calls_left, number ? strtol(number, NULL, 10) : 0);
}

__attribute__((destructor)) static void tell_if_unreached(void) {
    static const char message[] = "no allocation failed\n";
    if (getenv(VARIABLE) && atomic_load(&faulty_heap.calls_left) > 0 &&
        write(STDERR_FILENO, message, strlen(message)) < 0)
        abort();
}
