// Splits a point's keywords and text into words. docs/measure.md has the rules.
#pragma once

#include "base/normal_form.h"
#include "base/text.h"

// Takes one occurrence of a word, with its written weight, or 0 if it has none.
typedef Status (*WordSink)(void *context, Text word, double weight, Error *error);

// Set `sink` and `context`, and zero the rest.
typedef struct WordSplitter {
    WordSink sink;
    void *context;
    bool weight_may_be_a_tag; // while the sink runs for an item like hour:9
    Normaliser normaliser;
    Bytes folded, item;
} WordSplitter;

// Both cells must be valid UTF-8. Malformed weights fail with TRAJDB_BAD_INPUT, perhaps after some words.
Status words_split(WordSplitter *splitter, Text keywords, Text text, Error *error);

// Splits valid UTF-8 into *plain words*: as a cell of text is split, but without accents. "Café-Bar" gives
// "cafe" and "bar".
Status words_split_plainly(WordSplitter *splitter, Text text, Error *error);

void words_free(WordSplitter *splitter);
