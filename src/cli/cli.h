// The command line: what it was asked, and the commands that do it.
#pragma once

#include <stdio.h>

#include "trajdb.h"

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof(__typeof__(*(fixed_array))))

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

// It owns its strings.
typedef struct WordList {
    char **items;
    size_t count, capacity;
} WordList;

// The ids in the files of --among or --exclude.
typedef struct IdFilter {
    bool is_given;
    WordList ids;
} IdFilter;

typedef struct Command Command;

typedef struct Request {
    const Command *command; // NULL if none was named
    WordList operands;      // what follows the command, besides options
    bool wants_help, wants_version;

    const char *db_path;
    const char *output_path;   // NULL for standard output
    const char *format;        // NULL to choose by the destination
    trajdb_settings *settings; // from the library's options; NULL if help or the version is wanted
    WordList ids;              // from options, and from the operands of a command that takes ids
    IdFilter among, exclude;
    WordList query_paths;
    bool wants_all;
    const char *with_path;
    bool wants_stats;
    const char *colour, *tiles; // of a page; NULL if they were not given

    WordList input_paths; // of the options that name a file to read
    WordList values;      // what the pointers above point to
} Request;

struct Command {
    const char *name;
    trajdb_call call;
    const char *operands; // for the usage line; "" if it takes none
    const char *summary;
    const char *examples;
    int (*run)(const Request *request); // returns the exit status
};

extern const Command INGEST, TOPK, JOIN, MATRIX, COMPARE, PASSES, MEET, SEARCH, CLUSTER, OUTLIERS, CLASSIFY,
    INFO, DEFAULTS, LIST, EXPORT, DELETE, CHECK, UPGRADE, SELFTEST;
extern const Command *const COMMANDS[];
extern const size_t COMMAND_COUNT;

// Returns 0, or an exit status after printing the error. Free the request either way.
int request_parse(Request *request, int argc, const char **argv);
void request_free(Request *request);

// For `command`, or for the whole program if it is NULL.
void print_help(const Command *command);

// Takes `word`, which may be NULL after a failed allocation. Returns 0, or an exit status after printing the
// error.
int word_list_add(WordList *words, char *word);
void word_list_free(WordList *words);
