#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "cli/report.h"

typedef struct Drawing {
    Report *report;
    trajdb_rows rows; // the report's, but they are drawn
    const trajdb_meeting *meeting;
    char *a, *b; // the ids of the pair that was drawn last
} Drawing;

static int draw_place(void *context, const trajdb_cell *cells) {
    const Drawing *drawing = context;
    const trajdb_trajectory place = {
        .point_count = 1, .lat = &drawing->meeting->lat, .lon = &drawing->meeting->lon};
    return draw_row(drawing->report, "meeting", cells, &place);
}

static int draw_pair(Drawing *drawing, const trajdb_meeting *meeting) {
    free(drawing->a);
    free(drawing->b);
    drawing->a = strdup(meeting->a);
    drawing->b = strdup(meeting->b);
    if (!drawing->a || !drawing->b)
        drawing->report->output.failure = ENOMEM;
    return draw_trajectory(drawing->report, "party_a", &meeting->trajectories[0]) ||
           draw_trajectory(drawing->report, "party_b", &meeting->trajectories[1]);
}

static int draw_meeting(void *context, const trajdb_meeting *meeting) {
    Drawing *drawing = context;
    drawing->meeting = meeting;
    const bool is_new =
        !drawing->a || strcmp(drawing->a, meeting->a) != 0 || strcmp(drawing->b, meeting->b) != 0;
    return (is_new && draw_pair(drawing, meeting)) || trajdb_rows_of_meetings(&drawing->rows, meeting);
}

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    const trajdb_queries queries = queries_of(request);
    trajdb_query_stats stats = {.size = sizeof stats};
    trajdb_query_options *options = request->settings->query;
    options->with_points = output_is_map(&report->output);
    Drawing drawing = {.report = report, .rows = report->rows};
    drawing.rows.callback = draw_place;
    drawing.rows.context = &drawing;
    trajdb *with = NULL;
    trajdb_status status =
        request->with_path ? trajdb_open(request->with_path, 0, console_observer(), &with, error) : TRAJDB_OK;
    if (status == TRAJDB_OK)
        status = options->with_points
                     ? trajdb_meet(db, with, &queries, options, draw_meeting, &drawing, &stats, error)
                     : trajdb_meet(db, with, &queries, options, trajdb_rows_of_meetings, &report->rows,
                                   &stats, error);
    trajdb_close(with);
    free(drawing.a);
    free(drawing.b);
    return finish_report(report, request, status, &stats);
}

static int run(const Request *request) {
    if ((request->ids.count > 0) + (request->query_paths.count > 0) + (request->with_path != NULL) > 1)
        return COMPLAIN(EXIT_USAGE, "meet takes only one of --query, --query-file and --with");
    return run_report(request, TRAJDB_RESULT_MEETINGS, NULL, work);
}

const Command MEET = {
    "meet",
    TRAJDB_CALL_MEET,
    "",
    "Find who was near whom at the same time",
    "  trajdb meet --within 300m --for 10min --min-speed 2kn --max-gap 10min\n"
    "  trajdb meet --query 367000140 --within 1nmi -o map.html\n"
    "  trajdb meet --within 50m --lag 2h --different user\n",
    run,
};
