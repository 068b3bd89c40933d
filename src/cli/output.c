#include "cli/output.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/inputs.h"

static const Format *const FORMATS[] = {&FORMAT_TABLE, &FORMAT_CSV, &FORMAT_JSON, &FORMAT_GEOJSON,
                                        &FORMAT_HTML};

const Format *format_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (strcmp(name, FORMATS[i]->name) == 0)
            return FORMATS[i];
    return NULL;
}

static int choose_format(Output *output, const Request *request, const Format *usual) {
    const char *path = request->output_path;
    const char *name = path ? basename(path) : "";
    const char *extension = strrchr(name, '.');
    output->format = usual ? usual : !path && output->is_terminal ? &FORMAT_TABLE : &FORMAT_CSV;
    if (request->format)
        output->format = format_named(request->format);
    if (request->format || !extension)
        return 0;
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        output->format = FORMATS[i];
        if (strcasecmp(extension, FORMATS[i]->extension) == 0)
            return 0;
    }
    return COMPLAIN(
        EXIT_USAGE,
        "-o %s: no format goes by '%s'; use .csv, .json, .txt, .geojson or .html, or give --format", path,
        extension);
}

static int cannot_write(const Output *output, int cause) {
    return COMPLAIN(EXIT_FAILURE, "cannot write %s: %s", output->name, strerror(cause));
}

static mode_t mode_for_new_files(void) {
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

// Writes beside the file, to take its place in the end. A link is followed, and a pipe or device written to.
static int open_file(Output *output, const Request *request, const char *path) {
    struct stat existing;
    struct stat other;
    const bool exists = stat(path, &existing) == 0;
    if (!exists && lstat(path, &other) == 0)
        return COMPLAIN(EXIT_FAILURE, "cannot write %s: it is a link that leads nowhere", path);
    const int status = inputs_check_output(request, path);
    if (status != 0)
        return status;
    if (exists && fstat(STDOUT_FILENO, &other) == 0 && is_same_file(&existing, &other)) {
        output->file = stdout;
        return 0;
    }
    if (exists && !S_ISREG(existing.st_mode)) {
        output->file = fopen(path, "we");
        return output->file ? 0 : cannot_write(output, errno);
    }
    if (exists && access(path, W_OK) != 0)
        return cannot_write(output, errno);

    char *temporary = NULL;
    output->final_path = exists ? realpath(path, NULL) : strdup(path);
    if (!output->final_path || asprintf(&temporary, "%s.XXXXXX", output->final_path) < 0)
        return cannot_write(output, errno);
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        free(temporary);
        return cannot_write(output, errno);
    }
    output->temporary_path = temporary;
    (void)fchmod(descriptor,
                 exists ? existing.st_mode & 0777 : mode_for_new_files()); // some disks have no modes
    output->file = fdopen(descriptor, "w");
    if (output->file)
        return 0;
    const int cause = errno;
    (void)close(descriptor);
    return cannot_write(output, cause);
}

int output_open_plain(Output *output, const Request *request, const char *path) {
    *output = (Output){.name = path ? path : "the output", .file = path ? NULL : stdout};
    const int status = path ? open_file(output, request, path) : 0;
    output->is_terminal = status == 0 && isatty(fileno(output->file));
    return status;
}

int output_open(Output *output, const Request *request, const Format *usual) {
    int status = output_open_plain(output, request, request->output_path);
    if (status == 0)
        status = choose_format(output, request, usual);
    if (status == 0 && output_is_map(output) && !(request->command->call & DRAWING))
        return COMPLAIN(EXIT_USAGE,
                        "%s cannot write %s; only topk, compare, passes, meet, search, cluster, outliers, "
                        "classify and export draw maps",
                        request->command->name, output->format->name);
    if (status == 0 && output->format != &FORMAT_HTML && (request->colour || request->tiles))
        return COMPLAIN(EXIT_USAGE, "%s is for a web page; add -o map.html",
                        request->colour ? "--colour" : "--tiles");
    output->colour = request->colour;
    output->tiles = request->tiles;
    return status;
}

static void note_failure(Output *output, bool failed) {
    if (failed && output->failure == 0)
        output->failure = errno != 0 ? errno : EIO;
}

int output_should_stop(Output *output) {
    note_failure(output, ferror(output->file));
    return output->failure != 0 || console_interrupted();
}

int output_row(Output *output, const char *const *cells) {
    if (output->file == stdout)
        console_clear();
    output->format->row(output, cells);
    output->row_count++;
    return output_should_stop(output);
}

int output_feature(Output *output, Record properties, const trajdb_trajectory *shape) {
    if (output->file == stdout)
        console_clear();
    output->format->feature(output, properties, shape);
    output->row_count++;
    return output_should_stop(output);
}

int output_close(Output *output, int status) {
    console_clear();
    if (status == 0) {
        if (output->format)
            output->format->finish(output);
        note_failure(output, fflush(output->file) != 0 || ferror(output->file));
        note_failure(output, output->temporary_path && fsync(fileno(output->file)) != 0);
    }
    if (output->file && status == EXIT_INTERRUPTED)
        __fpurge(output->file); // flushing could wait for a reader that never comes
    if (output->file && output->file != stdout)
        note_failure(output, fclose(output->file) != 0 && status == 0);
    if (output->temporary_path && status == 0 && output->failure == 0)
        note_failure(output, rename(output->temporary_path, output->final_path) != 0);
    if (output->failure != 0 && status != EXIT_INTERRUPTED)
        status = cannot_write(output, output->failure);
    if (output->temporary_path && status != 0)
        (void)unlink(output->temporary_path);
    free(output->temporary_path);
    free(output->final_path);
    word_list_free(&output->held_cells);
    tdestroy(output->drawn_ids, free);
    return status;
}

NumberCell count_cell(uint64_t count) {
    NumberCell cell;
    (void)snprintf(cell.text, sizeof cell.text, "%" PRIu64, count);
    return cell;
}

NumberCell index_cell(int64_t index) {
    return index < 0 ? (NumberCell){""} : count_cell((uint64_t)index);
}

NumberCell number_cell(double value) {
    NumberCell cell = {""};
    if (!isnan(value))
        trajdb_format_number(value, cell.text);
    return cell;
}

NumberCell integer_cell(int64_t value) {
    NumberCell cell;
    (void)snprintf(cell.text, sizeof cell.text, "%" PRId64, value);
    return cell;
}

// JSON has no infinity, so SQLite too writes a number that is too large to hold.
NumberCell real_cell(double value) {
    if (isinf(value))
        return value > 0 ? (NumberCell){"9e+999"} : (NumberCell){"-9e+999"};
    const NumberCell shortest = number_cell(value);
    return strpbrk(shortest.text, ".e") ? shortest : fixed_cell(value, 1);
}

NumberCell fixed_cell(double value, int decimals) {
    NumberCell cell = {""};
    if (!isnan(value))
        (void)snprintf(cell.text, sizeof cell.text, "%.*f", decimals, value);
    return cell;
}

NumberCell score_cell(double score) {
    return fixed_cell(score, 6);
}

NumberCell rounded_cell(double value, int digits) {
    NumberCell cell = {""};
    if (!isfinite(value))
        return cell;
    (void)snprintf(cell.text, sizeof cell.text, "%.*g", digits, value);
    return fabs(value) >= 1 ? number_cell(strtod(cell.text, NULL)) : cell; // 1230, not 1.23e+03
}

NumberCell time_cell(int64_t time_us) {
    NumberCell cell;
    trajdb_format_time(time_us, cell.text);
    return cell;
}
