// Who was near whom at the same time?
#pragma once

#include "questions/inquiry.h"
#include "questions/meet/rules.h"

typedef struct MeetRequest {
    MeetRules rules;
    // Is called for each query, with its meetings in the order of their tracks and starts. `number` counts
    // the queries.
    Status (*sink)(void *context, size_t number, const Meeting *meetings, size_t count, Error *error);
    void *context;
} MeetRequest;

// Tracks that lack a time are left out, with a note.
Status meet_run(Inquiry *inquiry, const MeetRequest *request, Error *error);
