// One suite for every back end: test_backends baseline|avx2|avx512|gpu|gpu-unhurried [PATTERN of cases]
#include <stdio.h>

#include "base/random.h"
#include "lines.h"
#include "properties.h"
#include "selftest/awkward.h"
#include "selftest/trial.h"
#include "steps.h"
#include "support.h"

typedef struct Case {
    const char *name;
    AwkwardSpec spec;
    Params params;
    double looseness; // the most by which a bound may exceed its score
    size_t giant_points;
    bool no_idf;
    bool small_blocks;
    bool little_scratch;            // also on a GPU that must split the queries into many batches and passes
    void (*add_rows)(Trial *trial); // in place of the spec
} Case;

static Monitor monitor;
static Pool *pool;
static Backend *tested;  // NULL if this machine lacks it
static Backend *cramped; // the same, with the least scratch that it accepts
static Backend *hurried; // the same, under a watchdog that allows a launch one strip of one table
static Backend *baseline;

// ---- Sets that the generator does not make ----

static void all_identical(Trial *trial) {
    enum { TRACKS = 300 };
    static char ids[TRACKS][8];
    static Row rows[2 * TRACKS];
    for (size_t i = 0; i < TRACKS; i++) {
        (void)snprintf(ids[i], sizeof ids[i], "%zu", i);
        rows[2 * i] = (Row){ids[i], 48.2, 16.4, "cafe cake"};
        rows[2 * i + 1] = (Row){ids[i], 48.3, 16.4, ""};
    }
    trial->set = set_of_rows(rows, COUNT_OF(rows));
}

// Steps of 0.1 mm move a score by a tenth of a printed digit, far less than float32 can see.
static void nearly_tied(Trial *trial) {
    enum { TRACKS = 200 };
    static char ids[TRACKS][8];
    static Row rows[TRACKS];
    for (size_t i = 0; i < TRACKS; i++) {
        (void)snprintf(ids[i], sizeof ids[i], "%zu", i * 37 % TRACKS);
        rows[i] = (Row){ids[i], 48.2 + 9e-10 * (double)i + (i % 2 == 0 ? 0.004 : 0), 16.4, "cafe"};
    }
    trial->set = set_of_rows(rows, COUNT_OF(rows));
}

static void extremes(Trial *trial) {
    const Row rows[] = {
        {"north", 90, 0, "a:1e-300 b:1e-300"},
        {"north again", 90, 77, "a:1e9 b:1e-9"},
        {"south", -90, 0, "b:5e-324"},
        {"east", 0, 180, "a a a b"},
        {"west", 0, -180, "c"},
        {"origin", 0, 0, ""},
        {"here", 30, 40, "a"},
        {"antipode", -30, -140, "a:0.5 a"},
        {"both", 30, 40, "c"},
        {"both", -30, -140.000001, "b"},
    };
    trial->set = set_of_rows(rows, COUNT_OF(rows));
}

static void alone(Trial *trial) {
    trial->set = set_of_rows(&(Row){"only", 1, 2, "word"}, 1);
}

// Past the length where sums change their unit, and where 32 bits no longer hold a sum of levels.
static void very_long(Trial *trial) {
    enum { POINTS = 140000 };
    static Row rows[POINTS + 3] = {{"b", 10, 10, "x"}, {"c", 10.001, 10, "x y"}, {"c", 10, 10.002, ""}};
    for (size_t i = 3; i < COUNT_OF(rows); i++)
        rows[i] = (Row){"z", 10 + 1e-6 * (double)(i % 97), 10, i % 1000 == 0 ? "y" : "x"};
    trial->set = set_of_rows(rows, COUNT_OF(rows));
}

// Winding walks with a jump now and then, so that runs are small balls, and most are out of each other's
// reach.
static void journeys(Trial *trial) {
    static const struct {
        const char *id;
        size_t points;
    } WALKS[] = {{"a", 1500}, {"b", 17}, {"c", 2100}, {"d", 530}, {"e", 1}, {"f", 97}, {"g", 1025}};
    static Row rows[5270];
    Random random = {1};
    size_t count = 0;
    for (size_t walk = 0; walk < COUNT_OF(WALKS); walk++) {
        Row row = {WALKS[walk].id, 48.2, 16.4, ""};
        double heading = (double)walk;
        for (size_t i = 0; i < WALKS[walk].points; i++) {
            const double step = random_below(&random, 150) == 0 ? 0.01 : 1e-4;
            heading += random_between(&random, -0.4, 0.4);
            row.lat += step * cos(heading);
            row.lon += step * sin(heading);
            rows[count++] = row;
        }
    }
    trial->set = set_of_rows(rows, count);
}

