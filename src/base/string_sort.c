// A radix sort of strings, eight bytes at a time. Every load sorts all the words and ids.
#include <endian.h>

#include "base/string_list.h"

enum { KEY_BYTES = 8, FEW_STRINGS = 64 };

typedef struct Keyed {
    uint64_t key; // the bytes in hand, first one highest, and zeros past the string's end
    uint32_t number;
    bool is_repeat; // of the string before it, once they are sorted
} Keyed;

// Strings that agree in their first `depth` bytes.
typedef struct Range {
    size_t first, count, depth;
} Range;

typedef struct Sorter {
    const StringList *list;
    ARRAY(Keyed) order, spare;
    ARRAY(Range) unsorted;
    StringList sorted;
} Sorter;

static uint64_t key_at(Text text, size_t depth) {
    uint64_t key = 0;
    memcpy(&key, text.bytes + depth, MIN(text.length - depth, KEY_BYTES));
    return be64toh(key);
}

static void sort_by_insertion(Keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const Keyed item = items[i];
        size_t hole = i;
        for (; hole > 0 && items[hole - 1].key > item.key; hole--)
            items[hole] = items[hole - 1];
        items[hole] = item;
    }
}

static void sort_by_bytes(Keyed *items, Keyed *spare, size_t count) {
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= items[i].key ^ items[0].key;
    Keyed *from = items;
    for (unsigned shift = 0; shift < 8 * KEY_BYTES; shift += 8) {
        if ((varying >> shift & 0xFF) == 0)
            continue;
        Keyed *to = from == items ? spare : items;
        size_t next[256 + 1] = {0};
        for (size_t i = 0; i < count; i++)
            next[(from[i].key >> shift & 0xFF) + 1]++;
        for (size_t byte = 1; byte < 256; byte++)
            next[byte] += next[byte - 1];
        for (size_t i = 0; i < count; i++)
            to[next[from[i].key >> shift & 0xFF]++] = from[i];
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

static Status sort_range(Sorter *sorter, Range range, Error *error) {
    Keyed *items = sorter->order.items + range.first;
    for (size_t i = 0; i < range.count; i++)
        items[i].key = key_at(strings_at(sorter->list, items[i].number), range.depth);
    if (range.count <= FEW_STRINGS)
        sort_by_insertion(items, range.count);
    else
        sort_by_bytes(items, sorter->spare.items, range.count);
    for (size_t first = 0, end = 0; first < range.count; first = end) {
        const bool have_ended = (items[first].key & 0xFF) == 0;
        for (end = first + 1; end < range.count && items[end].key == items[first].key; end++)
            items[end].is_repeat = have_ended;
        if (end - first > 1 && !have_ended)
            TRY(ARRAY_PUSH(sorter->unsorted,
                           ((Range){range.first + first, end - first, range.depth + KEY_BYTES}), error));
    }
    return TRAJDB_OK;
}

static Status sort(Sorter *sorter, uint32_t *renumbered, Error *error) {
    const size_t count = strings_count(sorter->list);
    TRY(ARRAY_RESIZE(sorter->order, count, error));
    TRY(ARRAY_RESIZE(sorter->spare, count, error));
    for (uint32_t i = 0; i < count; i++)
        sorter->order.items[i] = (Keyed){.number = i};
    TRY(sort_range(sorter, (Range){0, count, 0}, error));
    while (sorter->unsorted.count > 0)
        TRY(sort_range(sorter, sorter->unsorted.items[--sorter->unsorted.count], error));
    ARRAY_FREE(sorter->spare);

    TRY(ARRAY_RESERVE(sorter->sorted.bytes, sorter->list->bytes.count, error));
    TRY(ARRAY_RESERVE(sorter->sorted.ends, count, error));
    for (size_t i = 0; i < count; i++) {
        const Keyed item = sorter->order.items[i];
        __builtin_prefetch(&sorter->list->ends.items[sorter->order.items[MIN(i + 16, count - 1)].number]);
        __builtin_prefetch(strings_at(sorter->list, sorter->order.items[MIN(i + 8, count - 1)].number).bytes);
        if (!item.is_repeat)
            TRY(strings_add(&sorter->sorted, strings_at(sorter->list, item.number), error));
        renumbered[item.number] = (uint32_t)strings_count(&sorter->sorted) - 1;
    }
    return TRAJDB_OK;
}

static bool is_sorted_unique(const StringList *list) {
    for (size_t i = 1; i < strings_count(list); i++)
        if (strcmp(strings_at(list, i - 1).bytes, strings_at(list, i).bytes) >= 0)
            return false;
    return true;
}

Status strings_sort_unique(StringList *list, U32s *renumbered, Error *error) {
    TRY(ARRAY_RESIZE(*renumbered, strings_count(list), error));
    if (is_sorted_unique(list)) {
        for (uint32_t i = 0; i < renumbered->count; i++)
            renumbered->items[i] = i;
        return TRAJDB_OK;
    }
    Sorter sorter = {.list = list};
    const Status status = sort(&sorter, renumbered->items, error);
    ARRAY_FREE(sorter.order);
    ARRAY_FREE(sorter.spare);
    ARRAY_FREE(sorter.unsorted);
    strings_free(status == TRAJDB_OK ? list : &sorter.sorted);
    if (status == TRAJDB_OK)
        *list = sorter.sorted;
    return status;
}
