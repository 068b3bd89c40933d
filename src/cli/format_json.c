#include "cli/json.h"

static void write_row(Output *output, const char *const *cells) {
    FILE *file = output->file;
    if (output->row_count == 0 && output->heading.count > 0) {
        write_json_members(output, output->heading);
        fprintf(file, ", \"%s\": ", output->rows_name);
    }
    fputs(output->is_one_record ? "" : output->row_count == 0 ? "[\n  " : ",\n  ", file);
    write_json_members(output, (Record){output->fields, cells, output->field_count});
    fputc('}', file);
}

static void finish(Output *output) {
    fputs(output->is_one_record ? "" : output->row_count == 0 ? "[]" : "\n]", output->file);
    fputs(output->heading.count > 0 ? "}\n" : "\n", output->file);
}

const Format FORMAT_JSON = {"json", ".json", write_row, NULL, finish};
