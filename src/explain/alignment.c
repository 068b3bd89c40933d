// Recovers the path through a distance's table, without holding the table.
#include "explain/explanation.h"
#include "query/arithmetic/scalar_real.h"

#include "query/arithmetic/distance_exact.h"

enum { MOST_LEVELS = 32, CELLS_PER_REPORT = 1 << 20 };

// The step by which a cell is best reached.
typedef enum Step { FROM_DIAGONAL, FROM_ABOVE, FROM_LEFT } Step;

// Rows of the table at even spaces, from row `first` on. Row 0 is the top border.
typedef struct Level {
    uint64_t spacing, first;
    double *rows;
} Level;

typedef struct Tracing {
    Explanation *explanation;
    DistanceModel model;
    Checkpointing checkpointing;
    const Block *rows, *columns; // the longer and the shorter
    uint32_t row, column;        // where the path has been traced back to; no cell beyond them is needed
    size_t width;
    RealPoint *column_points;
    double *cells;  // the row in hand
    uint8_t *steps; // of a band
    size_t level_count;
    Level levels[MOST_LEVELS]; // the finest first
    uint64_t unreported_cells;
} Tracing;

static RealPoint real_point(const Block *block, uint32_t point) {
    const Vector3 unit = point_of(block, point);
    return (RealPoint){unit.x, unit.y, unit.z};
}

static inline Step best_step(Recurrence recurrence, double cost, double diagonal, double above, double left) {
    const double own = counts_matches(recurrence) ? cost : 0; // which otherwise is the same from every side
    const double least = next_cell(recurrence, own, diagonal, above, left);
    if (next_cell(recurrence, own, diagonal, INFINITY, INFINITY) == least)
        return FROM_DIAGONAL;
    return next_cell(recurrence, own, INFINITY, above, INFINITY) == least ? FROM_ABOVE : FROM_LEFT;
}

// Moves `cells` on from row `done` to the next. `steps` may be NULL.
static inline __attribute__((always_inline)) void fill_row(const Tracing *tracing, Recurrence recurrence,
                                                           uint32_t done, uint8_t *steps) {
    const DistanceModel model = tracing->model;
    const RealPoint point = real_point(tracing->rows, done);
    const RealPoint *others = tracing->column_points;
    double *cells = tracing->cells;
    double diagonal = cells[0];
    double left = cells[0] = left_border(recurrence, done + 1);
    for (size_t j = 0, end = tracing->column; j < end; j++) {
        const double cost = point_cost(&model, recurrence, point, others[j]);
        const double above = cells[j + 1];
        if (steps)
            steps[j] = (uint8_t)best_step(recurrence, cost, diagonal, above, left);
        // Where the two play the same part, `left` takes the place that is used last.
        left = cells[j + 1] =
            treats_sides_alike(recurrence)
                ? next_cell(recurrence, cost, diagonal, left, above) // NOLINT(*-suspicious-call-argument)
                : next_cell(recurrence, cost, diagonal, above, left);
        diagonal = above;
    }
}

static Status advance(Tracing *tracing, uint32_t done, uint8_t *steps, Error *error) {
#define FILL_ROW(recurrence)                                                                                 \
    case recurrence:                                                                                         \
        fill_row(tracing, recurrence, done, steps);                                                          \
        break;
    switch (tracing->model.recurrence) { EACH_RECURRENCE(FILL_ROW) }
    if ((tracing->unreported_cells += tracing->column) < CELLS_PER_REPORT)
        return TRAJDB_OK;
    tracing->unreported_cells = 0;
    // The way down counts as one half, and the way back as the other.
    const uint64_t rows = tracing->rows->point_count;
    return monitor_progress(tracing->explanation->monitor, "comparing",
                            tracing->row == rows ? done : 2 * rows - tracing->row, 2 * rows, error);
}

static double *checkpoint(const Tracing *tracing, const Level *level, uint64_t row) {
    return level->rows + (row - level->first) / level->spacing * tracing->width;
}

// From a level that has it or, past the coarsest, from the border.
static void restore_row(Tracing *tracing, size_t level, uint64_t row) {
    const double *saved =
        level < tracing->level_count ? checkpoint(tracing, &tracing->levels[level], row) : NULL;
    for (uint32_t j = 0; j <= tracing->column; j++)
        tracing->cells[j] = saved ? saved[j] : top_border(tracing->model.recurrence, j);
}

// Sees that the level has the last of its rows that lies above the path's.
static Status refill_level(Tracing *tracing, size_t number, Error *error) {
    Level *level = &tracing->levels[number];
    const uint64_t last = (tracing->row - 1) / level->spacing * level->spacing;
    if (last >= level->first)
        return TRAJDB_OK;
    const uint64_t reach = level->spacing * tracing->checkpointing.rows_per_level;
    level->first = last / reach * reach;
    restore_row(tracing, number + 1, level->first);
    for (uint64_t row = level->first;; row++) {
        if (row % level->spacing == 0)
            memcpy(checkpoint(tracing, level, row), tracing->cells,
                   ((size_t)tracing->column + 1) * sizeof(double));
        if (row == last)
            return TRAJDB_OK;
        TRY(advance(tracing, (uint32_t)row, NULL, error));
    }
}

