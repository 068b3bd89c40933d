// Reads an option's value from text into its field.
#pragma once

#include "api/options/json_list.h"

// What stands behind a trajdb_settings. Each option's field is somewhere in here.
typedef struct Settings {
    trajdb_settings given_out; // points to the five structs below
    trajdb_ingest_options ingest;
    trajdb_selection selection;
    trajdb_query_options query; // its device and threads are copied to the other structs
    trajdb_selftest_options selftest;
    trajdb_filter filter;
    ARRAY(const char *) keywords, stops;
    JsonList params, among, exclude, listed_stops;
} Settings;

typedef trajdb_given_option Given;

// If the value is wrong, a reader fails with a message that names the option.
typedef Status (*ValueReader)(Given given, void *field, Error *error);

Status read_flag(Given given, void *field, Error *error);  // bool
Status read_text(Given given, void *field, Error *error);  // const char *
Status read_once(Given given, void *field, Error *error);  // const char *, where a second value is an error
Status read_whole(Given given, void *field, Error *error); // uint64_t, from 0 up
Status read_count(Given given, void *field, Error *error); // uint64_t, from 1 up
Status read_small_count(Given given, void *field, Error *error);     // uint32_t, from 1 up
Status read_fraction(Given given, void *field, Error *error);        // double, from 0 to 1
Status read_length(Given given, void *field, Error *error);          // double, in metres
Status read_duration(Given given, void *field, Error *error);        // int64_t, in microseconds
Status read_speed(Given given, void *field, Error *error);           // double, in metres a second
Status read_duration_from_0(Given given, void *field, Error *error); // as those two, but 0 is allowed
Status read_speed_from_0(Given given, void *field, Error *error);
Status read_size(Given given, void *field, Error *error);    // uint64_t, in bytes
Status read_measure(Given given, void *field, Error *error); // const char *
Status read_ids(Given given, void *field, Error *error);     // JsonList
Status read_params(Given given, void *field, Error *error);  // JsonList

// These set several fields, or depend on other options, so they take the whole Settings as their field.
Status read_threshold(Given given, void *field, Error *error);
Status read_box(Given given, void *field, Error *error);
Status read_crossed_box(Given given, void *field, Error *error);
Status read_stop(Given given, void *field, Error *error);
Status read_step(Given given, void *field, Error *error);
Status read_since(Given given, void *field, Error *error);
Status read_until(Given given, void *field, Error *error);
Status read_keyword(Given given, void *field, Error *error);
Status read_lag(Given given, void *field, Error *error);
Status read_sought_stop(Given given, void *field, Error *error);
Status read_shard(Given given, void *field, Error *error);
Status read_device(Given given, void *field, Error *error);
Status read_replace(Given given, void *field, Error *error);
Status read_append(Given given, void *field, Error *error);
