// Checked allocation and growable arrays. A zeroed array is empty and valid.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof(__typeof__(*(fixed_array))))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define SWAP(a, b)                                                                                           \
    do {                                                                                                     \
        const __typeof__(a) swapped = (a);                                                                   \
        (a) = (b);                                                                                           \
        (b) = swapped;                                                                                       \
    } while (0)

#define ARRAY(Item)                                                                                          \
    struct {                                                                                                 \
        Item *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

typedef ARRAY(char) Bytes;
typedef ARRAY(uint32_t) U32s;
typedef ARRAY(uint64_t) U64s;
typedef ARRAY(int64_t) I64s;
typedef ARRAY(double) F64s;

// The functions behind the macros below. `pointer` is the address of a pointer of any type.
Status memory_allocate(void *pointer, size_t count, size_t item_size, Error *error);
Status memory_grow(void *pointer, size_t *capacity, size_t count, size_t item_size, Error *error);

// Zeroed room for `count` items, for free(). Not NULL on success, even for none.
#define ALLOCATE(pointer, count, error)                                                                      \
    memory_allocate((void *)&(pointer), (count), sizeof *(pointer), (error))

// Room for `total` items. On failure the array is unchanged.
#define ARRAY_RESERVE(array, total, error)                                                                   \
    ((total) <= (array).capacity && (array).items                                                            \
         ? TRAJDB_OK                                                                                         \
         : memory_grow((void *)&(array).items, &(array).capacity, (total), sizeof *(array).items, (error)))

// Sets the count. New items hold no particular value.
#define ARRAY_RESIZE(array, total, error)                                                                    \
    (ARRAY_RESERVE(array, total, error) == TRAJDB_OK ? ((array).count = (total), TRAJDB_OK)                  \
                                                     : TRAJDB_NO_MEMORY)

// `value` must not depend on the array's count.
#define ARRAY_PUSH(array, value, error)                                                                      \
    (ARRAY_RESERVE(array, (array).count + 1, error) == TRAJDB_OK                                             \
         ? ((array).items[(array).count++] = (value), TRAJDB_OK)                                             \
         : TRAJDB_NO_MEMORY)

// Adds all items of another array.
#define ARRAY_APPEND(array, more, error)                                                                     \
    ((more).count == 0 ? TRAJDB_OK                                                                           \
     : ARRAY_RESERVE(array, (array).count + (more).count, error) == TRAJDB_OK                                \
         ? (memcpy((array).items + (array).count, (more).items, (more).count * sizeof *(more).items),        \
            (array).count += (more).count, TRAJDB_OK)                                                        \
         : TRAJDB_NO_MEMORY)

#define ARRAY_FREE(array) (free((array).items), (array).items = NULL, (array).count = (array).capacity = 0)

// `source` must not point into `bytes`.
Status bytes_append(Bytes *bytes, const void *source, size_t length, Error *error);

// Replaces the contents by `count` copies of `value`.
Status u32s_fill(U32s *array, size_t count, uint32_t value, Error *error);

// Sorts the numbers in ascending order, and drops repeats.
void u32s_sort_unique(U32s *array);

void u64s_sort(U64s *array);

// Tells whether an ascending array has the number.
bool u32s_hold(const U32s *array, uint32_t number);

enum { HUGE_PAGE_BYTES = 2 << 20 };

// Uninitialised memory for free(), aligned for any vector. From HUGE_PAGE_BYTES up it has whole ones to
// itself.
Status memory_allocate_aligned(void *pointer, size_t bytes, Error *error);

static inline size_t divide_up(size_t count, size_t step) {
    return (count + step - 1) / step;
}

static inline size_t round_up(size_t count, size_t step) {
    return divide_up(count, step) * step;
}

#ifdef __cplusplus
}
#endif
