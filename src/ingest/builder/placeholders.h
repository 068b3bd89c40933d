// Times that a device or a program writes when it has none, such as 1970-01-01 or the year 0.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Replaces them by TRAJDB_NO_TIME among one trajectory's times, and returns how many there were. A time
// counts only if it is over ten years outside the span of the trajectory's other times, so a track that was
// really recorded on such a day keeps its times.
uint32_t placeholders_remove(int64_t *times_us, size_t count);

// Tells whether the first time would be a placeholder in a trajectory with just these two times.
bool is_a_placeholder_beside(int64_t time_us, int64_t other_us);