// So many distinct points with words that a patch has more than the least. Their track has the first id.
static void long_walk(Trial *trial) {
    enum { POINTS = 40000, OTHERS = 40 };
    static const char *const WORDS[] = {"a", "a b", "b:3 c:1", "", "c d e", "e", "f"};
    static char ids[OTHERS][8];
    static Row rows[POINTS + 2 * OTHERS];
    Random random = {1};
    Row row = {"-", 48.2, 16.4, ""};
    for (size_t i = 0; i < POINTS; i++) {
        row.lat += random_between(&random, -1e-4, 1e-4);
        row.lon += random_between(&random, -1e-4, 1e-4);
        rows[i] = (Row){row.id, row.lat, row.lon, WORDS[random_below(&random, COUNT_OF(WORDS) - 1)]};
    }
    for (size_t i = 0; i < 2 * (size_t)OTHERS; i++) {
        (void)snprintf(ids[i / 2], sizeof ids[0], "%zu", i / 2);
        rows[POINTS + i] =
            (Row){ids[i / 2], random_between(&random, 48.19, 48.21), random_between(&random, 16.39, 16.41),
                  WORDS[random_below(&random, COUNT_OF(WORDS))]};
    }
    trial->set = set_of_rows(rows, COUNT_OF(rows));
}

// Neighbouring places lie close together, so whole stretches of them are just in or just out of a query's
// range. Out of range, some pairs have nothing in common but a word that weighs next to nothing.
static void points_along_a_line(Trial *trial) {
    enum { POINTS = 400 };
    static char ids[POINTS][8];
    static Row rows[POINTS];
    for (size_t i = 0; i < POINTS; i++) {
        (void)snprintf(ids[i], sizeof ids[0], "%03zu", i);
        rows[i] = (Row){ids[i], 48 + 9e-6 * (double)i, 16, i % 2 == 0 ? "b" : "a:1 b:0.00001"};
    }
    trial->set = set_of_rows(rows, COUNT_OF(rows));
}

// Most places are far from any few queries, and some lie just at the edge of their range. A track may have
// more slots than a panel, and may end in another city.
static void many_cities(Trial *trial) {
    enum { TRACKS = 60, CITIES = 30, VENUES = 12 };
    static const char *const KINDS[] = {"bar", "wine bar", "wine shop", "park", ""};
    static char ids[TRACKS][8];
    static Row rows[TRACKS * 300];
    Random random = {1};
    size_t count = 0;
    for (uint32_t track = 0; track < TRACKS; track++) {
        (void)snprintf(ids[track], sizeof ids[0], "%u", track);
        const uint32_t points = track % 20 == 1 ? 300 : 1 + random_below(&random, 40);
        for (uint32_t i = 0; i < points; i++) {
            const uint32_t city = (track + (track % 3 == 0 && i > points / 2)) % CITIES;
            const uint32_t venue = random_below(&random, track < CITIES ? 3 : VENUES);
            rows[count++] = (Row){ids[track], 2.0 * city + 0.006 * venue, 11.0 * city - 170,
                                  KINDS[(venue + city) % COUNT_OF(KINDS)]};
        }
    }
    trial->set = set_of_rows(rows, count);
}

#define TRACKS_OF(seed_value, count) .seed = (seed_value), .track_count = (count)
#define CITY .lat = 48.2, .lon = 16.4, .spread_m = 3000, .cluster_m = 600
#define WORLD .spread_m = 1e8, .cluster_m = 80
#define TIGHT 2e-4
#define STS(alpha, max_dist_m)                                                                               \
    { &MEASURE_STS, (alpha), (max_dist_m), 0, DIRECTION_SAME }
#define EPS(metres)                                                                                          \
    { .eps_m = (metres) }

