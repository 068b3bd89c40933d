// Spells the options that messages mention, in the way of the caller's front end.
//
// Inside the library a message says ⟦max_dist⟧ or ⟦id=none⟧. The command line shows --max-dist or --id none,
// and Python shows `max_dist` or `id="none"`. Double brackets round anything else are left as they are.
#pragma once

#include "base/monitor.h"

// Makes the monitor of a caller's observer, which may be NULL. Its notes come out spelled.
Status monitor_open(Monitor *monitor, const trajdb_observer *observer, Error *error);

// Spells the message if the status is a failure, and returns the status. Every public function that takes
// options returns through this.
Status spell_error(const Monitor *monitor, Status status, Error *error);
