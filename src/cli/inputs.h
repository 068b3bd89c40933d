// Keeps -o from replacing a file that the command reads, or one that SQLite keeps beside a database.
#pragma once

#include <sys/stat.h>

#include "cli/cli.h"

static inline bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// Holds the output's path against every file that the request names. Returns 0, or an exit status after
// printing the error.
int inputs_check_output(const Request *request, const char *output_path);

// The observer's `input` callback, which does the same for the files that the library finds in a folder.
int inputs_check_found(void *context, const char *path);

// Whether that callback has stopped the command.
bool inputs_clash_with_output(void);
