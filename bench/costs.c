// Measures the Costs of a device, and prints them beside the values that its back end assumes:
//
//     measure_costs cpu|gpu|baseline|avx2|avx512
//
// Each step is timed at two sizes, and the costs are those of the straight line through the two times.
#include <stdio.h>

#include "base/assertion.h"
#include "pack/sketch.h"
#include "query/device/backend.h"
#include "query/search/corpus.h"
#include "selftest/awkward.h"

enum { REPEATS = 5, FEW_QUERIES = 1, MANY_QUERIES = 64, GPU_TIMES = 8 };

// A block of seeded trajectories in a city, and a batch of its first members, on the back end.
typedef struct Bench {
    Backend *backend;
    TrackSet set;
    Vocabulary vocabulary;
    Corpus corpus;
    Block queries;
    Job job;
    KeyWindow windows[MANY_QUERIES * GPU_TIMES];
    Survivors survivors;
} Bench;

typedef struct Size {
    size_t tracks, places; // with 0 places, none repeats
    uint32_t most_points;
    AwkwardWords words;
    size_t queries;
} Size;

static Status set_up(Bench *bench, Size size, Error *error) {
    Backend *backend = bench->backend;
    const AwkwardSpec spec = {.seed = 1,
                              .track_count = size.tracks,
                              .most_points = size.most_points,
                              .lat = 48,
                              .lon = 16,
                              .spread_m = 5000,
                              .cluster_m = 2000,
                              .place_count = size.places,
                              .words = size.words};
    TRY(awkward_tracks(&spec, &bench->set, error));
    TRY(vocabulary_count(&bench->vocabulary, &bench->set, NULL, 1, error));
    TRY(corpus_of_all(&bench->corpus, &bench->set, (Weighting){&bench->vocabulary, true}, USUAL_LIMITS,
                      backend->pool, error));
    Packer *packer = &bench->corpus.packed.packer;
    TRY(packer_take(packer, bench->corpus.partners.items, size.queries, USUAL_LIMITS, error));
    TRY(packer_pack(packer, bench->corpus.partners.items, backend->pool, &bench->queries, error));
    TRY(sketch_runs(&bench->queries, backend->pool, error));
    TRY(backend->ops->load(backend, bench->corpus.packed.blocks.items, 1, error));
    const Params params = {.measure = &MEASURE_STS, .alpha = 0.5, .max_dist_m = 1e5};
    const Situation situation =
        situation_of(backend->can, params, PRUNE_ALWAYS, &bench->queries, bench->corpus.packed.blocks.items);
    bench->job = job_for(&situation, &bench->queries, bench->corpus.packed.blocks.items, 0);
    for (uint32_t query = 0; query < size.queries; query++)
        bench->windows[query] = (KeyWindow){.query = query, .own_track = NO_NUMBER, .ceiling = UINT64_MAX};
    return backend->ops->set_queries(backend, &bench->queries, error);
}

static void tear_down(Bench *bench) {
    bench->backend->ops->unload(bench->backend);
    free(bench->queries.memory);
    corpus_free(&bench->corpus);
    vocabulary_free(&bench->vocabulary);
    tracks_free(&bench->set);
}

// Every timed step ends with this, which also waits for a GPU.
static Status run_round(Bench *bench, Error *error) {
    Backend *backend = bench->backend;
    RankKey key = 0;
    uint32_t count = 0;
    PairSums sums;
    TRY(backend->ops->select(backend, &bench->job, bench->windows, 1, 1, &key, &count, error));
    return backend->ops->refine(backend, &bench->job, &(Pair){0, 0}, 1, &sums, error);
}

typedef enum Step { STEP_SCAN, STEP_TIGHTEN, STEP_ROUND } Step;

static Status time_once(Bench *bench, Step step, double *ns, Error *error) {
    Backend *backend = bench->backend;
    const Job *job = &bench->job;
    if (step != STEP_SCAN) {
        TRY(backend->ops->scan(backend, job, error));
        TRY(backend->ops->collect(backend, job, bench->windows, bench->queries.stat.count, &bench->survivors,
                                  error));
    }
    if (step == STEP_TIGHTEN && bench->survivors.pairs > backend->most_survivors)
        return FAIL(error, TRAJDB_NO_MEMORY, "the device has too little memory to list the pairs");
    const double start_ms = clock_ms();
    if (step == STEP_SCAN)
        TRY(backend->ops->scan(backend, job, error));
    if (step == STEP_TIGHTEN)
        TRY(backend->ops->tighten(backend, job, bench->survivors.pairs, error));
    TRY(run_round(bench, error));
    *ns = (clock_ms() - start_ms) * 1e6;
    return TRAJDB_OK;
}

// The least time of a step, with the amounts that it should depend on.
typedef struct Timing {
    double ns;
    double query_slots, places, slots, pairs, point_pairs;
} Timing;

