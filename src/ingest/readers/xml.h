// What the formats in XML share: the parser, its errors and its limits. The root element chooses the format.
#pragma once

#include "ingest/intake.h"

typedef struct Xml {
    Intake *intake;
    Error *error;
    unsigned depth; // of the element in hand, where the root has 1
    void *state;    // the dialect's own, zeroed at first

    // Every dialect gathers one line at a time. If the file breaks off, the line so far is kept.
    Shape line;
    uint64_t line_start;
} Xml;

typedef struct XmlElement {
    Text prefix;
    const char *name;              // without the prefix
    const char *const *attributes; // names and values in turn, and then NULL
} XmlElement;

typedef struct XmlDialect {
    const char *root, *name;
    size_t state_size;
    Status (*open)(Xml *xml, XmlElement element);
    Status (*close)(Xml *xml, const char *name);
    void (*free)(void *state); // or NULL
} XmlDialect;

extern const XmlDialect GPX_DIALECT, TCX_DIALECT, KML_DIALECT;

uint64_t xml_line_number(const Xml *xml);

// When an element opens, this asks for its text, which xml_text gives when it closes. A longer text is an
// error.
void xml_want_text(Xml *xml, size_t most_bytes);

// Without the space round it.
Text xml_text(const Xml *xml);

enum { XML_SHORT_TEXT = 64 << 10 };

// Fails at the limit of a trajectory's points.
Status xml_add_vertex(Xml *xml, Vertex vertex, uint64_t line);

// Hands the line to the intake, and starts the next.
Status xml_end_line(Xml *xml);
