#include <stdlib.h>

#include "cli/console.h"
#include "cli/output.h"

// A table says the last three once, above its rows.
enum { DEVICE_FIELDS = 3 };

static const Field FIELDS[] = {
    {"name", FIELD_TEXT},       {"verdict", FIELD_TEXT},      {"size", FIELD_LITERAL},
    {"error", FIELD_LITERAL},   {"tolerance", FIELD_LITERAL}, {"time_ms", FIELD_LITERAL},
    {"speedup", FIELD_LITERAL}, {"device", FIELD_TEXT},       {"device_name", FIELD_TEXT},
    {"note", FIELD_OPTIONAL},
};

typedef struct Results {
    Output output;
    unsigned failures;
} Results;

static int write_result(void *context, const trajdb_selftest_result *result) {
    Results *results = context;
    Output *output = &results->output;
    char note[sizeof(trajdb_error) + 32] = "";
    if (result->why_no_gpu)
        (void)snprintf(note, sizeof note, "the GPU was not tested: %s", result->why_no_gpu);
    if (output->format == &FORMAT_TABLE && output->row_count == 0) {
        console_clear();
        fprintf(output->file, "device: %s\n%s%s\n", result->device_name, note, note[0] ? "\n" : "");
    }
    results->failures += !result->passed;
    return output_row(
        output,
        (const char *[]){result->name, result->passed ? "pass" : "FAIL",
                         count_cell(result->problem_size).text, rounded_cell(result->error, 4).text,
                         rounded_cell(result->tolerance, 4).text, rounded_cell(result->time_ms, 3).text,
                         rounded_cell(result->speedup, 3).text, result->device, result->device_name, note});
}

static int run(const Request *request) {
    Results results = {0};
    int status = output_open(&results.output, request, &FORMAT_TABLE);
    results.output.fields = FIELDS;
    results.output.field_count =
        COUNT_OF(FIELDS) - (results.output.format == &FORMAT_TABLE ? DEVICE_FIELDS : 0);
    if (status == 0) {
        trajdb_error error;
        const trajdb_status outcome =
            trajdb_selftest((const char *const *)request->operands.items, request->operands.count,
                            request->settings->selftest, console_observer(), write_result, &results, &error);
        status = exit_status_for(outcome, &error);
    }
    status = output_close(&results.output, status);
    if (status == 0 && results.failures > 0)
        return COMPLAIN(EXIT_FAILURE, "%u of the self-tests failed; do not trust this device's results",
                        results.failures);
    return status;
}

const Command SELFTEST = {
    "selftest",
    TRAJDB_CALL_SELFTEST,
    "[matmul|sort|pi|similarity...]",
    "Check that the GPU, or else the CPU, computes correctly",
    "  trajdb selftest\n"
    "  trajdb selftest matmul --size 2048 --seed 7 --format json\n",
    run,
};
