// The score is known, so every cell above it is dead, and most columns cost a single cell. One pass finds the
// first column in which a path ends. A second pass goes back from there, to the first column in which a path
// starts.
#include "explain/stretch.h"

#include "base/assertion.h"
#include "base/chores.h"
#include "query/arithmetic/scalar_real.h"

#include "query/arithmetic/distance_exact.h"

enum { CELLS_PER_POLL = 1 << 22 };

typedef struct Finding {
    const StretchRequest *request;
    Pool *pool;
    Stretch *stretches;
    RealPoint *query;
    uint32_t query_points;
} Finding;

// One pass over a track's points.
typedef struct Pass {
    const Finding *finding;
    unsigned worker;
    const uint32_t *places;
    double limit;
    bool query_is_reversed;
    bool goes_back; // and then a path must start in the pass's first column
    double *cells;  // of the last column; a dead cell is INFINITY
    uint32_t first_live, end_live;
} Pass;

static RealPoint point_at(const TrackSet *set, uint32_t place) {
    const Vector3 unit = unit_vector(set->places.lat.items[place], set->places.lon.items[place]);
    return (RealPoint){unit.x, unit.y, unit.z};
}

// The largest outcome whose score may print as this score. `slack` is for the rounding of a sum.
static double limit_for(const Measure *measure, double score, double slack) {
    const Params params = {.measure = measure, .eps_m = (score + 5e-7) * (1 + slack)};
    return takes_the_worst(measure->recurrence) ? distance_model_with_error(params, 0).eps_remoteness
                                                : params.eps_m / EARTH_RADIUS_M;
}

// `entry` is 0 if a path may start in this column, and otherwise INFINITY.
static void fill_column(Pass *pass, RealPoint column, double entry) {
    const Finding *finding = pass->finding;
    const Recurrence recurrence = finding->request->measure->recurrence;
    const uint32_t rows = finding->query_points;
    const uint32_t first_before = pass->first_live;
    const uint32_t end_before = pass->end_live;
    pass->first_live = rows;
    pass->end_live = 0;
    double diagonal = INFINITY;
    double above = entry;
    for (uint32_t row = 0; row < rows; row++) {
        if (above == INFINITY && diagonal == INFINITY) {
            row = MAX(row, first_before);
            if (row >= end_before)
                return;
        }
        const RealPoint point = finding->query[pass->query_is_reversed ? rows - 1 - row : row];
        const double left = pass->cells[row];
        const double cell = next_cell(recurrence, point_cost(&(DistanceModel){0}, recurrence, point, column),
                                      diagonal, above, left);
        diagonal = left;
        above = pass->cells[row] = cell <= pass->limit ? cell : INFINITY;
        if (cell <= pass->limit) {
            pass->first_live = MIN(pass->first_live, row);
            pass->end_live = row + 1;
        }
    }
}

// Goes from one column towards another, and returns the first column in which the last row is live.
static uint32_t find_end(Pass *pass, uint32_t start, uint32_t last) {
    const Finding *finding = pass->finding;
    const uint32_t rows = finding->query_points;
    for (uint32_t row = 0; row < rows; row++)
        pass->cells[row] = INFINITY;
    pass->first_live = pass->end_live = 0;
    size_t unpolled = 0;
    for (uint32_t column = start;; column = pass->goes_back ? column - 1 : column + 1) {
        fill_column(pass, point_at(finding->request->set, pass->places[column]),
                    pass->goes_back && column != start ? INFINITY : 0);
        if (pass->end_live == rows || column == last) {
            ASSERT(pass->end_live == rows || pool_is_stopping(finding->pool, pass->worker));
            return column;
        }
        if ((unpolled += pass->end_live + 1) > CELLS_PER_POLL) {
            unpolled = 0;
            if (pool_is_stopping(finding->pool, pass->worker))
                return column;
        }
    }
}

static Status find_stretch(void *context, size_t number, unsigned worker, Error *error) {
    const Finding *finding = context;
    const StretchRequest *request = finding->request;
    const Match match = request->matches[number];
    const Track *track = &request->set->tracks.items[match.track];
    const double score = merit_of(request->measure, match.merit);
    Pass pass = {.finding = finding,
                 .worker = worker,
                 .places = request->set->point_place.items + track->first_point,
                 .limit = limit_for(request->measure, score, 0x1p-48),
                 .query_is_reversed = match.direction == DIRECTION_OPPOSITE};
    TRY(ALLOCATE(pass.cells, finding->query_points, error));
    const uint32_t to = find_end(&pass, 0, track->point_count - 1);
    // The way back adds the same costs in another order.
    const double links = takes_the_worst(request->measure->recurrence) ? 0 : finding->query_points + to;
    pass.limit = limit_for(request->measure, score, 0x1p-48 + links * 0x1p-51);
    pass.query_is_reversed = !pass.query_is_reversed;
    pass.goes_back = true;
    finding->stretches[number] = (Stretch){find_end(&pass, to, 0), to};
    free(pass.cells);
    return TRAJDB_OK;
}

Status stretches_find(const StretchRequest *request, Pool *pool, Stretch *stretches, Error *error) {
    const TrackSet *set = request->query_set;
    const Track *query = &set->tracks.items[request->query];
    Finding finding = {request, pool, stretches, NULL, query->point_count};
    TRY(ALLOCATE(finding.query, query->point_count, error));
    for (size_t i = 0; i < query->point_count; i++)
        finding.query[i] = point_at(set, set->point_place.items[query->first_point + i]);
    const Status status = chores_run(pool, request->count, find_stretch, &finding, error);
    free(finding.query);
    return status;
}
