#include "ingest/arrow/field.h"

#include <math.h>

#include "base/calendar.h"

enum { MOST_DEPTH = 64 };

#define DAY_NS (1000 * DAY_US)

// A format that ends in a colon has parameters after it.
// clang-format off
static const struct {
    const char *format;
    FieldKind kind;
    size_t width;
    int64_t unit_ns;
} FORMATS[] = {
    {"n", FIELD_NULL, 0, 0}, {"b", FIELD_BOOLEAN, 0, 0},
    {"c", FIELD_SIGNED, 1, 0}, {"s", FIELD_SIGNED, 2, 0}, {"i", FIELD_SIGNED, 4, 0}, {"l", FIELD_SIGNED, 8, 0},
    {"C", FIELD_UNSIGNED, 1, 0}, {"S", FIELD_UNSIGNED, 2, 0}, {"I", FIELD_UNSIGNED, 4, 0}, {"L", FIELD_UNSIGNED, 8, 0},
    {"e", FIELD_REAL, 2, 0}, {"f", FIELD_REAL, 4, 0}, {"g", FIELD_REAL, 8, 0}, {"d:", FIELD_DECIMAL, 16, 0},
    {"tdD", FIELD_DATE, 4, DAY_NS}, {"tdm", FIELD_DATE, 8, 1000000},
    {"tts", FIELD_TIME_OF_DAY, 4, 1000000000}, {"ttm", FIELD_TIME_OF_DAY, 4, 1000000},
    {"ttu", FIELD_TIME_OF_DAY, 8, 1000}, {"ttn", FIELD_TIME_OF_DAY, 8, 1},
    {"tss:", FIELD_TIME, 8, 1000000000}, {"tsm:", FIELD_TIME, 8, 1000000},
    {"tsu:", FIELD_TIME, 8, 1000}, {"tsn:", FIELD_TIME, 8, 1},
    {"u", FIELD_BYTES, 4, 0}, {"U", FIELD_BYTES, 8, 0}, {"z", FIELD_BYTES, 4, 0}, {"Z", FIELD_BYTES, 8, 0},
    {"vu", FIELD_BYTE_VIEWS, 0, 0}, {"vz", FIELD_BYTE_VIEWS, 0, 0}, {"w:", FIELD_FIXED_BYTES, 0, 0},
    {C_STRINGS_FORMAT, FIELD_C_STRINGS, 0, 0},
    {"+l", FIELD_LIST, 4, 0}, {"+L", FIELD_LIST, 8, 0}, {"+vl", FIELD_LIST_VIEW, 4, 0}, {"+vL", FIELD_LIST_VIEW, 8, 0},
    {"+w:", FIELD_FIXED_LIST, 0, 0}, {"+m", FIELD_MAP, 4, 0}, {"+s", FIELD_STRUCT, 0, 0}, {"+r", FIELD_RUNS, 0, 0},
};
// clang-format on

// A decimal has "PRECISION,SCALE", and then its bits unless they are 128.
static void read_parameters(Field *field, const char *parameters) {
    char *rest = NULL;
    const long first = strtol(parameters, &rest, 10);
    field->has_zone = parameters[0] != '\0';
    if (field->kind == FIELD_FIXED_BYTES || field->kind == FIELD_FIXED_LIST)
        field->width = (size_t)MAX(first, 0);
    if (field->kind != FIELD_DECIMAL)
        return;
    const long scale = *rest == ',' ? strtol(rest + 1, &rest, 10) : 0;
    const long bits = *rest == ',' ? strtol(rest + 1, &rest, 10) : 128;
    field->scale = (int)scale;
    field->width = (size_t)bits / 8;
    if (labs(scale) > 99 || (bits != 32 && bits != 64 && bits != 128 && bits != 256))
        field->kind = FIELD_UNKNOWN;
}

static bool is_an_integer(const Field *field) {
    return field->kind == FIELD_SIGNED || field->kind == FIELD_UNSIGNED;
}

