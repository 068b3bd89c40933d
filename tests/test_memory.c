// Each call of the API, with each of its allocations failing in turn.
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "faulty_heap.h"
#include "faulty_vfs.h"
#include "scene.h"

// Prints its results to `text`, which has room for them.
typedef Status (*Call)(trajdb *db, Bytes *text);

// A sanitizer's own functions, such as strdup, allocate behind the count. It finds leaks by itself. And it
// gives up if an allocation fails while it starts a thread.
#ifdef __SANITIZE_ADDRESS__
enum { COUNTS_BLOCKS = false, STRIDE = 3, QUERY_THREADS = 1 };
#else
enum { COUNTS_BLOCKS = true, STRIDE = 1, QUERY_THREADS = 2 };
#endif

typedef struct Trial {
    Call call;
    Bytes file;
    Bytes results, content;
    bool left_the_file; // as it was, byte for byte, so `content` has not been read
} Trial;

static void read_content(Trial *trial) {
    Bytes file = read_file(DB_PATH);
    trial->left_the_file = text_equal(text_in(file), text_in(trial->file));
    ARRAY_FREE(file);
    if (trial->left_the_file)
        return;
    const Status exported = print_export(NULL, &trial->content);
    print_attributes(&trial->content);
    assert_true(exported == TRAJDB_OK || (exported == TRAJDB_NOT_FOUND && trial->file.count == 0));
}

// Sets `*reached` to whether the call made so many allocations.
static Status try_with_fault(Trial *trial, long allocation, bool *reached) {
    write_file(DB_PATH, text_in(trial->file));
    trial->results.count = trial->content.count = 0;
    const long blocks = atomic_load(&faulty_heap.blocks);
    atomic_store(&faulty_heap.calls_left, allocation);
    trajdb *db = NULL;
    Status status = trajdb_open(DB_PATH, TRAJDB_OPEN_CREATE, NULL, &db, &test_error);
    if (status == TRAJDB_OK)
        status = trial->call(db, &trial->results);
    *reached = atomic_exchange(&faulty_heap.calls_left, 0) <= 0;
    const Error said = test_error;
    read_content(trial);

    // The handle must still serve.
    if (db && status != TRAJDB_OK) {
        trial->results.count = 0;
        assert_ok(trial->call(db, &trial->results));
    }
    trajdb_close(db);
    if (COUNTS_BLOCKS && allocation > 0 && atomic_load(&faulty_heap.blocks) != blocks)
        fail_msg("failing allocation %ld leaks", allocation);
    if (status != TRAJDB_OK && status != TRAJDB_NO_MEMORY && !strstr(said.message, "allocate memory"))
        fail_msg("failing allocation %ld gives: %s", allocation, said.message);
    *reached &= allocation > 0;
    trial->results.count = db ? trial->results.count : SIZE_MAX;
    return status;
}

static Trial start_trial(Call call) {
    Trial trial = {.call = call, .file = read_file(DB_PATH)};
    assert_ok(ARRAY_RESERVE(trial.results, 1 << 18, &test_error));
    assert_ok(ARRAY_RESERVE(trial.content, 1 << 18, &test_error));
    return trial;
}

static void trial_free(Trial *trial) {
    ARRAY_FREE(trial->file);
    ARRAY_FREE(trial->results);
    ARRAY_FREE(trial->content);
}

static void fail_every_allocation(Call call) {
    Trial trial = start_trial(call);
    Trial clean = start_trial(call);
    Bytes before = {0};
    (void)print_export(NULL, &before); // there may be no database yet
    print_attributes(&before);
    bool reached = false;
    assert_ok(try_with_fault(&clean, 0, &reached));
    size_t failures = 0;
    for (long allocation = 1; allocation == 1 || reached; allocation += STRIDE) {
        const Status status = try_with_fault(&trial, allocation, &reached);
        failures += status != TRAJDB_OK;
        const Bytes after = clean.left_the_file ? before : clean.content;
        assert_true(text_equal(text_in(trial.left_the_file ? before : trial.content),
                               text_in(status == TRAJDB_OK ? after : before)));
        assert_true(trial.results.count == SIZE_MAX ||
                    text_equal(text_in(trial.results), text_in(clean.results)));
    }
    assert_true(failures > 20);
    write_file(DB_PATH, text_in(trial.file));
    trial_free(&trial);
    trial_free(&clean);
    ARRAY_FREE(before);
}

// ---- Changes ----

static const Visits STORED = {0, 24, 40, 1};

static const char *input_path;
static trajdb_ingest_options ingest_options;

