#include <math.h>
#include <string.h>

#include "cli/console.h"
#include "cli/report.h"

// Only a map has the first, and only sts the last two.
static const Field FIELDS[] = {
    {"role", FIELD_TEXT},          {"kind", FIELD_TEXT},         {"a_index", FIELD_LITERAL},
    {"a_lat", FIELD_LITERAL},      {"a_lon", FIELD_LITERAL},     {"b_index", FIELD_LITERAL},
    {"b_lat", FIELD_LITERAL},      {"b_lon", FIELD_LITERAL},     {"distance_m", FIELD_LITERAL},
    {"similarity", FIELD_LITERAL}, {"shared_words", FIELD_TEXT},
};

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

static NumberCell index_cell(int64_t index) {
    return index < 0 ? (NumberCell){""} : count_cell((uint64_t)index);
}

static void summarise(const trajdb_comparison *found, Summary *summary) {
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
    if (!trajdb_measure_uses(trajdb_measure_named(found->measure), "eps"))
        return;
    uint64_t matches = 0;
    for (size_t i = 0; i < found->link_count; i++)
        matches += strcmp(found->kind[i], "match") == 0;
    add_number(summary, "matches", count_cell(matches));
}

static size_t link_field_count(const trajdb_comparison *found) {
    return COUNT_OF(FIELDS) -
           (trajdb_measure_named(found->measure)->scale == TRAJDB_SCALE_SIMILARITY ? 0 : 2);
}

static int write_link(Output *output, const trajdb_comparison *found, size_t i) {
    const NumberCell numbers[] = {index_cell(found->a_index[i]),    number_cell(found->a_lat[i]),
                                  number_cell(found->a_lon[i]),     index_cell(found->b_index[i]),
                                  number_cell(found->b_lat[i]),     number_cell(found->b_lon[i]),
                                  score_cell(found->distance_m[i]), score_cell(found->similarity[i])};
    const char *cells[COUNT_OF(FIELDS)] = {"link", found->kind[i]};
    for (size_t number = 0; number < COUNT_OF(numbers); number++)
        cells[2 + number] = numbers[number].text;
    cells[COUNT_OF(FIELDS) - 1] = found->shared_words[i];
    if (!output_is_map(output))
        return output_row(output, cells + 1);
    const trajdb_trajectory line = {.point_count = 2,
                                    .lat = (double[]){found->a_lat[i], found->b_lat[i]},
                                    .lon = (double[]){found->a_lon[i], found->b_lon[i]}};
    return isnan(found->distance_m[i])
               ? 0
               : output_feature(output, (Record){FIELDS, cells, link_field_count(found)}, &line);
}

static int draw_side(Output *output, const trajdb_comparison *found, size_t side) {
    Summary summary = {0};
    add_text(&summary, "role", side == 0 ? "a" : "b");
    add_text(&summary, "id", found->trajectories[side].id);
    summarise(found, &summary);
    return output_feature(output, (Record){summary.fields, summary.cells, summary.count},
                          &found->trajectories[side]);
}

static int write_comparison(void *context, const trajdb_comparison *found) {
    Output *output = context;
    Summary summary = {0};
    summarise(found, &summary);
    output->heading = (Record){summary.fields, summary.cells, summary.count};
    output->rows_name = "links";
    output->field_count = link_field_count(found) - 1;
    int stop = output_is_map(output) && (draw_side(output, found, 0) || draw_side(output, found, 1));
    for (size_t i = 0; i < found->link_count && !stop; i++)
        stop = write_link(output, found, i);
    output->heading.fields = NULL;
    output->heading.cells = NULL;
    return stop;
}

static trajdb_status report(trajdb *db, const Request *request, Output *output, trajdb_error *error) {
    trajdb_query_options options = request->query;
    options.with_points = output_is_map(output);
    return trajdb_compare(db, request->operands.items[0], request->operands.items[1], &options,
                          write_comparison, output, error);
}

static int run(const Request *request) {
    if (request->operands.count != 2)
        return COMPLAIN(EXIT_USAGE, "compare needs the ids of two trajectories");
    return run_report_as(request, &FORMAT_TABLE, FIELDS + 1, COUNT_OF(FIELDS) - 1, report);
}

const Command COMPARE = {
    "compare",
    FOR_COMPARE,
    "A B",
    "Score two trajectories, and show which of their points were matched",
    "  trajdb compare trip-17 trip-42\n"
    "  trajdb compare trip-17 trip-42 --measure dtw --format json\n"
    "  trajdb compare trip-17 trip-42 -o why.html\n",
    run,
};
