// Where each word occurs among the columns of each sheet, and with what weights.
#pragma once

#include "gpu/coarse/fill.cuh"

// An entry holds the weights of one word in one bundle. They are in two halves, so that a warp reads each
// half in one piece. A page has the first halves of so many entries, and then their second halves.
constexpr unsigned PAGE_ENTRIES = 256;

// Where a sheet has a word. Most words are in only one bundle, so a word has entries only from its first
// bundle to its last.
struct alignas(8) SheetWord {
    uint32_t bundles; // a bit for each that has the word
    uint32_t first;   // where the first half for bundle 0 is or would be; 0 until the word has entries
};

struct SheetWords {
    float4 *halves;
    SheetWord *words; // [sheet][word]; null if words do not count
    uint32_t *entries_used;
};

// Lays the words out in `memory`, which has coarse_words_bytes. The weights are scaled by the bound's `text`.
Status list_words(const CoarseFill &fill, char *memory, SheetWords *words, Error *error);
