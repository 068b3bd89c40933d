// Reads several shares of the input at once: the pieces of a table, or the files of a folder.
//
// Each share of a *wave* is read into a *fork* of the intake, on any thread. The forks then join the intake
// in the order of the input. A fork that has failed, has had a note to give, or has met anything else that
// depends on the shares before it, is declined, and the caller reads that share again with the intake itself.
// So the points, the notes and the first error are the same for any number of threads.
#pragma once

#include "ingest/builder/builder_fork.h"
#include "ingest/intake.h"

typedef struct Fork {
    Intake intake;
    Monitor monitor;
    trajdb_ingest_report report;
    Pool *pool;
    unsigned worker;
    bool is_sound;
    bool has_joined;
} Fork;

// Reads one share into a fork. Its error is never shown.
typedef Status (*ShareReader)(void *context, size_t share, Intake *fork, unsigned worker, Error *error);

// Set the first three, and zero the rest. It serves for one wave after another.
typedef struct Wave {
    Intake *intake;
    ShareReader read;
    void *context;

    Fork *forks;
    Junction *junctions;
    size_t count;
    size_t first_waiting,
        waiting;                  // the forks that have joined, but whose points the builder has yet to count
    uint64_t most_waiting_points; // that they could add to one trajectory
    size_t turns;                 // forks so far
} Wave;

enum { MOST_FORKS = 64 };

// Whether there are other threads to read with. A fork has none.
bool waves_are_possible(const Intake *intake);

// Starts to read up to MOST_FORKS shares. Until wave_wait, the caller must leave the intake alone.
Status wave_start(Wave *wave, size_t count, Error *error);
Status wave_wait(Wave *wave, Error *error);

// Tells whether the share's fork can join the intake as it now is.
Status wave_may_join(Wave *wave, size_t share, bool *may_join, Error *error);

// Shares join in their order.
Status wave_join(Wave *wave, size_t share, Error *error);

// Call it before the intake itself reads anything after a join.
Status wave_settle(Wave *wave, Error *error);

// Call it after the wave's last join, and before anything reads the intake's points.
Status wave_finish(Wave *wave, Error *error);

void wave_free(Wave *wave);
