#include "cli/inputs.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/console.h"

// The plain file that the output would replace.
static struct {
    bool exists, is_an_input;
    const char *path;
    struct stat file;
} replaced;

static int check_input(const char *path, bool dash_is_standard_input) {
    const bool is_standard_input = dash_is_standard_input && strcmp(path, "-") == 0;
    struct stat input;
    if (!replaced.exists || (is_standard_input ? fstat(STDIN_FILENO, &input) : stat(path, &input)) != 0 ||
        !is_same_file(&replaced.file, &input))
        return 0;
    replaced.is_an_input = true;
    return COMPLAIN(EXIT_USAGE, "-o would overwrite %s, which this command reads as %s; name another file",
                    replaced.path, is_standard_input ? "standard input" : path);
}

// As realpath, but the file need not exist as long as its folder does.
static bool resolve(const char *path, char resolved[PATH_MAX]) {
    char folder[PATH_MAX];
    if (realpath(path, resolved))
        return true;
    if (snprintf(folder, sizeof folder, "%s", path) >= PATH_MAX || !realpath(dirname(folder), resolved))
        return false;
    const char *slash = strrchr(path, '/');
    const size_t length = resolved[1] == '\0' ? 0 : strlen(resolved);
    return (size_t)snprintf(resolved + length, PATH_MAX - length, "/%s", slash ? slash + 1 : path) <
           PATH_MAX - length;
}

// SQLite takes any file with one of these names for the database's own. It deletes the file, or undoes a
// change by it.
static int check_database(const char *db_path, const char *output_path) {
    static const char *const SUFFIXES[] = {"-journal", "-wal", "-shm"};
    char database[PATH_MAX];
    char output[PATH_MAX];
    if (realpath(db_path, database) && resolve(output_path, output) &&
        strncmp(output, database, strlen(database)) == 0)
        for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++)
            if (strcmp(output + strlen(database), SUFFIXES[i]) == 0)
                return COMPLAIN(EXIT_USAGE,
                                "-o %s: SQLite keeps a part of %s under that name; name another file",
                                output_path, db_path);
    return check_input(db_path, false);
}

int inputs_check_output(const Request *request, const char *output_path) {
    replaced.path = output_path;
    replaced.exists = stat(output_path, &replaced.file) == 0 && S_ISREG(replaced.file.st_mode);
    int status = check_database(request->db_path, output_path);
    if (status == 0 && request->with_path)
        status = check_database(request->with_path, output_path);
    for (size_t i = 0; status == 0 && i < request->input_paths.count; i++)
        status = check_input(request->input_paths.items[i], true);
    return status;
}

int inputs_check_found(void *context, const char *path) {
    (void)context;
    return check_input(path, true);
}

bool inputs_clash_with_output(void) {
    return replaced.is_an_input;
}