static const Case CASES[] = {
    {"no_words", {TRACKS_OF(1, 24), CITY}, STS(1, 2000), .looseness = TIGHT, .little_scratch = true},
    {"no_words_at_repeated_places",
     {TRACKS_OF(2, 24), CITY, .place_count = 60},
     STS(1, 2000),
     .looseness = TIGHT},
    {"no_words_with_alpha_below_1", {TRACKS_OF(3, 12), CITY}, STS(0.5, 2000), .looseness = TIGHT},
    {"some_words", {TRACKS_OF(4, 24), CITY, .words = WORDS_SOME}, STS(0.5, 2000), .looseness = TIGHT},
    {"some_words_at_repeated_places",
     {TRACKS_OF(5, 40), CITY, .place_count = 200, .words = WORDS_SOME},
     STS(0.5, 1000),
     .looseness = TIGHT},
    {"a_few_short_tracks_with_words",
     {TRACKS_OF(43, 12), .most_points = 40, CITY, .place_count = 40, .words = WORDS_SOME},
     STS(0.5, 2000),
     .looseness = TIGHT},
    {"no_idf",
     {TRACKS_OF(6, 12), CITY, .words = WORDS_SOME},
     STS(0.7, 2000),
     .looseness = TIGHT,
     .no_idf = true},
    {"words_alone", {TRACKS_OF(7, 12), CITY, .words = WORDS_SOME}, STS(0, 2000), .looseness = TIGHT},
    {"words_ignored", {TRACKS_OF(8, 12), CITY, .words = WORDS_SOME}, STS(1, 2000), .looseness = TIGHT},
    {"1500_words_on_a_point",
     {TRACKS_OF(9, 12), CITY, .place_count = 120, .words = WORDS_MANY},
     STS(0.5, 2000),
     .looseness = 1e-3},
    {"written_weights",
     {TRACKS_OF(10, 24), CITY, .words = WORDS_WEIGHTED},
     STS(0.3, 2000),
     .looseness = TIGHT,
     .little_scratch = true},
    // Both devices take another path, or pause, from 4,096 points on.
    {"4200_points", {TRACKS_OF(11, 12), .long_length = 4200, CITY}, STS(1, 300), .looseness = TIGHT},
    {"4200_points_with_words",
     {TRACKS_OF(12, 12), .long_length = 4200, CITY, .words = WORDS_SOME},
     STS(0.5, 300),
     .looseness = TIGHT},
    {"coincident_points",
     {TRACKS_OF(13, 20), .lat = 5, .lon = 5, .words = WORDS_SOME},
     STS(0.5, 0.001),
     .looseness = TIGHT},
    {"all_identical", {0}, STS(0.5, 1000), .looseness = TIGHT, .add_rows = all_identical},
    {"nearly_tied", {0}, STS(0.5, 1000), .looseness = TIGHT, .add_rows = nearly_tied},
    {"180th_meridian",
     {TRACKS_OF(14, 24), .lat = -16.8, .lon = 180, .spread_m = 500, .cluster_m = 900, .words = WORDS_SOME},
     STS(0.5, 1000),
     .looseness = TIGHT},
    {"north_pole",
     {TRACKS_OF(15, 24), .lat = 90, .spread_m = 500, .cluster_m = 900},
     STS(1, 1000),
     .looseness = TIGHT},
    {"south_pole_with_words",
     {TRACKS_OF(16, 12), .lat = -90, .cluster_m = 900, .words = WORDS_SOME},
     STS(0.5, 1000),
     .looseness = TIGHT},
    {"world_at_50_m", {TRACKS_OF(17, 40), WORLD}, STS(1, 50), .looseness = 0.15},
    {"world_at_50_m_with_words",
     {TRACKS_OF(18, 24), WORLD, .place_count = 300, .words = WORDS_SOME},
     STS(0.5, 50),
     .looseness = 0.15},
    {"many_cities_with_few_kinds", {0}, STS(0.5, 2000), .looseness = 0.01, .add_rows = many_cities},
    {"many_cities_by_place", {0}, STS(1, 2000), .looseness = 0.01, .add_rows = many_cities},
    {"world_at_1_cm", {TRACKS_OF(19, 24), .spread_m = 1e8, .cluster_m = 0.02}, STS(1, 0.01), .looseness = 2},
    {"ocean_at_700_km",
     {TRACKS_OF(20, 12), .lat = 25, .lon = -60, .spread_m = 1e6, .cluster_m = 1e6},
     STS(1, 7e5),
     .looseness = TIGHT},
    {"world_at_5000_km",
     {TRACKS_OF(21, 12), .spread_m = 1e8, .cluster_m = 4e6, .words = WORDS_SOME},
     STS(0.5, 5e6),
     .looseness = 1e-3},
    {"extremes_past_the_antipode", {0}, STS(0.5, 3e7), .looseness = 0.2, .add_rows = extremes},
    {"extremes_by_place", {0}, STS(1, 3e7), .looseness = 0.4, .add_rows = extremes},
    {"more_queries_than_a_row_holds",
     {TRACKS_OF(24, 300), .most_points = 9, CITY, .place_count = 90, .words = WORDS_SOME},
     STS(0.5, 2000),
     .looseness = TIGHT},
    {"more_members_than_a_cohort_holds",
     {TRACKS_OF(42, 560), .most_points = 3, CITY, .place_count = 300, .words = WORDS_SOME},
     STS(0.5, 2000),
     .looseness = TIGHT},
    {"one_trajectory", {0}, STS(0.5, 1000), .looseness = TIGHT, .add_rows = alone},
    {"small_blocks", {TRACKS_OF(22, 40), CITY}, STS(1, 2000), .looseness = TIGHT, .small_blocks = true},
    {"small_blocks_with_words",
     {TRACKS_OF(23, 40), WORLD, .words = WORDS_SOME},
     STS(0.5, 100),
     .looseness = 0.15,
     .small_blocks = true},
    {"140000_points", {0}, STS(1, 500), .looseness = TIGHT, .add_rows = very_long},
    {"points_along_a_line", {0}, STS(0.5, 200), .looseness = TIGHT, .add_rows = points_along_a_line},
    {"140000_points_with_words", {0}, STS(0.5, 500), .looseness = TIGHT, .add_rows = very_long},
    {"140000_points_tallied",
     {0},
     STS(0.5, 500),
     .looseness = TIGHT,
     .giant_points = 9,
     .add_rows = very_long},
    {"giant_query_of_40000_points",
     {0},
     STS(0.5, 400),
     .looseness = TIGHT,
     .giant_points = 40000,
     .add_rows = long_walk},
    {"giants",
     {TRACKS_OF(25, 9), .long_length = 1100, CITY},
     STS(1, 300),
     .looseness = TIGHT,
     .giant_points = 1100},
    {"giants_with_words",
     {TRACKS_OF(26, 9), .long_length = 1100, CITY, .words = WORDS_SOME},
     STS(0.5, 300),
     .looseness = TIGHT,
     .giant_points = 1100},
    {"giants_tallied",
     {TRACKS_OF(27, 9), .long_length = 1100, CITY, .place_count = 250},
     STS(1, 300),
     .looseness = TIGHT,
     .giant_points = 1100},
    {"giants_tallied_with_words",
     {TRACKS_OF(28, 9), .long_length = 1100, CITY, .place_count = 250, .words = WORDS_SOME},
     STS(0.5, 300),
     .looseness = TIGHT,
     .giant_points = 1100},
    {"small_giants",
     {TRACKS_OF(29, 5), .long_length = 100, CITY},
     STS(1, 300),
     .looseness = TIGHT,
     .giant_points = 100},
    {"small_giants_with_words",
     {TRACKS_OF(30, 5), .long_length = 100, CITY, .place_count = 18, .words = WORDS_SOME},
     STS(0.5, 300),
     .looseness = TIGHT,
     .giant_points = 100},
    {"journeys", {0}, STS(1, 400), .looseness = TIGHT, .add_rows = journeys},
    {"journeys_past_the_antipode", {0}, STS(1, 3e7), .looseness = TIGHT, .add_rows = journeys},
    {"journeys_all_in_range", {0}, STS(1, 1e5), .looseness = TIGHT, .add_rows = journeys},
    {"journeys_as_giants", {0}, STS(1, 400), .looseness = TIGHT, .giant_points = 1500, .add_rows = journeys},
};

