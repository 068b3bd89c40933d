#include "api/options/readers.h"

#include <stdio.h>

#include "api/values.h"
#include "base/number.h"
#include "base/text.h"
#include "query/measures/measure.h"

static Status refuse(Given given, const char *expected, Error *error) {
    return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦%s⟧ takes %s, not '%s'", given.name, expected,
                excerpt(text_of(given.value)).string);
}

// Puts the option's name in front of a parser's error.
static Status with_name(Given given, Status status, Error *error) {
    if (status != TRAJDB_OK)
        error_prefix(error, "⟦%s⟧: ", given.name);
    return status;
}

static bool scan_number(Text text, double *number) {
    text = text_trim(text);
    return number_scan(text.bytes, text_end(text), number) == text_end(text);
}

// A number that is too large to hold reads as the largest, which is as good for a count.
static bool scan_whole(const char *text, uint64_t *number) {
    *number = strtoull(text, NULL, 10);
    return are_digits(text_of(text));
}

Status read_flag(Given given, void *field, Error *error) {
    *(bool *)field = text_is_among(text_of(given.value), "true 1");
    return *(bool *)field || text_is_among(text_of(given.value), "false 0")
               ? TRAJDB_OK
               : refuse(given, "true or false", error);
}

Status read_text(Given given, void *field, Error *error) {
    (void)error;
    *(const char **)field = given.value;
    return TRAJDB_OK;
}

Status read_once(Given given, void *field, Error *error) {
    if (*(const char **)field)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦%s⟧ is given twice; join the two with %s", given.name,
                    strcmp(given.name, "where") == 0 ? "AND" : "a comma");
    return read_text(given, field, error);
}

Status read_whole(Given given, void *field, Error *error) {
    return scan_whole(given.value, field) ? TRAJDB_OK : refuse(given, "a whole number", error);
}

Status read_count(Given given, void *field, Error *error) {
    return scan_whole(given.value, field) && *(uint64_t *)field > 0
               ? TRAJDB_OK
               : refuse(given, "a whole number from 1 up", error);
}

Status read_small_count(Given given, void *field, Error *error) {
    uint64_t count = 0;
    TRY(read_count(given, &count, error));
    *(uint32_t *)field = (uint32_t)MIN(count, UINT32_MAX);
    return TRAJDB_OK;
}

Status read_fraction(Given given, void *field, Error *error) {
    double *number = field;
    return scan_number(text_of(given.value), number) && *number >= 0 && *number <= 1
               ? TRAJDB_OK
               : refuse(given, "a number from 0 to 1", error);
}

Status read_length(Given given, void *field, Error *error) {
    return with_name(given, trajdb_parse_length(given.value, field, error), error);
}

Status read_duration(Given given, void *field, Error *error) {
    return with_name(given, trajdb_parse_duration(given.value, field, error), error);
}

Status read_speed(Given given, void *field, Error *error) {
    return with_name(given, parse_speed(given.value, field, error), error);
}

// Zero needs no unit. With a unit, a 1 in its place must be a valid value.
static bool spells_zero(Given given, ValueReader read, void *field) {
    const Text text = text_trim(text_of(given.value));
    double number = 1;
    const char *unit = number_scan(text.bytes, text_end(text), &number);
    char with_one[16];
    Error ignored;
    return unit && number == 0 &&
           (unit == text_end(text) ||
            (snprintf(with_one, sizeof with_one, "1%s", unit) < (int)sizeof with_one &&
             read((Given){given.name, with_one}, field, &ignored) == TRAJDB_OK));
}

Status read_duration_from_0(Given given, void *field, Error *error) {
    *(int64_t *)field = 0;
    return spells_zero(given, read_duration, &(int64_t){0}) ? TRAJDB_OK : read_duration(given, field, error);
}

Status read_speed_from_0(Given given, void *field, Error *error) {
    *(double *)field = 0;
    return spells_zero(given, read_speed, &(double){0}) ? TRAJDB_OK : read_speed(given, field, error);
}

Status read_lag(Given given, void *field, Error *error) {
    trajdb_query_options *query = &((Settings *)field)->query;
    query->has_lag = true;
    return read_duration_from_0(given, &query->lag_us, error);
}

