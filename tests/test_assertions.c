// The assertions must be able to fail: each is shown a block or a back end with a small fault.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pack/invariants.h"
#include "selftest/awkward.h"
#include "selftest/trial.h"
#include "support.h"

static Monitor monitor;
static Trial trial;
static Backend *backend;
static const BackendOps *sound;

static int prepare(void **state) {
    (void)state;
    const AwkwardSpec spec = {.seed = 1,
                              .track_count = 12,
                              .long_length = 1100,
                              .lat = 48,
                              .lon = 16,
                              .spread_m = 900,
                              .cluster_m = 300,
                              .place_count = 100,
                              .words = WORDS_SOME};
    BlockLimits limits = USUAL_LIMITS;
    limits.giant_points = spec.long_length;
    trial.params = (Params){.measure = &MEASURE_STS, .alpha = 0.5, .max_dist_m = 1000};
    assert_ok(cpu_backend_open(NULL, &backend, &test_error));
    assert_ok(pool_open(1, &monitor, &backend->pool, &test_error));
    backend->monitor = &monitor;
    sound = backend->ops;
    assert_ok(awkward_tracks(&spec, &trial.set, &test_error));
    assert_ok(trial_prepare(&trial, limits, backend->pool, &test_error));
    assert_ok(packed_add_runs(&trial.corpus.packed, backend->pool, &test_error));
    return 0;
}

static int clean_up(void **state) {
    (void)state;
    pool_close(backend->pool);
    backend_close(backend);
    trial_free(&trial);
    return 0;
}

static Status low_scan(Backend *on, const Job *job, Error *error) {
    Job shortsighted = *job;
    shortsighted.model.fine.top *= 0.9F;
    return sound->scan(on, &shortsighted, error);
}

static Status careless_select(Backend *on, const Job *job, const KeyWindow *windows, size_t window_count,
                              uint32_t limit, RankKey *keys, uint32_t *counts, Error *error) {
    TRY(sound->select(on, job, windows, window_count, limit, keys, counts, error));
    keys[0] = rank_key(TOP_GRADE, windows[0].own_track);
    return TRAJDB_OK;
}

typedef enum Fault {
    NO_FAULT,
    WRONG_OWNER,
    WRONG_PADDING,
    SMALL_BALL,
    SMALL_RUN,
    WRONG_RUN_COUNT,
    LONG_VECTOR,
    EXTRA_VISIT,
    LOW_BOUND,
    KEY_OUTSIDE_WINDOW,
    FAULT_COUNT
} Fault;

static void work_with(Fault fault) {
    Block *usual = &trial.corpus.packed.blocks.items[0];
    Block *giant = &trial.corpus.packed.blocks.items[1];
    uint32_t *last_slot = &giant->slot_place[giant->slot_count - 1];
    usual->bundle_owner[0] += fault == WRONG_OWNER;
    *last_slot = fault == WRONG_PADDING ? (*last_slot + 1) % giant->place_count : *last_slot;
    usual->radius *= fault == SMALL_BALL ? 0.999 : 1;
    usual->runs.radius[0] *= fault == SMALL_RUN ? 0.999F : 1;
    usual->runs.length[0] += fault == WRONG_RUN_COUNT;
    usual->term_weight[0] *= fault == LONG_VECTOR ? 1.01 : 1;
    giant->tally.visits[0] += fault == EXTRA_VISIT;
    assert_block_is_sound(usual);
    assert_block_is_sound(giant);

    BackendOps ops = *sound;
    ops.scan = fault == LOW_BOUND ? low_scan : ops.scan;
    ops.select = fault == KEY_OUTSIDE_WINDOW ? careless_select : ops.select;
    backend->ops = &ops;
    double deviation = 0;
    _exit((int)trial_run(&trial, backend, (Method){PRUNE_NEVER, KERNEL_FUSED}, 3, &deviation, &test_error));
}

static void each_fault_aborts(void **state) {
    (void)state;
    for (Fault fault = NO_FAULT; fault < FAULT_COUNT; fault++) {
        const pid_t child = fork();
        if (child == 0)
            work_with(fault);
        int status = -1;
        assert_int_equal(waitpid(child, &status, 0), child);
        if (fault == NO_FAULT ? status != 0 : !WIFSIGNALED(status) || WTERMSIG(status) != SIGABRT)
            fail_msg("fault %d ended with the status %d", fault, status);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_fault_aborts)};
    return cmocka_run_group_tests(tests, prepare, clean_up);
}