// Each runs with every distance. Where float32 is coarser than eps, or chords are far from arcs, bounds are
// loose.
static const Case DISTANCE_CASES[] = {
    {"city", {TRACKS_OF(31, 20), CITY}, EPS(400), .looseness = TIGHT, .little_scratch = true},
    {"repeated_places",
     {TRACKS_OF(32, 24), .most_points = 70, CITY, .place_count = 30, .words = WORDS_SOME},
     EPS(100),
     .looseness = TIGHT},
    {"700_points", {TRACKS_OF(33, 7), .long_length = 700, CITY}, EPS(400), .looseness = 4e-4},
    // The rows just fill their strips, so a free row needs a strip of its own.
    {"256_points",
     {TRACKS_OF(44, 4), .long_length = 256, .most_points = 40, CITY},
     EPS(400),
     .looseness = TIGHT},
    {"coincident_points",
     {TRACKS_OF(34, 12), .most_points = 40, .lat = 5, .lon = 5},
     EPS(0.001),
     .looseness = TIGHT},
    {"nearly_tied", {0}, EPS(0.01), .looseness = 1, .add_rows = nearly_tied},
    {"180th_meridian",
     {TRACKS_OF(35, 12), .most_points = 130, .lat = -16.8, .lon = 180, .spread_m = 500, .cluster_m = 900},
     EPS(500),
     .looseness = TIGHT},
    {"north_pole",
     {TRACKS_OF(36, 12), .most_points = 190, .lat = 90, .spread_m = 500, .cluster_m = 900},
     EPS(500),
     .looseness = TIGHT},
    {"world_at_1_cm",
     {TRACKS_OF(37, 24), .most_points = 40, .spread_m = 1e8, .cluster_m = 0.02},
     EPS(0.02),
     .looseness = 1},
    {"ocean",
     {TRACKS_OF(38, 12), .most_points = 70, .lat = 25, .lon = -60, .spread_m = 5e5, .cluster_m = 3e5},
     EPS(2e5),
     .looseness = TIGHT},
    {"world_at_12000_km",
     {TRACKS_OF(39, 12), .most_points = 40, .spread_m = 1e8, .cluster_m = 4e6},
     EPS(1.2e7),
     .looseness = 1},
    {"extremes", {0}, EPS(20015114), .looseness = 1, .add_rows = extremes},
    {"small_blocks",
     {TRACKS_OF(40, 40), .most_points = 20, CITY},
     EPS(400),
     .looseness = TIGHT,
     .small_blocks = true},
    {"giants",
     {TRACKS_OF(41, 7), .long_length = 300, .most_points = 70, CITY, .place_count = 60},
     EPS(400),
     .looseness = TIGHT,
     .giant_points = 300},
    {"140000_points", {0}, EPS(5), .looseness = 0.02, .add_rows = very_long},
};

