// What a page is told besides its features.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "map/page.h"

typedef struct NumberJson {
    char text[TRAJDB_VALUE_TEXT_SIZE];
} NumberJson;

static NumberJson parameter_json(const trajdb_measure *measure, const char *name, double value) {
    NumberJson json = {"null"};
    if (isfinite(value) && (!measure || trajdb_measure_uses(measure, name)))
        trajdb_format_number(value, json.text);
    return json;
}

MeasureJson measure_json(const char *name, double alpha, double max_dist_m, double eps_m) {
    const trajdb_measure *measure = name ? trajdb_measure_named(name) : NULL;
    MeasureJson json;
    (void)snprintf(json.text, sizeof json.text,
                   "{\"name\": \"%s\", \"unit\": \"%s\", \"alpha\": %s, \"max_dist_m\": %s, \"eps_m\": %s}",
                   measure ? measure->name : "", measure && measure->scale == TRAJDB_SCALE_METRES ? "m" : "",
                   parameter_json(measure, "alpha", alpha).text,
                   parameter_json(measure, "max_dist", max_dist_m).text,
                   parameter_json(measure, "eps", eps_m).text);
    return json;
}

// Leaflet fails on any other name in braces.
static bool starts_with_a_placeholder(const char *text) {
    static const char *const KNOWN[] = {"{z}", "{x}", "{y}", "{-y}", "{s}", "{r}"};
    for (size_t i = 0; i < sizeof KNOWN / sizeof *KNOWN; i++)
        if (strncmp(text, KNOWN[i], strlen(KNOWN[i])) == 0)
            return true;
    return false;
}

bool names_tiles(const char *url) {
    for (const char *brace = strchr(url, '{'); brace; brace = strchr(brace + 1, '{'))
        if (!starts_with_a_placeholder(brace))
            return false;
    return strcmp(url, "none") == 0 ||
           (strstr(url, "{z}") && strstr(url, "{x}") && (strstr(url, "{y}") || strstr(url, "{-y}")));
}
