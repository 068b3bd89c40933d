// Segments to and from track sets, inside the caller's transaction.
#pragma once

#include "store/pages.h"

// As store_read. Every count and number is checked, so the set is safe to use whatever the file held.
Status segments_read(Pages *pages, unsigned parts, const StringList *only_ids, TrackSet *set, Error *error);

// Adds the chosen tracks, at least one and ascending, as a new segment of the manifest, and to stat_info.
Status segment_write(Pages *pages, const TrackSet *set, const U32s *chosen, Pool *pool, Error *error);

// Adds the chosen tracks' rows to the table stat_info.
Status stat_info_write(Store *store, const TrackSet *set, const U32s *chosen, Error *error);
