// Unicode's normal form NFKC, in time that stays close to linear for any text.
#pragma once

#include "base/array.h"

// Scratch room. Zeroed, it is empty and valid.
typedef struct Normaliser {
    ARRAY(int32_t) characters;
    U64s marks;
} Normaliser;

// Replaces the UTF-8 in `text` by its normal form, which is also case-folded if `folds_case`.
Status normalise(Normaliser *normaliser, Bytes *text, bool folds_case, Error *error);

void normaliser_free(Normaliser *normaliser);
