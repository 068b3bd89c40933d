#include <math.h>
#include <string.h>

#include "cli/console.h"
#include "cli/report.h"

typedef struct Summary {
    size_t count;
    Field fields[MAX_FIELDS];
    const char *cells[MAX_FIELDS];
    NumberCell numbers[MAX_FIELDS];
} Summary;

static void add_text(Summary *summary, const char *name, const char *text) {
    summary->fields[summary->count] = (Field){name, FIELD_TEXT};
    summary->cells[summary->count++] = text;
}

// Unless the measure has no such number.
static void add_number(Summary *summary, const char *name, NumberCell number) {
    if (number.text[0] == '\0')
        return;
    summary->fields[summary->count] = (Field){name, FIELD_LITERAL};
    summary->numbers[summary->count] = number;
    summary->cells[summary->count] = summary->numbers[summary->count].text;
    summary->count++;
}

typedef struct Writing {
    const Request *request;
    Report *report;
    const trajdb_comparison *found;
    size_t next_link; // to draw
} Writing;

static void summarise(const Writing *writing, Summary *summary) {
    const trajdb_comparison *found = writing->found;
    add_text(summary, "a", found->a);
    add_text(summary, "b", found->b);
    add_number(summary, "a_points", count_cell(found->a_points));
    add_number(summary, "b_points", count_cell(found->b_points));
    add_text(summary, "measure", found->measure);
    add_number(summary, "alpha", number_cell(found->alpha));
    add_number(summary, "max_dist_m", number_cell(found->max_dist_m));
    add_number(summary, "eps_m", number_cell(found->eps_m));
    add_number(summary, "score", score_cell(found->score));
    add_number(summary, "spatial", score_cell(found->spatial));
    add_number(summary, "textual", score_cell(found->textual));
    if (found->deciding_link >= 0) {
        add_number(summary, "deciding_a_index", index_cell(found->a_index[found->deciding_link]));
        add_number(summary, "deciding_b_index", index_cell(found->b_index[found->deciding_link]));
    }
    if (trajdb_measure_uses(trajdb_measure_named(found->measure), "eps")) {
        uint64_t matches = 0;
        for (size_t i = 0; i < found->link_count; i++)
            matches += strcmp(found->kind[i], "match") == 0;
        add_number(summary, "matches", count_cell(matches));
    }
    if (shows_direction(writing->request))
        add_text(summary, "direction", found->direction);
}

// A link's properties are its role and its row. A link with only one end is not drawn.
static int draw_link(void *context, const trajdb_cell *cells) {
    Writing *writing = context;
    const trajdb_comparison *found = writing->found;
    const size_t link = writing->next_link++;
    if (isnan(found->distance_m[link]))
        return 0;
    const trajdb_trajectory line = {.point_count = 2,
                                    .lat = (double[]){found->a_lat[link], found->b_lat[link]},
                                    .lon = (double[]){found->a_lon[link], found->b_lon[link]}};
    return draw_row(writing->report, "link", cells, &line);
}

static int draw_side(const Writing *writing, size_t side) {
    const trajdb_trajectory *shape = &writing->found->trajectories[side];
    Summary summary = {0};
    add_text(&summary, "role", side == 0 ? "a" : "b");
    add_text(&summary, "id", shape->id);
    summarise(writing, &summary);
    return output_feature(&writing->report->output, (Record){summary.fields, summary.cells, summary.count},
                          shape);
}

static int draw_comparison(void *context, const trajdb_comparison *found) {
    Writing *writing = context;
    writing->found = found;
    writing->report->output.measure =
        measure_json(found->measure, found->alpha, found->max_dist_m, found->eps_m);
    trajdb_rows links = writing->report->rows;
    links.callback = draw_link;
    links.context = writing;
    return draw_side(writing, 0) || draw_side(writing, 1) || trajdb_rows_of_links(&links, found);
}

static int write_comparison(void *context, const trajdb_comparison *found) {
    Writing *writing = context;
    writing->found = found;
    Output *output = &writing->report->output;
    Summary summary = {0};
    summarise(writing, &summary);
    output->heading = (Record){summary.fields, summary.cells, summary.count};
    output->rows_name = "links";
    const int stop = trajdb_rows_of_links(&writing->report->rows, found);
    output->heading.fields = NULL;
    output->heading.cells = NULL;
    return stop;
}

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    trajdb_query_options *options = request->settings->query;
    options->with_points = output_is_map(&report->output);
    Writing writing = {.request = request, .report = report};
    const trajdb_queries files = query_files_of(request);
    const WordList *ids = &request->operands;
    return trajdb_compare_outside(db, files.path_count > 0 ? &files : NULL,
                                  ids->count == 2 ? ids->items[0] : NULL, ids->items[ids->count - 1], options,
                                  options->with_points ? draw_comparison : write_comparison, &writing, error);
}

static int run(const Request *request) {
    if (request->operands.count != 2 && (request->operands.count != 1 || request->query_paths.count == 0))
        return COMPLAIN(EXIT_USAGE,
                        "compare needs the ids of two trajectories, or --query-file FILE and one id");
    return run_report(request, TRAJDB_RESULT_LINKS, &FORMAT_TABLE, work);
}

const Command COMPARE = {
    "compare",
    TRAJDB_CALL_COMPARE,
    "A B",
    "Score two trajectories, and show which of their points were matched",
    "  trajdb compare trip-17 trip-42\n"
    "  trajdb compare trip-17 trip-42 --measure dtw --format json\n"
    "  trajdb compare --query-file today.gpx trip-42\n"
    "  trajdb compare trip-17 trip-42 -o why.html\n",
    run,
};
