// RFC 7946. A line that crosses 180 degrees is cut there, as its section 3.1.9 asks.
#include <math.h>

#include "cli/json.h"
#include "cli/point_columns.h"

// Stands for the positions among the columns.
#define POSITIONS POINT_COLUMNS

static bool crosses_before(const trajdb_trajectory *shape, size_t point) {
    return point > 0 && fabs(shape->lon[point] - shape->lon[point - 1]) > 180;
}

static bool has_crossing(const trajdb_trajectory *shape) {
    for (size_t i = 1; i < shape->point_count; i++)
        if (crosses_before(shape, i))
            return true;
    return false;
}

static void write_vertex(const Output *output, PointColumn column, const trajdb_trajectory *shape,
                         size_t point) {
    if (column == POSITIONS)
        fprintf(output->file, "[%s,%s]", number_cell(shape->lon[point]).text,
                number_cell(shape->lat[point]).text);
    else
        write_point_cell(output, column, shape, point);
}

// Ends a part at the meridian and starts the next, with a vertex that has no words and a time in between.
static void write_crossing(const Output *output, PointColumn column, const trajdb_trajectory *shape,
                           size_t point) {
    const double edge = copysign(180, shape->lon[point - 1]);
    const double before = fabs(edge - shape->lon[point - 1]);
    const double share = before == 0 ? 0 : before / (before + fabs(shape->lon[point] + edge));
    const double lat = shape->lat[point - 1] + share * (shape->lat[point] - shape->lat[point - 1]);
    int64_t time_us = TRAJDB_NO_TIME;
    if (shape->id && shape->time_us[point - 1] != TRAJDB_NO_TIME && shape->time_us[point] != TRAJDB_NO_TIME)
        time_us = shape->time_us[point - 1] +
                  llrint(share * (double)(shape->time_us[point] - shape->time_us[point - 1]));
    const char *const no_words[] = {"", ""};
    const trajdb_trajectory cut = {
        "",       2,       (int64_t[]){time_us, time_us}, (double[]){lat, lat}, (double[]){edge, -edge},
        no_words, no_words};
    write_vertex(output, column, &cut, 0);
    fputs("],[", output->file);
    write_vertex(output, column, &cut, 1);
    fputc(',', output->file);
}

// Nested as the geometry is.
static void write_column(const Output *output, PointColumn column, const trajdb_trajectory *shape) {
    const int depth = has_crossing(shape) ? 2 : shape->point_count > 1 || column != POSITIONS;
    fprintf(output->file, "%.*s", depth, "[[");
    for (size_t i = 0; i < shape->point_count; i++) {
        fputs_unlocked(i > 0 ? "," : "", output->file);
        if (crosses_before(shape, i))
            write_crossing(output, column, shape, i);
        write_vertex(output, column, shape, i);
    }
    fprintf(output->file, "%.*s", depth, "]]");
}

static void write_start(const Output *output) {
    if (output->row_count == 0)
        fputs("{\"type\": \"FeatureCollection\", \"features\": [", output->file);
}

static void write_feature(Output *output, Record properties, const trajdb_trajectory *shape) {
    write_start(output);
    fprintf(output->file, "%s\n{\"type\": \"Feature\", \"properties\": ", output->row_count > 0 ? "," : "");
    write_json_members(output, properties);
    for (PointColumn column = 0; column < POINT_COLUMNS; column++) {
        if (!point_column_is_used(column, shape))
            continue;
        write_point_column_name(output, column);
        write_column(output, column, shape);
    }
    fprintf(output->file, "}, \"geometry\": {\"type\": \"%s\", \"coordinates\": ",
            has_crossing(shape)      ? "MultiLineString"
            : shape->point_count > 1 ? "LineString"
                                     : "Point");
    write_column(output, POSITIONS, shape);
    fputs("}}", output->file);
}

static void finish(Output *output) {
    write_start(output);
    fputs("\n]}\n", output->file);
}

const Format FORMAT_GEOJSON = {"geojson", ".geojson", NULL, write_feature, finish};
