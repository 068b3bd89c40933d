#include "base/random.h"
#include "support.h"

// Few letters and a long common start make many ties and repeats, at every depth.
static StringList random_strings(Random *random, size_t count) {
    static const char LETTERS[] = "ab\x01\xff";
    StringList list = {0};
    for (size_t i = 0; i < count; i++) {
        char text[40];
        const size_t common = (size_t)random_below(random, 3) * 7;
        const size_t length = common + random_below(random, 12);
        for (size_t at = 0; at < length; at++)
            text[at] = LETTERS[at < common ? 0 : random_below(random, 4)];
        assert_ok(strings_add(&list, (Text){text, length}, &test_error));
    }
    return list;
}

static void sorting_agrees_with_strcmp(void **state) {
    (void)state;
    const size_t counts[] = {0, 1, 2, 64, 65, 20000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        StringList given = random_strings(&(Random){i}, counts[i]);
        StringList sorted = random_strings(&(Random){i}, counts[i]);
        U32s renumbered = {0};
        assert_ok(strings_sort_unique(&sorted, &renumbered, &test_error));
        for (size_t n = 1; n < strings_count(&sorted); n++)
            assert_true(strcmp(strings_at(&sorted, n - 1).bytes, strings_at(&sorted, n).bytes) < 0);
        for (size_t n = 0; n < counts[i]; n++)
            assert_string_equal(strings_at(&sorted, renumbered.items[n]).bytes, strings_at(&given, n).bytes);
        strings_free(&given);
        strings_free(&sorted);
        ARRAY_FREE(renumbered);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sorting_agrees_with_strcmp)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
