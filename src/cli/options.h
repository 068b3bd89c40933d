// The options of the command line, from which the parser, the help and the man page are made. Most come from
// the library's table. The others say where the command's input and output are.
#pragma once

#include "cli/cli.h"

typedef struct Option Option;

struct Option {
    trajdb_option declared;
    char letter; // of its short form, or 0
    // Stores `value` in `field`, and returns 0 or an exit status after printing the error. It is NULL for an
    // option of the library.
    int (*set)(const Option *option, const char *value, void *field);
    size_t field_offset; // in a Request
};

size_t option_count(void);

// The options are in the order of the help.
Option option_at(size_t index);

bool command_takes(const Command *command, const Option *option);

// The option as users write it: "--max-dist", or "-k" for an option that has only a letter.
typedef struct OptionLabel {
    char text[32];
} OptionLabel;

OptionLabel option_label(const Option *option);

// Tells whether the option's value is the path of something that the command reads.
bool option_names_an_input(const Option *option);

typedef struct HelpText {
    char text[192];
} HelpText;

// The option with its forms and its value, as in "-o, --output FILE".
HelpText option_usage(const Option *option);

// The measure's summary, and the options that are its parameters.
HelpText measure_help(const trajdb_measure *measure);
