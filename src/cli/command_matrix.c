#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/console.h"
#include "cli/report.h"

typedef struct Files {
    Output scores;
    Output ids; // beside a .npy
    bool has_rows;
} Files;

static int write_csv_row(Output *output, const trajdb_matrix_row *row) {
    if (output->file == stdout)
        console_clear();
    if (row->row == 0) {
        fputs("id", output->file);
        for (size_t i = 0; i < row->count && !output_should_stop(output); i++) {
            fputc(',', output->file);
            write_csv_text(output, row->ids[i]);
        }
        fputc('\n', output->file);
    }
    write_csv_text(output, row->ids[row->row]);
    for (size_t i = 0; i < row->count && !output_should_stop(output); i++)
        fprintf(output->file, ",%.6f", row->scores[i]);
    fputc('\n', output->file);
    return output_should_stop(output);
}

// Version 1.0 of NumPy's format: a magic string, a length, and a Python dict that ends a multiple of 64
// bytes.
static void write_npy_header(FILE *file, size_t count) {
    enum { PREFIX_BYTES = 10, DICT_BYTES = 128 - PREFIX_BYTES };
    static const unsigned char prefix[PREFIX_BYTES] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, DICT_BYTES, 0};
    fwrite(prefix, 1, sizeof prefix, file);
    const int length = fprintf(file, "{'descr': '%cf4', 'fortran_order': False, 'shape': (%zu, %zu), }",
                               __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>', count, count);
    fprintf(file, "%*s", DICT_BYTES - length, "\n");
}

static int write_npy_row(Files *files, const trajdb_matrix_row *row) {
    if (row->row == 0) {
        for (size_t i = 0; i < row->count; i++) {
            if (strpbrk(row->ids[i], "\r\n"))
                return COMPLAIN(1, "the id '%s' has a line break, so %s cannot list it; write CSV instead",
                                row->ids[i], files->ids.name);
            fprintf(files->ids.file, "%s\n", row->ids[i]);
        }
        fflush(files->ids.file); // so that a failure shows before the scores replace anything
        write_npy_header(files->scores.file, row->count);
    }
    fwrite(row->scores, sizeof *row->scores, row->count, files->scores.file);
    return output_should_stop(&files->scores) || output_should_stop(&files->ids);
}

static int write_row(void *context, const trajdb_matrix_row *row) {
    Files *files = context;
    files->has_rows = true;
    return files->ids.file ? write_npy_row(files, row) : write_csv_row(&files->scores, row);
}

static int write_matrix(const Request *request, Files *files) {
    trajdb *db = NULL;
    trajdb_error error;
    trajdb_query_stats stats = {.size = sizeof stats};
    trajdb_status status = trajdb_open(request->db_path, 0, console_observer(), &db, &error);
    if (status == TRAJDB_OK)
        status = trajdb_matrix(db, (const char *const *)request->ids.items, request->ids.count,
                               request->settings->query, write_row, files, &stats, &error);
    // No row has come to start the output of an empty database.
    if (status == TRAJDB_OK && !files->has_rows && files->ids.file)
        write_npy_header(files->scores.file, 0);
    else if (status == TRAJDB_OK && !files->has_rows)
        fputs("id\n", files->scores.file);
    finish_query(request, status, &stats);
    trajdb_close(db);
    return exit_status_for(status, &error);
}

static int run(const Request *request) {
    const char *path = request->output_path;
    const char *extension = path ? strrchr(basename(path), '.') : NULL;
    const bool is_npy = extension && strcasecmp(extension, ".npy") == 0;
    if (request->format ? is_npy || strcmp(request->format, "csv") != 0
                        : extension && !is_npy && strcasecmp(extension, ".csv") != 0)
        return COMPLAIN(EXIT_USAGE,
                        "a matrix is written as CSV, or with no --format to a file whose name ends in .npy");
    char *ids_path = NULL;
    if (is_npy && asprintf(&ids_path, "%s.ids", path) < 0)
        return COMPLAIN(EXIT_FAILURE, "out of memory");

    Files files = {0};
    int status = output_open_plain(&files.scores, request, path);
    if (status == 0 && is_npy)
        status = output_open_plain(&files.ids, request, ids_path);
    if (status == 0)
        status = write_matrix(request, &files);
    status = output_close(&files.scores, status);
    if (is_npy)
        status = output_close(&files.ids, status);
    free(ids_path);
    return status;
}

const Command MATRIX = {
    "matrix",
    TRAJDB_CALL_MATRIX,
    "",
    "Score every trajectory against every other, as .npy or CSV",
    "  trajdb matrix -o scores.npy\n"
    "  trajdb matrix --ids chosen.txt -o scores.csv\n",
    run,
};
