// Suggests near spellings for an id or a word that is not there.
#pragma once

#include "base/string_list.h"

enum { SUGGESTIONS = 3 };

typedef struct Suggestions {
    bool are_near; // otherwise nothing is near, and they are the first few names
    char list[SUGGESTIONS * (sizeof(Excerpt) + 4)]; // as in 'a', 'b'; empty if there are no names
} Suggestions;

Suggestions suggest_for(Text asked, const StringList *names);
