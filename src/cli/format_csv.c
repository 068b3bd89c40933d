#include <string.h>

#include "cli/console.h"
#include "cli/output.h"

static bool is_plain_number(const char *text) {
    static const char digits[] = "0123456789";
    text += *text == '+' || *text == '-';
    size_t digit_count = strspn(text, digits);
    text += digit_count;
    if (*text == '.') {
        const size_t decimals = strspn(++text, digits);
        digit_count += decimals;
        text += decimals;
    }
    return digit_count > 0 && *text == '\0';
}

// What a spreadsheet would run gets a quote in front, and so does what only looks guarded, so that ingest can
// always take one off.
static bool needs_formula_guard(const char *text) {
    const char first = text[strspn(text, "'")];
    return first != '\0' && strchr("=+-@\t\r", first) && !is_plain_number(text);
}

static void write_text(const Output *output, const char *text, bool must_quote) {
    FILE *file = output->file;
    const size_t length = strlen(text);
    // Quotes keep padding and a word such as NA, and keep a spreadsheet that splits at ';' or tabs from
    // starting a cell in the text.
    const bool quoted = must_quote || trajdb_is_reserved_cell(text) ||
                        (length > 0 && (text[strcspn(text, ",;\t\"\r\n")] != '\0' || text[0] == ' ' ||
                                        text[length - 1] == ' '));
    if (quoted)
        putc_unlocked('"', file);
    if (needs_formula_guard(text))
        putc_unlocked('\'', file);
    while (*text) {
        const size_t run = strcspn(text, "\"");
        if (output->is_terminal)
            write_escaped_bytes(file, text, run);
        else
            fwrite_unlocked(text, 1, run, file);
        for (text += run; *text == '"'; text++)
            fputs_unlocked("\"\"", file);
    }
    if (quoted)
        putc_unlocked('"', file);
}

void write_csv_text(const Output *output, const char *text) {
    write_text(output, text, false);
}

static void write_cell(const Output *output, Field field, const char *cell, bool must_quote, char ending) {
    if (is_literal(field.kind))
        fputs_unlocked(cell, output->file);
    else
        write_text(output, cell,
                   must_quote || (field.kind == FIELD_TEXT_VALUE && trajdb_is_number_cell(cell)));
    putc_unlocked(ending, output->file);
}

static void write_header(Output *output) {
    for (size_t i = 0; output->row_count == 0 && i < output->heading.count; i++)
        fprintf(output->file, "%s,", output->heading.fields[i].name);
    for (size_t i = 0; output->row_count == 0 && i < output->field_count; i++)
        write_cell(output, (Field){"", FIELD_TEXT}, output->fields[i].name, false,
                   i + 1 < output->field_count ? ',' : '\n');
}

// Such a cell can look like rows between two stray quotes, which ingest refuses unless other cells are quoted
// too.
static bool may_look_like_rows(const char *cell) {
    return strpbrk(cell, "\r\n") && strchr(cell, ',');
}

static void write_row(Output *output, const char *const *cells) {
    bool must_quote = false;
    for (size_t i = 0; i < output->field_count; i++)
        must_quote |= is_users_text(output->fields[i].kind) && may_look_like_rows(cells[i]);
    write_header(output);
    for (size_t i = 0; i < output->heading.count; i++)
        write_cell(output, output->heading.fields[i], output->heading.cells[i], false, ',');
    for (size_t i = 0; i < output->field_count; i++)
        write_cell(output, output->fields[i], cells[i], must_quote, i + 1 < output->field_count ? ',' : '\n');
}

const Format FORMAT_CSV = {"csv", ".csv", write_row, NULL, write_header};