static bool has_its_children(const Field *field) {
    if (field->dictionary)
        return is_an_integer(field);
    if (field->kind == FIELD_RUNS)
        return field->child_count == 2 && field->children[0].kind == FIELD_SIGNED;
    if (field->kind == FIELD_MAP)
        return field->child_count == 1 && field->children[0].kind == FIELD_STRUCT &&
               field->children[0].child_count == 2;
    return !field_is_a_list(field) || field->child_count == 1;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static Status open_at(Field *field, const ArrowSchema *schema, unsigned depth, Error *error) {
    *field = (Field){.schema = schema};
    for (size_t i = 0; depth < MOST_DEPTH && i < COUNT_OF(FORMATS); i++) {
        Text rest = text_of(schema->format);
        if (text_take_prefix(&rest, FORMATS[i].format) && (rest.length == 0 || rest.bytes[-1] == ':')) {
            *field = (Field){.schema = schema,
                             .kind = FORMATS[i].kind,
                             .width = FORMATS[i].width,
                             .unit_ns = FORMATS[i].unit_ns};
            read_parameters(field, rest.bytes);
        }
    }
    if (field->kind == FIELD_UNKNOWN)
        return TRAJDB_OK;
    if (schema->dictionary) {
        TRY(ALLOCATE(field->dictionary, 1, error));
        TRY(open_at(field->dictionary, schema->dictionary, depth + 1, error));
    }
    if (schema->n_children > 0)
        TRY(ALLOCATE(field->children, (size_t)schema->n_children, error));
    for (int64_t i = 0; i < schema->n_children; i++)
        TRY(open_at(&field->children[field->child_count++], schema->children[i], depth + 1, error));
    field->kind = has_its_children(field) ? field->kind : FIELD_UNKNOWN;
    return TRAJDB_OK;
}

Status field_open(Field *field, const ArrowSchema *schema, Error *error) {
    return open_at(field, schema, 0, error);
}

// NOLINTNEXTLINE(misc-no-recursion): as above
void field_free(Field *field) {
    for (size_t i = 0; i < field->child_count; i++)
        field_free(&field->children[i]);
    if (field->dictionary)
        field_free(field->dictionary);
    free(field->children);
    free(field->dictionary);
}

// NOLINTNEXTLINE(misc-no-recursion): as above
Status field_check(const Field *field, const ArrowArray *array, int64_t length, Error *error) {
    const FieldKind kind = field->kind;
    const int64_t buffers = kind == FIELD_NULL || kind == FIELD_RUNS                                     ? 0
                            : kind == FIELD_STRUCT || kind == FIELD_FIXED_LIST                           ? 1
                            : kind == FIELD_BYTES || kind == FIELD_BYTE_VIEWS || kind == FIELD_LIST_VIEW ? 3
                                                                                                         : 2;
    if (kind == FIELD_UNKNOWN)
        return TRAJDB_OK;
    if (array->offset < 0 || array->length < length || array->n_buffers < buffers ||
        array->n_children != (int64_t)field->child_count || !array->dictionary != !field->dictionary)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "an array of Arrow's type '%s' does not fit its schema",
                    excerpt(text_of(field->schema->format)).string);
    for (size_t i = 0; i < field->child_count; i++)
        TRY(field_check(&field->children[i], array->children[i],
                        kind == FIELD_STRUCT ? array->offset + array->length : 0, error));
    return field->dictionary ? field_check(field->dictionary, array->dictionary, 0, error) : TRAJDB_OK;
}

static Text take_counted(const char **at) {
    const Text text = {*at + sizeof(int32_t), (size_t)integer_in(*at, sizeof(int32_t), 0)};
    *at = text_end(text);
    return text;
}

Text schema_metadata(const ArrowSchema *schema, const char *key) {
    if (!schema->metadata)
        return (Text){0};
    const char *at = schema->metadata + sizeof(int32_t);
    for (int64_t left = integer_in(schema->metadata, sizeof(int32_t), 0); left > 0; left--) {
        const Text own_key = take_counted(&at);
        const Text value = take_counted(&at);
        if (text_equal(own_key, text_of(key)))
            return value;
    }
    return (Text){0};
}

