#include "base/array.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_LINE_BYTES = 64 };

// Linux has it from 6.1 on, and older kernels refuse it harmlessly.
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

static Status hand_over(void *pointer, void *memory, double bytes, Error *error) {
    if (!memory)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory: could not get %.0f bytes", bytes);
    memcpy(pointer, (const void *)&memory, sizeof memory);
    return TRAJDB_OK;
}

Status memory_allocate(void *pointer, size_t count, size_t item_size, Error *error) {
    return hand_over(pointer, calloc(MAX(count, 1), item_size), (double)count * (double)item_size, error);
}

// Fewer page faults and TLB misses. It is only advice, and covers whole pages so as not to split a mapping.
static void ask_for_huge_pages(void *memory, size_t bytes) {
    if (!memory || bytes < HUGE_PAGE_BYTES)
        return;
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    const size_t before = (uintptr_t)memory % page_bytes;
    char *start = (char *)memory - before;
    (void)madvise(start, round_up(before + bytes, page_bytes), MADV_HUGEPAGE);
    // The allocator has already written its header there, so the first huge page would come as 512 small
    // pages.
    if (before > 0 && (uintptr_t)start % HUGE_PAGE_BYTES == 0)
        (void)madvise(start, HUGE_PAGE_BYTES, MADV_COLLAPSE);
}

// Linux keeps a mapping on huge pages as it grows and moves only if its length is a multiple of theirs. So a
// large array gets as many items as fill whole huge pages, less a little for the allocator's own header.
static size_t fill_huge_pages(size_t count, size_t item_size) {
    enum { HEADER_BYTES = 64 };
    if (count < HUGE_PAGE_BYTES / item_size || count > SIZE_MAX / 2 / item_size)
        return count;
    return (round_up(count * item_size + HEADER_BYTES, HUGE_PAGE_BYTES) - HEADER_BYTES) / item_size;
}

Status memory_grow(void *pointer, size_t *capacity, size_t count, size_t item_size, Error *error) {
    void *items = NULL;
    memcpy((void *)&items, pointer, sizeof items);
    const size_t grown = fill_huge_pages(MAX(MAX(count, 16), *capacity * 2), item_size);
    items = reallocarray(items, grown, item_size);
    ask_for_huge_pages(items, items ? malloc_usable_size(items) : 0);
    TRY(hand_over(pointer, items, (double)grown * (double)item_size, error));
    *capacity = grown;
    return TRAJDB_OK;
}

Status memory_allocate_aligned(void *pointer, size_t bytes, Error *error) {
    const size_t alignment = bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES;
    const size_t rounded = round_up(MAX(bytes, 1), alignment);
    void *memory = aligned_alloc(alignment, rounded);
    ask_for_huge_pages(memory, rounded);
    return hand_over(pointer, memory, (double)rounded, error);
}

Status bytes_append(Bytes *bytes, const void *source, size_t length, Error *error) {
    TRY(ARRAY_RESERVE(*bytes, bytes->count + length, error));
    if (length > 0)
        memcpy(bytes->items + bytes->count, source, length);
    bytes->count += length;
    return TRAJDB_OK;
}

Status u32s_fill(U32s *array, size_t count, uint32_t value, Error *error) {
    TRY(ARRAY_RESIZE(*array, count, error));
    for (size_t i = 0; i < count; i++)
        array->items[i] = value;
    return TRAJDB_OK;
}

static int compare_u32s(const void *left, const void *right) {
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void u32s_sort_unique(U32s *array) {
    if (array->count < 2)
        return;
    qsort(array->items, array->count, sizeof *array->items, compare_u32s);
    size_t kept = 1;
    for (size_t i = 1; i < array->count; i++)
        if (array->items[i] != array->items[kept - 1])
            array->items[kept++] = array->items[i];
    array->count = kept;
}

enum { MOST_SORTED_BY_INSERTION = 48 };

// A radix sort in place, from the byte that starts at the bit `shift` down.
// NOLINTNEXTLINE(misc-no-recursion): it is at most eight calls deep
static void sort_from_byte(uint64_t *items, size_t count, int shift) {
    if (count <= MOST_SORTED_BY_INSERTION) {
        for (size_t sorted = 1; sorted < count; sorted++)
            for (size_t i = sorted; i > 0 && items[i] < items[i - 1]; i--)
                SWAP(items[i], items[i - 1]);
        return;
    }
    size_t ends[256] = {0};
    size_t next[256] = {0};
    for (size_t i = 0; i < count; i++)
        ends[items[i] >> shift & 0xFF]++;
    for (size_t byte = 1; byte < 256; byte++) {
        next[byte] = ends[byte - 1];
        ends[byte] += ends[byte - 1];
    }
    for (size_t byte = 0, first = 0; byte < 256; first = ends[byte++]) {
        while (next[byte] < ends[byte]) {
            const size_t here = next[byte];
            const size_t home = next[items[here] >> shift & 0xFF]++;
            SWAP(items[here], items[home]);
        }
        if (shift > 0)
            sort_from_byte(items + first, ends[byte] - first, shift - 8);
    }
}

void u64s_sort(U64s *array) {
    if (array->count > 1)
        sort_from_byte(array->items, array->count, 56);
}

bool u32s_hold(const U32s *array, uint32_t number) {
    // Unlike bsearch, this has no branch that depends on the numbers.
    size_t first = 0;
    for (size_t count = array->count; count > 1; count -= count / 2)
        first += array->items[first + count / 2] <= number ? count / 2 : 0;
    return array->count > 0 && array->items[first] == number;
}