static Status time_step(Backend *backend, Step step, Size size, Timing *timing, Error *error) {
    Bench bench = {.backend = backend};
    Status status = set_up(&bench, size, error);
    double least_ns = INFINITY;
    for (int repeat = 0; status == TRAJDB_OK && repeat < REPEATS; repeat++) {
        double ns = INFINITY;
        status = time_once(&bench, step, &ns, error);
        least_ns = fmin(least_ns, ns);
    }
    if (status == TRAJDB_OK)
        *timing = (Timing){least_ns,
                           bench.queries.slot_count,
                           bench.corpus.packed.blocks.items->place_count,
                           bench.corpus.packed.blocks.items->slot_count,
                           (double)bench.survivors.pairs,
                           (double)bench.survivors.point_pairs};
    tear_down(&bench);
    return status;
}

// What one more slot of a query adds to a scan of a block, and the scan's fixed work in such slots.
typedef struct ScanLine {
    double slot_ns, setup_slots;
    double places, slots; // of the block
} ScanLine;

static Status time_scans(Backend *backend, Size size, double round_ns, ScanLine *line, Error *error) {
    Timing few = {0};
    Timing many = {0};
    TRY(time_step(backend, STEP_SCAN, size, &many, error));
    size.queries = FEW_QUERIES;
    TRY(time_step(backend, STEP_SCAN, size, &few, error));
    const double slot_ns = (many.ns - few.ns) / (many.query_slots - few.query_slots);
    *line = (ScanLine){slot_ns, fmax((few.ns - round_ns) / slot_ns - few.query_slots, 0), many.places,
                       many.slots};
    return TRAJDB_OK;
}

static Status measure(Backend *backend, Costs *costs, Error *error) {
    const size_t times = backend->can.uses_host_threads ? 1 : GPU_TIMES;
    const size_t queries = MANY_QUERIES * times;
    Timing round = {0};
    TRY(time_step(backend, STEP_ROUND, (Size){100, 0, 64, WORDS_NONE, 1}, &round, error));
    costs->round_ns = round.ns;

    // A slot's time is places * fill + slots * lookup. Two blocks give two such equations.
    ScanLine few = {0};
    ScanLine many = {0};
    TRY(time_scans(backend, (Size){60000, 20000, 64, WORDS_SOME, queries}, round.ns, &few, error));
    TRY(time_scans(backend, (Size){60000, 300000, 64, WORDS_SOME, queries}, round.ns, &many, error));
    const double determinant = few.places * many.slots - many.places * few.slots;
    costs->level_fill_ns = (few.slot_ns * many.slots - many.slot_ns * few.slots) / determinant;
    costs->level_lookup_ns = (few.places * many.slot_ns - many.places * few.slot_ns) / determinant;
    costs->level_setup_slots = many.setup_slots;

    ScanLine by_place = {0};
    TRY(time_scans(backend, (Size){2000 * times, 0, 0, WORDS_NONE, queries}, round.ns, &by_place, error));
    costs->chord_ns = by_place.slot_ns / by_place.slots;
    costs->place_setup_slots = by_place.setup_slots;

    Timing points = {0};
    Timing words = {0};
    Timing places = {0};
    TRY(time_step(backend, STEP_TIGHTEN, (Size){2000, 0, 1, WORDS_SOME, queries}, &points, error));
    TRY(time_step(backend, STEP_TIGHTEN, (Size){2000, 20000, 64, WORDS_SOME, queries}, &words, error));
    TRY(time_step(backend, STEP_TIGHTEN, (Size){600, 0, 0, WORDS_NONE, queries}, &places, error));
    costs->tighten_pair_ns = (points.ns - round.ns) / points.pairs;
    costs->tighten_with_words_ns =
        (words.ns - round.ns - words.pairs * costs->tighten_pair_ns) / words.point_pairs;
    costs->tighten_by_place_ns =
        (places.ns - round.ns - places.pairs * costs->tighten_pair_ns) / places.point_pairs;
    return TRAJDB_OK;
}

static void print_costs(const Backend *backend, const Costs *measured) {
    printf("%s\n\n| Cost | Assumed | Measured |\n|---|---|---|\n", backend->name);
#define PRINT(cost) printf("| `" #cost "` | %.3g | %.3g |\n", backend->costs.cost, measured->cost)
    PRINT(level_fill_ns);
    PRINT(level_lookup_ns);
    PRINT(level_setup_slots);
    PRINT(chord_ns);
    PRINT(place_setup_slots);
    PRINT(tighten_pair_ns);
    PRINT(tighten_with_words_ns);
    PRINT(tighten_by_place_ns);
    PRINT(round_ns);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: measure_costs cpu|gpu|baseline|avx2|avx512\n", stderr);
        return EXIT_FAILURE;
    }
    Error error;
    Monitor monitor = {0};
    Backend *backend = NULL;
    Pool *pool = NULL;
    Costs measured = {0};
    Status status = strcmp(argv[1], "gpu") == 0
                        ? gpu_backend_open((GpuRequest){0}, &backend, &error)
                        : cpu_backend_open(strcmp(argv[1], "cpu") == 0 ? NULL : argv[1], &backend, &error);
    if (status == TRAJDB_OK)
        status = pool_open(1, &monitor, &pool, &error);
    if (status == TRAJDB_OK) {
        backend->pool = pool;
        backend->monitor = &monitor;
        status = measure(backend, &measured, &error);
    }
    if (status == TRAJDB_OK)
        print_costs(backend, &measured);
    else
        fprintf(stderr, "measure_costs: %s\n", error.message);
    backend_close(backend);
    pool_close(pool);
    return status == TRAJDB_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
