// The readers, and which of them a file gets.
#pragma once

#include "ingest/intake.h"

// A reader parses one format. It reads all of the source into the intake.
typedef Status (*Reader)(Intake *intake, Source *source, Error *error);

Status table_read(Intake *intake, Source *source, Error *error);
Status plt_read(Intake *intake, Source *source, Error *error);
Status xml_read(Intake *intake, Source *source, Error *error);
Status fit_read(Intake *intake, Source *source, Error *error);
Status json_file_read(Intake *intake, Source *source, Error *error);
Status geopackage_read(Intake *intake, Source *source, Error *error);
Status shapefile_read(Intake *intake, Source *source, Error *error);
Status flatgeobuf_read(Intake *intake, Source *source, Error *error);
Status workbook_read(Intake *intake, Source *source, Error *error);
Status parquet_read(Intake *intake, Source *source, Error *error);

// A table with these options for its columns, whose first line has the number `first_line`.
Status table_read_as(Intake *intake, Source *source, const trajdb_ingest_options *options,
                     uint64_t first_line, Error *error);

// A path without its extension, or without two if the last is one of compression.
typedef struct SplitName {
    Text stem, extension;
} SplitName;

SplitName split_name(const char *path);

// Whether a folder's file with this extension is worth opening.
bool is_known_extension(Text extension);

// Whether a folder's file is read with the Shapefile beside it, and so is not to be listed as skipped.
bool is_a_companion(const char *name);

// How threads share the reading of a file.
typedef enum Sharing {
    SHARED_BY_FILE,   // each thread takes a file
    SHARED_IN_PIECES, // its reader shares out the rows, which is better if it is large
    NOT_SHARED,       // it must be read by the caller's thread
} Sharing;

// By the name alone.
Sharing sharing_of(const char *path);

// By the first bytes or by the extension. Returns NULL unless the format is binary.
Reader binary_reader_for(Text extension, const Source *source);

// The same for the binary formats that hold a table.
Reader typed_reader_for(Text extension, const Source *source);

// After source_start_text: by the extension or, where that does not say, by how the text starts.
Reader text_reader_for(Text extension, const Source *source);
