// Parses one of the XML files inside a workbook, a piece at a time.
#pragma once

#include <expat.h>

#include "ingest/source/zip.h"

// Names come without their prefixes. Set the first three fields, and zero the rest.
typedef struct BookMember {
    void *context;
    Status (*open)(void *context, const char *name, const char **attributes, Error *error);
    // It may be NULL. The text is all that has come since the latest element was opened.
    Status (*close)(void *context, const char *name, Text text, Error *error);

    Source source;
    XML_Parser parser;
    Bytes text;
    size_t depth, stalled_bytes;
    bool has_ended;
    Status status;
    Error *error;
} BookMember;

// Follow with member_close, after a failure too.
Status member_open(BookMember *member, Zip *zip, const char *name, Error *error);

Status member_parse_more(BookMember *member, Error *error);

void member_close(BookMember *member);

// Does all three, to the member's end.
Status member_read(BookMember member, Zip *zip, const char *name, Error *error);

// The value of an attribute, or else "".
const char *attribute_named(const char **attributes, const char *name);
