#include "cli/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/console.h"

static int run(const Request *request) {
    if (request->wants_version) {
        printf("trajdb %s\n", trajdb_version());
    } else if (request->wants_help) {
        print_help(request->command);
    } else if (request->command) {
        console_start();
        return request->command->run(request);
    } else {
        return COMPLAIN(EXIT_USAGE, "name a command, such as ingest or topk; see 'trajdb --help'");
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS
                               : COMPLAIN(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
}

int program_run(int argc, const char **argv, const trajdb_input_hooks *hooks) {
    Request request;
    int status = request_parse(&request, argc, argv);
    if (request.settings)
        request.settings->ingest->hooks = hooks;
    if (status == 0)
        status = run(&request);
    request_free(&request);
    return status;
}
