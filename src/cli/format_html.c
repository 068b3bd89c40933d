// The page of src/map/, with the features as JSON in the middle.
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cli/json.h"
#include "cli/point_columns.h"

extern const unsigned char MAP_PAGE_START[], MAP_PAGE_END[];

static int compare_ids(const void *a, const void *b) {
    return strcmp(a, b);
}

// In these roles a trajectory may come many times, and the page needs its points once.
static bool is_drawn_already(Output *output, const char *role, const char *id) {
    static const char *const REPEATING[] = {"match", "passer", "party_a", "party_b"};
    bool repeats = false;
    for (size_t i = 0; i < COUNT_OF(REPEATING); i++)
        repeats |= strcmp(role, REPEATING[i]) == 0;
    if (!repeats)
        return false;
    char *key = NULL;
    char **kept = asprintf(&key, "%s %s", role, id) < 0 ? (key = NULL, NULL)
                                                        : tsearch(key, &output->drawn_ids, compare_ids);
    if (kept && *kept == key)
        return false;
    free(key);
    output->failure = kept ? output->failure : ENOMEM;
    return true;
}

static void write_degrees(FILE *file, const char *name, const double *degrees, size_t count) {
    fprintf(file, ", \"%s\": ", name);
    for (size_t i = 0; i < count; i++) {
        putc_unlocked(i == 0 ? '[' : ',', file);
        fputs_unlocked(number_cell(degrees[i]).text, file);
    }
    fputc(']', file);
}

static void write_points(const Output *output, const trajdb_trajectory *shape) {
    write_degrees(output->file, "lat", shape->lat, shape->point_count);
    write_degrees(output->file, "lon", shape->lon, shape->point_count);
    for (PointColumn column = 0; column < POINT_COLUMNS; column++) {
        if (!point_column_is_used(column, shape))
            continue;
        write_point_column_name(output, column);
        for (size_t i = 0; i < shape->point_count; i++) {
            putc_unlocked(i == 0 ? '[' : ',', output->file);
            write_point_cell(output, column, shape, i);
        }
        fputc(']', output->file);
    }
}

// Tells the page the unit of a feature's score, if the feature names a measure.
static void write_unit(const Output *output, Record properties) {
    for (size_t i = 0; i < properties.count; i++)
        if (strcmp(properties.fields[i].name, "measure") == 0 &&
            trajdb_measure_named(properties.cells[i])->scale == TRAJDB_SCALE_METRES)
            fputs(", \"unit\": \"m\"", output->file);
}

static void write_start(const Output *output) {
    if (output->row_count == 0)
        fputs((const char *)MAP_PAGE_START, output->file);
}

static void write_feature(Output *output, Record properties, const trajdb_trajectory *shape) {
    write_start(output);
    fputs(output->row_count > 0 ? ",\n" : "", output->file);
    const Record all = properties;
    while (all.fields[properties.count - 1].kind >= FIELD_TEXT_VALUE)
        properties.count--;
    write_json_members(output, properties);
    // As a list, their names cannot be taken for the page's own.
    for (size_t i = properties.count; i < all.count; i++) {
        fputs(i == properties.count ? ", \"attributes\": [[" : ", [", output->file);
        write_json_cell(output, FIELD_TEXT, all.fields[i].name);
        fputs(", ", output->file);
        write_json_cell(output, FIELD_TEXT, all.cells[i]);
        fputs(i + 1 == all.count ? "]]" : "]", output->file);
    }
    write_unit(output, properties);
    // The page finds a shape with no id by its properties.
    if (shape->id && !is_drawn_already(output, properties.cells[0], shape->id))
        write_points(output, shape);
    fputc('}', output->file);
}

static void finish(Output *output) {
    write_start(output);
    fputs((const char *)MAP_PAGE_END, output->file);
}

const Format FORMAT_HTML = {"html", ".html", NULL, write_feature, finish};
