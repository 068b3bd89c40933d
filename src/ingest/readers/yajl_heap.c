#include "ingest/readers/yajl_heap.h"

#include <setjmp.h>

#include "base/array.h"

// A parser holds fewer than ten blocks.
enum { MOST_BLOCKS = 32 };

typedef struct Heap {
    jmp_buf exhausted;
    void *blocks[MOST_BLOCKS];
} Heap;

// NULL finds a free slot.
static void **slot_of(Heap *heap, const void *block) {
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        if (heap->blocks[i] == block)
            return &heap->blocks[i];
    longjmp(heap->exhausted, 1);
}

static void *resize(void *context, void *block, size_t bytes) {
    Heap *heap = context;
    void **slot = slot_of(heap, block);
    void *resized = realloc(block, MAX(bytes, 1));
    if (!resized)
        longjmp(heap->exhausted, 1);
    return *slot = resized;
}

static void *allocate(void *heap, size_t bytes) {
    return resize(heap, NULL, bytes);
}

static void release(void *heap, void *block) {
    *slot_of(heap, block) = NULL;
    free(block);
}

static Status run(Heap *heap, Status (*work)(void *, yajl_alloc_funcs *), void *context, Error *error) {
    if (setjmp(heap->exhausted) != 0)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for JSON");
    return work(context, &(yajl_alloc_funcs){allocate, resize, release, heap});
}

Status with_yajl_heap(Status (*work)(void *context, yajl_alloc_funcs *heap), void *context, Error *error) {
    Heap heap = {0};
    const Status status = run(&heap, work, context, error);
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        free(heap.blocks[i]);
    return status;
}
