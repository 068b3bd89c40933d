// The page of src/map/, with the features as JSON in the middle.
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cli/json.h"
#include "cli/point_columns.h"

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
    Packer packer = {0};
    fprintf(file, ", \"%s\": \"", name);
    for (size_t i = 0; i < count; i++)
        fputs_unlocked(pack_degrees(&packer, degrees[i]).text, file);
    fputc('"', file);
}

static void write_times(FILE *file, const int64_t *times_us, size_t count) {
    Packer packer = {0};
    fputs(", \"packedTimes\": \"", file);
    for (size_t i = 0; i < count; i++)
        fputs_unlocked(pack_time(&packer, times_us[i]).text, file);
    fputc('"', file);
}

static void write_points(const Output *output, const trajdb_trajectory *shape) {
    write_degrees(output->file, "packedLat", shape->lat, shape->point_count);
    write_degrees(output->file, "packedLon", shape->lon, shape->point_count);
    if (point_column_is_used(POINT_TIME, shape))
        write_times(output->file, shape->time_us, shape->point_count);
    for (PointColumn column = 0; column < POINT_COLUMNS; column++) {
        if (column == POINT_TIME || !point_column_is_used(column, shape))
            continue;
        write_point_column_name(output, column);
        for (size_t i = 0; i < shape->point_count; i++) {
            putc_unlocked(i == 0 ? '[' : ',', output->file);
            write_point_cell(output, column, shape, i);
        }
        fputc(']', output->file);
    }
}

static void start_feature(const Output *output) {
    fputs(output->row_count == 0 ? (const char *)MAP_PAGE_START : ",\n", output->file);
}

static void write_feature(Output *output, Record properties, const trajdb_trajectory *shape) {
    start_feature(output);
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
        fputs(is_literal(all.fields[i].kind) ? ", true" : ", false", output->file);
        fputs(i + 1 == all.count ? "]]" : "]", output->file);
    }
    // The page finds a shape with no id by its properties.
    if (shape->id && !is_drawn_already(output, properties.cells[0], shape->id))
        write_points(output, shape);
    fputc('}', output->file);
}

static void finish(Output *output) {
    static const Field SETTINGS[] = {{"role", FIELD_TEXT},
                                     {"colour", FIELD_OPTIONAL},
                                     {"tiles", FIELD_OPTIONAL},
                                     {"measure", FIELD_LITERAL}};
    const char *cells[] = {"settings", output->colour ? output->colour : "",
                           output->tiles ? output->tiles : "", output->measure.text};
    start_feature(output);
    write_json_members(output, (Record){SETTINGS, cells, COUNT_OF(cells)});
    fputc('}', output->file);
    fputs((const char *)MAP_PAGE_END, output->file);
}

const Format FORMAT_HTML = {"html", ".html", NULL, write_feature, finish};
