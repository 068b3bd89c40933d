#include "cli/page_options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/console.h"
#include "map/page.h"

// The library reads the list. In a result of pairs, no attribute is renamed but for the prefix of its side.
static bool is_shown(const trajdb_query_options *options, const char *name) {
    trajdb_rows rows;
    trajdb_rows_start(&rows, TRAJDB_RESULT_PAIRS, options, NULL, NULL);
    for (size_t i = 0; i < rows.attribute_count; i++)
        if (strcasecmp(rows.attributes[i].name + strlen("a_"), name) == 0)
            return true;
    return false;
}

// `list` may be NULL. Returns NULL if memory is short.
static char *list_with(const char *list, const char *name) {
    char *longer = malloc((list ? strlen(list) : 0) + 2 * strlen(name) + sizeof ",\"\"");
    if (!longer)
        return NULL;
    char *end = list ? stpcpy(stpcpy(longer, list), ",\"") : stpcpy(longer, "\"");
    for (; *name; name++) {
        if (*name == '"')
            *end++ = '"';
        *end++ = *name;
    }
    memcpy(end, "\"", sizeof "\"");
    return longer;
}

int apply_page_options(Request *request) {
    if (request->tiles && !names_tiles(request->tiles))
        return COMPLAIN(EXIT_USAGE, "--tiles takes 'none' or a URL with {z}, {x} and {y}, not '%s'",
                        request->tiles);
    trajdb_settings *settings = request->settings;
    if (!request->colour || is_shown(settings->query, request->colour))
        return 0;
    console_blame_for_show(settings->query->show ? "--show or --colour" : "--colour");
    char *shown = list_with(settings->query->show, request->colour);
    const int status = word_list_add(&request->values, shown);
    if (status == 0)
        settings->selection->show = settings->query->show = shown;
    return status;
}
