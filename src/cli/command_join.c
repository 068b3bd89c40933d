#include "cli/console.h"
#include "cli/report.h"

static const Field FIELDS[] = {{"a", FIELD_TEXT}, {"b", FIELD_TEXT}, {"score", FIELD_LITERAL}};

static int write_pairs(void *output, const trajdb_matches *matches) {
    int stop = 0;
    for (size_t i = 0; i < matches->count && !stop; i++)
        stop = output_row(
            output, (const char *[]){matches->query, matches->ids[i], score_cell(matches->scores[i]).text});
    return stop;
}

static trajdb_status report(trajdb *db, const Request *request, Output *output, trajdb_error *error) {
    trajdb *with = NULL;
    trajdb_query_stats stats = {.size = sizeof stats};
    trajdb_status status =
        request->with_path ? trajdb_open(request->with_path, 0, console_observer(), &with, error) : TRAJDB_OK;
    if (status == TRAJDB_OK)
        status = trajdb_join(db, with, &request->query, write_pairs, output, &stats, error);
    trajdb_close(with);
    return finish_query(request, status, &stats);
}

static int run(const Request *request) {
    if (request->query.k == 0 && request->query.threshold == TRAJDB_AUTO)
        return COMPLAIN(EXIT_USAGE, "join needs --threshold SCORE or -k N");
    return run_report(request, FIELDS, COUNT_OF(FIELDS), report);
}

const Command JOIN = {
    "join",
    FOR_JOIN,
    "",
    "Find every pair that is at least as good as a threshold, or the k best pairs",
    "  trajdb join --threshold 1.5\n"
    "  trajdb join --measure hausdorff --threshold 250m\n"
    "  trajdb join -k 20 --with last-year.db\n",
    run,
};
