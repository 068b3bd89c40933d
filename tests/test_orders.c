// The radix sort, the order of the dictionary, and the sorting of a damaged set.
#include "base/radix_sort.h"
#include "base/random.h"
#include "store/dictionary_order.h"
#include "support.h"

static void records_are_sorted_stably(void **state) {
    (void)state;
    enum { COUNT = 1000 };
    // The keys differ in an odd number of bytes, in an even number, and in none.
    const uint32_t masks[] = {0x0F, 0x03000300, 0x80FF0100, UINT32_MAX, 0};
    struct Record {
        uint32_t arrival, key;
    } items[COUNT], spare[COUNT];
    const struct {
        struct Record *items;
        size_t count;
    } records = {items, COUNT};
    Random random = {1};
    for (size_t m = 0; m < COUNT_OF(masks); m++) {
        uint64_t expected[COUNT];
        for (uint32_t i = 0; i < COUNT; i++) {
            items[i] = (struct Record){i, (uint32_t)random_bits(&random) & masks[m]};
            expected[i] = (uint64_t)items[i].key << 32 | i;
        }
        sort_u64(expected, COUNT);
        ARRAY_SORT_BY(records, key, spare);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal((uint64_t)items[i].key << 32 | items[i].arrival, expected[i]);
    }
}

static void places_go_by_their_terms_and_then_by_position(void **state) {
    (void)state;
    const Row rows[] = {{"t", 48.2, 16.4, "c d"}, {"t", 90, 180, ""},       {"t", 48.2, 16.4, "a"},
                        {"t", -33.9, -70.7, "b"}, {"t", -90, -180, ""},     {"t", 48.21, 16.41, "b"},
                        {"t", -33.8, -70.6, "e"}, {"t", 0.5, 0.5, "f g h"}, {"t", 1, 1, "i"}};
    TrackSet set = set_of_rows(rows, COUNT_OF(rows));
    // The last place is left out, though its label is listed. The label of the place before it is left out.
    const uint32_t listed_places[] = {0, 1, 2, 3, 4, 5, 6, 7};
    const uint32_t *label_of = set.places.label.items;
    const uint32_t listed_labels[] = {label_of[0], label_of[1], label_of[2],
                                      label_of[3], label_of[6], label_of[8]};
    U32s places = {0};
    U32s labels = {0};
    for (size_t i = 0; i < COUNT_OF(listed_places); i++)
        assert_ok(ARRAY_PUSH(places, listed_places[i], &test_error));
    for (size_t i = 0; i < COUNT_OF(listed_labels); i++)
        assert_ok(ARRAY_PUSH(labels, listed_labels[i], &test_error));

    assert_ok(order_for_dictionary(&set, &labels, &places, &test_error));
    const uint32_t expected_places[] = {1, 4, 3, 6, 2, 5, 0, 7};
    const uint32_t expected_labels[] = {label_of[1], label_of[3], label_of[6],
                                        label_of[2], label_of[8], label_of[0]};
    assert_memory_equal(places.items, expected_places, sizeof expected_places);
    assert_memory_equal(labels.items, expected_labels, sizeof expected_labels);
    ARRAY_FREE(places);
    ARRAY_FREE(labels);
    tracks_free(&set);
}

// `check` goes on to count the words of such a set.
static void terms_keep_their_words_when_a_label_is_refused(void **state) {
    (void)state;
    const char *const words[] = {"b", "b", "a"};
    TrackSet set = {0};
    for (uint32_t word = 0; word < COUNT_OF(words); word++) {
        assert_ok(strings_add(&set.words, text_of(words[word]), &test_error));
        assert_ok(terms_add(&set.terms, word, 1, 0, &test_error));
        if (word > 0)
            assert_ok(ARRAY_PUSH(set.terms.label_ends, word + 1, &test_error));
    }
    assert_int_equal(tracks_sort(&set, NULL, &test_error), TRAJDB_BAD_DATABASE);
    for (size_t term = 0; term < COUNT_OF(words); term++) {
        assert_in_range(set.terms.word.items[term], 0, strings_count(&set.words) - 1);
        assert_string_equal(strings_at(&set.words, set.terms.word.items[term]).bytes, words[term]);
    }
    tracks_free(&set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_are_sorted_stably),
        cmocka_unit_test(places_go_by_their_terms_and_then_by_position),
        cmocka_unit_test(terms_keep_their_words_when_a_label_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
