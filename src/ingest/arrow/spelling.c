#include "ingest/arrow/spelling.h"

#include <math.h>
#include <stdio.h>

#include "base/calendar.h"
#include "base/number.h"
#include "ingest/json/json.h"

// A decimal has at most 39 digits, and a scale of 99.
enum { LONGEST_SCALAR = 160 };

__extension__ typedef unsigned __int128 Wide;

// Each of these writes at `text`, and returns the length.

static size_t spell_digits(bool is_negative, uint64_t size, char *text) {
    char digits[24];
    char *start = digits + sizeof digits;
    do {
        *--start = (char)('0' + size % 10);
    } while ((size /= 10) > 0);
    if (is_negative)
        *--start = '-';
    memcpy(text, start, (size_t)(digits + sizeof digits - start));
    return (size_t)(digits + sizeof digits - start);
}

static size_t spell_integer(int64_t value, char *text) {
    return spell_digits(value < 0, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, text);
}

// A whole number may be an id, which 1e+05 would not keep. Inside a list it keeps its point, since a vector
// of such numbers must not pass for the ids of words.
static size_t spell_real(double value, bool is_listed, char *text) {
    if (isnan(value))
        return 0;
    if (value == rint(value) && fabs(value) < 1e18) {
        const size_t length = spell_integer((int64_t)value, text);
        memcpy(text + length, ".0", sizeof ".0");
        return length + (is_listed ? 2 : 0);
    }
    number_format(value, text, LONGEST_SCALAR);
    return strlen(text);
}

// It gives no text for a number that needs more than 128 bits.
static size_t spell_decimal(Value value, char *text) {
    const size_t width = value.field->width;
    const char *bytes = (const char *)value.array->buffers[1] + (size_t)value.index * width;
    const int64_t low = integer_in(bytes, MIN(width, 8), 0);
    const int64_t high = width > 8 ? integer_in(bytes, 8, 1) : -(low < 0);
    if (width > 16 && (integer_in(bytes, 8, 2) != -(high < 0) || integer_in(bytes, 8, 3) != -(high < 0)))
        return 0;
    Wide size = (Wide)(uint64_t)high << 64 | (uint64_t)low;
    size = high < 0 ? 0 - size : size;
    char digits[LONGEST_SCALAR];
    char *start = digits + sizeof digits;
    for (int place = MIN(-value.field->scale, 0); size > 0 || place <= 0; place++) {
        if (place == 0 && value.field->scale > 0)
            *--start = '.';
        const bool is_padding = place < -value.field->scale;
        *--start = (char)('0' + (is_padding ? 0 : (int)(size % 10)));
        size = is_padding ? size : size / 10;
    }
    if (high < 0)
        *--start = '-';
    memcpy(text, start, (size_t)(digits + sizeof digits - start));
    return (size_t)(digits + sizeof digits - start);
}

static size_t spell_time(const Field *field, int64_t time_us, char *text) {
    enum { DATE_LENGTH = 10 };
    time_format(time_us, text);
    const size_t start = field->kind == FIELD_TIME_OF_DAY ? DATE_LENGTH + 1 : 0;
    const size_t end = field->kind == FIELD_DATE ? DATE_LENGTH : strlen(text) - !field->has_zone;
    memmove(text, text + start, end - start);
    return end - start;
}

static size_t spell_uuid(Text bytes, char *text) {
    size_t length = 0;
    for (size_t i = 0; i < bytes.length; i++)
        length += (size_t)snprintf(text + length, 4, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x",
                                   (unsigned char)bytes.bytes[i]);
    return length;
}

static bool is_a_uuid(const Field *field) {
    return field->kind == FIELD_FIXED_BYTES && field->width == 16 &&
           text_is(schema_metadata(field->schema, "ARROW:extension:name"), "arrow.uuid");
}

static Status take_text(Value value, Text *text, bool *is_number, Error *error) {
    *text = value_bytes(value);
    const bool has_marks = value.field->kind == FIELD_C_STRINGS;
    *is_number =
        has_marks && text->bytes[0] == TRAJDB_NUMBER_CELL[0] && text_take_prefix(text, TRAJDB_NUMBER_CELL);
    if (text_valid_length(*text) == text->length)
        return TRAJDB_OK;
    Text reason = *text;
    if (has_marks && text_take_prefix(&reason, TRAJDB_BAD_CELL) && text_valid_length(reason) == reason.length)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s", reason.bytes);
    return FAIL(error, TRAJDB_BAD_INPUT, "%s",
                memchr(text->bytes, '\0', text->length) ? "the text has a NUL"
                                                        : "the text is not valid UTF-8");
}

