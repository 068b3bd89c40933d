// Going from fix to fix and dropping whatever is too far from the last fix would trust a stray first fix, and
// could keep a stray in place of its neighbour. So this finds the cheapest way through the whole track. A way
// costs its length, plus a penalty for each fix that it drops. It may keep a step that is too fast, as a
// jump, for more than the penalties of a longest row of strays.
#include "ingest/prepare/strays.h"

#include "base/calendar.h"

#define NO_FIX UINT32_MAX

typedef struct Waypoint {
    double cost_m;       // of the cheapest way that ends here
    uint32_t previous;   // on that way, or NO_FIX
    bool follows_a_jump; // the fix before it is too far away
} Waypoint;

typedef struct Judge {
    const Course *course;
    double most_m_per_us;
    int64_t tick_us; // the most time that may lie between two equal times
    double penalty_m, usual_step_m;
    Waypoint *waypoints;
} Judge;

// Some feeds give their times only to the minute, or to the day.
static int64_t tick_of(const Course *course) {
    static const int64_t TICKS_US[] = {DAY_US, 60 * SECOND_US, SECOND_US};
    size_t tick = 0;
    for (size_t i = 0; i < course->count; i++)
        while (tick + 1 < COUNT_OF(TICKS_US) && course->times_us[i] % TICKS_US[tick] != 0)
            tick++;
    return TICKS_US[tick];
}

static double reach_m(const Judge *judge, size_t from, size_t to) {
    const int64_t elapsed_us = judge->course->times_us[to] - judge->course->times_us[from];
    return judge->most_m_per_us * (double)(elapsed_us > 0 ? elapsed_us : judge->tick_us);
}

static bool is_too_fast(const Judge *judge, size_t from, size_t to) {
    return course_metres(judge->course, from, to) > reach_m(judge, from, to);
}

static int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

// Both are medians over a sample of the steps.
static void set_penalties(Judge *judge) {
    enum { SAMPLE = 255 };
    double reaches_m[SAMPLE];
    double steps_m[SAMPLE];
    const size_t steps = judge->course->count - 1;
    const size_t count = MIN(steps, SAMPLE);
    for (size_t i = 0; i < count; i++) {
        const size_t from = i * steps / count;
        reaches_m[i] = reach_m(judge, from, from + 1);
        steps_m[i] = course_metres(judge->course, from, from + 1);
    }
    qsort(reaches_m, count, sizeof *reaches_m, compare_doubles);
    qsort(steps_m, count, sizeof *steps_m, compare_doubles);
    judge->penalty_m = reaches_m[(count - 1) / 2];
    judge->usual_step_m = fmin(steps_m[(count - 1) / 2], judge->penalty_m);
}

// Dropping fixes at an end also shortens the way, which must not count in its favour.
static double cost_of_dropping_an_end(const Judge *judge, size_t count) {
    return (double)count * (judge->penalty_m + judge->usual_step_m);
}

// Any step becomes slow enough if enough good fixes round it are dropped. So the fixes between these two must
// be cut off by a jump at both ends. One end is enough for a single fix, for a detour, and beside a gap in
// the recording.
static bool may_drop_between(const Judge *judge, uint32_t from, uint32_t to) {
    enum { DETOUR = 2, STEPS_IN_A_GAP = 10 };
    const bool jumps_in = judge->waypoints[from + 1].follows_a_jump;
    const bool jumps_out = judge->waypoints[to].follows_a_jump;
    if ((!jumps_in && !jumps_out) || is_too_fast(judge, from, to))
        return false;
    const size_t other_end = jumps_in ? to : from + 1;
    return (jumps_in && jumps_out) || to - from == 2 ||
           reach_m(judge, other_end - 1, other_end) > STEPS_IN_A_GAP * judge->penalty_m ||
           course_length_m(judge->course, from, to + 1) > DETOUR * course_metres(judge->course, from, to);
}

static void offer(Waypoint *waypoint, double cost_m, uint32_t previous) {
    if (cost_m < waypoint->cost_m)
        *waypoint = (Waypoint){cost_m, previous, waypoint->follows_a_jump};
}

static void find_way_to(const Judge *judge, uint32_t fix) {
    Waypoint *waypoints = judge->waypoints;
    const bool is_jump = is_too_fast(judge, fix - 1, fix);
    const double jump_m = is_jump ? cost_of_dropping_an_end(judge, MOST_STRAYS_IN_A_ROW + 1) : 0;
    waypoints[fix] = (Waypoint){
        waypoints[fix - 1].cost_m + course_metres(judge->course, fix - 1, fix) + jump_m, fix - 1, is_jump};
    for (uint32_t dropped = 1; dropped < fix && dropped <= MOST_STRAYS_IN_A_ROW; dropped++) {
        const uint32_t from = fix - 1 - dropped;
        if (may_drop_between(judge, from, fix))
            offer(&waypoints[fix],
                  waypoints[from].cost_m + course_metres(judge->course, from, fix) +
                      dropped * judge->penalty_m,
                  from);
    }
    if (is_jump && fix <= MOST_STRAYS_IN_A_ROW)
        offer(&waypoints[fix], cost_of_dropping_an_end(judge, fix), NO_FIX);
}

// On a tie the earlier fixes stay.
static uint32_t best_last_fix(const Judge *judge) {
    const uint32_t last = judge->course->count - 1;
    uint32_t best = last;
    for (uint32_t dropped = 1; dropped <= last && dropped <= MOST_STRAYS_IN_A_ROW; dropped++)
        if (judge->waypoints[last - dropped + 1].follows_a_jump &&
            judge->waypoints[last - dropped].cost_m + cost_of_dropping_an_end(judge, dropped) <=
                judge->waypoints[best].cost_m + cost_of_dropping_an_end(judge, last - best))
            best = last - dropped;
    return best;
}

static void keep_the_way(const Judge *judge, Course *course, Strays *strays) {
    // The way is linked backwards, so its links are turned round first.
    uint32_t next = NO_FIX;
    for (uint32_t fix = best_last_fix(judge); fix != NO_FIX;) {
        const uint32_t previous = judge->waypoints[fix].previous;
        strays->jumps += previous != NO_FIX && is_too_fast(judge, previous, fix);
        judge->waypoints[fix].previous = next;
        next = fix;
        fix = previous;
    }
    uint32_t kept = 0;
    for (uint32_t fix = next; fix != NO_FIX; fix = judge->waypoints[fix].previous, kept++) {
        course->times_us[kept] = course->times_us[fix];
        course->places[kept] = course->places[fix];
        course->units.items[kept] = course->units.items[fix];
    }
    strays->dropped += course->count - kept;
    course->count = kept;
}

Status strays_drop(Course *course, double most_m_per_s, Strays *strays, Error *error) {
    Judge judge = {.course = course, .most_m_per_us = most_m_per_s / SECOND_US, .tick_us = tick_of(course)};
    size_t first_jump = 1;
    while (first_jump < course->count && !is_too_fast(&judge, first_jump - 1, first_jump))
        first_jump++;
    if (first_jump >= course->count)
        return TRAJDB_OK;
    set_penalties(&judge);
    TRY(ALLOCATE(judge.waypoints, course->count, error));
    judge.waypoints[0].previous = NO_FIX;
    for (uint32_t fix = 1; fix < course->count; fix++)
        find_way_to(&judge, fix);
    keep_the_way(&judge, course, strays);
    free(judge.waypoints);
    return TRAJDB_OK;
}
