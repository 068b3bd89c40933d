#include "query/measures/reference.h"

static double radians(double degrees) {
    return degrees * M_PI / 180;
}

static void weigh_terms(Reference *reference, const uint64_t *word_points, bool use_idf) {
    const TrackSet *set = reference->set;
    const Terms *terms = &set->terms;
    double *weight = reference->term_weight.items;
    for (size_t label = 0; label < terms->label_ends.count; label++) {
        double length = 0;
        for (size_t term = terms_start(terms, label); term < terms_end(terms, label); term++) {
            const double df = (double)word_points[terms->word.items[term]];
            const double idf = use_idf ? log((1.0 + (double)set->point_place.count) / (1.0 + df)) + 1 : 1;
            weight[term] = terms->repeats.items[term] * idf + terms->weight.items[term];
            length = hypot(length, weight[term]);
        }
        for (size_t term = terms_start(terms, label); term < terms_end(terms, label); term++)
            weight[term] /= length;
    }
}

Status reference_open(Reference *reference, const TrackSet *set, bool use_idf, Error *error) {
    reference->set = set;
    for (size_t place = 0; place < set->places.lat.count; place++) {
        TRY(ARRAY_PUSH(reference->sin_lat, sin(radians(set->places.lat.items[place])), error));
        TRY(ARRAY_PUSH(reference->cos_lat, cos(radians(set->places.lat.items[place])), error));
    }
    TRY(ARRAY_RESIZE(reference->term_weight, set->terms.word.count, error));
    uint64_t *word_points = NULL;
    TRY(ALLOCATE(word_points, strings_count(&set->words), error));
    for (size_t point = 0; point < set->point_place.count; point++) {
        const uint32_t label = set->places.label.items[set->point_place.items[point]];
        for (size_t term = terms_start(&set->terms, label); term < terms_end(&set->terms, label); term++)
            word_points[set->terms.word.items[term]]++;
    }
    weigh_terms(reference, word_points, use_idf);
    free(word_points);
    return TRAJDB_OK;
}

// The short way, so that nothing is rounded at the size of a full turn.
static double degrees_east(double from, double to) {
    return fabs(to - from) <= 180 ? to - from : (to - copysign(180, to)) - (from - copysign(180, from));
}

// Vincenty's formula for a sphere, which is accurate at every distance.
double reference_metres(const Reference *reference, uint32_t p, uint32_t q) {
    const double *sin_lat = reference->sin_lat.items;
    const double *cos_lat = reference->cos_lat.items;
    const double east =
        radians(degrees_east(reference->set->places.lon.items[p], reference->set->places.lon.items[q]));
    const double across = cos_lat[q] * sin(east);
    const double along = cos_lat[p] * sin_lat[q] - sin_lat[p] * cos_lat[q] * cos(east);
    return EARTH_RADIUS_M * atan2(sqrt(across * across + along * along),
                                  sin_lat[p] * sin_lat[q] + cos_lat[p] * cos_lat[q] * cos(east));
}

double reference_dot(const Reference *reference, uint32_t p, uint32_t q) {
    const Terms *terms = &reference->set->terms;
    const uint32_t p_label = reference->set->places.label.items[p];
    const uint32_t q_label = reference->set->places.label.items[q];
    size_t j = terms_start(terms, q_label);
    double sum = 0;
    for (size_t i = terms_start(terms, p_label); i < terms_end(terms, p_label); i++) {
        while (j < terms_end(terms, q_label) && terms->word.items[j] < terms->word.items[i])
            j++;
        if (j < terms_end(terms, q_label) && terms->word.items[j] == terms->word.items[i])
            sum += reference->term_weight.items[i] * reference->term_weight.items[j];
    }
    return sum;
}

// Moves `row` from the top border down to the last row.
static void fill_rows(const Reference *reference, Params params, Sequence rows, Sequence columns,
                      PlainRule rule, double *row) {
    for (size_t i = 0; i < rows.point_count; i++) {
        double diagonal = row[0];
        row[0] = (double)(i + 1) * rule.border_step;
        for (size_t j = 0; j < columns.point_count; j++) {
            const double above = row[j + 1];
            const double metres = reference_metres(reference, rows.places[i], columns.places[j]);
            row[j + 1] = rule.next((PlainCell){metres, metres <= params.eps_m, diagonal, above, row[j]});
            diagonal = above;
        }
    }
}

Status reference_align(const Reference *reference, Params params, Sequence rows, Sequence columns,
                       PlainRule rule, double *last_cell, Error *error) {
    double *row = NULL;
    TRY(ALLOCATE(row, (size_t)columns.point_count + 1, error));
    for (size_t j = 1; j <= columns.point_count; j++)
        row[j] = (double)j * rule.border_step;
    fill_rows(reference, params, rows, columns, rule, row);
    *last_cell = row[columns.point_count];
    free(row);
    return TRAJDB_OK;
}

Status reference_align_to_part(const Reference *reference, Params params, Sequence rows, Sequence columns,
                               PlainRule rule, double *least_cell, Error *error) {
    double *row = NULL;
    TRY(ALLOCATE(row, (size_t)columns.point_count + 1, error));
    fill_rows(reference, params, rows, columns, rule, row);
    *least_cell = INFINITY;
    for (size_t j = 1; j <= columns.point_count; j++)
        *least_cell = fmin(*least_cell, row[j]);
    free(row);
    return TRAJDB_OK;
}

static Sequence sequence_of(const TrackSet *set, size_t number) {
    const Track track = set->tracks.items[number];
    return (Sequence){set->point_place.items + track.first_point, track.point_count};
}

static Status score_reversed(const Reference *reference, Params params, Sequence a, Sequence b, double *score,
                             Error *error) {
    uint32_t *places = NULL;
    TRY(ALLOCATE(places, a.point_count, error));
    for (size_t i = 0; i < a.point_count; i++)
        places[i] = a.places[a.point_count - 1 - i];
    const Status status =
        params.measure->reference(reference, params, (Sequence){places, a.point_count}, b, score, error);
    free(places);
    return status;
}

Status reference_score(const Reference *reference, Params params, size_t a, size_t b, double *score,
                       Error *error) {
    const Sequence query = sequence_of(reference->set, a);
    const Sequence other = sequence_of(reference->set, b);
    double same = INFINITY;
    double opposite = INFINITY;
    if (params.direction != DIRECTION_OPPOSITE)
        TRY(params.measure->reference(reference, params, query, other, &same, error));
    if (params.direction != DIRECTION_SAME)
        TRY(score_reversed(reference, params, query, other, &opposite, error));
    *score = opposite < same ? opposite : same;
    return TRAJDB_OK;
}

void reference_free(Reference *reference) {
    ARRAY_FREE(reference->term_weight);
    ARRAY_FREE(reference->sin_lat);
    ARRAY_FREE(reference->cos_lat);
}
