#include <utf8proc.h>

#include "cli/console.h"
#include "cli/output.h"

void write_json_string(FILE *file, const char *text) {
    putc_unlocked('"', file);
    for (utf8proc_ssize_t size = 1; *text; text += size > 0 ? size : 1) {
        utf8proc_int32_t c = (unsigned char)*text;
        size = c < 0x80 ? 1 : utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &c);
        if (c == '"' || c == '\\')
            putc_unlocked('\\', file);
        if (size < 0 || acts_on_terminals(c))
            fprintf(file, "\\u%04x", size < 0 ? 0xFFFD : (unsigned)c);
        else
            for (utf8proc_ssize_t i = 0; i < size; i++)
                putc_unlocked(text[i], file);
    }
    putc_unlocked('"', file);
}

static void write_members(FILE *file, const Field *fields, const char *const *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "%s\"%s\": ", i == 0 ? "{" : ", ", fields[i].name);
        if (fields[i].kind != FIELD_TEXT && cells[i][0] == '\0')
            fputs("null", file);
        else if (fields[i].kind == FIELD_LITERAL)
            fputs(cells[i], file);
        else
            write_json_string(file, cells[i]);
    }
}

static void write_row(Output *output, const char *const *cells) {
    FILE *file = output->file;
    const Heading *heading = &output->heading;
    if (output->row_count == 0 && heading->count > 0) {
        write_members(file, heading->fields, heading->cells, heading->count);
        fprintf(file, ", \"%s\": ", heading->rows_name);
    }
    fputs(output->is_one_record ? "" : output->row_count == 0 ? "[\n  " : ",\n  ", file);
    write_members(file, output->fields, cells, output->field_count);
    fputc('}', file);
}

static void finish(Output *output) {
    fputs(output->is_one_record ? "" : output->row_count == 0 ? "[]" : "\n]", output->file);
    fputs(output->heading.count > 0 ? "}\n" : "\n", output->file);
}

const Format FORMAT_JSON = {"json", ".json", write_row, finish};