static Status ingest(trajdb *db, Bytes *text) {
    (void)text;
    ingest_options.size = sizeof ingest_options;
    ingest_options.threads = 1;
    return trajdb_ingest(db, &input_path, 1, &ingest_options, NULL, &test_error);
}

// A seed starts with a byte that chooses the fuzzer's options.
static void write_seed(const char *path, const char *seed_path) {
    Bytes seed = read_file(seed_path);
    assert_true(seed.count > 1);
    write_file(path, (Text){seed.items + 1, seed.count - 1});
    ARRAY_FREE(seed);
}

static void write_inputs(void) {
    static const char csv[] =
        "id;date;time;lat;lon;tags;text\na;03/04/2021;10:00;1,5;2;x:2 y;Caf\u00e9 \u6771\u4eac\n"
        "a;13/04/2021;09:00;1;2;x;\nb;14/04/2021;09:00;1;3;;z\n";
    char packed[256];
    write_file("in/a.csv.zst", (Text){packed, ZSTD_compress(packed, sizeof packed, csv, strlen(csv), 1)});
    gzFile gzipped = gzopen("in/b.csv.gz", "wb");
    assert_true(gzputs(gzipped, "id,wkt\nc,\"LINESTRING(1 2,3 4)\"\n") > 0 && gzclose(gzipped) == Z_OK);
    write_file("in/c.gpx",
               text_of("<gpx><trk><trkseg><trkpt lat='1' lon='2'><time>2024-01-01T00:00:00Z</time>"
                       "</trkpt></trkseg></trk></gpx>"));
    // The archives are not deflated, since minizip 1.1 leaks its buffer if zlib cannot start. The first holds
    // a TCX, a KML and a FIT file.
    write_seed("in/e.zip", SEEDS_FOLDER "/zip/export");
    write_seed("in/g.xlsx", SEEDS_FOLDER "/zip/workbook");
    write_file("in/f.json",
               text_of("{\"points\": [{\"lat\": 1, \"lon\": 2, \"tags\": [\"p\"]}], \"id\": \"f\"}"));
    write_file(
        "in/d.geojson",
        text_of("{\"type\": \"Feature\", \"properties\": {\"id\": \"\\u0064\", \"tags\": [\"p\", \"q\"]}, "
                "\"geometry\": {\"type\": \"LineString\", \"coordinates\": [[1, 2], [3, 4]]}}"));
}

static void a_first_ingest_of_every_format(void **state) {
    (void)state;
    assert_int_equal(mkdir("in", 0700), 0);
    write_inputs();
    input_path = "in";
    ingest_options = (trajdb_ingest_options){0};
    fail_every_allocation(ingest);
    assert_int_equal(unlink("in/a.csv.zst") | unlink("in/b.csv.gz") | unlink("in/c.gpx") |
                         unlink("in/d.geojson") | unlink("in/e.zip") | unlink("in/f.json") |
                         unlink("in/g.xlsx") | rmdir("in"),
                     0);
}

static Status delete_most(trajdb *db, Bytes *text) {
    (void)text;
    const char *ids[] = {"t1", "t2", "t3", "t4", "t5", "t6", "t7", "t8", "t9", "t10", "t11", "t12", "t13"};
    const trajdb_filter filter = {.size = sizeof filter, .where = "source LIKE 't%'"};
    const trajdb_selection chosen = {
        .size = sizeof chosen, .ids = ids, .id_count = COUNT_OF(ids), .filter = &filter};
    return trajdb_delete_selection(db, &chosen, NULL, &test_error);
}

static void later_changes(void **state) {
    (void)state;
    ingest_visits(STORED);
    write_visits((Visits){STORED.count - 1, 2, 50, 2});
    input_path = CSV_PATH;
    ingest_options = (trajdb_ingest_options){.if_stored = TRAJDB_IF_STORED_APPEND, .encoding = "latin1"};
    fail_every_allocation(ingest);
    write_file("owners.csv", text_of("id,owner\nt1,Ann\nt2,7\n"));
    ingest_options = (trajdb_ingest_options){.if_stored = TRAJDB_IF_STORED_REPLACE,
                                             .min_points = 2,
                                             .keep = "keywords AS kind",
                                             .attributes = "owners.csv"};
    fail_every_allocation(ingest);
    assert_int_equal(unlink("owners.csv"), 0);
    fail_every_allocation(delete_most);
}

