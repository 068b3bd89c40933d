#include "query/measures/measure.h"

#include "base/text.h"

Status measure_named(const char *name, Measure *measure, Error *error) {
    for (*measure = MEASURE_STS; *measure < MEASURE_COUNT; ++*measure)
        if (!name || text_is(text_of(name), measure_facts(*measure).name))
            return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_ARGUMENT, "no measure is named '%s'; there are " MEASURE_NAMES,
                excerpt(text_of(name)).string);
}

Status check_threshold(Measure measure, double threshold, Error *error) {
    const MeasureFacts facts = measure_facts(measure);
    const double most = facts.scale == SCALE_SIMILARITY ? 2 : 1;
    if (facts.scale == SCALE_METRES && !(threshold >= 0 && isfinite(threshold)))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "the threshold of %s must be a finite length from 0 up, not %g", facts.name, threshold);
    if (facts.scale != SCALE_METRES && !(threshold >= 0 && threshold <= most))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "the threshold must be from 0 to %g, as scores of %s are, not %g", most, facts.name,
                    threshold);
    return TRAJDB_OK;
}
