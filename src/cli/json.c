#include "cli/json.h"

#include <utf8proc.h>

#include "cli/console.h"

static void write_string(FILE *file, const char *text, bool is_in_page) {
    putc_unlocked('"', file);
    for (utf8proc_ssize_t size = 1; *text; text += size > 0 ? size : 1) {
        utf8proc_int32_t c = (unsigned char)*text;
        size = c < 0x80 ? 1 : utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &c);
        if (c == '"' || c == '\\')
            putc_unlocked('\\', file);
        if (size < 0 || acts_on_terminals(c) || (is_in_page && c == '<'))
            fprintf(file, "\\u%04x", size < 0 ? 0xFFFD : (unsigned)c);
        else
            for (utf8proc_ssize_t i = 0; i < size; i++)
                putc_unlocked(text[i], file);
    }
    putc_unlocked('"', file);
}

void write_json_cell(const Output *output, FieldKind kind, const char *cell) {
    if (!is_users_text(kind) && cell[0] == '\0')
        fputs_unlocked("null", output->file);
    else if (is_literal(kind))
        fputs_unlocked(cell, output->file);
    else
        write_string(output->file, cell, output->format == &FORMAT_HTML);
}

void write_json_members(const Output *output, Record record) {
    for (size_t i = 0; i < record.count; i++) {
        fputs_unlocked(i == 0 ? "{" : ", ", output->file);
        write_json_cell(output, FIELD_TEXT, record.fields[i].name);
        fputs_unlocked(": ", output->file);
        write_json_cell(output, record.fields[i].kind, record.cells[i]);
    }
}
