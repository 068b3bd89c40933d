// Standard error: messages, the progress line, and Ctrl-C.
#pragma once

#include <stdio.h>

#include "trajdb.h"

// From now on Ctrl-C, SIGTERM and a hang-up stop the work at its next report of progress.
void console_start(void);

const trajdb_observer *console_observer(void);

bool console_interrupted(void);

// Takes the progress line off the terminal.
void console_clear(void);

// One line, with control characters escaped.
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

// "1 point", "2 points". `counted(...).text` lives to the end of the statement.
typedef struct Counted {
    char text[48];
} Counted;

Counted counted(uint64_t count, const char *one, const char *many);

#define TRAJECTORIES(count) counted(count, "trajectory", "trajectories").text
#define POINTS(count) counted(count, "point", "points").text

// Says it as an error, and evaluates to `exit_status`.
#define COMPLAIN(exit_status, ...) (say("trajdb: " __VA_ARGS__), (exit_status))

// From now on, an error about a shown attribute names these flags in place of --show.
void console_blame_for_show(const char *flags);

// The exit status for a library call, after printing its error if it failed.
int exit_status_for(trajdb_status status, const trajdb_error *error);

// Controls, line breaks, and the marks that turn the direction of what follows.
bool acts_on_terminals(int32_t c);

// Writes `text` so that it cannot act on a terminal or break a line, and returns the columns that it takes.
// With no `file` it only measures.
size_t write_escaped(FILE *file, const char *text);
size_t write_escaped_bytes(FILE *file, const char *text, size_t length);
