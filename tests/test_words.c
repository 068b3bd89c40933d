#include <stdio.h>
#include <utf8proc.h>

#include "base/random.h"
#include "base/words.h"
#include "support.h"

typedef struct Listing {
    char text[512];
} Listing;

static Status list_word(void *context, Text word, double weight, Error *error) {
    (void)error;
    Listing *listing = context;
    const size_t length = strlen(listing->text);
    (void)snprintf(listing->text + length, sizeof listing->text - length,
                   weight == 0 ? "%s%.*s" : "%s%.*s=%g", length == 0 ? "" : " ", (int)word.length, word.bytes,
                   weight);
    return TRAJDB_OK;
}

static Status split(const char *keywords, const char *text, Listing *listing) {
    WordSplitter splitter = {.sink = list_word, .context = listing};
    const Status status = words_split(&splitter, text_of(keywords), text_of(text), &test_error);
    words_free(&splitter);
    return status;
}

static void expect_words(const char *keywords, const char *text, const char *expected) {
    Listing listing = {""};
    assert_ok(split(keywords, text, &listing));
    assert_string_equal(listing.text, expected);
}

static void expect_refusal(const char *keywords, const char *cause) {
    Listing listing = {""};
    assert_int_equal(split(keywords, "", &listing), TRAJDB_BAD_INPUT);
    assert_non_null(strstr(test_error.message, cause));
}

static void keywords_split_at_separators(void **state) {
    (void)state;
    expect_words("", "", "");
    expect_words("a b,c;d|e\tf\ng", "", "a b c d e f g");
    expect_words("['Cafe', \"bar\"] {x}", "", "cafe bar x");
    expect_words("寿司、東京\u3000駅，前", "", "寿司 東京 駅 前");
    expect_words("wi-fi c++ a.b 24/7 http://x", "", "wi-fi c++ a.b 24/7 http://x");
    expect_words("17 4 3946e9", "", "17 4 3946e9");
    expect_words("stars 4.5", "", "stars 4.5");
}

static void keywords_carry_weights(void **state) {
    (void)state;
    expect_words("cafe:0.8 bar: .5 17:2E-3 pub", "", "cafe=0.8 bar=0.5 17=0.002 pub");
    expect_words("amenity:cafe a:b:2 :3 x:", "", "amenity:cafe a:b=2 :3 x:");
    expect_words("gone:0 gone:0.0 kept:1e9", "", "kept=1e+09");
    expect_words("{\"Coffee Shop\": 0.8, 'bar' :2, \"no\": 0}", "", "coffee=0.8 shop=0.8 bar=2");
    expect_words("{\"joe's\": 1}", "", "joe=1 s=1");
    expect_words("floor: 5th", "", "floor:5th");
    expect_words("x:nan y:inf", "", "x:nan y:inf");
}

static void malformed_weights_are_refused(void **state) {
    (void)state;
    expect_refusal("cafe:-1", "outside 0 to 1e9");
    expect_refusal("cafe: -0.5", "outside 0 to 1e9");
    expect_refusal("{\"cafe\": -1}", "outside 0 to 1e9");
    expect_refusal("cafe:1.1e9", "outside 0 to 1e9");
    expect_refusal("cafe:1e999", "outside 0 to 1e9");
    expect_refusal("cafe:0,8", "decimal point");
    expect_refusal("{\"cafe\": 0,8}", "decimal point");
    expect_refusal("[0.12, -0.5, 0, 1]", "dense vector");
    expect_refusal("1e-3 2e-3", "dense vector");
    expect_refusal("[1, 0, 0, 0]", "dense vector");
    expect_refusal("0 1", "dense vector");
    expect_refusal("3 0 7 0", "dense vector");
    expect_words("80.0", "", "80.0");
    expect_words("0 17 17", "", "0 17 17");
}

static void text_splits_into_runs(void **state) {
    (void)state;
    expect_words("", "Joe's Café-Bar, No. 5: 0.8", "joe s café bar no 5 0 8");
    expect_words("", "हिन्दी भाषा", "हिन्दी भाषा"); // marks stay in their words
    expect_words("", "東京タワー", "東京 京タ タワ ワー");
    expect_words("", "JR駅 2F・寺", "jr 駅 2f 寺");
    expect_words("", "서울역 \U0001F600", "서울역");
}

static void both_cells_are_folded(void **state) {
    (void)state;
    expect_words("STRAẞE Straße", "ΟΔΟΣ οδος", "strasse strasse οδοσ οδοσ");
    expect_words("cafe\u0301", "Ｃａｆé ﬁn ℡", "café café fin tel");
    expect_words("ca\u00ADfe\u200B\uFEFF", "mu\u2060se\u200Dum\uFE0F", "cafe museum");
    expect_words("\u200B", "\u00AD", "");
    expect_words("a\u00A0b ｘ：２", "", "a b x=2");
}

static void the_normal_form_is_utf8procs(void **state) {
    (void)state;
    // Letters that decompose or compose, Hangul, marks of several classes, and marks that change when folded.
    static const int32_t CHARACTERS[] = {'a',    'E',    0xE9,   0x1EAD, 0x1F80, 0x130,  0xFDFA,
                                         0x2121, 0x1100, 0x1161, 0x11A8, 0xAC01, 0x300,  0x301,
                                         0x302,  0x316,  0x323,  0x327,  0x334,  0x344,  0x345,
                                         0x5B0,  0xF73,  0x3099, 0xFF9E, 0x304B, 0x1D160};
    Random random = {1};
    Normaliser normaliser = {0};
    Bytes text = {0};
    for (int trial = 0; trial < 20000; trial++) {
        text.count = 0;
        for (uint64_t left = 1 + random_below(&random, 12); left > 0; left--) {
            utf8proc_uint8_t bytes[4];
            const utf8proc_ssize_t size =
                utf8proc_encode_char(CHARACTERS[random_below(&random, COUNT_OF(CHARACTERS))], bytes);
            assert_ok(bytes_append(&text, bytes, (size_t)size, &test_error));
        }
        const bool folds_case = trial % 2;
        utf8proc_uint8_t *expected = NULL;
        const utf8proc_ssize_t length = utf8proc_map(
            (const utf8proc_uint8_t *)text.items, (utf8proc_ssize_t)text.count, &expected,
            UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | (folds_case ? UTF8PROC_CASEFOLD : 0));
        assert_ok(normalise(&normaliser, &text, folds_case, &test_error));
        assert_int_equal(text.count, length);
        assert_memory_equal(text.items, expected, text.count);
        free(expected);
    }
    normaliser_free(&normaliser);
    ARRAY_FREE(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keywords_split_at_separators),  cmocka_unit_test(keywords_carry_weights),
        cmocka_unit_test(malformed_weights_are_refused), cmocka_unit_test(text_splits_into_runs),
        cmocka_unit_test(both_cells_are_folded),         cmocka_unit_test(the_normal_form_is_utf8procs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
