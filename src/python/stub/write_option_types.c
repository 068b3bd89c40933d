// Writes trajdb/_option_types.pyi at build time, from the table of options. It gives type checkers and
// editors the keyword arguments of each Python method.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "python/keyword.h"
#include "trajdb.h"

// The names are those of python/trajdb/_options.py.
static const char *type_of(trajdb_value_kind kind) {
    switch (kind) {
    case TRAJDB_VALUE_FLAG:
        return "bool";
    case TRAJDB_VALUE_TEXT:
        return "str";
    case TRAJDB_VALUE_NAMES:
    case TRAJDB_VALUE_WORD:
    case TRAJDB_VALUE_ATTRIBUTES:
        return "Names";
    case TRAJDB_VALUE_WHOLE:
        return "Count";
    case TRAJDB_VALUE_NUMBER:
        return "Number";
    case TRAJDB_VALUE_QUANTITY:
        return "Length";
    case TRAJDB_VALUE_DURATION:
        return "Duration";
    case TRAJDB_VALUE_TIME:
        return "Moment";
    case TRAJDB_VALUE_BOX:
        return "str | Iterable[Number]";
    case TRAJDB_VALUE_SIZE:
        return "int | str";
    case TRAJDB_VALUE_SHARD:
        return "Shard";
    case TRAJDB_VALUE_STOP:
        return "Stop";
    case TRAJDB_VALUE_STEP:
        return "Length | Duration";
    case TRAJDB_VALUE_POSITIONS:
        return "Positions";
    case TRAJDB_VALUE_IDS:
        return "Ids";
    case TRAJDB_VALUE_PARAMS:
        return "Params";
    }
    return "object";
}

// The methods have these options as parameters of their own.
static bool is_a_parameter(const char *name) {
    static const char *const NAMES[] = {"k", "threshold", "route", "within", "stop", "label", "min_size"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (strcmp(name, NAMES[i]) == 0)
            return true;
    return false;
}

static void write_class(const char *name, unsigned calls, const char *left_out) {
    printf("\nclass %s(TypedDict, total=False):\n", name);
    const trajdb_option *option = NULL;
    for (size_t i = 0; (option = trajdb_option_at(i)) != NULL; i++)
        if ((option->calls & calls) && !is_a_parameter(option->name) && strcmp(option->name, left_out) != 0)
            printf("    %s: %s | None\n    \"\"\"%s\"\"\"\n", python_keyword_for(option->name),
                   type_of(option->kind), option->help);
}

int main(void) {
    puts("# The build makes this file from the library's table of options.\n"
         "from collections.abc import Iterable\nfrom typing import TypedDict\n\n"
         "from ._options import Count, Duration, Ids, Length, Moment, Names, Number, Params, Positions, "
         "Shard, Stop");
    write_class("Ingest", TRAJDB_CALL_INGEST, "attributes");
    write_class("Delete", TRAJDB_CALL_DELETE, "");
    write_class("Defaults", TRAJDB_CALL_DEFAULTS, "");
    write_class("Topk", TRAJDB_CALL_TOPK | TRAJDB_CALL_QUERY_FILE, "");
    write_class("Join", TRAJDB_CALL_JOIN, "");
    write_class("Matrix", TRAJDB_CALL_MATRIX, "");
    write_class("Compare", TRAJDB_CALL_COMPARE | TRAJDB_CALL_QUERY_FILE, "");
    write_class("Passes", TRAJDB_CALL_PASSES | TRAJDB_CALL_QUERY_FILE, "");
    write_class("Meet", TRAJDB_CALL_MEET | TRAJDB_CALL_QUERY_FILE, "");
    write_class("Search", TRAJDB_CALL_SEARCH, "");
    write_class("Cluster", TRAJDB_CALL_CLUSTER, "");
    write_class("Outliers", TRAJDB_CALL_OUTLIERS, "");
    write_class("Classify", TRAJDB_CALL_CLASSIFY | TRAJDB_CALL_EVALUATE | TRAJDB_CALL_QUERY_FILE, "");
    write_class("List", TRAJDB_CALL_LIST, "");
    write_class("Export", TRAJDB_CALL_EXPORT, "");
    write_class("OnACluster", TRAJDB_CALL_JOIN, "shard");
    write_class("TopkOnACluster", TRAJDB_CALL_TOPK, "shard");
    write_class("MeetOnACluster", TRAJDB_CALL_MEET, "shard");
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
