// Unicode's normal form NFKC, in time that stays close to linear for any text.
#pragma once

#include "base/array.h"

// Scratch room. Zeroed, it is empty and valid.
typedef struct Normaliser {
    ARRAY(int32_t) characters;
    U64s marks;
} Normaliser;

// What is done to the text besides.
typedef enum Folding {
    FOLD_NOTHING,
    FOLD_CASE,
    FOLD_ACCENTS, // the marks U+0300 to U+036F are dropped
} Folding;

// Replaces the UTF-8 in `text` by its normal form.
Status normalise(Normaliser *normaliser, Bytes *text, Folding folding, Error *error);

void normaliser_free(Normaliser *normaliser);
