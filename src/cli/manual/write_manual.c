// Writes the man page, at build time, from the tables that --help is made of.
#include <stdlib.h>

#include "cli/options.h"

// One line of roff, or several if the text has line breaks.
static void write_line(const char *request, const char *text) {
    printf("%s\\&", request);
    for (; *text; text++) {
        if (*text == '\n')
            fputs(text[1] ? "\n\\&" : "", stdout);
        else if (*text == '-' || *text == '\\' || *text == '\'')
            fputs(*text == '-' ? "\\-" : *text == '\\' ? "\\e" : "\\(aq", stdout);
        else
            putchar(*text);
    }
    putchar('\n');
}

static void write_command(const Command *command) {
    printf(".SS trajdb %s [OPTION...] %s\n", command->name, command->operands);
    write_line("", command->summary);
    puts(".PP\n.EX");
    write_line("", command->examples);
    puts(".EE");
}

static void write_option(const Option *option) {
    write_line(".TP\n.B ", option_usage(option).text);
    write_line("", option->declared.help);
    const char *separator = ".br\nFor ";
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (command_takes(COMMANDS[i], option)) {
            printf("%s%s", separator, COMMANDS[i]->name);
            separator = ", ";
        }
    }
    puts(".");
}

int main(void) {
    puts(".TH TRAJDB 1 \"\" \"trajdb " TRAJDB_VERSION "\"\n.SH NAME\n"
         "trajdb \\- exact trajectory similarity search, by place and by keywords\n"
         ".SH SYNOPSIS\n.B trajdb\nCOMMAND [OPTION...]\n.SH DESCRIPTION\n"
         "trajdb keeps check-ins and GPS, ship or animal tracks in one SQLite file, and finds the most "
         "similar ones on a GPU or a CPU.\n"
         "Results go to standard output, and everything else to standard error.\n.SH COMMANDS");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        write_command(COMMANDS[i]);
    puts(".SH OPTIONS\nThey may stand before or after the command.");
    for (size_t i = 0; i < option_count(); i++) {
        const Option option = option_at(i);
        write_option(&option);
    }
    puts(".SH MEASURES");
    const trajdb_measure *measure = NULL;
    for (size_t i = 0; (measure = trajdb_measure_at(i)) != NULL; i++) {
        write_line(".TP\n.B ", measure->name);
        write_line("", measure_help(measure).text);
    }
    puts(
        ".SH ENVIRONMENT\n.TP\n.B TRAJDB_DB\nThe database, where no option names one.\n"
        ".SH EXIT STATUS\n0 for success, 1 for a failure, 2 for wrong usage, and 130 after an interruption.\n"
        ".SH SEE ALSO\nThe whole manual is in share/doc/trajdb, under the same prefix as the program.");
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
