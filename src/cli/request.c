// Turns the arguments into a request.
#include <popt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "cli/options.h"
#include "cli/page_options.h"

const Command *const COMMANDS[] = {&INGEST, &TOPK,    &JOIN,     &MATRIX,   &COMPARE, &PASSES,   &MEET,
                                   &SEARCH, &CLUSTER, &OUTLIERS, &CLASSIFY, &INFO,    &DEFAULTS, &LIST,
                                   &EXPORT, &DELETE,  &CHECK,    &UPGRADE,  &SELFTEST};

const size_t COMMAND_COUNT = COUNT_OF(COMMANDS);

// An option, and what parsing has found of it.
typedef struct Slot {
    Option option;
    OptionLabel label;
    bool is_given;
} Slot;

typedef struct Parsing {
    Request *request;
    poptContext parser;
    Slot *slots;
    size_t slot_count;
    trajdb_given_option *given; // the library's options; each takes at least one argument
    size_t given_count;
} Parsing;

static int take_option(Parsing *parsing, Slot *slot) {
    Request *request = parsing->request;
    const Option *option = &slot->option;
    const trajdb_value_kind kind = option->declared.kind;
    slot->is_given = true;
    const char *value = "true";
    if (kind != TRAJDB_VALUE_FLAG) {
        char *argument = poptGetOptArg(parsing->parser);
        if (word_list_add(&request->values, argument) != 0)
            return EXIT_FAILURE;
        value = argument;
    }
    if (value[0] == '\0' &&
        (kind == TRAJDB_VALUE_TEXT || kind == TRAJDB_VALUE_NAMES || kind == TRAJDB_VALUE_ATTRIBUTES))
        return COMPLAIN(EXIT_USAGE, "%s is empty", slot->label.text);
    if (!option->set) {
        parsing->given[parsing->given_count++] = (trajdb_given_option){option->declared.name, value};
        return 0;
    }
    const int status = option->set(option, value, (char *)request + option->field_offset);
    return status == 0 && option_names_an_input(option) ? word_list_add(&request->input_paths, strdup(value))
                                                        : status;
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

static int take_arguments(Parsing *parsing) {
    int code = 0;
    while ((code = poptGetNextOpt(parsing->parser)) >= 0) {
        const int status = code == 0 ? take_word(parsing->request, parsing->parser)
                                     : take_option(parsing, &parsing->slots[code - 1]);
        if (status != 0)
            return status;
    }
    if (code < -1)
        return COMPLAIN(EXIT_USAGE, "%s: %s; see 'trajdb --help'", poptBadOption(parsing->parser, 0),
                        poptStrerror(code));
    return 0;
}

static int check_fit(const Parsing *parsing) {
    const Request *request = parsing->request;
    const Command *command = request->command;
    for (const Slot *slot = parsing->slots; slot < parsing->slots + parsing->slot_count; slot++) {
        if (!slot->is_given)
            continue;
        if (!command_takes(command, &slot->option))
            return COMPLAIN(EXIT_USAGE, "%s is not an option of %s; see 'trajdb %s --help'", slot->label.text,
                            command->name, command->name);
        if (!(slot->option.declared.calls & command->call) && request->query_paths.count == 0)
            return COMPLAIN(EXIT_USAGE, "%s says how to read a --query-file, but there is none",
                            slot->label.text);
    }
    if (request->operands.count > 0 && command->operands[0] == '\0')
        return COMPLAIN(EXIT_USAGE, "%s takes only options, not '%s'; see 'trajdb %s --help'", command->name,
                        request->operands.items[0], command->name);
    return 0;
}

static int read_settings(const Parsing *parsing) {
    Request *request = parsing->request;
    trajdb_error error;
    const trajdb_status status =
        trajdb_settings_read(parsing->given, parsing->given_count, NULL, &request->settings, &error);
    if (status == TRAJDB_OK) {
        request->settings->selection->ids = (const char *const *)request->ids.items;
        request->settings->selection->id_count = request->ids.count;
        static const char *const NO_IDS[] = {NULL};
        trajdb_filter *filter = request->settings->filter;
        filter->among = request->among.ids.count > 0 ? (const char *const *)request->among.ids.items
                        : request->among.is_given    ? NO_IDS
                                                     : NULL;
        filter->among_count = request->among.ids.count;
        filter->exclude = (const char *const *)request->exclude.ids.items;
        filter->exclude_count = request->exclude.ids.count;
    }
    return exit_status_for(status, &error);
}

static int parse(Parsing *parsing, int argc, const char **argv, struct poptOption *table) {
    for (size_t i = 0; i < parsing->slot_count; i++) {
        Slot *slot = &parsing->slots[i];
        slot->option = option_at(i);
        slot->label = option_label(&slot->option);
        table[i] =
            (struct poptOption){.longName = slot->label.text[1] == '-' ? slot->label.text + 2 : NULL,
                                .shortName = slot->option.letter,
                                .argInfo = slot->option.declared.value_name ? POPT_ARG_STRING : POPT_ARG_NONE,
                                .val = (int)i + 1};
    }
    // With ARG_OPTS it keeps no list of the operands, which it would drop if memory were short.
    parsing->parser =
        poptGetContext("trajdb", argc, argv, table, POPT_CONTEXT_NO_EXEC | POPT_CONTEXT_ARG_OPTS);
    if (!parsing->parser)
        return COMPLAIN(EXIT_FAILURE, "out of memory");
    int status = take_arguments(parsing);
    poptFreeContext(parsing->parser);
    if (status != 0 || !parsing->request->command || parsing->request->wants_help)
        return status;
    status = check_fit(parsing);
    if (status == 0)
        status = read_settings(parsing);
    return status == 0 ? apply_page_options(parsing->request) : status;
}

int request_parse(Request *request, int argc, const char **argv) {
    const char *db_path = getenv("TRAJDB_DB");
    *request = (Request){.db_path = db_path && db_path[0] ? db_path : "trajdb.db"};
    Parsing parsing = {.request = request, .slot_count = option_count()};
    parsing.slots = calloc(parsing.slot_count, sizeof *parsing.slots);
    parsing.given = calloc((size_t)argc + 1, sizeof *parsing.given);
    struct poptOption *table = calloc(parsing.slot_count + 1, sizeof *table);
    const int status = parsing.slots && parsing.given && table ? parse(&parsing, argc, argv, table)
                                                               : COMPLAIN(EXIT_FAILURE, "out of memory");
    free(parsing.slots);
    free(parsing.given);
    free(table);
    return status;
}

void request_free(Request *request) {
    trajdb_settings_free(request->settings);
    word_list_free(&request->operands);
    word_list_free(&request->ids);
    word_list_free(&request->among.ids);
    word_list_free(&request->exclude.ids);
    word_list_free(&request->query_paths);
    word_list_free(&request->input_paths);
    word_list_free(&request->values);
}
