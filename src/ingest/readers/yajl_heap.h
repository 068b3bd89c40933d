// Memory for yajl, which checks none of its allocations. One that fails leaves yajl by a long jump.
#pragma once

#include <yajl/yajl_common.h>

#include "base/error.h"

// Calls `work`, which may use yajl with these functions and need not free its parser. The jump also
// leaves `work`, so whatever that must free belongs in `context`.
Status with_yajl_heap(Status (*work)(void *context, yajl_alloc_funcs *heap), void *context, Error *error);
