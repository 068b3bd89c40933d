#include "ingest/readers/layers.h"

#include <stdio.h>

Status layer_ask(const Source *source, const char *cause, const StringList *names, Error *error) {
    Bytes list = {0};
    Status status = strings_list_some(names, &list, error);
    if (status == TRAJDB_OK)
        status = FAIL(error, TRAJDB_BAD_INPUT, "%s: %s; choose with ⟦layer⟧ among %s", source->name, cause,
                      list.items);
    ARRAY_FREE(list);
    return status;
}

Status layer_choose(Intake *intake, const StringList *names, const char *kind, LayerTest test, void *context,
                    size_t *chosen, Error *error) {
    const char *wanted = intake->options->layer;
    StringList suiting = {0};
    Status status = TRAJDB_OK;
    intake->option_uses |= USES_LAYER;
    *chosen = NO_NUMBER;
    for (size_t number = 0; status == TRAJDB_OK && number < strings_count(names); number++) {
        bool suits = wanted && text_equal(strings_at(names, number), text_of(wanted));
        status = wanted ? TRAJDB_OK : test(context, number, &suits, error);
        if (status == TRAJDB_OK && suits) {
            *chosen = number;
            status = strings_add(&suiting, strings_at(names, number), error);
        }
    }
    char cause[64];
    (void)snprintf(cause, sizeof cause,
                   wanted ? "it has no %s of that name" : "several of its %ss could be meant", kind);
    if (status == TRAJDB_OK && (wanted ? *chosen == NO_NUMBER : strings_count(&suiting) > 1))
        status = layer_ask(intake->file.source, cause, wanted ? names : &suiting, error);
    strings_free(&suiting);
    return status;
}
