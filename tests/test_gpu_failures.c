// A stand-in for the GPU, linked in place of the module's loader: the CPU, but failing at a chosen step.
#include <limits.h>

#include "pack/packed.h"
#include "query/device/backend.h"
#include "scene.h"

static struct {
    const BackendOps *real;
    BackendOps ops;
    long steps_left; // the step that takes this to 0 fails, and so does every later one
    int open_devices;
    size_t block_count;
} gpu;

static Status step(Error *error) {
    return --gpu.steps_left > 0 ? TRAJDB_OK : FAIL(error, TRAJDB_GPU_ERROR, "CUDA error: made up");
}

static void on_close(Backend *backend) {
    gpu.open_devices--;
    gpu.real->close(backend);
}

static Status on_load(Backend *backend, const Block *blocks, size_t count, Error *error) {
    gpu.block_count = count;
    TRY(step(error));
    TRY(gpu.real->load(backend, blocks, count, error));
    backend->batch_queries = 7; // so that results are delivered between steps
    return TRAJDB_OK;
}

static Status on_set_queries(Backend *backend, const Block *queries, Error *error) {
    TRY(step(error));
    return gpu.real->set_queries(backend, queries, error);
}

static Status on_refine(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                        Error *error) {
    TRY(step(error));
    return gpu.real->refine(backend, job, pairs, count, sums, error);
}

bool gpu_is_inherited(void) {
    return false;
}

uint32_t gpu_count(void) {
    return 1;
}

Status gpu_backend_open(GpuRequest request, Backend **backend, Error *error) {
    TRY(step(error));
    TRY(cpu_backend_open(NULL, backend, error));
    (*backend)->block_limits = USUAL_LIMITS;
    (*backend)->block_limits.streamed_bytes = request.memory_bytes > 0 ? request.memory_bytes / 16 : SIZE_MAX;
    gpu.real = (*backend)->ops;
    gpu.ops = *gpu.real;
    gpu.ops.close = on_close;
    gpu.ops.load = on_load;
    gpu.ops.set_queries = on_set_queries;
    gpu.ops.refine = on_refine;
    (*backend)->ops = &gpu.ops;
    (*backend)->device = "gpu";
    (*backend)->can = (Capabilities){.works_in_background = true, .needs_warm_up = true};
    gpu.open_devices++;
    return TRAJDB_OK;
}

typedef enum Kind { TOPK, JOIN_BY_THRESHOLD, JOIN_OF_THE_BEST, MATRIX, CLUSTER, KIND_COUNT } Kind;

typedef struct Asker {
    trajdb *db;
    Bytes results;
    unsigned warnings;
    trajdb_query_stats stats;
    uint64_t gpu_memory;
} Asker;

static void count_warnings(void *asker, const char *message) {
    ((Asker *)asker)->warnings += strstr(message, "warning: using the CPU") != NULL;
}

static void start_asker(Asker *asker) {
    *asker = (Asker){.stats.size = sizeof asker->stats};
    const trajdb_observer observer = {.size = sizeof observer, .context = asker, .note = count_warnings};
    assert_ok(trajdb_open(DB_PATH, 0, &observer, &asker->db, &test_error));
}

static void end_asker(Asker *asker) {
    trajdb_close(asker->db);
    ARRAY_FREE(asker->results);
    assert_int_equal(gpu.open_devices, 0);
}

static Status ask(Asker *asker, Kind kind, trajdb_device device) {
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    options.device = device;
    options.gpu_memory = asker->gpu_memory;
    options.threads = 1;
    options.no_prune = true;
    options.k = kind == JOIN_OF_THE_BEST ? 20 : 0;
    options.threshold = kind == JOIN_BY_THRESHOLD ? 0.3 : TRAJDB_AUTO;
    asker->results.count = 0;
    options.min_size = options.neighbours = 3;
    if (kind == CLUSTER)
        return trajdb_cluster(asker->db, &options, print_member, &asker->results, &asker->stats, &test_error);
    if (kind == MATRIX)
        return trajdb_matrix(asker->db, NULL, 0, &options, print_matrix_row, &asker->results, &asker->stats,
                             &test_error);
    return kind == TOPK ? trajdb_topk(asker->db, NULL, &options, print_matches, &asker->results,
                                      &asker->stats, &test_error)
                        : trajdb_join(asker->db, NULL, &options, print_matches, &asker->results,
                                      &asker->stats, &test_error);
}

