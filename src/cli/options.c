#include "cli/options.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "cli/output.h"

OptionLabel option_label(const Option *option) {
    const char *name = option->declared.name;
    OptionLabel label;
    (void)snprintf(label.text, sizeof label.text, "%s%s", name[1] ? "--" : "-", name);
    for (char *underscore = label.text; (underscore = strchr(underscore, '_')) != NULL;)
        *underscore = '-';
    return label;
}

bool option_names_an_input(const Option *option) {
    const char *value_name = option->declared.value_name;
    return value_name && option->field_offset != offsetof(Request, output_path) &&
           (strcmp(value_name, "FILE") == 0 || strcmp(value_name, "PATH") == 0);
}

static int set_flag(const Option *option, const char *value, void *field) {
    (void)option, (void)value;
    *(bool *)field = true;
    return 0;
}

static int set_text(const Option *option, const char *value, void *field) {
    (void)option;
    *(const char **)field = value;
    return 0;
}

static int set_format(const Option *option, const char *value, void *field) {
    if (!format_named(value))
        return COMPLAIN(EXIT_USAGE, "--format takes table, csv, json, geojson or html, not '%s'", value);
    return set_text(option, value, field);
}

static int add_word(const Option *option, const char *value, void *field) {
    (void)option;
    return word_list_add(field, strdup(value));
}

// Takes any line ending and a byte-order mark, and skips empty lines.
static int add_lines(FILE *file, const char *path, WordList *ids) {
    char *text = NULL;
    size_t capacity = 0;
    const ssize_t length = getdelim(&text, &capacity, '\0', file); // all of it, if it is text
    int status = 0;
    if (length < 0 && !feof(file)) {
        status = COMPLAIN(EXIT_FAILURE, "cannot read %s: %s", path, strerror(errno));
    } else if (length > 0 && text[length - 1] == '\0') {
        status = COMPLAIN(EXIT_FAILURE, "%s is not UTF-8 text; save it as that, with one id a line", path);
    } else if (length > 0) {
        char *rest = text + (strncmp(text, "\uFEFF", 3) == 0 ? 3 : 0);
        for (const char *line; status == 0 && (line = strsep(&rest, "\r\n")) != NULL;)
            if (line[0] != '\0')
                status = word_list_add(ids, strdup(line));
    }
    free(text);
    return status;
}

static int add_file(const char *path, WordList *ids) {
    if (strcmp(path, "-") == 0 && feof(stdin))
        return COMPLAIN(EXIT_USAGE, "standard input can give only one list of ids");
    if (strcmp(path, "-") == 0)
        return add_lines(stdin, "stdin", ids);
    FILE *file = fopen(path, "re");
    if (!file)
        return COMPLAIN(EXIT_FAILURE, "cannot read %s: %s", path, strerror(errno));
    const int status = add_lines(file, path, ids);
    (void)fclose(file);
    return status;
}

// Naming no id would mean all of them.
static int add_ids_from(const Option *option, const char *path, void *field) {
    (void)option;
    WordList *ids = field;
    const size_t count_before = ids->count;
    const int status = add_file(path, ids);
    return status == 0 && ids->count == count_before
               ? COMPLAIN(EXIT_FAILURE, "%s has no ids", strcmp(path, "-") == 0 ? "stdin" : path)
               : status;
}

static int add_to_filter(const Option *option, const char *path, void *field) {
    (void)option;
    IdFilter *filter = field;
    filter->is_given = true;
    return add_file(path, &filter->ids);
}

#define FIELD(name) offsetof(Request, name)

enum {
    QUERIES = TRAJDB_CALL_TOPK | TRAJDB_CALL_JOIN | TRAJDB_CALL_MATRIX | TRAJDB_CALL_PASSES |
              TRAJDB_CALL_MEET | TRAJDB_CALL_SEARCH | TRAJDB_CALL_CLUSTER | TRAJDB_CALL_OUTLIERS |
              TRAJDB_CALL_CLASSIFY,
    TAKING_IDS = TRAJDB_CALL_MATRIX | TRAJDB_CALL_LIST | TRAJDB_CALL_EXPORT | TRAJDB_CALL_DELETE,
    TAKING_QUERIES = TRAJDB_CALL_TOPK | TRAJDB_CALL_PASSES | TRAJDB_CALL_MEET | TRAJDB_CALL_CLASSIFY,
    TAKING_QUERY_FILES = TAKING_QUERIES | TRAJDB_CALL_COMPARE,
    COLOURING = DRAWING & ~TRAJDB_CALL_COMPARE,
    EVERY_CALL = INT_MAX,
    GIVING_RESULTS = EVERY_CALL & ~(TRAJDB_CALL_INGEST | TRAJDB_CALL_DELETE | TRAJDB_CALL_UPGRADE),
};

