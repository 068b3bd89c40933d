// Aligned columns for people. The first rows fix the widths, and the rest stream.
#include <errno.h>
#include <string.h>

#include "cli/console.h"
#include "cli/output.h"

enum { HELD_ROWS = 1000, WIDEST_COLUMN = 48, GAP = 2 };

static void widen(Output *output, size_t field, const char *cell) {
    const size_t width = write_escaped(NULL, cell);
    if (width > output->widths[field])
        output->widths[field] = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
}

static void print_row(const Output *output, const char *const *cells) {
    size_t spaces_owed = 0; // written only before something, so that no line ends in spaces
    for (size_t i = 0; i < output->field_count; i++) {
        const size_t width = write_escaped(NULL, cells[i]);
        const size_t padding = width < output->widths[i] ? output->widths[i] - width : 0;
        const bool to_the_right = output->fields[i].kind == FIELD_LITERAL;
        spaces_owed += to_the_right ? padding : 0;
        if (cells[i][0] != '\0') {
            fprintf(output->file, "%*s", (int)spaces_owed, "");
            write_escaped(output->file, cells[i]);
            spaces_owed = 0;
        }
        spaces_owed += (to_the_right ? 0 : padding) + GAP;
    }
    fputc('\n', output->file);
}

static void print_held_rows(Output *output) {
    const char *names[MAX_FIELDS] = {0};
    for (size_t i = 0; i < output->field_count; i++) {
        names[i] = output->fields[i].name;
        widen(output, i, names[i]);
    }
    print_row(output, names);
    const WordList *held = &output->held_cells;
    for (size_t first = 0; first + output->field_count <= held->count; first += output->field_count)
        print_row(output, (const char *const *)held->items + first);
}

static void print_record(FILE *file, const Field *fields, const char *const *cells, size_t count) {
    size_t width = 0;
    for (size_t i = 0; i < count; i++)
        width = strlen(fields[i].name) > width ? strlen(fields[i].name) : width;
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "%-*s", (int)width + GAP, fields[i].name);
        write_escaped(file, cells[i][0] != '\0' ? cells[i] : "-");
        fputc('\n', file);
    }
}

static void write_row(Output *output, const char *const *cells) {
    if (output->row_count == 0 && output->heading.count > 0) {
        print_record(output->file, output->heading.fields, output->heading.cells, output->heading.count);
        fputc('\n', output->file);
    }
    if (output->is_one_record) {
        print_record(output->file, output->fields, cells, output->field_count);
    } else if (output->row_count < HELD_ROWS) {
        for (size_t i = 0; i < output->field_count && output->failure == 0; i++) {
            widen(output, i, cells[i]);
            if (word_list_add(&output->held_cells, strdup(cells[i])) != 0)
                output->failure = ENOMEM;
        }
    } else {
        if (output->row_count == HELD_ROWS)
            print_held_rows(output);
        print_row(output, cells);
    }
}

static void finish(Output *output) {
    if (!output->is_one_record && output->row_count <= HELD_ROWS)
        print_held_rows(output);
}

const Format FORMAT_TABLE = {"table", ".txt", write_row, NULL, finish};
