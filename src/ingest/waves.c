#include "ingest/waves.h"

// ---- A fork's monitor ----

static void spell_nothing(const trajdb_observer *observer, const char *message, char *spelled, size_t size) {
    (void)observer, (void)message, (void)size;
    spelled[0] = '\0';
}

static void decline(void *fork, const char *message) {
    (void)message;
    ((Fork *)fork)->is_sound = false;
}

static int should_stop(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)stage, (void)done, (void)total;
    const Fork *fork = context;
    return !fork->is_sound || pool_is_stopping(fork->pool, fork->worker);
}

// ---- Reading ----

bool waves_are_possible(const Intake *intake) {
    return intake->relay.pool && pool_threads(intake->relay.pool) > 1;
}

static Status start_fork(const Intake *base, size_t turn, Fork *fork, Error *error) {
    Intake *intake = &fork->intake;
    intake_free_lists(intake);
    fork->monitor = (Monitor){.observer = {.context = fork, .note = decline, .progress = should_stop},
                              .spell = spell_nothing};
    fork->report = (trajdb_ingest_report){0};
    *intake = (Intake){.options = base->options,
                       .monitor = &fork->monitor,
                       .report = &fork->report,
                       .base = base,
                       .time_rules = base->time_rules,
                       .builder = intake->builder,
                       .relay = intake->relay,
                       .has_hints = base->has_hints,
                       .had_digit_groups = base->had_digit_groups};
    intake->relay.builder = &intake->builder;
    intake->relay.skips_bad = base->relay.skips_bad;
    relay_clear(&intake->relay);
    builder_fork(&base->builder, turn, &intake->builder);
    return kept_fork(&base->kept, &intake->kept, error);
}

static Status fill_fork(const Wave *wave, size_t share, unsigned worker, Error *error) {
    Fork *fork = &wave->forks[share];
    TRY(start_fork(wave->intake, wave->turns + share, fork, error));
    TRY(wave->read(wave->context, share, &fork->intake, worker, error));
    TRY(relay_flush(&fork->intake.relay, error));
    return builder_prepare_join(&fork->intake.builder, &wave->junctions[share], error);
}

static void read_shares(void *context, size_t first, size_t end, unsigned worker) {
    const Wave *wave = context;
    for (size_t share = first; share < end; share++) {
        Fork *fork = &wave->forks[share];
        fork->pool = wave->intake->relay.pool;
        fork->worker = worker;
        fork->is_sound = true;
        fork->has_joined = false;
        Error ignored; // the intake will meet it again
        if (fill_fork(wave, share, worker, &ignored) != TRAJDB_OK)
            fork->is_sound = false;
    }
}

Status wave_start(Wave *wave, size_t count, Error *error) {
    TRY(relay_flush(&wave->intake->relay, error));
    if (!wave->forks)
        TRY(ALLOCATE(wave->forks, MOST_FORKS, error));
    if (!wave->junctions)
        TRY(ALLOCATE(wave->junctions, MOST_FORKS, error));
    wave->turns += wave->count;
    wave->count = count;
    pool_start(wave->intake->relay.pool, count, 1, read_shares, wave);
    return TRAJDB_OK;
}

Status wave_wait(Wave *wave, Error *error) {
    return pool_finish(wave->intake->relay.pool, error);
}

// ---- Joining ----

static bool takes_a_name_twice(const Intake *intake, const Intake *fork) {
    for (size_t i = 0; i < strings_count(&fork->file_ids); i++)
        if (strings_have(&intake->file_ids, &intake->file_id_index, strings_at(&fork->file_ids, i)))
            return true;
    return false;
}

// The first bad row, the hints and the numbers of lines are left to the intake.
Status wave_may_join(Wave *wave, size_t share, bool *may_join, Error *error) {
    Intake *intake = wave->intake;
    const Intake *fork = &wave->forks[share].intake;
    TRY(relay_flush(&intake->relay, error));
    *may_join = wave->forks[share].is_sound &&
                (fork->report->rows_bad == 0 || intake->report->rows_bad > 0) &&
                (fork->relay.rows_bad == 0 || intake->relay.rows_bad > 0) &&
                (intake->has_hints || !fork->has_hints) && strings_count(&fork->line_numbers) == 0 &&
                !takes_a_name_twice(intake, fork) &&
                intake->builder.most_points + wave->most_waiting_points + fork->builder.most_points <=
                    MAX_TRACK_POINTS;
    return TRAJDB_OK;
}

Status wave_settle(Wave *wave, Error *error) {
    const size_t count = wave->waiting;
    wave->waiting = wave->most_waiting_points = 0;
    return count == 0 ? TRAJDB_OK
                      : builder_join(&wave->intake->builder, wave->junctions + wave->first_waiting, count,
                                     wave->intake->relay.pool, error);
}

Status wave_join(Wave *wave, size_t share, Error *error) {
    Intake *intake = wave->intake;
    const Intake *fork = &wave->forks[share].intake;
    intake->report->rows_without_fix += fork->report->rows_without_fix;
    intake->report->rows_bad += fork->report->rows_bad;
    intake->report->rows_at_zero += fork->report->rows_at_zero;
    intake->relay.rows_bad += fork->relay.rows_bad;
    intake->points_at_zero += fork->points_at_zero;
    intake->spellings |= fork->spellings;
    intake->option_uses |= fork->option_uses;
    for (size_t i = 0; i < strings_count(&fork->file_ids); i++) {
        uint32_t number = 0;
        TRY(strings_intern(&intake->file_ids, &intake->file_id_index, strings_at(&fork->file_ids, i), &number,
                           error));
    }
    if (share != wave->first_waiting + wave->waiting)
        TRY(wave_settle(wave, error));
    wave->first_waiting = share - wave->waiting++;
    wave->most_waiting_points += fork->builder.most_points;
    wave->forks[share].has_joined = true;
    return kept_join(&intake->kept, &fork->kept, &wave->junctions[share].kept_rows, error);
}

static void copy_points(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Wave *wave = context;
    for (size_t share = first; share < end; share++)
        if (wave->forks[share].has_joined)
            builder_copy_points(&wave->intake->builder, &wave->junctions[share]);
}

Status wave_finish(Wave *wave, Error *error) {
    TRY(wave_settle(wave, error));
    TRY(relay_flush(&wave->intake->relay, error));
    return pool_run(wave->intake->relay.pool, wave->count, 1, copy_points, wave, error);
}

void wave_free(Wave *wave) {
    for (size_t share = 0; wave->junctions && share < MOST_FORKS; share++) {
        intake_free(&wave->forks[share].intake);
        junction_free(&wave->junctions[share]);
    }
    free(wave->forks);
    free(wave->junctions);
}