// ---- Checks ----

static void check_rankings(Trial *trial, Backend *backend, Method method, uint64_t k) {
    double deviation = NAN;
    assert_ok(trial_run(trial, backend, method, k, &deviation, &test_error));
    assert_near(deviation, 0, trial_tolerance(trial->params));
}

static void run_case(void **state) {
    const Case *test = *state;
    if (!tested) {
        skip();
        return;
    }
    Trial trial = {.params = test->params, .use_idf = !test->no_idf};
    if (test->add_rows)
        test->add_rows(&trial);
    else
        assert_ok(awkward_tracks(&test->spec, &trial.set, &test_error));
    const BlockLimits small = {
        .trajectories = 9, .slots = 500, .terms = 1000, .table_places = 400, .streamed_bytes = SIZE_MAX};
    BlockLimits limits = test->small_blocks ? small : USUAL_LIMITS;
    limits.giant_points = test->giant_points;
    assert_ok(trial_prepare(&trial, limits, pool, &test_error));
    const size_t blocks = trial.corpus.packed.blocks.count;
    if (test->giant_points > 0)
        assert_true(trial.corpus.packed.blocks.items[blocks - 1].is_giant &&
                    !trial.corpus.packed.blocks.items[0].is_giant);
    else
        assert_true(test->small_blocks ? blocks > 3 : blocks == 1);

    if (test->add_rows == very_long)
        trial.queries.count--; // a scan of the long one would meet itself, in 2e10 point pairs
    check_steps(&trial, tested, baseline, test->looseness);
    const Method pruned = {PRUNE_ALWAYS, KERNEL_FUSED};
    const Method unpruned = {PRUNE_NEVER, KERNEL_FUSED};
    check_rankings(&trial, tested, pruned, 1);
    check_rankings(&trial, tested, pruned, 4);
    check_rankings(&trial, tested, unpruned, trial.set.tracks.count + 5);
    for (Kernel kernel = KERNEL_FUSED; kernel < backend_kernels(tested, trial.params.measure); kernel++) {
        // The published kernels take the queries one by one, so further queries would show nothing new.
        const size_t all_queries = trial.queries.count;
        if (kernel != KERNEL_FUSED && !test->little_scratch)
            trial.queries.count = MIN(all_queries, 12);
        check_rankings(&trial, tested, (Method){PRUNE_NEVER, kernel}, 4);
        if (cramped && (test->little_scratch || blocks > 1))
            check_rankings(&trial, cramped,
                           (Method){kernel == KERNEL_FUSED ? PRUNE_ALWAYS : PRUNE_NEVER, kernel}, 4);
        trial.queries.count = all_queries;
    }
    if (blocks > 1 && test->add_rows != very_long)
        check_matrix(&trial, tested);
    if (blocks > 1 && !cramped) {
        tested->streams_blocks = true; // which the CPU takes no notice of, but the search does
        check_rankings(&trial, tested, pruned, 4);
        tested->streams_blocks = false;
    }
    const bool has_shortlists =
        !is_distance(trial.params.measure) && trial.set.tracks.count > 4 && test->spec.long_length == 0;
    if (has_shortlists)
        check_shortlists(&trial, tested);
    if (cramped)
        cramped->ops->unload(cramped);
    if (hurried) {
        check_steps(&trial, hurried, baseline, test->looseness);
        check_rankings(&trial, hurried, pruned, 4);
        if (has_shortlists)
            check_shortlists(&trial, hurried);
        hurried->ops->unload(hurried);
    }
    trial_free(&trial);
}

