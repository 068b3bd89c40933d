// Times single queries with conditions on a handle that stays open: conditions DATABASE MEASURE cpu|gpu
//
// bench/attributes.py makes the database. This prints median milliseconds: of a plain query; of `different`
// by each of two attributes; and for each kind of expression, of the query and of SQLite alone counting its
// rows.
#include <sqlite3.h>
#include <string.h>

#include "timing.h"

enum { QUERIES = 41, ROUNDS = 3, KINSHIPS = 2, EXPRESSIONS = 3, SERIES = 1 + KINSHIPS + 2 * EXPRESSIONS };

// Each call has another query than the calls just before, whose points would still be in the caches.
enum { STRIDE = 5 };

static int ignore(void *context, const trajdb_matches *matches) {
    (void)context, (void)matches;
    return 0;
}

static double count_ms(sqlite3 *connection, const char *expression) {
    char statement[128];
    (void)snprintf(statement, sizeof statement, "SELECT count(*) FROM trajdb_attribute WHERE %s", expression);
    const double start_ms = now_ms();
    if (sqlite3_exec(connection, statement, NULL, NULL, NULL) != SQLITE_OK) {
        (void)snprintf(error.message, sizeof error.message, "%s", sqlite3_errmsg(connection));
        require(TRAJDB_BAD_DATABASE);
    }
    return now_ms() - start_ms;
}

// The kinds of query take turns, so that they meet the same noise.
static void time_each_kind(trajdb *db, sqlite3 *connection, trajdb_query_options plain, int turn,
                           double times[SERIES]) {
    static const char *const DIFFERENT[KINSHIPS] = {"user", "regular"};
    // With a number added, they keep 1%, 10% and nearly all of the trajectories.
    static const char *const STARTS[EXPRESSIONS] = {"type =", "type % 10 =", "user <>"};
    int query = turn;
    *times++ = query_ms(db, query % QUERIES, &plain, ignore);
    for (int i = 0; i < KINSHIPS; i++) {
        trajdb_query_options options = plain;
        options.different = DIFFERENT[i];
        *times++ = query_ms(db, (query += STRIDE) % QUERIES, &options, ignore);
    }
    for (int i = 0; i < EXPRESSIONS; i++) {
        char expression[64];
        (void)snprintf(expression, sizeof expression, "%s %d", STARTS[i], turn % 10);
        const trajdb_filter filter = {.size = sizeof filter, .where = expression};
        trajdb_query_options options = plain;
        options.filter = &filter;
        *times++ = query_ms(db, (query += STRIDE) % QUERIES, &options, ignore);
        *times++ = count_ms(connection, expression);
    }
    // The next plain query is to find the handle as a run of plain queries would leave it.
    (void)query_ms(db, (query + STRIDE) % QUERIES, &plain, ignore);
}

int main(int argc, char **argv) {
    trajdb *db = NULL;
    sqlite3 *connection = NULL;
    if (argc != 4 || sqlite3_open_v2(argv[1], &connection, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK) {
        (void)fputs("usage: conditions DATABASE MEASURE cpu|gpu\n", stderr);
        return EXIT_FAILURE;
    }
    require(trajdb_open(argv[1], 0, NULL, &db, &error));
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    options.measure = argv[2];
    options.device = strcmp(argv[3], "gpu") == 0 ? TRAJDB_DEVICE_GPU : TRAJDB_DEVICE_CPU;
    options.threads = 2;

    // The first round warms the handle.
    static double times[SERIES][ROUNDS * QUERIES];
    for (int turn = 0; turn < (1 + ROUNDS) * QUERIES; turn++) {
        double of_turn[SERIES];
        time_each_kind(db, connection, options, turn, of_turn);
        for (int series = 0; series < SERIES; series++)
            times[series][turn % (ROUNDS * QUERIES)] = of_turn[series];
    }
    for (int series = 0; series < SERIES; series++)
        print_median(times[series], sizeof times[series] / sizeof **times);
    trajdb_close(db);
    return sqlite3_close(connection) == SQLITE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
