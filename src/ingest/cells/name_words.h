// The words of a column's name or unit, for rules that depend on what it mentions.
#pragma once

#include "base/text.h"

// In lower case, with one space between them. Words end at anything but ASCII letters and digits, and where a
// capital follows a small letter: "gpsTime (UTC+2)" gives "gps time utc 2".
Excerpt name_words(Text name);

// Whether one of the words is in the list, which has spaces between its words.
bool words_include(const Excerpt *words, const char *list);

Text last_word(const Excerpt *words);

// What stands in the first round or square brackets after the name's start; empty if there are none.
Text name_bracketed(Text name);
