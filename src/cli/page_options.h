// What --colour and --tiles mean for the rest of a request.
#pragma once

#include "cli/cli.h"

// Checks --tiles, and adds the column of --colour to those of --show. Returns 0, or an exit status after
// printing the error.
int apply_page_options(Request *request);
