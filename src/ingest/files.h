// Goes through files and folders, and reads several files at once.
#pragma once

#include "ingest/intake.h"

// "-" is standard input.
Status files_read(Intake *intake, const char *const *paths, size_t count, Error *error);