// ---- Values ----

Value value_decode(Value coded) {
    if (coded.field->dictionary) {
        const ArrowArray *values = coded.array->dictionary;
        const uint64_t index = value_unsigned(coded);
        return index < (uint64_t)values->length
                   ? (Value){coded.field->dictionary, values, values->offset + (int64_t)index}
                   : (Value){0};
    }
    const ArrowArray *ends = coded.array->children[0];
    int64_t low = 0;
    for (int64_t high = ends->length - 1; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (integer_in(ends->buffers[1], coded.field->children[0].width, ends->offset + middle) <=
            coded.index)
            low = middle + 1;
        else
            high = middle;
    }
    return (Value){&coded.field->children[1], coded.array->children[1],
                   coded.array->children[1]->offset + low};
}

// A sign, five bits of exponent and ten of fraction.
static double real_of_half(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double size = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                                       : ldexp(fraction + (exponent > 0 ? 1024 : 0), MAX(exponent, 1) - 25);
    return bits >> 15 ? -size : size;
}

double value_real(Value value) {
    if (value.field->kind != FIELD_REAL)
        return value.field->kind == FIELD_SIGNED     ? (double)value_integer(value)
               : value.field->kind == FIELD_UNSIGNED ? (double)value_unsigned(value)
                                                     : NAN;
    const uint64_t bits = value_unsigned(value);
    const uint32_t narrow_bits = (uint32_t)bits;
    double wide = 0;
    float narrow = 0;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    return value.field->width == sizeof wide     ? wide
           : value.field->width == sizeof narrow ? narrow
                                                 : real_of_half(bits);
}

bool value_time(Value value, int64_t *time_us) {
    const int64_t count = value_integer(value);
    if (value.field->unit_ns == 1)
        *time_us = divide_down(count, 1000);
    else if (__builtin_mul_overflow(count, value.field->unit_ns / 1000, time_us))
        return false;
    return time_in_range(*time_us);
}

// A view has its length, and then either up to 12 bytes, or 4 bytes, the number of a buffer and an offset.
static Text viewed_bytes(Value value) {
    enum { VIEW_BYTES = 16, MOST_INLINE = 12 };
    const char *view = (const char *)value.array->buffers[1] + value.index * VIEW_BYTES;
    const size_t length = (size_t)integer_in(view, 4, 0);
    if (length <= MOST_INLINE)
        return (Text){view + 4, length};
    return (Text){(const char *)value.array->buffers[2 + integer_in(view, 4, 2)] + integer_in(view, 4, 3),
                  length};
}

Text value_bytes(Value value) {
    const void *const *buffers = value.array->buffers;
    const size_t width = value.field->width;
    if (value.field->kind == FIELD_BYTES) {
        const int64_t start = integer_in(buffers[1], width, value.index);
        const int64_t end = integer_in(buffers[1], width, value.index + 1);
        return end > start ? (Text){(const char *)buffers[2] + start, (size_t)(end - start)} : text_of("");
    }
    if (value.field->kind == FIELD_C_STRINGS) {
        const char *string = ((const char *const *)buffers[1])[value.index];
        return text_of(string ? string : "");
    }
    if (value.field->kind == FIELD_BYTE_VIEWS)
        return viewed_bytes(value);
    return width > 0 ? (Text){(const char *)buffers[1] + (size_t)value.index * width, width} : text_of("");
}

Items value_items(Value list) {
    const size_t width = list.field->width;
    if (list.field->kind == FIELD_FIXED_LIST)
        return (Items){list.index * (int64_t)width, (list.index + 1) * (int64_t)width};
    const int64_t first = value_integer(list);
    return (Items){first, list.field->kind == FIELD_LIST_VIEW
                              ? first + integer_in(list.array->buffers[2], width, list.index)
                              : integer_in(list.array->buffers[1], width, list.index + 1)};
}
