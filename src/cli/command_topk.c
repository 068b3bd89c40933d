#include <math.h>

#include "cli/console.h"
#include "cli/report.h"

typedef struct Drawing {
    Report *report;
    const char *measure;
    bool shows_direction;
} Drawing;

// The query has the rank 0.
static int draw_match(const Drawing *drawing, const trajdb_matches *matches, size_t rank) {
    Field fields[9] = {{"role", FIELD_TEXT}, {"query", FIELD_TEXT},    {"rank", FIELD_LITERAL},
                       {"id", FIELD_TEXT},   {"score", FIELD_LITERAL}, {"measure", FIELD_TEXT}};
    const trajdb_trajectory *shape = &matches->trajectories[rank];
    const NumberCell rank_cell = count_cell(rank);
    const NumberCell score = score_cell(rank == 0 ? NAN : matches->scores[rank - 1]);
    const char *cells[COUNT_OF(fields)] = {rank == 0 ? "query" : "match",
                                           matches->query,
                                           rank_cell.text,
                                           shape->id,
                                           score.text,
                                           drawing->measure};
    size_t count = 6;
    if (drawing->shows_direction) {
        fields[count] = (Field){"direction", FIELD_OPTIONAL};
        cells[count++] = rank == 0 ? "" : matches->directions[rank - 1];
    }
    const bool has_stretch = matches->from_indexes && rank > 0;
    const NumberCell ends[] = {index_cell(has_stretch ? matches->from_indexes[rank - 1] : -1),
                               index_cell(has_stretch ? matches->to_indexes[rank - 1] : -1)};
    for (size_t end = 0; matches->from_indexes && end < 2; end++) {
        fields[count] = (Field){end == 0 ? "from_index" : "to_index", FIELD_LITERAL};
        cells[count++] = ends[end].text;
    }
    const size_t shown = drawing->report->rows.attribute_count;
    return draw_with_attributes(drawing->report, (Record){fields, cells, count},
                                shown > 0 ? matches->attributes + rank * shown : NULL, shape);
}

static int draw_matches(void *context, const trajdb_matches *matches) {
    int stop = 0;
    for (size_t rank = 0; rank <= matches->count && !stop; rank++)
        stop = draw_match(context, matches, rank);
    return stop;
}

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    const trajdb_queries queries = queries_of(request);
    trajdb_query_stats stats = {.size = sizeof stats};
    trajdb_query_options *options = request->settings->query;
    options->with_points = output_is_map(&report->output);
    Drawing drawing = {report, trajdb_measure_named(options->measure)->name, shows_direction(request)};
    const trajdb_status status =
        options->with_points
            ? trajdb_topk(db, &queries, options, draw_matches, &drawing, &stats, error)
            : trajdb_topk(db, &queries, options, trajdb_rows_of_matches, &report->rows, &stats, error);
    return finish_report(report, request, status, &stats);
}

static int run(const Request *request) {
    if ((request->ids.count > 0) + (request->query_paths.count > 0) + request->wants_all != 1)
        return COMPLAIN(EXIT_USAGE,
                        "topk needs --query ID or --queries FILE; or else --all; or else --query-file FILE");
    return run_report(request, TRAJDB_RESULT_MATCHES, NULL, work);
}

const Command TOPK = {
    "topk",
    TRAJDB_CALL_TOPK,
    "",
    "Find the trajectories most similar to each query",
    "  trajdb topk --query trip-17\n"
    "  trajdb topk --query trip-17 -k 3 --alpha 1 --max-dist 500m\n"
    "  trajdb topk --query trip-17 --measure frechet --since 2024-01-01\n"
    "  trajdb topk --query trip-17 --different user --where 'type = 80' --show name\n"
    "  trajdb topk --all --threshold 1.5 -o matches.json\n"
    "  trajdb topk --query trip-17 -o map.html\n"
    "  trajdb topk --query-file shortcut.gpx --measure frechet --part\n"
    "  trajdb topk --query-file today.csv\n",
    run,
};
