// Goes through the files of a zip archive, in byte order of their names, without unpacking any to disk.
#pragma once

#include "ingest/source/source.h"

typedef struct Zip Zip;

// The source is open, and nothing of it has been consumed.
bool is_a_zip(const Source *source);

// Lists its files. Follow with zip_close, after a failure too.
Status zip_open(Source *archive, Zip **zip, Error *error);

// Accepts NULL.
void zip_close(Zip *zip);

const char *zip_name(const Zip *zip);

// Case does not matter.
bool zip_has(const Zip *zip, const char *name);

// `name` is the file's path within the archive. `why_not` is NULL unless the file is hidden, or is no plain
// file.
typedef Status (*ZipVisitor)(void *context, Zip *zip, const char *name, const char *why_not, Error *error);

Status zip_walk(Zip *zip, ZipVisitor visit, void *context, Error *error);

// For a visitor: opens its file as source_open would. Reading fails at the file's end if its checksum is
// wrong.
Status zip_open_file(Zip *zip, Source *source, const char *shown_name, Error *error);

// Reads what is left of that file, for the sake of its checksum.
Status zip_verify_file(Zip *zip, Error *error);

// These two leave the file in hand for another, and return TRAJDB_NOT_FOUND with no message if there is none.
// Close the source in any case.

// The file whose name differs from the visitor's only in its extension, which is given in lower case.
Status zip_open_companion(Zip *zip, const char *extension, Source *source, Error *error);

// Messages give it the archive's name.
Status zip_open_named(Zip *zip, const char *name, Source *source, Error *error);