static void expect_results(Asker *asker, Kind kind, trajdb_device device, const char *used, Text expected) {
    assert_ok(ask(asker, kind, device));
    assert_string_equal(asker->stats.device, used);
    assert_true(text_equal(text_in(asker->results), expected));
}

// Returns the number of steps that the query takes.
static long run_undisturbed(Asker *asker, Kind kind, trajdb_device device, Text expected) {
    gpu.steps_left = LONG_MAX;
    expect_results(asker, kind, device, "gpu", expected);
    return LONG_MAX - gpu.steps_left;
}

static void fail_every_step(Kind kind, trajdb_device device, Text expected) {
    Asker asker;
    long steps = 1;
    for (long faulty = 0; faulty <= steps; faulty++) {
        start_asker(&asker);
        // The automatic choice takes a GPU for so small a job only if it is already loaded.
        if (device == TRAJDB_DEVICE_AUTO || faulty == 0)
            steps = run_undisturbed(&asker, kind, TRAJDB_DEVICE_GPU, expected);
        if (device == TRAJDB_DEVICE_AUTO)
            steps = run_undisturbed(&asker, kind, device, expected);
        gpu.steps_left = faulty;
        if (device == TRAJDB_DEVICE_AUTO) {
            expect_results(&asker, kind, device, "cpu", expected);
            expect_results(&asker, kind, device, "cpu", expected);
        } else {
            assert_int_equal(ask(&asker, kind, device), TRAJDB_GPU_ERROR);
            assert_non_null(strstr(test_error.message, "made up; use --device cpu"));
        }
        assert_int_equal(asker.warnings, device == TRAJDB_DEVICE_AUTO);
        assert_int_equal(gpu.open_devices, 0);
        run_undisturbed(&asker, kind, TRAJDB_DEVICE_GPU, expected);
        end_asker(&asker);
    }
    assert_true(steps > 8);
}

static void a_failure_is_an_error_or_one_warning_and_the_cpu(void **state) {
    (void)state;
    ingest_visits((Visits){0, 120, 20000, 1});
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        Asker cpu;
        start_asker(&cpu);
        assert_ok(ask(&cpu, kind, TRAJDB_DEVICE_CPU));
        assert_true(cpu.results.count > 100);
        fail_every_step(kind, TRAJDB_DEVICE_GPU, text_in(cpu.results));
        fail_every_step(kind, TRAJDB_DEVICE_AUTO, text_in(cpu.results));
        end_asker(&cpu);
    }
}

static void the_blocks_follow_the_memory(void **state) {
    (void)state;
    ingest_visits((Visits){0, 200, 20000, 1});
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        Asker cpu;
        Asker asker;
        start_asker(&cpu);
        start_asker(&asker);
        assert_ok(ask(&cpu, kind, TRAJDB_DEVICE_CPU));
        for (unsigned turn = 0; turn < 3; turn++) {
            asker.gpu_memory = turn == 1 ? 1 << 20 : 0;
            run_undisturbed(&asker, kind, TRAJDB_DEVICE_GPU, text_in(cpu.results));
            assert_true(turn == 1 ? gpu.block_count > 3 : gpu.block_count == 1);
            expect_results(&asker, kind, TRAJDB_DEVICE_CPU, "cpu", text_in(cpu.results));
        }
        end_asker(&asker);
        end_asker(&cpu);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCENE(a_failure_is_an_error_or_one_warning_and_the_cpu),
                                       IN_SCENE(the_blocks_follow_the_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
