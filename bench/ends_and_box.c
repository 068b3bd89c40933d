// The plain peer for Fréchet searches: a scan that rules out a pair by its ends and its boxes, and fills the
// whole table of every other pair.
//
//     ends_and_box TRACKS QUERIES K METRES
//
// TRACKS is a file of doubles: for each track its number of points, and then their unit vectors. Each of the
// first QUERIES tracks keeps its K best matches within METRES. With no QUERIES it is a join, and with no K
// every match is kept. The program prints the milliseconds of the scan, and the number of matches.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#define EARTH_RADIUS_M 6371008.8

typedef struct Line {
    double first[3], last[3], low[3], high[3];
    const double *points;
    size_t count;
} Line;

static void *need(void *pointer) {
    if (!pointer) {
        perror("ends_and_box");
        exit(EXIT_FAILURE); // NOLINT(concurrency-mt-unsafe)
    }
    return pointer;
}

static double larger(double a, double b) {
    return a > b ? a : b;
}

static double smaller(double a, double b) {
    return a < b ? a : b;
}

static double squared_chord(const double *a, const double *b) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
}

static Line line_of(const double *points, size_t count) {
    Line line = {.points = points, .count = count};
    for (size_t axis = 0; axis < 3; axis++) {
        line.first[axis] = line.low[axis] = line.high[axis] = points[axis];
        line.last[axis] = points[3 * (count - 1) + axis];
        for (size_t i = 0; i < count; i++) {
            line.low[axis] = smaller(line.low[axis], points[3 * i + axis]);
            line.high[axis] = larger(line.high[axis], points[3 * i + axis]);
        }
    }
    return line;
}

static double lower_bound(const Line *a, const Line *b) {
    double gap = 0;
    for (size_t axis = 0; axis < 3; axis++)
        gap = larger(gap, larger(fabs(a->low[axis] - b->low[axis]), fabs(a->high[axis] - b->high[axis])));
    return larger(gap * gap, larger(squared_chord(a->first, b->first), squared_chord(a->last, b->last)));
}

// As a squared chord. `row` has room for b's points.
static double frechet(const Line *a, const Line *b, double *row) {
    double left = 0;
    for (size_t j = 0; j < b->count; j++)
        row[j] = INFINITY;
    for (size_t i = 0; i < a->count; i++) {
        double diagonal = i == 0 ? 0 : INFINITY;
        left = INFINITY;
        for (size_t j = 0; j < b->count; j++) {
            left = larger(smaller(left, smaller(diagonal, row[j])),
                          squared_chord(a->points + 3 * i, b->points + 3 * j));
            diagonal = row[j];
            row[j] = left;
        }
    }
    return left;
}

typedef struct Scan {
    const Line *lines;
    size_t count, k;
    double limit;
    double *row;
    double *best; // k + 1, ascending
} Scan;

static size_t count_matches(const Scan *scan, size_t query, size_t first_partner) {
    size_t found = 0;
    double limit = scan->limit;
    for (size_t other = first_partner; other < scan->count; other++) {
        if (other == query || lower_bound(&scan->lines[query], &scan->lines[other]) > limit)
            continue;
        const double distance = frechet(&scan->lines[query], &scan->lines[other], scan->row);
        if (distance > limit)
            continue;
        size_t rank = found++;
        if (scan->k == 0)
            continue;
        for (; rank > 0 && scan->best[rank - 1] > distance; rank--)
            scan->best[rank] = scan->best[rank - 1];
        scan->best[rank] = distance;
        found -= found > scan->k;
        limit = found == scan->k ? scan->best[found - 1] : limit;
    }
    return found;
}

static double now_ms(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static double *read_doubles(const char *path, size_t *count) {
    FILE *file = need(fopen(path, "rbe"));
    struct stat facts = {0};
    need(fstat(fileno(file), &facts) == 0 ? file : NULL);
    *count = (size_t)facts.st_size / sizeof(double);
    double *values = need(calloc(*count + 1, sizeof *values));
    need(fread(values, sizeof *values, *count, file) == *count && fclose(file) == 0 ? values : NULL);
    return values;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        (void)fputs("usage: ends_and_box TRACKS QUERIES K METRES\n", stderr);
        return EXIT_FAILURE;
    }
    size_t value_count = 0;
    double *values = read_doubles(argv[1], &value_count);
    const size_t queries = strtoull(argv[2], NULL, 10);
    const double chord = 2 * sin(smaller(strtod(argv[4], NULL) / EARTH_RADIUS_M, M_PI) / 2);
    Line *lines = need(calloc(value_count / 4 + 1, sizeof *lines));
    Scan scan = {.lines = lines, .k = strtoull(argv[3], NULL, 10), .limit = chord * chord};
    for (size_t at = 0; at < value_count; at += 1 + 3 * (size_t)values[at])
        lines[scan.count++] = line_of(values + at + 1, (size_t)values[at]);
    scan.row = need(calloc(value_count + 1, sizeof *scan.row));
    scan.best = need(calloc(scan.k + 1, sizeof *scan.best));

    const double start_ms = now_ms();
    size_t matches = 0;
    for (size_t query = 0; query < scan.count && (queries == 0 || query < queries); query++)
        matches += count_matches(&scan, query, queries == 0 ? query : 0);
    printf("%.3f %zu\n", now_ms() - start_ms, matches);
    free(scan.best);
    free(scan.row);
    free(lines);
    free(values);
    return EXIT_SUCCESS;
}
