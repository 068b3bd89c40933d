#include <math.h>

#include "cli/console.h"
#include "cli/report.h"

typedef struct Drawing {
    Report *report;
    trajdb_rows rows; // the report's, but they are drawn
    const trajdb_hit *hit;
} Drawing;

// The place that a stop asks for. Stops are numbered from 1.
static int draw_stop(Output *output, const trajdb_stop *stop, size_t number) {
    static const Field PROPERTIES[] = {{"role", FIELD_TEXT},
                                       {"stop", FIELD_LITERAL},
                                       {"text", FIELD_TEXT},
                                       {"lat", FIELD_LITERAL},
                                       {"lon", FIELD_LITERAL}};
    const NumberCell numbers[] = {count_cell(number), number_cell(stop->lat), number_cell(stop->lon)};
    const char *cells[] = {"stop", numbers[0].text, stop->text, numbers[1].text, numbers[2].text};
    const trajdb_trajectory place = {.point_count = 1, .lat = &stop->lat, .lon = &stop->lon};
    return output_feature(output, (Record){PROPERTIES, cells, COUNT_OF(cells)}, &place);
}

static int draw_matched_point(Output *output, const trajdb_hit *hit, size_t stop) {
    static const Field PROPERTIES[] = {{"role", FIELD_TEXT},
                                       {"rank", FIELD_LITERAL},
                                       {"id", FIELD_TEXT},
                                       {"stop", FIELD_LITERAL},
                                       {"index", FIELD_LITERAL}};
    const int64_t index = hit->indexes[stop];
    const NumberCell numbers[] = {count_cell(hit->rank), count_cell(stop + 1), index_cell(index)};
    const char *cells[] = {"matched", numbers[0].text, hit->id, numbers[1].text, numbers[2].text};
    const trajdb_trajectory point = {
        .point_count = 1, .lat = hit->trajectory->lat + index, .lon = hit->trajectory->lon + index};
    return output_feature(output, (Record){PROPERTIES, cells, COUNT_OF(cells)}, &point);
}

static int draw_track(void *context, const trajdb_cell *cells) {
    const Drawing *drawing = context;
    return draw_row(drawing->report, "hit", cells, drawing->hit->trajectory);
}

static int draw_hit(void *context, const trajdb_hit *hit) {
    Drawing *drawing = context;
    Output *output = &drawing->report->output;
    drawing->hit = hit;
    int failed = 0;
    for (size_t i = 0; hit->rank == 1 && i < hit->stop_count && !failed; i++)
        failed = !isnan(hit->stops[i].lat) && draw_stop(output, &hit->stops[i], i + 1);
    failed = failed || trajdb_rows_of_hits(&drawing->rows, hit);
    for (size_t i = 0; i < hit->stop_count && !failed; i++)
        failed = hit->indexes[i] >= 0 && draw_matched_point(output, hit, i);
    return failed;
}

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    trajdb_query_stats stats = {.size = sizeof stats};
    trajdb_query_options *options = request->settings->query;
    if (request->operands.count > 0) {
        options->stops = (const char *const *)request->operands.items;
        options->stop_count = request->operands.count;
    }
    options->with_points = output_is_map(&report->output);
    Drawing drawing = {.report = report, .rows = report->rows};
    drawing.rows.callback = draw_track;
    drawing.rows.context = &drawing;
    const trajdb_status status =
        options->with_points ? trajdb_search(db, options, draw_hit, &drawing, &stats, error)
                             : trajdb_search(db, options, trajdb_rows_of_hits, &report->rows, &stats, error);
    return finish_report(report, request, status, &stats);
}

static int run(const Request *request) {
    if (request->operands.count > 0 && request->settings->query->stop_count > 0)
        return COMPLAIN(EXIT_USAGE, "give all stops with --stop or none, so that their order is clear");
    return run_report(request, TRAJDB_RESULT_HITS, NULL, work);
}

const Command SEARCH = {
    "search",
    TRAJDB_CALL_SEARCH,
    "STOP...",
    "Find who made these stops, each of which has words, @LAT,LON or both",
    "  trajdb search 'museum @48.2037,16.3617' 'cafe @48.2104,16.3654' --ordered\n"
    "  trajdb search opera 'wine bar' --near 48.203,16.369 --max-dist 500m -o map.html\n",
    run,
};