static void seeded_properties(void **state) {
    (void)state;
    if (!tested) {
        skip();
        return;
    }
    check_properties(tested, test_seeds(24));
}

static void line_kernels(void **state) {
    (void)state;
    if (!tested || !tested->lines) {
        skip();
        return;
    }
    check_line_kernels(tested->lines, baseline->lines);
}

static Status open_backends(const char *name) {
    TRY(pool_open(0, &monitor, &pool, &test_error));
    TRY(cpu_backend_open("baseline", &baseline, &test_error));
    const bool hurries = strcmp(name, "gpu") == 0;
    if (hurries || strcmp(name, "gpu-unhurried") == 0) {
        TRY(gpu_backend_open((GpuRequest){0}, &tested, &test_error));
        TRY(gpu_backend_open((GpuRequest){.scratch_bytes = 2000, .always_streams = true}, &cramped,
                             &test_error));
        if (hurries)
            TRY(gpu_backend_open((GpuRequest){.launch_cycles = 1000}, &hurried, &test_error));
    } else {
        TRY(cpu_backend_open(name, &tested, &test_error));
    }
    Backend *all[] = {baseline, tested, cramped, hurried};
    for (size_t i = 0; i < COUNT_OF(all) && all[i]; i++) {
        all[i]->pool = pool;
        all[i]->monitor = &monitor;
    }
    return TRAJDB_OK;
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 3) {
        fputs("usage: test_backends baseline|avx2|avx512|gpu|gpu-unhurried [PATTERN]\n", stderr);
        return EXIT_FAILURE;
    }
    const Status opened = open_backends(argv[1]);
    const bool is_absent = opened == TRAJDB_NO_GPU || opened == TRAJDB_NOT_FOUND;
    printf("%s\n", opened == TRAJDB_OK ? tested->name : test_error.message);
    if (opened != TRAJDB_OK && !is_absent)
        return EXIT_FAILURE;

    enum { MOST_CASES = COUNT_OF(CASES) + 2 * COUNT_OF(DISTANCE_CASES) * MEASURE_COUNT };
    static Case cases[MOST_CASES];
    static char names[MOST_CASES][48];
    memcpy(cases, CASES, sizeof CASES);
    size_t count = COUNT_OF(CASES);
    for (size_t i = 1; i < MEASURE_COUNT; i++) {
        for (const Measure *measure = MEASURES[i]; measure; measure = measure->to_part) {
            for (size_t j = 0; j < COUNT_OF(DISTANCE_CASES); j++, count++) {
                (void)snprintf(names[count], sizeof names[0], "%s%s_%s", measure->traits.name,
                               measure == MEASURES[i] ? "" : "_part", DISTANCE_CASES[j].name);
                cases[count] = DISTANCE_CASES[j];
                cases[count].params.measure = measure;
                cases[count].name = names[count];
            }
        }
    }
    // cmocka passes over the entries that have no function.
    struct CMUnitTest tests[MOST_CASES + 2] = {0};
    tests[count] = (struct CMUnitTest)cmocka_unit_test(seeded_properties);
    tests[count + 1] = (struct CMUnitTest)cmocka_unit_test(line_kernels);
    for (size_t i = 0; i < count; i++)
        tests[i] =
            (struct CMUnitTest){.name = cases[i].name, .test_func = run_case, .initial_state = &cases[i]};
    if (argc == 3)
        cmocka_set_test_filter(argv[2]);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    backend_close(tested);
    backend_close(cramped);
    backend_close(hurried);
    backend_close(baseline);
    pool_close(pool);
    return failures > 0 ? EXIT_FAILURE : is_absent ? EXIT_SKIPPED : EXIT_SUCCESS;
}
