// Results gathered into columns, for the front ends that hand them over whole: Python and SQL.
#pragma once

#include "trajdb.h"

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof(__typeof__(*(fixed_array))))

enum { MOST_COLUMNS = 10 };

typedef struct Heading {
    const char *name; // NULL past the last column
    trajdb_column_type type;
} Heading;

typedef Heading Layout[MOST_COLUMNS + 1];

// Each is that of the command's CSV, and goes with the callback below of the same name.
extern const Layout MATCHES, PAIRS, POINTS, PROFILES, LINKS, PROBLEMS;

// Numbers and times take eight bytes each. Texts follow each other, each with its NUL.
typedef struct Values {
    char *bytes;
    size_t length, capacity;
} Values;

// Set `layout`, and zero the rest.
typedef struct Collection {
    const Heading *layout;
    size_t row_count;
    bool is_out_of_memory;
    Values columns[MOST_COLUMNS];
} Collection;

int collect_matches(void *collection, const trajdb_matches *matches);
int collect_pairs(void *collection, const trajdb_matches *matches);
int collect_points(void *collection, const trajdb_trajectory *trajectory);
int collect_profiles(void *collection, const trajdb_profile *profile);
int collect_links(void *collection, const trajdb_comparison *comparison);
int collect_problems(void *collection, const trajdb_problem *problem);

// The outcome of a call that collected, which a callback may have stopped for lack of memory.
trajdb_status collection_status(const Collection *collection, trajdb_status status, trajdb_error *error);

// Leaves it empty, with its layout.
void collection_free(Collection *collection);
