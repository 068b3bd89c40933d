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

static void write_row(Output *output, const char *const *cells) {
    FILE *file = output->file;
    fputs(output->is_one_record ? "{" : output->row_count == 0 ? "[\n  {" : ",\n  {", file);
    for (size_t i = 0; i < output->field_count; i++) {
        const FieldKind kind = output->fields[i].kind;
        fprintf(file, "%s\"%s\": ", i == 0 ? "" : ", ", output->fields[i].name);
        if (kind != FIELD_TEXT && cells[i][0] == '\0')
            fputs("null", file);
        else if (kind == FIELD_LITERAL)
            fputs(cells[i], file);
        else
            write_json_string(file, cells[i]);
    }
    fputc('}', file);
}

static void finish(Output *output) {
    fputs(output->is_one_record ? "\n" : output->row_count == 0 ? "[]\n" : "\n]\n", output->file);
}

const Format FORMAT_JSON = {"json", ".json", write_row, finish};
