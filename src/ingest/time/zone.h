// The zones of the system's database, such as Europe/Vienna, whose offsets from UTC depend on the date.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A zone lives as long as the process, and any thread may use it.
typedef struct NamedZone NamedZone;

// Returns NULL if the database has no such zone, or if memory is short.
const NamedZone *zone_named(const char *name, size_t length);

// The time by which the zone's clocks are ahead of UTC at an instant.
int64_t zone_offset_us(const NamedZone *zone, int64_t time_us);

// The instants that a clock's reading means under the offsets before and after the nearest change. They are
// usually equal. In autumn's repeated hour the first is the earlier, and in spring's skipped hour the later.
typedef struct Readings {
    int64_t before_us, after_us;
} Readings;

Readings zone_readings(const NamedZone *zone, int64_t clock_us);

#ifdef __cplusplus
}
#endif
