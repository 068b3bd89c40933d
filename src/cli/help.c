// --help, from the tables of commands, options and measures.
#include "cli/options.h"

enum { LABEL_WIDTH = 29 };

// With no command, it looks for the options that every command takes.
static bool is_listed(const Command *command, const Option *option) {
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if ((!command || command == COMMANDS[i]) && !command_takes(COMMANDS[i], option))
            return false;
    return true;
}

static void print_options(const Command *command) {
    puts("\nOptions:");
    for (size_t i = 0; i < option_count(); i++) {
        const Option option = option_at(i);
        if (is_listed(command, &option))
            printf("  %-*s%s\n", LABEL_WIDTH - 2, option_usage(&option).text, option.declared.help);
    }
}

static void print_measures(void) {
    puts("\nMeasures:");
    const trajdb_measure *measure = NULL;
    for (size_t i = 0; (measure = trajdb_measure_at(i)) != NULL; i++)
        printf("  %-11s%s\n", measure->name, measure_help(measure).text);
}

void print_help(const Command *command) {
    if (command) {
        printf("Usage: trajdb %s [OPTION...]%s%s\n\n%s.\n", command->name, command->operands[0] ? " " : "",
               command->operands, command->summary);
        print_options(command);
        if (trajdb_option_named("measure")->calls & command->call)
            print_measures();
        printf("\nExamples:\n%s", command->examples);
        return;
    }
    puts("Usage: trajdb COMMAND [OPTION...]\n\nExact trajectory similarity search, by place and by "
         "keywords.\n\nCommands:");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        printf("  %-10s%s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    print_options(NULL);
    puts("\nExamples:\n"
         "  trajdb ingest trips.csv\n"
         "  trajdb topk --query trip-17\n"
         "  trajdb topk --help");
}
