#include "base/attributes.h"

#include <math.h>

typedef struct NumberCode {
    char bytes[2 + sizeof(int64_t)];
} NumberCode;

static trajdb_datum as_integer_if_whole(trajdb_datum datum) {
    const bool is_whole =
        datum.type == TRAJDB_DATUM_REAL && fabs(datum.real) < 0x1p63 && datum.real == rint(datum.real);
    return is_whole ? (trajdb_datum){.type = TRAJDB_DATUM_INTEGER, .integer = (int64_t)datum.real} : datum;
}

// The datum is not missing. The result may point into `code`.
static Text class_value_of(trajdb_datum datum, NumberCode *code) {
    if (datum.type == TRAJDB_DATUM_TEXT)
        return text_of(datum.text);
    datum = as_integer_if_whole(datum);
    *code = (NumberCode){{'\0', (char)datum.type}};
    memcpy(code->bytes + 2, datum.type == TRAJDB_DATUM_REAL ? (void *)&datum.real : (void *)&datum.integer,
           sizeof(int64_t));
    return (Text){code->bytes, sizeof code->bytes};
}

bool datums_equal(trajdb_datum a, trajdb_datum b) {
    NumberCode codes[2];
    if (a.type == TRAJDB_DATUM_NULL || b.type == TRAJDB_DATUM_NULL)
        return a.type == b.type;
    return text_equal(class_value_of(a, &codes[0]), class_value_of(b, &codes[1]));
}

Status attribute_intern_text(AttributeColumn *column, Text text, AttributeValue *value, Error *error) {
    value->is_real = 0;
    return strings_intern(&column->class_values, &column->class_index, text, &value->class_number, error);
}

Status attribute_intern(AttributeColumn *column, trajdb_datum datum, AttributeValue *value, Error *error) {
    NumberCode code;
    *value = MISSING_VALUE;
    if (datum.type != TRAJDB_DATUM_NULL)
        TRY(attribute_intern_text(column, class_value_of(datum, &code), value, error));
    value->is_real = datum.type == TRAJDB_DATUM_REAL;
    return TRAJDB_OK;
}

uint32_t attribute_find_class(const AttributeColumn *column, trajdb_datum datum) {
    if (datum.type == TRAJDB_DATUM_NULL)
        return NO_NUMBER;
    NumberCode code;
    const Text sought = class_value_of(datum, &code);
    return strings_look_up(&column->class_values, &column->class_index, sought,
                           hash_probe(sought.bytes, sought.length));
}

Status attribute_pad(AttributeColumn *column, size_t count, Error *error) {
    const size_t first = column->classes.count;
    if (count <= first)
        return TRAJDB_OK;
    TRY(ARRAY_RESIZE(column->are_real, count, error));
    TRY(ARRAY_RESIZE(column->classes, count, error));
    for (size_t row = first; row < count; row++)
        attribute_set(column, row, MISSING_VALUE);
    return TRAJDB_OK;
}

bool attribute_offer(AttributeColumn *column, size_t row, AttributeValue value) {
    if (column->classes.items[row] == NO_NUMBER)
        attribute_set(column, row, value);
    return value.class_number == NO_NUMBER || value.class_number == column->classes.items[row];
}

trajdb_datum attribute_at(const AttributeColumn *column, size_t row) {
    if (column->classes.items[row] == NO_NUMBER)
        return (trajdb_datum){0};
    const Text value = strings_at(&column->class_values, column->classes.items[row]);
    if (value.length == 0 || value.bytes[0] != '\0')
        return (trajdb_datum){.type = TRAJDB_DATUM_TEXT, .text = value.bytes};
    trajdb_datum datum = {.type = (trajdb_datum_type)value.bytes[1]};
    memcpy(datum.type == TRAJDB_DATUM_REAL ? (void *)&datum.real : (void *)&datum.integer, value.bytes + 2,
           sizeof(int64_t));
    if (datum.type == TRAJDB_DATUM_INTEGER && column->are_real.items[row])
        return (trajdb_datum){.type = TRAJDB_DATUM_REAL, .real = (double)datum.integer};
    return datum;
}

// ---- Several columns ----

Status attributes_add_column(Attributes *attributes, const AttributeName *name, Error *error) {
    return ARRAY_PUSH(*attributes, (AttributeColumn){.name = *name}, error);
}

const AttributeColumn *attributes_find(const Attributes *attributes, const char *name) {
    for (size_t i = 0; i < attributes->count; i++)
        if (names_equal(attributes->items[i].name.text, name))
            return &attributes->items[i];
    return NULL;
}

void attributes_of_row(const Attributes *attributes, const AttributeNames *names, size_t row,
                       trajdb_datum *datums) {
    for (size_t i = 0; i < names->count; i++) {
        const AttributeColumn *column = attributes_find(attributes, names->items[i].text);
        datums[i] = column && row < column->classes.count ? attribute_at(column, row) : (trajdb_datum){0};
    }
}

void attributes_free(Attributes *attributes) {
    for (size_t i = 0; i < attributes->count; i++) {
        AttributeColumn *column = &attributes->items[i];
        strings_free(&column->class_values);
        hash_index_free(&column->class_index);
        ARRAY_FREE(column->classes);
        ARRAY_FREE(column->are_real);
    }
    ARRAY_FREE(*attributes);
}

static Status move_rows(AttributeColumn *column, const U32s *new_rows, Error *error) {
    AttributeValue *values = NULL;
    TRY(ALLOCATE(values, new_rows->count, error));
    for (size_t row = 0; row < new_rows->count; row++)
        values[row] = (AttributeValue){column->classes.items[row], column->are_real.items[row] != 0};
    for (size_t row = 0; row < new_rows->count; row++)
        attribute_set(column, new_rows->items[row], values[row]);
    free(values);
    return TRAJDB_OK;
}

Status attribute_table_sort(AttributeTable *table, Error *error) {
    U32s new_rows = {0};
    Status status = strings_sort_unique(&table->ids, &new_rows, error);
    for (size_t i = 0; status == TRAJDB_OK && i < table->columns.count; i++)
        status = move_rows(&table->columns.items[i], &new_rows, error);
    ARRAY_FREE(new_rows);
    return status;
}

static Status regroup_rows(AttributeColumn *column, size_t count, const U32s *from, const U32s *to,
                           Error *error) {
    AttributeColumn old = {0};
    SWAP(old.classes, column->classes);
    SWAP(old.are_real, column->are_real);
    const Status status = attribute_pad(column, count, error);
    for (size_t i = 0; status == TRAJDB_OK && i < from->count; i++)
        (void)attribute_offer(
            column, to->items[i],
            (AttributeValue){old.classes.items[from->items[i]], old.are_real.items[from->items[i]] != 0});
    ARRAY_FREE(old.classes);
    ARRAY_FREE(old.are_real);
    return status;
}

Status attribute_table_regroup(AttributeTable *table, const StringList *ids, const U32s *from, const U32s *to,
                               Error *error) {
    strings_clear(&table->ids);
    for (size_t row = 0; row < strings_count(ids); row++)
        TRY(strings_add(&table->ids, strings_at(ids, row), error));
    for (size_t i = 0; i < table->columns.count; i++)
        TRY(regroup_rows(&table->columns.items[i], strings_count(ids), from, to, error));
    return attribute_table_sort(table, error);
}

void attribute_table_free(AttributeTable *table) {
    strings_free(&table->ids);
    attributes_free(&table->columns);
}
