#include "cli/program.h"

int main(int argc, const char **argv) {
    return program_run(argc, argv, NULL);
}
