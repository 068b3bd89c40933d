// Reads attributes, in a transaction that the store has begun. Each list of ids is sorted.
#pragma once

#include "base/attributes.h"
#include "store/store.h"

// Fills the empty list with the ids that have a row of attributes.
Status attributes_list_ids(Store *store, StringList *ids, Error *error);

// Spells the names of all attributes as a list with a NUL, in place of what `list` had.
Status attributes_list_names(Store *store, Bytes *list, Error *error);

// Lists the numbers of the ids that have no row.
Status attributes_find_lacking(Store *store, const StringList *ids, U32s *lacking, Error *error);

// Adds a column, with a row for each id, for each of the option's names that `columns` lacks. After a
// failure, free the columns.
Status attributes_read(Store *store, const AttributeNames *names, const char *option, const StringList *ids,
                       Attributes *columns, Error *error);

// Lists in ascending order the numbers of the ids for which the filter's `where` is true.
Status attributes_where(Store *store, const trajdb_filter *filter, const StringList *ids, U32s *passing,
                        Error *error);

// Any program may change an attribute, which the store's state does not show. But every commit gives the file
// a new edition.
typedef struct FileEdition {
    bool is_known;
    uint64_t commits, device, inode;
    int64_t changed_ns;
} FileEdition;

Status store_edition(Store *store, FileEdition *edition, Error *error);

static inline bool is_same_edition(FileEdition a, FileEdition b) {
    return a.is_known && b.is_known && a.commits == b.commits && a.device == b.device && a.inode == b.inode &&
           a.changed_ns == b.changed_ns;
}