static void preparing_and_joining_trips(void **state) {
    (void)state;
    input_path = CSV_PATH;
    write_file(CSV_PATH, text_of("id,time,lat,lon\na,1700000100,1,1\na,1700000200,1,1.001\n"));
    ingest_options = (trajdb_ingest_options){.if_stored = TRAJDB_IF_STORED_APPEND,
                                             .split_gap_us = 60000000,
                                             .keep = "lon AS x",
                                             .max_speed_m_per_s = 30,
                                             .resample_m = 50};
    trajdb *db = NULL;
    assert_ok(trajdb_open(DB_PATH, TRAJDB_OPEN_CREATE, NULL, &db, &test_error));
    assert_ok(ingest(db, NULL));
    trajdb_close(db);
    write_file(
        CSV_PATH,
        text_of(
            "id,time,lat,lon\na,1700000050,1,1\na,1700000055,2,1\na,1700000060,1,1.001\na,1700000150,1,1\n"));
    fail_every_allocation(ingest);
}

// ---- Reading ----

static trajdb_query_options on_the_cpu(uint64_t k, double alpha) {
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    options.k = k;
    options.alpha = alpha;
    options.device = TRAJDB_DEVICE_CPU;
    options.threads = QUERY_THREADS;
    return options;
}

static Status topk(trajdb *db, Bytes *text) {
    const trajdb_queries from_file = {
        .size = sizeof from_file, .paths = (const char *[]){CSV_PATH}, .path_count = 1};
    trajdb_query_options options = on_the_cpu(3, 0.5);
    options.different = "source";
    return trajdb_topk(db, &from_file, &options, print_matches, text, NULL, &test_error);
}

static Status join(trajdb *db, Bytes *text) {
    const trajdb_query_options options = on_the_cpu(5, 1);
    return trajdb_join(db, NULL, &options, print_matches, text, NULL, &test_error);
}

static Status matrix(trajdb *db, Bytes *text) {
    const trajdb_query_options options = on_the_cpu(0, 0.5);
    return trajdb_matrix(db, NULL, 0, &options, print_matrix_row, text, NULL, &test_error);
}

static int print_comparison(void *text, const trajdb_comparison *comparison) {
    print_to(text, "%f %zu %s\n", comparison->score, comparison->link_count, comparison->shared_words[0]);
    return 0;
}

static Status filter_and_compare(trajdb *db, Bytes *text) {
    const trajdb_filter filter = {.size = sizeof filter,
                                  .has_since = true,
                                  .keywords = (const char *[]){"w1"},
                                  .keyword_count = 1,
                                  .where = "source <> 't2'",
                                  .exclude = (const char *[]){"t3"},
                                  .exclude_count = 1};
    trajdb_query_options options = on_the_cpu(0, TRAJDB_AUTO);
    TRY(trajdb_compare(db, "t0", "t1", &options, print_comparison, text, &test_error));
    options.measure = "dtw";
    TRY(trajdb_compare(db, "t0", "t1", &options, print_comparison, text, &test_error));
    options.filter = &filter;
    options.k = 2;
    options.show = "source";
    return trajdb_topk(db, NULL, &options, print_matches, text, NULL, &test_error);
}

static Status score_and_query_a_table(trajdb *db, Bytes *text) {
    const trajdb_column columns[] = {{"lat", TRAJDB_COLUMN_REAL, (double[]){1}},
                                     {"lon", TRAJDB_COLUMN_REAL, (double[]){2}}};
    const trajdb_table table = {sizeof table, "table", columns, COUNT_OF(columns), 1, NULL, NULL};
    trajdb_query_options options = on_the_cpu(0, 1);
    options.with_points = true;
    double score = 0;
    TRY(trajdb_score(db, "t0", "t1", &options, &score, &test_error));
    print_to(text, "%f\n", score);
    const trajdb_queries queries = {.size = sizeof queries, .table = &table};
    return trajdb_topk(db, &queries, &options, print_matches, text, NULL, &test_error);
}

static int print_passes(void *text, const trajdb_route_passes *passes) {
    print_to(text, "%s %zu\n", passes->query, passes->count);
    return 0;
}

static int print_meeting(void *text, const trajdb_meeting *meeting) {
    print_to(text, "%s %s %f\n", meeting->a, meeting->b, meeting->duration_s);
    return 0;
}

static int print_hit(void *text, const trajdb_hit *hit) {
    print_to(text, "%s %f\n", hit->id, hit->score);
    return 0;
}

static const trajdb_queries FIRST_TRACK = {
    .size = sizeof FIRST_TRACK, .ids = (const char *[]){"t0"}, .id_count = 1};

