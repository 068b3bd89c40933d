// What trajdb_cluster, trajdb_outliers, trajdb_classify and trajdb_evaluate share.
#pragma once

#include "api/neighbours.h"
#include "api/subjects.h"

// Zeroed, it is ready for query_begin.
typedef struct Grouping {
    QueryCall call;
    QuerySide side;
    Subjects subjects;
    double callback_start_ms;
} Grouping;

// What a callback is given of one track of the side's set.
typedef struct Subject {
    const char *id;
    const trajdb_datum *attributes;
    const trajdb_trajectory *trajectory;
} Subject;

// Call the callback straight afterwards, and pass what it returns to grouping_called_back.
Status grouping_describe(Grouping *grouping, uint32_t track, Subject *subject, Error *error);
Status grouping_called_back(Grouping *grouping, int returned, Error *error);

// Makes every stored track that passes the filter a query, with the other such tracks as its partners.
static inline Status grouping_take_all(Grouping *grouping, Error *error) {
    return query_side_of_queries(&grouping->side, &grouping->call, &(trajdb_queries){0}, error);
}

// Fills the statistics if `status` is TRAJDB_OK, frees the grouping, and returns what the public function
// should.
trajdb_status grouping_end(Grouping *grouping, Status status, trajdb_query_stats *stats, Error *error);
