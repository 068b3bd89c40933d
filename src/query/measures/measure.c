#include "query/measures/measure.h"

#include <stdio.h>

#include "base/text.h"

#define ADDRESS_OF_MEASURE(measure) &(measure),
const Measure *const MEASURES[MEASURE_COUNT] = {EACH_MEASURE(ADDRESS_OF_MEASURE)};

static const Measure *find(const char *name) {
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        if (!name || text_is(text_of(name), MEASURES[i]->traits.name))
            return MEASURES[i];
    return NULL;
}

const trajdb_measure *trajdb_measure_at(size_t index) {
    return index < MEASURE_COUNT ? &MEASURES[index]->traits : NULL;
}

const trajdb_measure *trajdb_measure_named(const char *name) {
    const Measure *measure = find(name);
    return measure ? &measure->traits : NULL;
}

bool trajdb_measure_uses(const trajdb_measure *measure, const char *parameter) {
    if (strcmp(parameter, "direction") == 0)
        return measure->is_ordered;
    if (strcmp(parameter, "part") == 0)
        return find(measure->name) && find(measure->name)->to_part;
    for (const char *const *name = measure->parameters; *name; name++)
        if (strcmp(*name, parameter) == 0)
            return true;
    return false;
}

MeasureNames measures_using(const char *parameter) {
    const char *chosen[MEASURE_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        if (!parameter || measure_uses(MEASURES[i], parameter))
            chosen[count++] = MEASURES[i]->traits.name;
    MeasureNames names = {""};
    for (size_t i = 0; i < count; i++) {
        const size_t length = strlen(names.text);
        const char *separator = i + 1 < count ? ", " : " and ";
        (void)snprintf(names.text + length, sizeof names.text - length, "%s%s", i == 0 ? "" : separator,
                       chosen[i]);
    }
    return names;
}

Status measure_named(const char *name, const Measure **measure, Error *error) {
    *measure = find(name);
    if (*measure)
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_ARGUMENT, "no measure is named '%s'; there are %s",
                excerpt(text_of(name ? name : "")).string, measures_using(NULL).text);
}

Status check_threshold(const Measure *measure, double threshold, Error *error) {
    const trajdb_measure *traits = &measure->traits;
    const double most = traits->scale == TRAJDB_SCALE_SIMILARITY ? 2 : 1;
    if (traits->scale == TRAJDB_SCALE_METRES && !(threshold >= 0 && isfinite(threshold)))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "the threshold of %s must be a finite length from 0 up, not %g", traits->name, threshold);
    if (traits->scale != TRAJDB_SCALE_METRES && !(threshold >= 0 && threshold <= most))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "the threshold must be from 0 to %g, as scores of %s are, not %g", most, traits->name,
                    threshold);
    return TRAJDB_OK;
}

const char *direction_name(Direction direction) {
    static const char *const NAMES[] = {
        [DIRECTION_SAME] = "same", [DIRECTION_OPPOSITE] = "opposite", [DIRECTION_EITHER] = "either"};
    return NAMES[direction];
}

Status direction_named(const char *name, Direction *direction, Error *error) {
    for (int i = DIRECTION_SAME; i <= DIRECTION_EITHER; i++) {
        *direction = (Direction)i;
        if (!name || text_is(text_of(name), direction_name(*direction)))
            return TRAJDB_OK;
    }
    return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦direction⟧ takes same, opposite or either, not '%s'",
                excerpt(text_of(name)).string);
}