// These come before the library's options,
static const Option FIRST_OPTIONS[] = {
    {{"query", TAKING_QUERIES, TRAJDB_VALUE_WORD, "ID", "a stored trajectory as the query; may be repeated"},
     0,
     add_word,
     FIELD(ids)},
    {{"queries", TAKING_QUERIES, TRAJDB_VALUE_WORD, "FILE",
      "a file of ids, one a line; '-' is standard input"},
     0,
     add_ids_from,
     FIELD(ids)},
    {{"all", TRAJDB_CALL_TOPK, TRAJDB_VALUE_FLAG, NULL, "find matches for every stored trajectory"},
     0,
     set_flag,
     FIELD(wants_all)},
    {{"query_file", TAKING_QUERY_FILES, TRAJDB_VALUE_WORD, "PATH",
      "trajectories that are not stored, read as ingest would"},
     0,
     add_word,
     FIELD(query_paths)},
    {{"with", TRAJDB_CALL_JOIN | TRAJDB_CALL_MEET, TRAJDB_VALUE_TEXT, "PATH",
      "pair that database's trajectories with this one's"},
     0,
     set_text,
     FIELD(with_path)},
    {{"ids", TAKING_IDS, TRAJDB_VALUE_WORD, "FILE",
      "these trajectories, one id a line; '-' is standard input"},
     0,
     add_ids_from,
     FIELD(ids)},
};

// and these come after them.
static const Option LAST_OPTIONS[] = {
    {{"stats", QUERIES, TRAJDB_VALUE_FLAG, NULL,
      "print the device, the strategy and the times as JSON on standard error"},
     0,
     set_flag,
     FIELD(wants_stats)},
    {{"format", GIVING_RESULTS, TRAJDB_VALUE_TEXT, "FORMAT",
      "table (default on a terminal), csv or json; for maps, geojson or html"},
     0,
     set_format,
     FIELD(format)},
    {{"output", GIVING_RESULTS, TRAJDB_VALUE_TEXT, "FILE",
      "write there, by its extension, and only on success"},
     'o',
     set_text,
     FIELD(output_path)},
    {{"colour", COLOURING, TRAJDB_VALUE_TEXT, "COLUMN", "colour a web page's trajectories by this attribute"},
     0,
     set_text,
     FIELD(colour)},
    {{"color", COLOURING, TRAJDB_VALUE_TEXT, "COLUMN", "the same as --colour"}, 0, set_text, FIELD(colour)},
    {{"tiles", DRAWING, TRAJDB_VALUE_TEXT, "URL", "a web page's background, with {z}, {x} and {y}; or none"},
     0,
     set_text,
     FIELD(tiles)},
    {{"db", EVERY_CALL, TRAJDB_VALUE_TEXT, "PATH", "the database (default: $TRAJDB_DB, else trajdb.db)"},
     0,
     set_text,
     FIELD(db_path)},
    {{"help", EVERY_CALL, TRAJDB_VALUE_FLAG, NULL, "show this help"}, 'h', set_flag, FIELD(wants_help)},
    {{"version", EVERY_CALL, TRAJDB_VALUE_FLAG, NULL, "show the version"}, 0, set_flag, FIELD(wants_version)},
};

static size_t library_option_count(void) {
    size_t count = 0;
    while (trajdb_option_at(count))
        count++;
    return count;
}

size_t option_count(void) {
    return COUNT_OF(FIRST_OPTIONS) + library_option_count() + COUNT_OF(LAST_OPTIONS);
}

Option option_at(size_t index) {
    if (index < COUNT_OF(FIRST_OPTIONS))
        return FIRST_OPTIONS[index];
    index -= COUNT_OF(FIRST_OPTIONS);
    const trajdb_option *declared = trajdb_option_at(index);
    if (!declared)
        return LAST_OPTIONS[index - library_option_count()];
    Option option = {.declared = *declared};
    if (declared->name[1] == '\0')
        option.letter = declared->name[0];
    // Here a list of ids comes from a file.
    if (declared->kind == TRAJDB_VALUE_IDS) {
        option.set = add_to_filter;
        option.field_offset = strcmp(declared->name, "among") == 0 ? FIELD(among) : FIELD(exclude);
    }
    // Every command accepts these, so that a script or an alias can always give them.
    if (strcmp(declared->name, "device") == 0 || strcmp(declared->name, "threads") == 0)
        option.declared.calls = EVERY_CALL;
    return option;
}

bool command_takes(const Command *command, const Option *option) {
    const unsigned reading = command->call & TAKING_QUERY_FILES ? TRAJDB_CALL_QUERY_FILE : 0;
    return option->declared.calls & (command->call | reading);
}

HelpText option_usage(const Option *option) {
    const char *value_name = option->declared.value_name;
    char letter[8] = "";
    if (option->letter && option->declared.name[1])
        (void)snprintf(letter, sizeof letter, "-%c, ", option->letter);
    HelpText usage;
    (void)snprintf(usage.text, sizeof usage.text, "%s%s%s%s", letter, option_label(option).text,
                   value_name ? " " : "", value_name ? value_name : "");
    return usage;
}

HelpText measure_help(const trajdb_measure *measure) {
    HelpText help;
    (void)snprintf(help.text, sizeof help.text, "%s", measure->summary);
    for (size_t i = 0; measure->parameters[i]; i++) {
        const Option parameter = {.declared.name = measure->parameters[i]};
        const size_t length = strlen(help.text);
        (void)snprintf(help.text + length, sizeof help.text - length, "%s%s", i == 0 ? "; takes " : ", ",
                       option_label(&parameter).text);
    }
    return help;
}
