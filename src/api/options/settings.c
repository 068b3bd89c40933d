// Turns options that are given by name into the structs that the calls take.
#include "api/options/table.h"
#include "api/spelling.h"
#include "base/text.h"

static void start(Settings *settings) {
    *settings = (Settings){.given_out = {&settings->ingest, &settings->selection, &settings->query,
                                         &settings->selftest, &settings->filter, false, false, false},
                           .ingest = TRAJDB_INGEST_OPTIONS_INIT,
                           .selection.size = sizeof settings->selection,
                           .query = TRAJDB_QUERY_OPTIONS_INIT,
                           .selftest = TRAJDB_SELFTEST_OPTIONS_INIT,
                           .filter.size = sizeof settings->filter};
}

// Copies the options that several structs have.
static void complete(Settings *settings) {
    settings->filter.keywords = settings->keywords.items;
    settings->filter.keyword_count = settings->keywords.count;
    settings->filter.params = settings->params.values.items;
    settings->filter.param_names = settings->params.names.items;
    settings->filter.param_count = settings->params.values.count;
    settings->filter.among = settings->among.texts.items;
    settings->filter.among_count = settings->among.texts.count;
    settings->filter.exclude = settings->exclude.texts.items;
    settings->filter.exclude_count = settings->exclude.texts.count;
    settings->query.stops = settings->stops.items;
    settings->query.stop_count = settings->stops.count;
    settings->selection.show = settings->query.show;
    settings->given_out.evaluate |= settings->query.tune;
    settings->query.filter = settings->selection.filter = &settings->filter;
    settings->ingest.threads = settings->selftest.threads = settings->query.threads;
    settings->selftest.device = settings->query.device;
    settings->selftest.gpu_index = settings->query.gpu_index;
}

static Status read_all(const trajdb_given_option *given, size_t count, Settings *settings, Error *error) {
    start(settings);
    for (size_t i = 0; i < count; i++)
        if (!trajdb_option_named(given[i].name))
            return FAIL(error, TRAJDB_BAD_ARGUMENT, "no option is named '%s'",
                        excerpt(text_of(given[i].name)).string);
    for (const OptionRow *row = OPTION_ROWS; row < OPTION_ROWS + OPTION_ROW_COUNT; row++)
        for (size_t i = 0; i < count; i++)
            if (strcmp(given[i].name, row->option.name) == 0)
                TRY(row->read(given[i], (char *)settings + row->field_offset, error));
    complete(settings);
    return TRAJDB_OK;
}

trajdb_status trajdb_settings_read(const trajdb_given_option *given, size_t count,
                                   const trajdb_observer *observer, trajdb_settings **settings,
                                   trajdb_error *error) {
    *settings = NULL;
    Monitor monitor;
    Settings *read = NULL;
    TRY(monitor_open(&monitor, observer, error));
    TRY(ALLOCATE(read, 1, error));
    const Status status = read_all(given, count, read, error);
    if (status == TRAJDB_OK)
        *settings = &read->given_out;
    else
        trajdb_settings_free(&read->given_out);
    return spell_error(&monitor, status, error);
}

void trajdb_settings_free(trajdb_settings *settings) {
    Settings *whole = (Settings *)settings;
    if (!whole)
        return;
    ARRAY_FREE(whole->keywords);
    ARRAY_FREE(whole->stops);
    json_list_free(&whole->listed_stops);
    json_list_free(&whole->params);
    json_list_free(&whole->among);
    json_list_free(&whole->exclude);
    free(whole);
}
