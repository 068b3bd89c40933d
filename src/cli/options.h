// The table of options, from which both the parser and the help are made.
#pragma once

#include "cli/cli.h"

// The commands that read files of points.
#define FOR_READING (FOR_INGEST | FOR_TOPK)

typedef struct Option Option;

struct Option {
    const char *name; // NULL if it has only a letter
    char letter;
    unsigned commands;
    const char *value_name; // NULL for a flag
    const char *help;
    // Stores `value` in `field`. Returns 0, or an exit status after printing the error.
    int (*set)(const Option *option, const char *value, void *field);
    size_t field_offset; // in a Request
};

extern const Option OPTIONS[];
extern const size_t OPTION_COUNT;

// "--name", or "-k".
typedef struct OptionLabel {
    char text[32];
} OptionLabel;

OptionLabel option_label(const Option *option);

// Whether its value is the path of something that the command reads.
bool option_names_an_input(const Option *option);
