// Positions as the options of the questions spell them: "48.2,16.37", with the latitude first.
#pragma once

#include "base/tracks.h"

// Adds the positions of a list such as "48.2,16.37 48.21,16.38". Spaces or semicolons stand between them.
Status positions_read(Text list, Places *places, Error *error);

// The same for text that must hold exactly one position.
Status position_read(Text text, Places *places, Error *error);
