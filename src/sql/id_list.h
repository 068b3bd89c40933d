// The ids that every `id IN (...)` of a call allows.
#pragma once

#include "sql/host.h"

// Zeroed, it allows every id. It owns its ids, which are sorted.
typedef struct IdList {
    bool is_set;
    char **ids;
    size_t count, capacity;
} IdList;

// Keeps the ids that the right side of an IN has too. Returns an SQLite code.
int id_list_restrict(IdList *list, sqlite3_value *right_side);

// Makes the list the filter's `among`, less the ids that the filter's own `among` lacks. The caller frees the
// array, which is NULL if memory is short.
const char **id_list_apply(const IdList *list, trajdb_filter *filter);

bool id_lists_equal(const IdList *a, const IdList *b);

// Leaves it zeroed.
void id_list_free(IdList *list);
