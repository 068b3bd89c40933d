// What trajdb_passes, trajdb_meet and trajdb_search share. They run on the CPU, whatever device is asked for.
#pragma once

#include "api/subjects.h"
#include "questions/inquiry.h"

// Zeroed, it is empty. Start it with query_begin, and end it with question_end, after a failure too.
typedef struct Question {
    QueryCall call;
    QuerySide side; // which a search leaves empty
    Inquiry inquiry;
    Subjects subjects;
} Question;

// For passes and meet: checks the options that both take, and that the command with this name needs.
Status question_check_lengths(const trajdb_query_options *options, const char *command, Error *error);

// Fills `inquiry`, once the database has been refreshed and restricted.
Status question_prepare(Question *question, Error *error);

// Then, for passes and meet: loads the stored queries, and brings the index up to date.
Status question_load_queries(Question *question, Error *error);

// A position that is worked out is rounded to about a centimetre.
static inline double printed_degrees(double degrees) {
    return rint(degrees * 1e7) / 1e7 + 0.0;
}

// Fills the statistics. `strategy` names the steps.
void question_report(Question *question, const char *strategy, uint64_t point_pairs,
                     trajdb_query_stats *stats);

// Frees it, and returns the status with its message spelled.
Status question_end(Question *question, Status status, Error *error);