// SQL can give an option only once, so one value may be a JSON array of stops.
Status read_sought_stop(Given given, void *field, Error *error) {
    Settings *settings = field;
    Text rest = text_skip_space(text_of(given.value));
    const bool is_a_list = text_take_prefix(&rest, "[") && strchr("\"]", text_skip_space(rest).bytes[0]);
    if (!is_a_list)
        return ARRAY_PUSH(settings->stops, given.value, error);
    if (settings->listed_stops.texts.count > 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦%s⟧ takes only one JSON array", given.name);
    TRY(read_params(given, &settings->listed_stops, error));
    return ARRAY_APPEND(settings->stops, settings->listed_stops.texts, error);
}

Status read_stop(Given given, void *field, Error *error) {
    trajdb_ingest_options *ingest = &((Settings *)field)->ingest;
    const char *comma = strchr(given.value, ',');
    if (!comma)
        return refuse(given, "a length and a duration, as in 200m,15min", error);
    TRY(read_length((Given){given.name, excerpt(text_between(given.value, comma)).string},
                    &ingest->stop_radius_m, error));
    return read_duration((Given){given.name, comma + 1}, &ingest->stop_us, error);
}

Status read_step(Given given, void *field, Error *error) {
    trajdb_ingest_options *ingest = &((Settings *)field)->ingest;
    double metres = 0;
    int64_t duration_us = 0;
    const bool is_a_length = trajdb_parse_length(given.value, &metres, error) == TRAJDB_OK;
    if (!is_a_length && trajdb_parse_duration(given.value, &duration_us, error) != TRAJDB_OK)
        return refuse(given, "a length such as 50m, or a duration such as 10s or 5min", error);
    ingest->resample_m = is_a_length ? metres : 0;
    ingest->resample_us = duration_us;
    return TRAJDB_OK;
}

Status read_size(Given given, void *field, Error *error) {
    return with_name(given, trajdb_parse_size(given.value, field, error), error);
}

Status read_measure(Given given, void *field, Error *error) {
    const Measure *measure = NULL;
    TRY(measure_named(given.value, &measure, error));
    return read_text(given, field, error);
}

Status read_params(Given given, void *field, Error *error) {
    return with_name(given, json_list_read(field, given.value, error), error);
}

Status read_ids(Given given, void *field, Error *error) {
    TRY(read_params(given, field, error));
    return ((JsonList *)field)->names.count == 0 ? TRAJDB_OK : refuse(given, "a JSON array of ids", error);
}

// With no measure, the database's default measure says what the text means.
Status read_threshold(Given given, void *field, Error *error) {
    trajdb_query_options *query = &((Settings *)field)->query;
    if (!query->measure)
        return read_text(given, (void *)&query->threshold_text, error);
    const Measure *measure = NULL;
    TRY(measure_named(query->measure, &measure, error));
    return parse_threshold(given.value, measure, true, &query->threshold, error);
}

static Status read_edges(Given given, double *const edges[4], Error *error) {
    Text rest = text_of(given.value);
    Text edge = {0};
    bool is_read = true;
    for (size_t i = 0; is_read && i < 4; i++)
        is_read = text_take_field(&rest, ',', &edge) && scan_number(edge, edges[i]);
    if (!is_read || text_take_field(&rest, ',', &edge))
        return refuse(given, "four numbers: west,south,east,north", error);
    return TRAJDB_OK;
}

Status read_box(Given given, void *field, Error *error) {
    trajdb_filter *filter = &((Settings *)field)->filter;
    filter->has_box = true;
    return read_edges(given, (double *[]){&filter->west, &filter->south, &filter->east, &filter->north},
                      error);
}

Status read_crossed_box(Given given, void *field, Error *error) {
    trajdb_filter *filter = &((Settings *)field)->filter;
    filter->has_crossed_box = true;
    return read_edges(given,
                      (double *[]){&filter->crossed_west, &filter->crossed_south, &filter->crossed_east,
                                   &filter->crossed_north},
                      error);
}

Status read_since(Given given, void *field, Error *error) {
    Settings *settings = field;
    settings->filter.has_since = true;
    return with_name(given, trajdb_parse_time(given.value, &settings->filter.since_us, error), error);
}

Status read_until(Given given, void *field, Error *error) {
    Settings *settings = field;
    settings->filter.has_until = true;
    return with_name(given, trajdb_parse_time(given.value, &settings->filter.until_us, error), error);
}

Status read_keyword(Given given, void *field, Error *error) {
    Settings *settings = field;
    return ARRAY_PUSH(settings->keywords, given.value, error);
}

Status read_shard(Given given, void *field, Error *error) {
    Settings *settings = field;
    return with_name(
        given, trajdb_parse_shard(given.value, &settings->query.shard, &settings->query.shard_count, error),
        error);
}

Status read_device(Given given, void *field, Error *error) {
    Settings *settings = field;
    return with_name(
        given, trajdb_parse_device(given.value, &settings->query.device, &settings->query.gpu_index, error),
        error);
}

static Status read_if_stored(Given given, Settings *settings, trajdb_if_stored choice, Error *error) {
    bool is_chosen = false;
    TRY(read_flag(given, &is_chosen, error));
    trajdb_if_stored *if_stored = &settings->ingest.if_stored;
    if (is_chosen && *if_stored != TRAJDB_IF_STORED_FAIL && *if_stored != choice)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "give ⟦replace⟧ or ⟦append⟧, not both");
    *if_stored = is_chosen ? choice : *if_stored;
    return TRAJDB_OK;
}

Status read_replace(Given given, void *field, Error *error) {
    return read_if_stored(given, field, TRAJDB_IF_STORED_REPLACE, error);
}

Status read_append(Given given, void *field, Error *error) {
    return read_if_stored(given, field, TRAJDB_IF_STORED_APPEND, error);
}
