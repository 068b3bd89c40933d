// Reads one file, whatever its format, and goes through it if it is an archive.
#pragma once

#include "ingest/intake.h"

// How a file has come to be read. Unless it was named, it is passed over if it is not of its kind.
typedef enum Standing {
    NAMED,
    IN_A_FOLDER,
    BESIDE_A_NAMESAKE, // in a folder, where a file with another extension has given points
} Standing;

// `name` is the file's path below what the user has named.
Status entry_read_file(Intake *intake, const char *path, const char *name, Standing standing, Error *error);

// For a source that is open, and in no folder.
Status entry_read_source(Intake *intake, Source *source, const char *name, Error *error);

// Why a folder's file is not read: `why_not` unless that is NULL, and otherwise for its name. NULL if it is
// read.
const char *entry_why_not(const char *name, const char *why_not);

void entry_pass_over(Intake *intake, const char *path, const char *why);
