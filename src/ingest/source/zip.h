// Goes through the files of a zip archive, in byte order of their names, without unpacking any to disk.
#pragma once

#include "ingest/source/source.h"

typedef struct Zip Zip;

// The source is open, and nothing of it has been consumed.
bool is_a_zip(const Source *source);

// `name` is the file's path within the archive. `why_not` is NULL unless the file is hidden, or is no plain
// file.
typedef Status (*ZipVisitor)(void *context, Zip *zip, const char *name, const char *why_not, Error *error);

Status zip_walk(Source *archive, ZipVisitor visit, void *context, Error *error);

// For a visitor: opens its file as source_open would. Reading fails at the file's end if its checksum is
// wrong.
Status zip_open_file(Zip *zip, Source *source, const char *shown_name, Error *error);

// Reads what is left of that file, for the sake of its checksum.
Status zip_verify_file(Zip *zip, Error *error);

// After that file has been read to its end: opens the file whose name differs only in its extension, which is
// given in lower case. If `*is_there`, close the source, after a failure too.
Status zip_open_companion(Zip *zip, const char *extension, Source *source, bool *is_there, Error *error);

// Holds a document that is an archive, such as a workbook, to the checksums and the limits of any archive.
Status zip_verify_all(Source *archive, Error *error);
