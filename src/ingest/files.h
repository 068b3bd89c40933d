// Goes through files, folders and archives, and hands each file to its reader.
#pragma once

#include "ingest/intake.h"

// "-" is standard input.
Status files_read_path(Intake *intake, const char *path, Error *error);

// For the text of a query that is in no file.
Status files_read_text(Intake *intake, const char *content, Error *error);
