// Goes through a folder and those in it, in byte order of their names, following links.
#pragma once

#include "base/error.h"

// `why_not` is NULL for a plain file, and otherwise says why the entry is passed over.
typedef Status (*WalkVisitor)(void *context, const char *path, const char *why_not, Error *error);

Status walk_folder(const char *path, WalkVisitor visit, void *context, Error *error);