// The text may be in `room`, which has LONGEST_SCALAR bytes.
static Status spell_scalar(Value value, bool is_listed, char *room, Text *text, bool *is_number,
                           Error *error) {
    const Field *field = value.field;
    if (field_has_bytes(field) && !is_a_uuid(field))
        return take_text(value, text, is_number, error);
    int64_t time_us = 0;
    *text = (Text){room, 0};
    *is_number = field->kind <= FIELD_DECIMAL;
    switch (field->kind) {
    case FIELD_BOOLEAN:
        *text = text_of(((const uint8_t *)value.array->buffers[1])[value.index / 8] >> value.index % 8 & 1
                            ? "true"
                            : "false");
        return TRAJDB_OK;
    case FIELD_SIGNED:
        text->length = spell_integer(value_integer(value), room);
        return TRAJDB_OK;
    case FIELD_UNSIGNED:
        text->length = spell_digits(false, value_unsigned(value), room);
        return TRAJDB_OK;
    case FIELD_REAL:
        text->length = spell_real(value_real(value), is_listed, room);
        return TRAJDB_OK;
    case FIELD_DECIMAL:
        text->length = spell_decimal(value, room);
        return text->length > 0 ? TRAJDB_OK : FAIL(error, TRAJDB_BAD_INPUT, "the decimal has over 38 digits");
    case FIELD_DATE:
    case FIELD_TIME_OF_DAY:
    case FIELD_TIME:
        if (value_integer(value) == TRAJDB_NO_TIME)
            return TRAJDB_OK;
        if (!value_time(value, &time_us))
            return FAIL(error, TRAJDB_BAD_INPUT, "the time is outside the years 0 to 9999");
        text->length = spell_time(field, time_us, room);
        return TRAJDB_OK;
    case FIELD_FIXED_BYTES:
        text->length = spell_uuid(value_bytes(value), room);
        return TRAJDB_OK;
    default:
        return FAIL(error, TRAJDB_BAD_INPUT, "Arrow's type '%s' is not text, a number, a time or a list",
                    excerpt(text_of(field->schema->format)).string);
    }
}

// ---- Lists, maps and structs ----

static bool is_nested(const Field *field) {
    return field_is_a_list(field) || field->kind == FIELD_STRUCT;
}

static Status append_value(Value value, Bytes *cell, Error *error);

// NOLINTNEXTLINE(misc-no-recursion): a field's depth is limited
static Status append_entry(Text key, Value parent, size_t child, int64_t index, Bytes *cell, Error *error) {
    Value value;
    if (!value_of_child(parent, child, index, &value) ||
        (value.field->kind == FIELD_REAL && isnan(value_real(value))))
        return TRAJDB_OK;
    if (key.bytes)
        TRY(json_spell(cell, JSON_KEY, (Text){key.bytes, text_valid_length(key)}, error));
    return append_value(value, cell, error);
}

// NOLINTNEXTLINE(misc-no-recursion): as above
static Status append_pair(Value map, int64_t index, Bytes *cell, Error *error) {
    Value pair;
    Value key;
    char room[LONGEST_SCALAR];
    Text text;
    bool is_number = false;
    if (!value_of_child(map, 0, index, &pair) || !value_of_child(pair, 0, pair.index, &key))
        return TRAJDB_OK;
    TRY(spell_scalar(key, false, room, &text, &is_number, error));
    return append_entry(text, pair, 1, pair.index, cell, error);
}

// NOLINTNEXTLINE(misc-no-recursion): as above
static Status append_value(Value value, Bytes *cell, Error *error) {
    const Field *field = value.field;
    if (!is_nested(field)) {
        char room[LONGEST_SCALAR];
        Text text;
        bool is_number = false;
        TRY(spell_scalar(value, true, room, &text, &is_number, error));
        return json_spell(cell, JSON_NUMBER, text, error);
    }
    const bool has_keys = field->kind == FIELD_STRUCT || field->kind == FIELD_MAP;
    const Items items =
        field->kind == FIELD_STRUCT ? (Items){0, (int64_t)field->child_count} : value_items(value);
    TRY(json_spell(cell, has_keys ? JSON_OBJECT : JSON_ARRAY, text_of(""), error));
    for (int64_t i = items.first; i < items.end; i++) {
        if (cell->count > MAX_ROW_BYTES)
            return FAIL(error, TRAJDB_BAD_INPUT, "the cell is past the limit of 256 MiB");
        if (field->kind == FIELD_STRUCT)
            TRY(append_entry(field_name(&field->children[i]), value, (size_t)i, value.index, cell, error));
        else
            TRY(field->kind == FIELD_MAP ? append_pair(value, i, cell, error)
                                         : append_entry((Text){0}, value, 0, i, cell, error));
    }
    return json_spell(cell, JSON_END, text_of(has_keys ? "}" : "]"), error);
}

Status value_spell(Value value, Spelled *spelled, Error *error) {
    TRY(ARRAY_RESERVE(spelled->room, LONGEST_SCALAR, error));
    spelled->is_local_time = value.field->kind == FIELD_TIME && !value.field->has_zone;
    if (!is_nested(value.field))
        return spell_scalar(value, false, spelled->room.items, &spelled->text, &spelled->is_number, error);
    spelled->room.count = 0;
    spelled->is_number = false;
    TRY(append_value(value, &spelled->room, error));
    spelled->text = (Text){spelled->room.items, spelled->room.count};
    return TRAJDB_OK;
}
