// HDBSCAN (Campello, Moulavi and Sander, 2013) on a graph of nearest neighbours.
#pragma once

#include "base/monitor.h"
#include "groups/graph.h"

// Gives each track of the graph a mark, which the tracks of one cluster share, or NO_NUMBER for noise. Every
// mark is below the number of tracks. It changes the edges.
Status hdbscan(Graph *graph, const Monitor *monitor, U32s *marks, Error *error);
