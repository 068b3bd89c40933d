// The whole command line, for a main function.
#pragma once

#include "trajdb.h"

// Returns the exit status. `hooks` may be NULL.
int program_run(int argc, const char **argv, const trajdb_input_hooks *hooks);
