#include "cli/point_columns.h"

#include "cli/json.h"

static const char *words_of(PointColumn column, const trajdb_trajectory *shape, size_t point) {
    return (column == POINT_KEYWORDS ? shape->keywords : shape->text)[point];
}

bool point_column_is_used(PointColumn column, const trajdb_trajectory *shape) {
    for (size_t i = 0; shape->id && i < shape->point_count; i++)
        if (column == POINT_TIME ? shape->time_us[i] != TRAJDB_NO_TIME
                                 : words_of(column, shape, i)[0] != '\0')
            return true;
    return false;
}

void write_point_column_name(const Output *output, PointColumn column) {
    static const char *const NAMES[POINT_COLUMNS] = {"coordTimes", "coordKeywords", "coordText"};
    fprintf(output->file, ", \"%s\": ", NAMES[column]);
}

void write_point_cell(const Output *output, PointColumn column, const trajdb_trajectory *shape,
                      size_t point) {
    if (column == POINT_TIME)
        write_json_cell(output, FIELD_OPTIONAL, time_cell(shape->time_us[point]).text);
    else
        write_json_cell(output, FIELD_TEXT, words_of(column, shape, point));
}
