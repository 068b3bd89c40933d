#include "ingest/builder/tag_census.h"

Status tag_census_add(TagCensus *census, uint32_t word, double weight, bool is_suspect, Error *error) {
    U32s *labels = &census->word_labels;
    census->weights++;
    if (!is_suspect)
        return TRAJDB_OK;
    census->suspects++;
    while (labels->count <= word)
        TRY(ARRAY_PUSH(*labels, 0, error));
    if (++labels->items[word] >= labels->items[census->commonest_word]) {
        census->commonest_word = word;
        census->example_weight = weight;
    }
    return TRAJDB_OK;
}

void tag_census_end_label(TagCensus *census) {
    census->weighted_labels += census->weights > 0;
    census->lone_labels += census->weights == 1 && census->suspects == 1;
    census->weights = census->suspects = 0;
}

void tag_census_warn(const TagCensus *census, const StringList *words, const Monitor *monitor) {
    if (census->word_labels.count == 0 ||
        2 * MAX(census->lone_labels, census->word_labels.items[census->commonest_word]) <=
            census->weighted_labels)
        return;
    const Excerpt word = excerpt(strings_at(words, census->commonest_word));
    const double number = census->example_weight;
    monitor_warn(monitor,
                 "the keyword %s:%.0f was read as the word '%s' with the weight %.0f; if it is a tag, write "
                 "%s=%.0f, and if it is a weight, %s:%.1f says so",
                 word.string, number, word.string, number, word.string, number, word.string, number);
}

void tag_census_free(TagCensus *census) {
    ARRAY_FREE(census->word_labels);
}
