#include "sql/id_list.h"

#include <stdlib.h>
#include <string.h>

static int compare_ids(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool allows(const IdList *list, const char *id) {
    return !list->is_set || (list->count > 0 && bsearch((const void *)&id, (const void *)list->ids,
                                                        list->count, sizeof id, compare_ids));
}

static int add_id(IdList *list, const char *id) {
    if (list->count == list->capacity) {
        char **grown = (char **)reallocarray((void *)list->ids, 2 * list->capacity + 16, sizeof *grown);
        if (!grown)
            return SQLITE_NOMEM;
        *list = (IdList){true, grown, list->count, 2 * list->capacity + 16};
    }
    list->ids[list->count] = strdup(id);
    return list->ids[list->count++] ? SQLITE_OK : SQLITE_NOMEM;
}

static int next_value(sqlite3_value *right_side, bool is_first, sqlite3_value **value) {
#if SQLITE_VERSION_NUMBER >= 3038000
    return (is_first ? sqlite3_vtab_in_first : sqlite3_vtab_in_next)(right_side, value);
#else
    return (void)right_side, (void)is_first, (void)value, SQLITE_MISUSE; // since no plan then takes a list
#endif
}

int id_list_restrict(IdList *list, sqlite3_value *right_side) {
    IdList both = {.is_set = true};
    sqlite3_value *value = NULL;
    int code = next_value(right_side, true, &value);
    while (code == SQLITE_OK) {
        if (sqlite3_value_type(value) != SQLITE_NULL) {
            const char *id = (const char *)sqlite3_value_text(value);
            code = !id ? SQLITE_NOMEM : allows(list, id) ? add_id(&both, id) : SQLITE_OK;
        }
        code = code == SQLITE_OK ? next_value(right_side, false, &value) : code;
    }
    if (code == SQLITE_DONE && both.count > 0)
        qsort((void *)both.ids, both.count, sizeof *both.ids, compare_ids);
    id_list_free(list);
    *list = both;
    return code == SQLITE_DONE ? SQLITE_OK : code;
}

const char **id_list_apply(const IdList *list, trajdb_filter *filter) {
    const char *const *ids = filter->among ? filter->among : (const char *const *)list->ids;
    const size_t count = filter->among ? filter->among_count : list->count;
    const char **among = (const char **)calloc(count + 1, sizeof *among);
    size_t kept = 0;
    for (size_t i = 0; among && i < count; i++)
        if (allows(list, ids[i]))
            among[kept++] = ids[i];
    filter->among = among;
    filter->among_count = kept;
    return among;
}

bool id_lists_equal(const IdList *a, const IdList *b) {
    bool are_equal = a->is_set == b->is_set && a->count == b->count;
    for (size_t i = 0; are_equal && i < a->count; i++)
        are_equal = strcmp(a->ids[i], b->ids[i]) == 0;
    return are_equal;
}

void id_list_free(IdList *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->ids[i]);
    free((void *)list->ids);
    *list = (IdList){0};
}
