#include "ingest/cells/number_cell.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/number.h"

static size_t take_digits(const char **at) {
    const size_t count = strspn(*at, "0123456789");
    *at += count;
    return count;
}

static bool parse_real(Text cell, trajdb_datum *number) {
    *number = (trajdb_datum){.type = TRAJDB_DATUM_REAL};
    return number_scan(cell.bytes, text_end(cell), &number->real) == text_end(cell) && isfinite(number->real);
}

bool number_cell_parse(Text cell, bool takes_comma, trajdb_datum *number) {
    char copy[64];
    if (cell.length == 0 || cell.length >= sizeof copy || !(is_digit(cell.bytes[0]) || cell.bytes[0] == '-'))
        return false;
    memcpy(copy, cell.bytes, cell.length);
    copy[cell.length] = '\0';
    const char *start = copy + (copy[0] == '-');
    const char *at = start;
    const size_t whole_digits = take_digits(&at);
    if (whole_digits == 0 || (whole_digits > 1 && start[0] == '0'))
        return false;
    if (*at == '\0') {
        errno = 0;
        *number = (trajdb_datum){.type = TRAJDB_DATUM_INTEGER, .integer = strtoll(copy, NULL, 10)};
        return errno == 0;
    }
    const bool has_point = *at == '.' || (takes_comma && *at == ',');
    if (has_point) {
        copy[at++ - copy] = '.';
        if (take_digits(&at) == 0)
            return false;
    } else if (ascii_lower(at[0]) != 'e' || (at[1] != '+' && at[1] != '-')) {
        return false;
    }
    return parse_real((Text){copy, cell.length}, number);
}

static size_t take_digits_of(Text *text) {
    size_t count = 0;
    while (count < text->length && is_digit(text->bytes[count]))
        count++;
    *text = (Text){text->bytes + count, text->length - count};
    return count;
}

bool has_digit_groups(Text cell) {
    static const char *const MARKS[] = {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"};
    text_take_prefix(&cell, "-");
    const bool starts_with_zero = cell.length > 0 && cell.bytes[0] == '0';
    const size_t leading = take_digits_of(&cell);
    size_t mark = 0;
    while (mark < COUNT_OF(MARKS) && !text_take_prefix(&cell, MARKS[mark]))
        mark++;
    if (starts_with_zero || leading < 1 || leading > 3 || mark == COUNT_OF(MARKS))
        return false;
    do {
        if (take_digits_of(&cell) != 3)
            return false;
    } while (text_take_prefix(&cell, MARKS[mark]));
    return cell.length == 0 ||
           ((text_take_prefix(&cell, ".") || text_take_prefix(&cell, ",")) && are_digits(cell));
}

bool typed_cell_parse(Text cell, trajdb_datum *number) {
    *number = (trajdb_datum){.type = TRAJDB_DATUM_INTEGER, .integer = text_is(cell, "true")};
    Text digits = cell;
    text_take_prefix(&digits, "-");
    return text_is_among(cell, "true false") || number_cell_parse(cell, false, number) ||
           (!are_digits(digits) && parse_real(cell, number));
}
