// The tables of options and results, and how messages spell an option.
#include "api/spelling.h"
#include "scene.h"

static void shout(void *context, const char *name, const char *value, char *text, size_t size) {
    (void)context;
    (void)snprintf(text, size, "<%s:%s>", name, value ? value : "");
}

static void ramble(void *context, const char *name, const char *value, char *text, size_t size) {
    (void)context, (void)value;
    (void)snprintf(text, size, "the option that is named %s", name);
}

static void expect_spelling(const trajdb_observer *observer, const char *message, const char *expected) {
    Monitor monitor;
    Error error;
    assert_ok(monitor_open(&monitor, observer, &test_error));
    (void)spell_error(&monitor, FAIL(&error, TRAJDB_BAD_INPUT, "%s", message), &error);
    assert_string_equal(error.message, expected);
}

static void only_options_are_spelled(void **state) {
    (void)state;
    const trajdb_observer observer = {.size = sizeof observer, .spell_option = shout};
    expect_spelling(NULL, "⟦max_dist⟧, ⟦k⟧ or ⟦time_format=unix_ms⟧",
                    "--max-dist, -k or --time-format unix_ms");
    expect_spelling(&observer, "give ⟦id=none⟧ or ⟦eps⟧", "give <id:none> or <eps:>");
    expect_spelling(&observer, "the id '⟦x⟧ --alpha ⟦' and ⟦id⟧ ⟦id", "the id '⟦x⟧ --alpha ⟦' and <id:> ⟦id");
}

static void a_spelling_is_cut_at_the_end_of_a_message(void **state) {
    (void)state;
    enum { LONGEST = sizeof test_error.message - 1 };
    char message[LONGEST + 1];
    char expected[LONGEST + 1];
    const trajdb_observer observer = {.size = sizeof observer, .spell_option = ramble};
    (void)snprintf(message, sizeof message, "%*s", LONGEST, "⟦k⟧");
    (void)snprintf(expected, sizeof expected, "%*s", LONGEST, "the opt");
    expect_spelling(&observer, message, expected);
}

static void options_are_read_in_any_order_and_the_last_counts(void **state) {
    (void)state;
    const trajdb_given_option given[] = {{"threshold", "2km"},   {"k", "3"},         {"keyword", "a"},
                                         {"measure", "frechet"}, {"k", "4"},         {"keyword", "b"},
                                         {"threads", "2"},       {"append", "true"}, {"replace", "0"}};
    trajdb_settings *settings = NULL;
    assert_ok(trajdb_settings_read(given, COUNT_OF(given), NULL, &settings, &test_error));
    assert_near(settings->query->threshold, 2000, 0);
    assert_int_equal(settings->query->k, 4);
    assert_int_equal(settings->selection->filter->keyword_count, 2);
    assert_int_equal(settings->ingest->threads, 2);
    assert_int_equal(settings->ingest->if_stored, TRAJDB_IF_STORED_APPEND);
    trajdb_settings_free(settings);

    assert_int_equal(
        trajdb_settings_read(&(trajdb_given_option){"max-dist", "1"}, 1, NULL, &settings, &test_error),
        TRAJDB_BAD_ARGUMENT);
    assert_null(settings);
    assert_string_equal(test_error.message, "no option is named 'max-dist'");
}

static void every_parameter_of_a_measure_is_an_option_of_the_queries(void **state) {
    (void)state;
    const trajdb_measure *measure = NULL;
    size_t parameters = 0;
    for (size_t i = 0; (measure = trajdb_measure_at(i)) != NULL; i++) {
        assert_ptr_equal(trajdb_measure_named(measure->name), measure);
        for (const char *const *name = measure->parameters; *name; name++, parameters++)
            assert_true(trajdb_option_named(*name) && trajdb_option_named(*name)->calls & TRAJDB_CALL_TOPK);
    }
    assert_true(parameters > 0);
}

static void keep_note(void *text, trajdb_note_level level, const char *message) {
    print_to(text, "%d %s\n", level, message);
}

static void notes_have_a_level_and_the_callers_spelling(void **state) {
    (void)state;
    write_file(CSV_PATH, text_of("id,lat,lon,keywords\na,0,0,hour:9\na,1,1,hour:23\n"));
    Bytes notes = {0};
    const trajdb_observer observer = {
        .size = sizeof observer, .context = &notes, .note_with_level = keep_note, .spell_option = shout};
    trajdb *db = NULL;
    assert_ok(trajdb_open(DB_PATH, TRAJDB_OPEN_CREATE, &observer, &db, &test_error));
    assert_ok(trajdb_ingest(db, (const char *[]){CSV_PATH}, 1, NULL, NULL, &test_error));
    trajdb_close(db);
    assert_ok(ARRAY_PUSH(notes, '\0', &test_error));
    assert_non_null(
        strstr(notes.items, "\n0 points at exactly 0,0, which often means no fix: 1; <skip_zero:> drops"));
    assert_non_null(strstr(notes.items, "\n1 warning: the keyword hour:"));
    ARRAY_FREE(notes);
}

static void the_columns_follow_the_options(void **state) {
    (void)state;
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    trajdb_rows rows;
    trajdb_rows_start(&rows, TRAJDB_RESULT_LINKS, &options, NULL, NULL);
    assert_string_equal(rows.columns[rows.column_count - 1]->name, "shared_words");
    options.measure = "dtw";
    trajdb_rows_start(&rows, TRAJDB_RESULT_LINKS, &options, NULL, NULL);
    assert_string_equal(rows.columns[rows.column_count - 1]->name, "distance_m");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_options_are_spelled),
        cmocka_unit_test(a_spelling_is_cut_at_the_end_of_a_message),
        cmocka_unit_test(options_are_read_in_any_order_and_the_last_counts),
        cmocka_unit_test(every_parameter_of_a_measure_is_an_option_of_the_queries),
        IN_SCENE(notes_have_a_level_and_the_callers_spelling),
        cmocka_unit_test(the_columns_follow_the_options)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
