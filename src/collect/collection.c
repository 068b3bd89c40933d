#include "collect/collection.h"

#include <stdlib.h>
#include <string.h>

typedef union Cell {
    const char *text;
    int64_t integer; // or a time
    double real;
} Cell;

static bool append(Values *values, const void *bytes, size_t length) {
    if (length > values->capacity - values->length) {
        const size_t capacity = values->capacity * 2 + length + 256;
        char *grown = realloc(values->bytes, capacity);
        if (!grown)
            return false;
        values->bytes = grown;
        values->capacity = capacity;
    }
    memcpy(values->bytes + values->length, bytes, length);
    values->length += length;
    return true;
}

// Returns what a callback should.
static int add_row(Collection *collection, const Cell *cells, size_t count) {
    for (size_t i = 0; i < count && !collection->is_out_of_memory; i++)
        collection->is_out_of_memory =
            collection->layout[i].type == TRAJDB_COLUMN_TEXT
                ? !append(&collection->columns[i], cells[i].text, strlen(cells[i].text) + 1)
                : !append(&collection->columns[i], &cells[i].integer, sizeof cells[i].integer);
    collection->row_count++;
    return collection->is_out_of_memory;
}

#define ADD_ROW(collection, ...) add_row(collection, (Cell[]){__VA_ARGS__}, COUNT_OF(((Cell[]){__VA_ARGS__})))

const Layout MATCHES = {{"query", TRAJDB_COLUMN_TEXT},
                        {"rank", TRAJDB_COLUMN_INTEGER},
                        {"id", TRAJDB_COLUMN_TEXT},
                        {"score", TRAJDB_COLUMN_REAL}};

int collect_matches(void *collection, const trajdb_matches *matches) {
    int stop = 0;
    for (size_t i = 0; i < matches->count && !stop; i++)
        stop = ADD_ROW(collection, {matches->query}, {.integer = (int64_t)i + 1}, {matches->ids[i]},
                       {.real = matches->scores[i]});
    return stop;
}

const Layout PAIRS = {{"a", TRAJDB_COLUMN_TEXT}, {"b", TRAJDB_COLUMN_TEXT}, {"score", TRAJDB_COLUMN_REAL}};

int collect_pairs(void *collection, const trajdb_matches *matches) {
    int stop = 0;
    for (size_t i = 0; i < matches->count && !stop; i++)
        stop = ADD_ROW(collection, {matches->query}, {matches->ids[i]}, {.real = matches->scores[i]});
    return stop;
}

const Layout POINTS = {{"trajectory_id", TRAJDB_COLUMN_TEXT}, {"time", TRAJDB_COLUMN_TIME},
                       {"lat", TRAJDB_COLUMN_REAL},           {"lon", TRAJDB_COLUMN_REAL},
                       {"keywords", TRAJDB_COLUMN_TEXT},      {"text", TRAJDB_COLUMN_TEXT}};

int collect_points(void *collection, const trajdb_trajectory *trajectory) {
    int stop = 0;
    for (size_t i = 0; i < trajectory->point_count && !stop; i++)
        stop = ADD_ROW(collection, {trajectory->id}, {.integer = trajectory->time_us[i]},
                       {.real = trajectory->lat[i]}, {.real = trajectory->lon[i]}, {trajectory->keywords[i]},
                       {trajectory->text[i]});
    return stop;
}

const Layout PROFILES = {{"id", TRAJDB_COLUMN_TEXT},          {"points", TRAJDB_COLUMN_INTEGER},
                         {"keywords", TRAJDB_COLUMN_INTEGER}, {"first_time", TRAJDB_COLUMN_TIME},
                         {"last_time", TRAJDB_COLUMN_TIME},   {"min_lat", TRAJDB_COLUMN_REAL},
                         {"max_lat", TRAJDB_COLUMN_REAL},     {"min_lon", TRAJDB_COLUMN_REAL},
                         {"max_lon", TRAJDB_COLUMN_REAL},     {"radius_m", TRAJDB_COLUMN_REAL}};

int collect_profiles(void *collection, const trajdb_profile *profile) {
    return ADD_ROW(collection, {profile->id}, {.integer = (int64_t)profile->points},
                   {.integer = (int64_t)profile->keywords}, {.integer = profile->first_time_us},
                   {.integer = profile->last_time_us}, {.real = profile->min_lat}, {.real = profile->max_lat},
                   {.real = profile->min_lon}, {.real = profile->max_lon}, {.real = profile->radius_m});
}

const Layout LINKS = {{"kind", TRAJDB_COLUMN_TEXT},       {"a_index", TRAJDB_COLUMN_INTEGER},
                      {"a_lat", TRAJDB_COLUMN_REAL},      {"a_lon", TRAJDB_COLUMN_REAL},
                      {"b_index", TRAJDB_COLUMN_INTEGER}, {"b_lat", TRAJDB_COLUMN_REAL},
                      {"b_lon", TRAJDB_COLUMN_REAL},      {"distance_m", TRAJDB_COLUMN_REAL},
                      {"similarity", TRAJDB_COLUMN_REAL}, {"shared_words", TRAJDB_COLUMN_TEXT}};

int collect_links(void *collection, const trajdb_comparison *comparison) {
    const trajdb_comparison links = *comparison;
    int stop = 0;
    for (size_t i = 0; i < links.link_count && !stop; i++)
        stop = ADD_ROW(collection, {links.kind[i]}, {.integer = links.a_index[i]}, {.real = links.a_lat[i]},
                       {.real = links.a_lon[i]}, {.integer = links.b_index[i]}, {.real = links.b_lat[i]},
                       {.real = links.b_lon[i]}, {.real = links.distance_m[i]}, {.real = links.similarity[i]},
                       {links.shared_words[i]});
    return stop;
}

const Layout PROBLEMS = {
    {"id", TRAJDB_COLUMN_TEXT}, {"lost", TRAJDB_COLUMN_INTEGER}, {"problem", TRAJDB_COLUMN_TEXT}};

int collect_problems(void *collection, const trajdb_problem *problem) {
    return ADD_ROW(collection, {problem->id ? problem->id : ""}, {.integer = problem->is_lost},
                   {problem->description});
}

trajdb_status collection_status(const Collection *collection, trajdb_status status, trajdb_error *error) {
    if (!collection->is_out_of_memory)
        return status;
    *error = (trajdb_error){TRAJDB_NO_MEMORY, "out of memory for the results; ask for fewer"};
    return error->status;
}

void collection_free(Collection *collection) {
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        free(collection->columns[i].bytes);
    *collection = (Collection){.layout = collection->layout};
}
