// A database in a folder of its own, and all that it says as text, for tests that disturb it.
#pragma once

#include <stdio.h>

#include "support.h"

// These are in the current folder, which scene_enter makes new and empty.
#define DB_PATH "test.db"
#define CSV_PATH "test.csv"

// For cmocka, round a test. Leaving fails if anything else is still in the folder, such as a journal.
int scene_enter(void **state);
int scene_leave(void **state);

#define IN_SCENE(test) cmocka_unit_test_setup_teardown(test, scene_enter, scene_leave)

void write_file(const char *path, Text content);

// The caller frees it. A missing file is empty.
Bytes read_file(const char *path);

static inline Text text_in(Bytes bytes) {
    return bytes.items ? (Text){bytes.items, bytes.count} : text_of("");
}

// Trajectories t<first> and on, of 8 to 23 visits to venues with keywords.
typedef struct Visits {
    unsigned first, count, venues;
    uint64_t seed;
} Visits;

// To CSV_PATH.
void write_visits(Visits visits);

// To CSV_PATH: one fix for each of t0, t10, t20 and so on, later than all visits and than earlier turns.
void write_fixes(unsigned count, unsigned turn);

// These each open DB_PATH and close it.
Status ingest_csv(trajdb_if_stored if_stored);
Status delete_tracks(unsigned first, unsigned count);
Status check_database(void);

void ingest_visits(Visits visits);

// These append what they are given to `text`.
Status print_export(const trajdb_selection *selection, Bytes *text);
Status print_answers(Bytes *text);  // of info, and of topk for t0
void print_attributes(Bytes *text); // as plain SQLite reads them; nothing if there is no such table

// For a callback. It allocates nothing if `text` has room.
void print_to(Bytes *text, const char *format, ...) PRINTF_LIKE(2);
int print_trajectory(void *text, const trajdb_trajectory *trajectory);
int print_matches(void *text, const trajdb_matches *matches);
int print_member(void *text, const trajdb_member *member);
int print_matrix_row(void *text, const trajdb_matrix_row *row);
