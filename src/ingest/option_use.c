#include "ingest/option_use.h"

#include <string.h>

#include "base/array.h"

bool option_is_none(const char *option) {
    return option && strcmp(option, "none") == 0;
}

bool option_names_columns(const char *option) {
    return option && !option_is_none(option);
}

Status options_check_use(const trajdb_ingest_options *options, unsigned uses, Error *error) {
    static const char PROPERTIES[] = "it names a column of a table or a property of GeoJSON";
    static const char TABLES[] = "it is for tables";
    const struct {
        const char *name;
        bool is_given;
        OptionUse use;
        const char *why_not;
    } rules[] = {
        {"id", option_names_columns(options->id), USES_ID_COLUMN, PROPERTIES},
        {"keep", options->keep && strcmp(options->keep, "source") != 0, USES_KEPT_COLUMNS, PROPERTIES},
        {"keywords", option_names_columns(options->keywords), USES_PROPERTIES, PROPERTIES},
        {"text", option_names_columns(options->text), USES_PROPERTIES, PROPERTIES},
        {"order", option_names_columns(options->order), USES_PROPERTIES, PROPERTIES},
        {"time", option_names_columns(options->time), USES_TIME_COLUMN, PROPERTIES},
        {"lat", options->lat, USES_POSITION, TABLES},
        {"lon", options->lon, USES_POSITION, TABLES},
        {"position", options->position, USES_POSITION, TABLES},
        {"geometry", options->geometry, USES_POSITION, TABLES},
        {"columns", options->columns, USES_POSITION, TABLES},
        {"polyline_digits", options->polyline_digits > 0, USES_GEOMETRY,
         "it is for a column of encoded polylines"},
        {"layer", options->layer, USES_LAYER, "it names a layer, a sheet or a list of objects in JSON"},
        {"crs", options->crs, USES_SYSTEM, "its format is always in WGS 84"},
        {"hemisphere", option_names_columns(options->hemisphere), USES_HEMISPHERE,
         "it is for tables of latitudes and longitudes"},
        {"time_format", options->time_format, USES_TIME_RULES,
         "no times were read with it; name their column with ⟦time⟧"},
        {"timezone", options->timezone && !options->split_every, USES_TIME_RULES,
         "no times were read with it; name their column with ⟦time⟧"},
        {"interval", options->interval_us > 0, USES_INTERVAL,
         "it is for lines that have only a time for their start; name that column with ⟦time⟧"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].is_given && !(uses & rules[i].use))
            return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦%s⟧ has no effect on this input: %s", rules[i].name,
                        rules[i].why_not);
    return TRAJDB_OK;
}
