// The values of attributes, in memory. Zeroed, each of these types is empty and valid.
#pragma once

#include "base/attribute_names.h"
#include "base/string_list.h"

enum { MAX_ATTRIBUTE_BYTES = 64 << 10 };

// Equal values of one column have one class, as 6 and 6.0 do, but the text "6" has another class.
typedef struct AttributeValue {
    uint32_t class_number; // NO_NUMBER for a missing value
    uint32_t is_real;      // 1 if it is a real number, although its class may be that of an integer
} AttributeValue;

#define MISSING_VALUE ((AttributeValue){NO_NUMBER, 0})

typedef struct AttributeColumn {
    AttributeName name;
    StringList class_values; // a text as it is, and a number as a NUL, its type and its eight bytes
    HashIndex class_index;
    U32s classes; // for each row
    Bytes are_real;
} AttributeColumn;

// Both give the value its class in the column, without putting it in a row. A text must have no NUL.
Status attribute_intern(AttributeColumn *column, trajdb_datum datum, AttributeValue *value, Error *error);
Status attribute_intern_text(AttributeColumn *column, Text text, AttributeValue *value, Error *error);

// Returns NO_NUMBER if no value of the column equals the datum.
uint32_t attribute_find_class(const AttributeColumn *column, trajdb_datum datum);

// Adds rows with missing values until there are `count` rows.
Status attribute_pad(AttributeColumn *column, size_t count, Error *error);

static inline void attribute_set(AttributeColumn *column, size_t row, AttributeValue value) {
    column->classes.items[row] = value.class_number;
    column->are_real.items[row] = (char)value.is_real;
}

// Sets the row unless it has a value. Returns false if it has another value.
bool attribute_offer(AttributeColumn *column, size_t row, AttributeValue value);

// A text lives until the column gets another class.
trajdb_datum attribute_at(const AttributeColumn *column, size_t row);

// As SQL's `=` has it, except that two missing values are equal.
bool datums_equal(trajdb_datum a, trajdb_datum b);

typedef ARRAY(AttributeColumn) Attributes;

Status attributes_add_column(Attributes *attributes, const AttributeName *name, Error *error);

// Ignores case, as SQL does. Returns NULL if there is no such column.
const AttributeColumn *attributes_find(const Attributes *attributes, const char *name);

// Fills a datum for each name from one row. It is missing if there is no such column.
void attributes_of_row(const Attributes *attributes, const AttributeNames *names, size_t row,
                       trajdb_datum *datums);

void attributes_free(Attributes *attributes);

// Attributes with the id of each row.
typedef struct AttributeTable {
    StringList ids;
    Attributes columns;
} AttributeTable;

// The ids must be distinct.
Status attribute_table_sort(AttributeTable *table, Error *error);

// Gives the table other ids, and sorts it. For each i in turn, the row `from[i]` fills what the row `to[i]`
// still lacks.
Status attribute_table_regroup(AttributeTable *table, const StringList *ids, const U32s *from, const U32s *to,
                               Error *error);

void attribute_table_free(AttributeTable *table);

// What an ingest has read besides the points. Both tables are sorted.
typedef struct IngestedAttributes {
    bool ids_are_trips;    // so each id is its source, a '#' and a time
    AttributeTable kept;   // a row for each track, if there are any columns
    AttributeTable listed; // from the option `attributes`
} IngestedAttributes;

static inline Text source_of(Text id, bool is_a_trip) {
    return is_a_trip ? text_between(id.bytes, memrchr(id.bytes, '#', id.length)) : id;
}

static inline void ingested_attributes_free(IngestedAttributes *attributes) {
    attribute_table_free(&attributes->kept);
    attribute_table_free(&attributes->listed);
}
