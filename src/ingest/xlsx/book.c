#include "ingest/xlsx/book.h"

#include <stdio.h>

#include "ingest/xlsx/member.h"

// Excel allows a few hundred formats of its users' own.
enum { MOST_FORMAT_NUMBER = 1 << 16 };

typedef struct Opening {
    Book *book;
    StringList links, targets; // of the sheets
    HashIndex link_index;
    Excerpt strings_member, styles_member;
    RichText string;
    Bytes formats; // what each number of a format shows
    bool is_in_cell_styles;
} Opening;

// ---- Strings ----

void rich_text_open(RichText *rich, const char *name) {
    rich->is_in_a_reading |= strcmp(name, "rPh") == 0;
}

// XML has no way to write some control characters, and a carriage return is written _x000D_.
Status rich_text_close(RichText *rich, const char *name, Text text, Error *error) {
    rich->is_in_a_reading &= strcmp(name, "rPh") != 0;
    if (strcmp(name, "t") != 0 || rich->is_in_a_reading)
        return TRAJDB_OK;
    for (const char *escape; (escape = memmem(text.bytes, text.length, "_x000D_", strlen("_x000D_")));) {
        TRY(bytes_append(&rich->bytes, text.bytes, (size_t)(escape - text.bytes), error));
        TRY(ARRAY_PUSH(rich->bytes, '\r', error));
        text = text_between(escape + strlen("_x000D_"), text_end(text));
    }
    return bytes_append(&rich->bytes, text.bytes, text.length, error);
}

static Status open_in_strings(void *context, const char *name, const char **attributes, Error *error) {
    (void)attributes, (void)error;
    rich_text_open(&((Opening *)context)->string, name);
    return TRAJDB_OK;
}

static Status close_in_strings(void *context, const char *name, Text text, Error *error) {
    Opening *opening = context;
    Bytes *bytes = &opening->string.bytes;
    if (strcmp(name, "si") != 0)
        return rich_text_close(&opening->string, name, text, error);
    const Text string = {bytes->items, bytes->count};
    bytes->count = 0;
    return strings_add(&opening->book->strings, string, error);
}

// ---- Styles ----

static char shown_by_built_in(size_t number) {
    if ((number >= 18 && number <= 21) || (number >= 32 && number <= 35) || (number >= 45 && number <= 47) ||
        number == 55 || number == 56)
        return SHOWS_A_TIME;
    if (number == 22)
        return SHOWS_A_DATE | SHOWS_A_TIME;
    return (number >= 14 && number <= 17) || (number >= 27 && number <= 36) || (number >= 50 && number <= 58)
               ? SHOWS_A_DATE
               : 0;
}

// Letters do not count in quotes, in brackets, or after a backslash, an underscore or a star. An m may be
// either.
static char shown_by_code(const char *code) {
    int shown = 0;
    for (const char *at = code; *at; at++) {
        const char letter = ascii_lower(*at);
        shown |= letter == 'y' || letter == 'd'   ? SHOWS_A_DATE
                 : letter == 'h' || letter == 's' ? SHOWS_A_TIME
                                                  : 0;
        if (letter == '"' || letter == '[')
            at = strchr(at + 1, letter == '"' ? '"' : ']');
        else if (strchr("\\_*", letter) && at[1])
            at++;
        if (!at)
            break;
    }
    return (char)shown;
}

static Status open_in_styles(void *context, const char *name, const char **attributes, Error *error) {
    Opening *opening = context;
    Bytes *formats = &opening->formats;
    const size_t number = MIN(strtoul(attribute_named(attributes, "numFmtId"), NULL, 10), MOST_FORMAT_NUMBER);
    opening->is_in_cell_styles |= strcmp(name, "cellXfs") == 0;
    while (formats->count <= number) {
        const char shown = shown_by_built_in(formats->count);
        TRY(ARRAY_PUSH(*formats, shown, error));
    }
    // The formats of conditional styles come after the styles of cells.
    if (strcmp(name, "numFmt") == 0)
        formats->items[number] = shown_by_code(attribute_named(attributes, "formatCode"));
    return opening->is_in_cell_styles && strcmp(name, "xf") == 0
               ? ARRAY_PUSH(opening->book->styles, formats->items[number], error)
               : TRAJDB_OK;
}

