#include "questions/meet/usual_step.h"

enum { PICKED_TRACKS = 64, STEPS_PER_TRACK = 256 };

Status usual_step_pick(const TrackSet *set, U32s *picked, Error *error) {
    picked->count = 0;
    for (uint32_t track = 0; track < set->tracks.count; track++) {
        const TimeSpan span = track_summary(set, track)->span;
        if (span.last_us > span.first_us)
            TRY(ARRAY_PUSH(*picked, track, error));
    }
    const size_t count = MIN(picked->count, PICKED_TRACKS);
    for (size_t i = 0; i < count; i++)
        picked->items[i] = picked->items[i * picked->count / count];
    picked->count = count;
    return TRAJDB_OK;
}

// Takes evenly from the track's steps that take any time.
static Status add_steps(const TrackSet *set, const Track *track, U64s *steps_us, Error *error) {
    const int64_t *times_us = set->point_time.items + track->first_point;
    const size_t stride = divide_up(track->point_count, STEPS_PER_TRACK);
    for (size_t i = 1, seen = 0; i < track->point_count; i++)
        if (times_us[i - 1] != TRAJDB_NO_TIME && times_us[i] > times_us[i - 1] && seen++ % stride == 0)
            TRY(ARRAY_PUSH(*steps_us, (uint64_t)(times_us[i] - times_us[i - 1]), error));
    return TRAJDB_OK;
}

Status usual_step_us(const TrackSet *set, const U32s *picked, int64_t *step_us, Error *error) {
    U64s steps_us = {0};
    Status status = TRAJDB_OK;
    for (size_t i = 0; i < picked->count && status == TRAJDB_OK; i++)
        status = add_steps(set, &set->tracks.items[picked->items[i]], &steps_us, error);
    u64s_sort(&steps_us);
    *step_us = steps_us.count > 0 ? (int64_t)steps_us.items[steps_us.count / 2] : 0;
    ARRAY_FREE(steps_us);
    return status;
}
