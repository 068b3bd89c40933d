// Turns the arguments into a request, and explains them.
#include <popt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "cli/options.h"

const Command *const COMMANDS[] = {&INGEST, &TOPK,   &JOIN,   &MATRIX, &COMPARE, &INFO,
                                   &LIST,   &EXPORT, &DELETE, &CHECK,  &SELFTEST};

const size_t COMMAND_COUNT = COUNT_OF(COMMANDS);

static int take_option(Request *request, poptContext parser, const Option *option) {
    char *value = option->value_name ? poptGetOptArg(parser) : NULL;
    int status = option->value_name ? word_list_add(&request->values, value) : 0;
    if (status == 0)
        status = option->set(option, value, (char *)request + option->field_offset);
    if (status == 0 && value && option_names_an_input(option))
        status = word_list_add(&request->input_paths, strdup(value));
    return status;
}

// The command, perhaps after "help", and then its operands.
static int take_word(Request *request, poptContext parser) {
    char *word = poptGetOptArg(parser);
    if (request->command)
        return word_list_add(strstr(request->command->operands, "ID...") ? &request->ids : &request->operands,
                             word);
    const int status = word_list_add(&request->values, word);
    if (status != 0)
        return status;
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (strcmp(word, COMMANDS[i]->name) == 0)
            request->command = COMMANDS[i];
    if (!request->command && strcmp(word, "help") != 0)
        return COMPLAIN(EXIT_USAGE, "unknown command '%s'; see 'trajdb --help'", word);
    request->wants_help |= !request->command;
    return 0;
}

static int take_arguments(Request *request, poptContext parser, bool *given) {
    int code = 0;
    while ((code = poptGetNextOpt(parser)) >= 0) {
        const int status =
            code == 0 ? take_word(request, parser) : take_option(request, parser, &OPTIONS[code - 1]);
        if (status != 0)
            return status;
        if (code > 0)
            given[code - 1] = true;
    }
    if (code < -1)
        return COMPLAIN(EXIT_USAGE, "%s: %s; see 'trajdb --help'", poptBadOption(parser, 0),
                        poptStrerror(code));
    return 0;
}

static int check_fit(const Request *request, const bool *given) {
    const Command *command = request->command;
    if (!command || request->wants_help)
        return 0;
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (given[i] && !(OPTIONS[i].commands & command->bit))
            return COMPLAIN(EXIT_USAGE, "%s is not an option of %s; see 'trajdb %s --help'",
                            option_label(&OPTIONS[i]).text, command->name, command->name);
    for (size_t i = 0; command->bit == FOR_TOPK && request->query_paths.count == 0 && i < OPTION_COUNT; i++)
        if (given[i] && OPTIONS[i].commands == FOR_READING)
            return COMPLAIN(EXIT_USAGE, "%s says how to read a --query-file, but there is none",
                            option_label(&OPTIONS[i]).text);
    if (request->operands.count > 0 && command->operands[0] == '\0')
        return COMPLAIN(EXIT_USAGE, "%s takes only options, not '%s'; see 'trajdb %s --help'", command->name,
                        request->operands.items[0], command->name);
    return 0;
}

// What depends on several options.
static int complete(Request *request) {
    request->ingest.threads = request->query.threads;
    request->filter.keywords = (const char *const *)request->keywords.items;
    request->filter.keyword_count = request->keywords.count;
    request->query.filter = &request->filter;
    trajdb_error error;
    if (request->threshold && trajdb_parse_threshold(request->threshold, request->query.measure,
                                                     &request->query.threshold, &error) != TRAJDB_OK)
        return COMPLAIN(EXIT_USAGE, "%s", error.message);
    return 0;
}

static int parse_with(Request *request, int argc, const char **argv, struct poptOption *table, bool *given) {
    for (size_t i = 0; i < OPTION_COUNT; i++)
        table[i] = (struct poptOption){.longName = OPTIONS[i].name,
                                       .shortName = OPTIONS[i].letter,
                                       .argInfo = OPTIONS[i].value_name ? POPT_ARG_STRING : POPT_ARG_NONE,
                                       .val = (int)i + 1};
    // With ARG_OPTS it keeps no list of the operands, which it would drop if memory were short.
    poptContext parser =
        poptGetContext("trajdb", argc, argv, table, POPT_CONTEXT_NO_EXEC | POPT_CONTEXT_ARG_OPTS);
    if (!parser)
        return COMPLAIN(EXIT_FAILURE, "out of memory");
    int status = take_arguments(request, parser, given);
    poptFreeContext(parser);
    if (status == 0)
        status = check_fit(request, given);
    return status == 0 ? complete(request) : status;
}

int request_parse(Request *request, int argc, const char **argv) {
    const char *db_path = getenv("TRAJDB_DB");
    const trajdb_selftest_options selftest = TRAJDB_SELFTEST_OPTIONS_INIT;
    *request = (Request){.db_path = db_path && db_path[0] ? db_path : "trajdb.db",
                         .ingest = TRAJDB_INGEST_OPTIONS_INIT,
                         .query = TRAJDB_QUERY_OPTIONS_INIT,
                         .filter.size = sizeof request->filter,
                         .selftest_seed = selftest.seed};
    struct poptOption *table = calloc(OPTION_COUNT + 1, sizeof *table);
    bool *given = calloc(OPTION_COUNT, sizeof *given);
    const int status = table && given ? parse_with(request, argc, argv, table, given)
                                      : COMPLAIN(EXIT_FAILURE, "out of memory");
    free(table);
    free(given);
    return status;
}

void request_free(Request *request) {
    word_list_free(&request->operands);
    word_list_free(&request->ids);
    word_list_free(&request->keywords);
    word_list_free(&request->query_paths);
    word_list_free(&request->input_paths);
    word_list_free(&request->values);
}

static void print_options(unsigned commands) {
    puts("\nOptions:");
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if ((option->commands & commands) != commands)
            continue;
        int width = option->name && option->letter ? printf("  -%c, ", option->letter) : printf("  ");
        width += printf("%s %s", option_label(option).text, option->value_name ? option->value_name : "");
        printf("%*s%s\n", 29 - width, "", option->help);
    }
}

void print_help(const Command *command) {
    if (command) {
        printf("Usage: trajdb %s [OPTION...]%s%s\n\n%s.\n", command->name, command->operands[0] ? " " : "",
               command->operands, command->summary);
        print_options(command->bit);
        printf("\nExamples:\n%s", command->examples);
        return;
    }
    puts("Usage: trajdb COMMAND [OPTION...]\n\nExact trajectory similarity search, by place and by "
         "keywords.\n\nCommands:");
    unsigned all = 0;
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        printf("  %-10s%s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
        all |= COMMANDS[i]->bit;
    }
    print_options(all);
    puts("\nExamples:\n"
         "  trajdb ingest trips.csv\n"
         "  trajdb topk --query trip-17\n"
         "  trajdb topk --help");
}