// Links the cell in hand, and leaves it by `step`.
static Status step_back(Tracing *tracing, Step step, Error *error) {
    const bool warps = !counts_matches(tracing->model.recurrence);
    const uint32_t row = warps || step != FROM_LEFT ? tracing->row - 1 : NO_POINT;
    const uint32_t column = warps || step != FROM_ABOVE ? tracing->column - 1 : NO_POINT;
    const bool a_is_rows = tracing->rows == tracing->explanation->a;
    Link link = {.kind = LINK_PAIR, .a = a_is_rows ? row : column, .b = a_is_rows ? column : row};
    if (link.a == NO_POINT || link.b == NO_POINT) {
        link.kind = link.b == NO_POINT ? LINK_A_ONLY : LINK_B_ONLY;
    } else if (!warps) {
        const double cost = point_cost(&tracing->model, tracing->model.recurrence,
                                       real_point(tracing->rows, row), tracing->column_points[column]);
        link.kind = cost == 0 ? LINK_MATCH : LINK_MISMATCH;
    }
    tracing->row -= step != FROM_LEFT;
    tracing->column -= step != FROM_ABOVE;
    return ARRAY_PUSH(tracing->explanation->links, link, error);
}

static Status trace_band(Tracing *tracing, Error *error) {
    for (size_t level = tracing->level_count; level-- > 0;)
        TRY(refill_level(tracing, level, error));
    const uint32_t top =
        (tracing->row - 1) / tracing->checkpointing.band_rows * tracing->checkpointing.band_rows;
    restore_row(tracing, 0, top);
    for (uint32_t row = top; row < tracing->row; row++)
        TRY(advance(tracing, row, tracing->steps + (row - top) * tracing->width, error));
    if (tracing->row == tracing->rows->point_count)
        tracing->explanation->score =
            distance_score(tracing->explanation->params.measure, tracing->cells[tracing->column],
                           tracing->row, tracing->column);
    while (tracing->row > top && tracing->column > 0)
        TRY(step_back(
            tracing, tracing->steps[(tracing->row - 1 - top) * tracing->width + tracing->column - 1], error));
    return TRAJDB_OK;
}

static Status make_room(Tracing *tracing, Error *error) {
    const Checkpointing checkpointing = tracing->checkpointing;
    TRY(ALLOCATE(tracing->column_points, tracing->column, error));
    for (uint32_t j = 0; j < tracing->column; j++)
        tracing->column_points[j] = real_point(tracing->columns, j);
    TRY(ALLOCATE(tracing->cells, tracing->width, error));
    TRY(ALLOCATE(tracing->steps, MIN(checkpointing.band_rows, tracing->row) * tracing->width, error));
    for (uint64_t spacing = checkpointing.band_rows; spacing < tracing->row;
         spacing *= checkpointing.rows_per_level) {
        Level *level = &tracing->levels[tracing->level_count++];
        *level = (Level){spacing, UINT64_MAX, NULL};
        TRY(ALLOCATE(level->rows,
                     MIN(divide_up(tracing->row, spacing), checkpointing.rows_per_level) * tracing->width,
                     error));
    }
    return TRAJDB_OK;
}

static Status trace(Tracing *tracing, Error *error) {
    TRY(make_room(tracing, error));
    while (tracing->row > 0 && tracing->column > 0)
        TRY(trace_band(tracing, error));
    while (tracing->row > 0 || tracing->column > 0)
        TRY(step_back(tracing, tracing->row > 0 ? FROM_ABOVE : FROM_LEFT, error));
    Link *links = tracing->explanation->links.items;
    for (size_t i = 0, j = tracing->explanation->links.count; i + 1 < j--; i++) {
        const Link moved = links[i];
        links[i] = links[j];
        links[j] = moved;
    }
    return TRAJDB_OK;
}

Status explain_by_alignment(Explanation *explanation, Checkpointing checkpointing, Error *error) {
    const bool a_is_rows = explanation->a->point_count >= explanation->b->point_count;
    Tracing tracing = {.explanation = explanation,
                       .model = distance_model(explanation->params, explanation->a, explanation->b),
                       .checkpointing = checkpointing,
                       .rows = a_is_rows ? explanation->a : explanation->b,
                       .columns = a_is_rows ? explanation->b : explanation->a};
    tracing.row = tracing.rows->point_count;
    tracing.column = tracing.columns->point_count;
    tracing.width = (size_t)tracing.column + 1;
    const Status status = trace(&tracing, error);
    free(tracing.column_points);
    free(tracing.cells);
    free(tracing.steps);
    for (size_t level = 0; level < tracing.level_count; level++)
        free(tracing.levels[level].rows);
    return status;
}