// Each call gives the points and an attribute too, as it does for a map.
static trajdb_query_options for_a_map(void) {
    trajdb_query_options options = on_the_cpu(2, TRAJDB_AUTO);
    options.with_points = true;
    options.show = "source";
    return options;
}

static Status passes(trajdb *db, Bytes *text) {
    trajdb_query_options options = for_a_map();
    options.within_m = 4e6;
    options.route = "48,16 48.1,16";
    return trajdb_passes(db, NULL, &options, print_passes, text, NULL, &test_error);
}

static Status meet(trajdb *db, Bytes *text) {
    trajdb_query_options options = for_a_map();
    options.within_m = 4e6;
    return trajdb_meet(db, NULL, &FIRST_TRACK, &options, print_meeting, text, NULL, &test_error);
}

static Status search(trajdb *db, Bytes *text) {
    trajdb_query_options options = for_a_map();
    options.stops = (const char *[]){"w1 w2 @48,16", "@48.1,16"};
    options.stop_count = 2;
    return trajdb_search(db, &options, print_hit, text, NULL, &test_error);
}

static Status match_a_part(trajdb *db, Bytes *text) {
    trajdb_query_options options = for_a_map();
    options.measure = "frechet";
    options.part = true;
    return trajdb_topk(db, &FIRST_TRACK, &options, print_matches, text, NULL, &test_error);
}

static int print_outlier(void *text, const trajdb_outlier *outlier) {
    print_to(text, "%s %f\n", outlier->id, outlier->score);
    return 0;
}

static int print_guess(void *text, const trajdb_guess *guess) {
    print_to(text, "%s %f\n", guess->id, guess->confidence);
    return 0;
}

static int print_trial(void *text, const trajdb_trial *trial) {
    print_to(text, "%s %f\n", trial->measure, trial->accuracy);
    return 0;
}

static Status summarise_clusters(trajdb *db, Bytes *text) {
    trajdb_query_options options = for_a_map();
    options.min_size = options.neighbours = 2;
    return trajdb_cluster_summary(db, &options, print_member, text, NULL, &test_error);
}

static Status cluster_by_threshold(trajdb *db, Bytes *text) {
    trajdb_query_options options = for_a_map();
    options.min_size = 2;
    options.threshold = 0.5;
    return trajdb_cluster(db, &options, print_member, text, NULL, &test_error);
}

static Status outliers(trajdb *db, Bytes *text) {
    trajdb_query_options options = for_a_map();
    options.neighbours = 2;
    return trajdb_outliers(db, &options, print_outlier, text, NULL, &test_error);
}

static Status classify_and_evaluate(trajdb *db, Bytes *text) {
    trajdb_query_options options = for_a_map();
    options.label = "source";
    TRY(trajdb_classify(db, &FIRST_TRACK, &options, print_guess, text, NULL, &test_error));
    return trajdb_evaluate(db, &options, print_trial, text, NULL, &test_error);
}

static int print_profile(void *text, const trajdb_profile *profile) {
    print_to(text, "%s %zu\n", profile->id, (size_t)profile->keywords);
    return 0;
}

static Status inspect(trajdb *db, Bytes *text) {
    const trajdb_selection some = {sizeof some, (const char *[]){"t3", "t20"}, 2, true, NULL, "source"};
    trajdb_summary summary = {.size = sizeof summary};
    TRY(trajdb_check(db, NULL, NULL, NULL, &test_error));
    TRY(trajdb_info(db, &summary, &test_error));
    print_to(text, "%zu\n", (size_t)summary.words);
    TRY(trajdb_list(db, NULL, print_profile, text, &test_error));
    return trajdb_export(db, &some, print_trajectory, text, &test_error);
}

static void queries_and_inspections(void **state) {
    (void)state;
    ingest_visits(STORED);
    write_visits((Visits){0, 2, 50, 2});
    const Call calls[] = {topk,
                          join,
                          matrix,
                          filter_and_compare,
                          score_and_query_a_table,
                          passes,
                          meet,
                          search,
                          match_a_part,
                          summarise_clusters,
                          cluster_by_threshold,
                          outliers,
                          classify_and_evaluate,
                          inspect};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        fail_every_allocation(calls[i]);
}

int main(void) {
    faulty_vfs_install();
    const struct CMUnitTest tests[] = {
        IN_SCENE(a_first_ingest_of_every_format),
        IN_SCENE(later_changes),
        IN_SCENE(preparing_and_joining_trips),
        IN_SCENE(queries_and_inspections),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