static Status close_in_styles(void *context, const char *name, Text text, Error *error) {
    (void)text, (void)error;
    ((Opening *)context)->is_in_cell_styles &= strcmp(name, "cellXfs") != 0;
    return TRAJDB_OK;
}

// ---- The list of members ----

static Status open_link(void *context, const char *name, const char **attributes, Error *error) {
    (void)name;
    Opening *opening = context;
    const char *slash = strrchr(attribute_named(attributes, "Type"), '/');
    const Text kind = text_of(slash ? slash + 1 : "");
    const char *target = attribute_named(attributes, "Target");
    Excerpt member;
    (void)snprintf(member.string, sizeof member.string, "%s%.90s", target[0] == '/' ? "" : "xl/",
                   target + (target[0] == '/'));
    opening->strings_member = text_is(kind, "sharedstrings") ? member : opening->strings_member;
    opening->styles_member = text_is(kind, "styles") ? member : opening->styles_member;
    uint32_t number = NO_NUMBER;
    if (text_is(kind, "worksheet"))
        TRY(strings_intern(&opening->links, &opening->link_index, text_of(attribute_named(attributes, "Id")),
                           &number, error));
    return number == strings_count(&opening->targets)
               ? strings_add(&opening->targets, text_of(member.string), error)
               : TRAJDB_OK;
}

static Status open_in_workbook(void *context, const char *name, const char **attributes, Error *error) {
    Opening *opening = context;
    Book *book = opening->book;
    book->starts_in_1904 |= strcmp(name, "workbookPr") == 0 &&
                            text_is_among(text_of(attribute_named(attributes, "date1904")), "1 true");
    const Text link = text_of(attribute_named(attributes, "id"));
    const uint32_t number =
        strings_look_up(&opening->links, &opening->link_index, link, hash_probe(link.bytes, link.length));
    if (strcmp(name, "sheet") != 0 || number == NO_NUMBER)
        return TRAJDB_OK;
    TRY(strings_add(&book->sheet_names, text_of(attribute_named(attributes, "name")), error));
    return strings_add(&book->sheet_members, strings_at(&opening->targets, number), error);
}

static Status read_members(Opening *opening, Error *error) {
    Zip *zip = opening->book->zip;
    TRY(member_read((BookMember){.context = opening, .open = open_link}, zip, "xl/_rels/workbook.xml.rels",
                    error));
    TRY(member_read((BookMember){.context = opening, .open = open_in_workbook}, zip, WORKBOOK_MEMBER, error));
    // Some writers link to strings that they have not written, since they have none.
    if (zip_has(zip, opening->strings_member.string))
        TRY(member_read((BookMember){.context = opening, .open = open_in_strings, .close = close_in_strings},
                        zip, opening->strings_member.string, error));
    if (opening->styles_member.string[0])
        TRY(member_read((BookMember){.context = opening, .open = open_in_styles, .close = close_in_styles},
                        zip, opening->styles_member.string, error));
    return TRAJDB_OK;
}

Status book_open(Book *book, Source *source, Error *error) {
    TRY(zip_open(source, &book->zip, error));
    Opening opening = {.book = book};
    const Status status = read_members(&opening, error);
    strings_free(&opening.links);
    strings_free(&opening.targets);
    hash_index_free(&opening.link_index);
    ARRAY_FREE(opening.string.bytes);
    ARRAY_FREE(opening.formats);
    return status;
}

void book_free(Book *book) {
    zip_close(book->zip);
    strings_free(&book->sheet_names);
    strings_free(&book->sheet_members);
    strings_free(&book->strings);
    ARRAY_FREE(book->styles);
}
