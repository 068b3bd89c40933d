// Chooses one of the tables of a file that has several.
#pragma once

#include "ingest/intake.h"

// Tells whether a table could be the one that is meant.
typedef Status (*LayerTest)(void *context, size_t number, bool *suits, Error *error);

// Takes the table that the option `layer` names, or else the only table that suits. It gives NO_NUMBER if
// none suits, and asks if several do. `kind` is what messages call a table, such as "sheet".
Status layer_choose(Intake *intake, const StringList *names, const char *kind, LayerTest test, void *context,
                    size_t *chosen, Error *error);

// Fails with the cause and the choices.
Status layer_ask(const Source *source, const char *cause, const StringList *names, Error *error);
