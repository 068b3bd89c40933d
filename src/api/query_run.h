// Starts the device that suits a query, and supplies it with tracks while the query runs.
#pragma once

#include "api/query_call.h"

// Sets `device` and calls `run`, once the engine has been restricted to the partners. `stored_queries` are
// loaded first, and may be NULL. If the GPU fails on the way and was not asked for, `run` starts again on the
// CPU, which gives the same results in the same order.
Status query_run(QueryCall *call, const U32s *stored_queries, Status (*run)(void *context, Error *error),
                 void *context, Error *error);
