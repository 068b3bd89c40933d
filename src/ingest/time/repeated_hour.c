#include "ingest/time/repeated_hour.h"

#include "base/calendar.h"

typedef struct Doubt {
    uint32_t track;
    RepeatedTime time;
    int64_t previous_us; // of the track's point before, or TRAJDB_NO_TIME
} Doubt;

static int by_track(const void *left, const void *right) {
    const Doubt *a = left;
    const Doubt *b = right;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    return (a->time.point > b->time.point) - (a->time.point < b->time.point);
}

static int64_t clock_of(const Doubt *doubt) {
    return doubt->time.readings.before_us;
}

// A run is the points of one track in one repeated hour. Its clock readings rise, turn back once, and rise
// again; or all that in reverse, if the file has its newest rows first. Returns whether the run shows its
// turn.
static bool settle_run(const Doubt *run, size_t count, int64_t *times_us) {
    size_t rises = 0;
    size_t falls = 0;
    for (size_t i = 1; i < count; i++) {
        rises += clock_of(&run[i]) > clock_of(&run[i - 1]);
        falls += clock_of(&run[i]) < clock_of(&run[i - 1]);
    }
    const bool is_reversed =
        run->previous_us == TRAJDB_NO_TIME ? falls > MAX(rises, 1) : run->previous_us > clock_of(run);
    const size_t turns = is_reversed ? rises : falls;
    // Rows an hour apart have the same reading twice.
    size_t turn =
        turns == 0 && count > 1 && clock_of(run) == clock_of(&run[count - 1]) ? (count + 1) / 2 : count;
    for (size_t i = 1; turns == 1 && i < count; i++)
        if (is_reversed ? clock_of(&run[i]) > clock_of(&run[i - 1])
                        : clock_of(&run[i]) < clock_of(&run[i - 1]))
            turn = i;
    for (size_t i = 0; turn < count && i < count; i++)
        if ((i >= turn) != is_reversed)
            times_us[run[i].time.point] = run[i].time.readings.after_us;
    return turn < count;
}

static Status list_doubts(const RepeatedTime *repeated, size_t count, const uint32_t *tracks,
                          size_t track_count, const int64_t *times_us, Doubt *doubts, Error *error) {
    int64_t *latest_us = NULL;
    TRY(ALLOCATE(latest_us, track_count, error));
    for (size_t track = 0; track < track_count; track++)
        latest_us[track] = TRAJDB_NO_TIME;
    for (size_t point = 0, next = 0; next < count; point++) {
        if (point == repeated[next].point) {
            doubts[next] = (Doubt){tracks[point], repeated[next], latest_us[tracks[point]]};
            next++;
        }
        if (times_us[point] != TRAJDB_NO_TIME)
            latest_us[tracks[point]] = times_us[point];
    }
    free(latest_us);
    qsort(doubts, count, sizeof *doubts, by_track);
    return TRAJDB_OK;
}

Status repeated_hour_settle(const RepeatedTime *repeated, size_t count, const uint32_t *tracks,
                            size_t track_count, int64_t *times_us, size_t *in_doubt, Error *error) {
    Doubt *doubts = NULL;
    *in_doubt = 0;
    TRY(ALLOCATE(doubts, count, error));
    const Status status = list_doubts(repeated, count, tracks, track_count, times_us, doubts, error);
    for (size_t first = 0, end = 0; status == TRAJDB_OK && first < count; first = end) {
        while (end < count && doubts[end].track == doubts[first].track &&
               llabs(clock_of(&doubts[end]) - clock_of(&doubts[first])) <= DAY_US)
            end++;
        *in_doubt += settle_run(doubts + first, end - first, times_us) ? 0 : end - first;
    }
    free(doubts);
    return status;
}
