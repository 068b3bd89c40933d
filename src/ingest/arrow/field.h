// The type of one of Arrow's columns, and the values of its arrays.
#pragma once

#include "base/array.h"
#include "base/text.h"
#include "ingest/arrow/abi.h"

// The format of trajdb.h's own columns of text, whose second buffer has a C string for each row.
#define C_STRINGS_FORMAT "trajdb:strings"

typedef enum FieldKind {
    FIELD_UNKNOWN,
    FIELD_NULL,
    FIELD_BOOLEAN,
    FIELD_SIGNED,
    FIELD_UNSIGNED,
    FIELD_REAL,
    FIELD_DECIMAL,
    FIELD_DATE,
    FIELD_TIME_OF_DAY,
    FIELD_TIME,
    FIELD_BYTES, // or text
    FIELD_BYTE_VIEWS,
    FIELD_FIXED_BYTES,
    FIELD_C_STRINGS,
    FIELD_LIST,
    FIELD_LIST_VIEW,
    FIELD_FIXED_LIST,
    FIELD_MAP,
    FIELD_STRUCT,
    FIELD_RUNS,
} FieldKind;

typedef struct Field {
    const ArrowSchema *schema;
    FieldKind kind;
    size_t width;    // in bytes, of a value or an offset; or the length of a fixed list
    int64_t unit_ns; // of a date or a time
    int scale;       // the digits after a decimal's point
    bool has_zone;
    struct Field *children;
    size_t child_count;
    struct Field *dictionary; // if the values are indexes into that
} Field;

// A type that trajdb does not know is no error, since its column may not be used. The schema must outlive the
// field.
Status field_open(Field *field, const ArrowSchema *schema, Error *error);

void field_free(Field *field);

static inline Text field_name(const Field *field) {
    return text_of(field->schema->name ? field->schema->name : "");
}

// Fails unless the array has the buffers and children of its type, and at least `length` values.
Status field_check(const Field *field, const ArrowArray *array, int64_t length, Error *error);

// The value under a key of a schema's metadata. Its bytes are NULL if there is no such key.
Text schema_metadata(const ArrowSchema *schema, const char *key);

// One value. Its index counts from the start of the array's buffers.
typedef struct Value {
    const Field *field;
    const ArrowArray *array;
    int64_t index;
} Value;

// For a value that is an index into a dictionary, or lies in a run: the value that it stands for. Its field
// is NULL if there is none.
Value value_decode(Value coded);

// Finds the value at an index, behind any dictionary or runs. Returns false for a null.
static inline bool value_at(const Field *field, const ArrowArray *array, int64_t index, Value *value) {
    for (*value = (Value){field, array, index + array->offset}; value->field; *value = value_decode(*value)) {
        const FieldKind kind = value->field->kind;
        if (kind == FIELD_UNKNOWN || kind == FIELD_NULL)
            return kind == FIELD_UNKNOWN;
        const uint8_t *validity =
            kind == FIELD_RUNS || value->array->null_count == 0 ? NULL : value->array->buffers[0];
        if (validity && !(validity[value->index / 8] >> value->index % 8 & 1))
            return false;
        if (!value->field->dictionary && kind != FIELD_RUNS)
            return true;
    }
    return false;
}

// The integer of the field's width, at an index of a buffer that need not be aligned.
static inline int64_t integer_in(const void *buffer, size_t width, int64_t index) {
    union {
        int8_t of_1;
        int16_t of_2;
        int32_t of_4;
        int64_t of_8;
    } bits;
    const char *at = (const char *)buffer + (size_t)index * width;
    if (width == 8)
        return memcpy(&bits, at, 8), bits.of_8;
    if (width == 4)
        return memcpy(&bits, at, 4), bits.of_4;
    return width == 2 ? (memcpy(&bits, at, 2), bits.of_2) : (memcpy(&bits, at, 1), bits.of_1);
}

static inline int64_t value_integer(Value value) {
    return integer_in(value.array->buffers[1], value.field->width, value.index);
}

static inline uint64_t value_unsigned(Value value) {
    return (uint64_t)value_integer(value) & UINT64_MAX >> (64 - 8 * value.field->width);
}

// Of a real number or an integer, and otherwise NaN.
double value_real(Value value);

// For a date or a time, in microseconds. False if that is outside the years 0 to 9999.
bool value_time(Value value, int64_t *time_us);

static inline bool field_has_bytes(const Field *field) {
    return field->kind >= FIELD_BYTES && field->kind <= FIELD_C_STRINGS;
}

Text value_bytes(Value value);

static inline bool field_is_a_list(const Field *field) {
    return field->kind >= FIELD_LIST && field->kind <= FIELD_MAP;
}

// The items of a list, as indexes for value_at of its only child.
typedef struct Items {
    int64_t first, end;
} Items;

Items value_items(Value list);

static inline bool value_of_child(Value parent, size_t child, int64_t index, Value *value) {
    return value_at(&parent.field->children[child], parent.array->children[child], index, value);
}
