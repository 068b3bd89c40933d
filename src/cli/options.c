#include "cli/options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "cli/output.h"

OptionLabel option_label(const Option *option) {
    OptionLabel label;
    if (option->name)
        (void)snprintf(label.text, sizeof label.text, "--%s", option->name);
    else
        (void)snprintf(label.text, sizeof label.text, "-%c", option->letter);
    return label;
}

bool option_names_an_input(const Option *option) {
    return option->value_name && option->field_offset != offsetof(Request, output_path) &&
           (strcmp(option->value_name, "FILE") == 0 || strcmp(option->value_name, "PATH") == 0);
}

static int refuse(const Option *option, const char *value, const char *expected) {
    return COMPLAIN(EXIT_USAGE, "%s takes %s, not '%s'", option_label(option).text, expected, value);
}

static int set_flag(const Option *option, const char *value, void *field) {
    (void)option, (void)value;
    *(bool *)field = true;
    return 0;
}

static int set_text(const Option *option, const char *value, void *field) {
    *(const char **)field = value;
    return value[0] != '\0' ? 0 : COMPLAIN(EXIT_USAGE, "%s is empty", option_label(option).text);
}

static int set_format(const Option *option, const char *value, void *field) {
    return format_named(value) ? set_text(option, value, field)
                               : refuse(option, value, "table, csv, json, geojson or html");
}

// A number too large to hold reads as the largest, which is as good for a count.
static bool read_whole(const char *text, uint64_t *number) {
    char *end = NULL;
    *number = strtoull(text, &end, 10);
    return text[0] >= '0' && text[0] <= '9' && *end == '\0';
}

static uint32_t at_most_32_bits(uint64_t number) {
    return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

static int set_whole(const Option *option, const char *value, void *field) {
    return read_whole(value, field) ? 0 : refuse(option, value, "a whole number");
}

static int set_count(const Option *option, const char *value, void *field) {
    return read_whole(value, field) && *(uint64_t *)field > 0
               ? 0
               : refuse(option, value, "a whole number from 1 up");
}

static int set_threads(const Option *option, const char *value, void *field) {
    uint64_t count = 0;
    const int status = set_count(option, value, &count);
    *(uint32_t *)field = at_most_32_bits(count);
    return status;
}

static int set_fraction(const Option *option, const char *value, void *field) {
    char *end = NULL;
    const double number = *(double *)field = strtod(value, &end);
    return end != value && *end == '\0' && number >= 0 && number <= 1
               ? 0
               : refuse(option, value, "a number from 0 to 1");
}

static int check_parsed(const Option *option, trajdb_status status, const trajdb_error *error) {
    return status == TRAJDB_OK ? 0
                               : COMPLAIN(EXIT_USAGE, "%s: %s", option_label(option).text, error->message);
}

static int set_duration(const Option *option, const char *value, void *field) {
    trajdb_error error;
    return check_parsed(option, trajdb_parse_duration(value, field, &error), &error);
}

static int set_length(const Option *option, const char *value, void *field) {
    trajdb_error error;
    return check_parsed(option, trajdb_parse_length(value, field, &error), &error);
}

static int set_since(const Option *option, const char *value, void *field) {
    trajdb_filter *filter = field;
    trajdb_error error;
    filter->has_since = true;
    return check_parsed(option, trajdb_parse_time(value, &filter->since_us, &error), &error);
}

static int set_until(const Option *option, const char *value, void *field) {
    trajdb_filter *filter = field;
    trajdb_error error;
    filter->has_until = true;
    return check_parsed(option, trajdb_parse_time(value, &filter->until_us, &error), &error);
}

static int set_box(const Option *option, const char *value, void *field) {
    trajdb_filter *filter = field;
    double *const edges[] = {&filter->west, &filter->south, &filter->east, &filter->north};
    const char *rest = value;
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        char *end = NULL;
        *edges[i] = strtod(rest, &end);
        const char *next = end + strspn(end, " ");
        if (end == rest || *next != (i + 1 < COUNT_OF(edges) ? ',' : '\0'))
            return refuse(option, value, "four numbers: west,south,east,north");
        rest = next + 1;
    }
    filter->has_box = true;
    return 0;
}

static int set_device(const Option *option, const char *value, void *field) {
    trajdb_query_options *query = field;
    trajdb_error error;
    return check_parsed(option, trajdb_parse_device(value, &query->device, &query->gpu_index, &error),
                        &error);
}

static int set_size(const Option *option, const char *value, void *field) {
    trajdb_error error;
    return check_parsed(option, trajdb_parse_size(value, field, &error), &error);
}

static int set_shard(const Option *option, const char *value, void *field) {
    trajdb_query_options *query = field;
    trajdb_error error;
    return check_parsed(option, trajdb_parse_shard(value, &query->shard, &query->shard_count, &error),
                        &error);
}

static int add_word(const Option *option, const char *value, void *field) {
    (void)option;
    return word_list_add(field, strdup(value));
}

// Takes any line ending and a byte-order mark, and skips empty lines.
static int add_lines(FILE *file, const char *path, WordList *ids) {
    char *text = NULL;
    size_t capacity = 0;
    const ssize_t length = getdelim(&text, &capacity, '\0', file); // all of it, if it is text
    const size_t count_before = ids->count;
    int status = 0;
    if (length < 0 && !feof(file)) {
        status = COMPLAIN(EXIT_FAILURE, "cannot read %s: %s", path, strerror(errno));
    } else if (length > 0 && text[length - 1] == '\0') {
        status = COMPLAIN(EXIT_FAILURE, "%s is not UTF-8 text; save it as that, with one id a line", path);
    } else if (length > 0) {
        char *rest = text + (strncmp(text, "\uFEFF", 3) == 0 ? 3 : 0);
        for (const char *line; status == 0 && (line = strsep(&rest, "\r\n")) != NULL;)
            if (line[0] != '\0')
                status = word_list_add(ids, strdup(line));
    }
    free(text);
    return status == 0 && ids->count == count_before ? COMPLAIN(EXIT_FAILURE, "%s has no ids", path) : status;
}

static int add_ids_from(const Option *option, const char *path, void *field) {
    (void)option;
    if (strcmp(path, "-") == 0)
        return add_lines(stdin, "stdin", field);
    FILE *file = fopen(path, "re");
    if (!file)
        return COMPLAIN(EXIT_FAILURE, "cannot read %s: %s", path, strerror(errno));
    const int status = add_lines(file, path, field);
    (void)fclose(file);
    return status;
}

#define FIELD(name) offsetof(Request, name)
#define FOR_SEARCHES (FOR_TOPK | FOR_JOIN)
#define FOR_QUERIES (FOR_SEARCHES | FOR_MATRIX)
#define FOR_SCORING (FOR_QUERIES | FOR_COMPARE)
#define FOR_SELECTIONS (FOR_LIST | FOR_EXPORT)
#define FOR_FILTERS (FOR_QUERIES | FOR_SELECTIONS)
#define FOR_RESULTS (FOR_SCORING | FOR_SELECTIONS | FOR_INFO | FOR_CHECK | FOR_SELFTEST)
#define FOR_ALL (FOR_INGEST | FOR_DELETE | FOR_RESULTS)

const Option OPTIONS[] = {
    {"query", 0, FOR_TOPK, "ID", "a stored trajectory to find matches for; may be repeated", add_word,
     FIELD(ids)},
    {"queries", 0, FOR_TOPK, "FILE", "a file of ids, one a line; '-' is standard input", add_ids_from,
     FIELD(ids)},
    {"all", 0, FOR_TOPK, NULL, "find matches for every stored trajectory", set_flag, FIELD(wants_all)},
    {"query-file", 0, FOR_TOPK, "PATH", "find matches for its trajectories, read as ingest would", add_word,
     FIELD(query_paths)},
    {"with", 0, FOR_JOIN, "PATH", "pair that database's trajectories with this one's", set_text,
     FIELD(with_path)},
    {"ids", 0, FOR_MATRIX | FOR_SELECTIONS | FOR_DELETE, "FILE",
     "these trajectories, one id a line; '-' is standard input", add_ids_from, FIELD(ids)},
    {"skip-damaged", 0, FOR_SELECTIONS, NULL, "in a damaged database, leave out what cannot be read",
     set_flag, FIELD(skips_damaged)},
    {NULL, 'k', FOR_SEARCHES, "N", "only the best N (for topk without --threshold, 10)", set_count,
     FIELD(query.k)},
    {"threshold", 0, FOR_SEARCHES, "SCORE",
     "only scores at least this good: 1.5 for sts, 500m for frechet...", set_text, FIELD(threshold)},
    {"measure", 0, FOR_SCORING, "NAME", "sts (default), or a distance: hausdorff, frechet, dtw, lcss, edr",
     set_text, FIELD(query.measure)},
    {"alpha", 0, FOR_SCORING, "0..1", "sts: the weight of place against words (default: see info)",
     set_fraction, FIELD(query.alpha)},
    {"max-dist", 0, FOR_SCORING, "LENGTH",
     "sts: where nearness ends: 500m, 2km, 3mi, 1nmi (default: see info)", set_length,
     FIELD(query.max_dist_m)},
    {"no-idf", 0, FOR_SCORING, NULL, "sts: count common words as much as rare ones", set_flag,
     FIELD(query.no_idf)},
    {"eps", 0, FOR_SCORING, "LENGTH", "lcss and edr: points this near match (default: 100m)", set_length,
     FIELD(query.eps_m)},
    {"bbox", 0, FOR_FILTERS, "W,S,E,N", "only trajectories with a point in this box", set_box, FIELD(filter)},
    {"since", 0, FOR_FILTERS, "TIME", "only those that end at or after this: 2021-03-04T12:30Z", set_since,
     FIELD(filter)},
    {"until", 0, FOR_FILTERS, "TIME", "only those that start at or before this; a date is its 00:00",
     set_until, FIELD(filter)},
    {"keyword", 0, FOR_FILTERS, "WORD", "only those with this word; repeat it to ask for several", add_word,
     FIELD(keywords)},
    {"shard", 0, FOR_SEARCHES, "I/N", "only part I, from 0, of N equal parts of the job", set_shard,
     FIELD(query)},
    {"gpu-memory", 0, FOR_QUERIES, "SIZE", "the most GPU memory to use: 256MiB, 4GB (default: what is free)",
     set_size, FIELD(query.gpu_memory)},
    {"no-prune", 0, FOR_QUERIES, NULL, "score every pair, as a cross-check; the results are the same",
     set_flag, FIELD(query.no_prune)},
    {"kernel", 0, FOR_QUERIES, "NAME",
     "fused (default); for sts topk on a GPU also pairwise, staged or sparse", set_text, FIELD(query.kernel)},
    {"stats", 0, FOR_QUERIES, NULL, "print the device and times as JSON on standard error", set_flag,
     FIELD(wants_stats)},

    {"replace", 0, FOR_INGEST, NULL, "replace the trajectories whose ids are stored", set_flag,
     FIELD(wants_replace)},
    {"append", 0, FOR_INGEST, NULL, "give stored trajectories the points that they lack", set_flag,
     FIELD(wants_append)},
    {"id", 0, FOR_READING, "COLUMN[,...]", "the trajectory's id; 'none' makes each file one trajectory",
     set_text, FIELD(ingest.id)},
    {"lat", 0, FOR_READING, "COLUMN", "latitude, in WGS 84 degrees", set_text, FIELD(ingest.lat)},
    {"lon", 0, FOR_READING, "COLUMN", "longitude, in WGS 84 degrees", set_text, FIELD(ingest.lon)},
    {"position", 0, FOR_READING, "COLUMN", "latitude and longitude in one cell", set_text,
     FIELD(ingest.position)},
    {"geometry", 0, FOR_READING, "COLUMN", "a point or a line, as WKT, WKB or [[lon,lat],...]", set_text,
     FIELD(ingest.geometry)},
    {"hemisphere", 0, FOR_READING, "COLUMN[,...]", "N or S, and E or W, for coordinates with no sign",
     set_text, FIELD(ingest.hemisphere)},
    {"time", 0, FOR_READING, "COLUMN[,...]", "the time; 'none' keeps the file's order", set_text,
     FIELD(ingest.time)},
    {"interval", 0, FOR_READING, "DURATION", "between the points of a line, whose start is the time",
     set_duration, FIELD(ingest.interval_us)},
    {"order", 0, FOR_READING, "COLUMN", "sequence numbers, which order points that times do not", set_text,
     FIELD(ingest.order)},
    {"keywords", 0, FOR_READING, "COLUMN[,...]", "keywords, each with an optional weight (cafe:0.8)",
     set_text, FIELD(ingest.keywords)},
    {"text", 0, FOR_READING, "COLUMN[,...]", "free text, which is split into words", set_text,
     FIELD(ingest.text)},
    {"columns", 0, FOR_READING, "NAME,...", "the columns of a file with no header; '-' skips one", set_text,
     FIELD(ingest.columns)},
    {"time-format", 0, FOR_READING, "PATTERN",
     "a strptime pattern; unix, unix-ms, unix-us, unix-ns; or excel", set_text, FIELD(ingest.time_format)},
    {"timezone", 0, FOR_READING, "OFFSET", "of times that have none: +02:00 (default: UTC)", set_text,
     FIELD(ingest.timezone)},
    {"encoding", 0, FOR_READING, "NAME", "of the text, if not UTF-8: windows-1252, utf-16...", set_text,
     FIELD(ingest.encoding)},
    {"split-gap", 0, FOR_READING, "DURATION", "cut into trips at longer pauses: 90s, 30min, 2h", set_duration,
     FIELD(ingest.split_gap_us)},
    {"split-every", 0, FOR_READING, "PERIOD", "cut into trips by the day, week, month or year", set_text,
     FIELD(ingest.split_every)},
    {"min-points", 0, FOR_READING, "N", "drop trajectories and trips with fewer points", set_count,
     FIELD(ingest.min_points)},
    {"skip-bad", 0, FOR_READING, NULL, "skip bad rows, and keep the start of a file that breaks off",
     set_flag, FIELD(ingest.skip_bad)},
    {"skip-zero", 0, FOR_READING, NULL, "drop points at exactly 0,0", set_flag, FIELD(ingest.skip_zero)},

    {"size", 0, FOR_SELFTEST, "N", "rows, integers, points or trajectories, by the test", set_count,
     FIELD(selftest_size)},
    {"seed", 0, FOR_SELFTEST, "N", "for the random problems (default 1)", set_whole, FIELD(selftest_seed)},

    {"device", 0, FOR_ALL, "DEVICE", "for queries and selftest: auto (default), cpu, gpu or gpu:N",
     set_device, FIELD(query)},
    {"threads", 0, FOR_ALL, "N", "the most CPU threads to use (default: all)", set_threads,
     FIELD(query.threads)},
    {"format", 0, FOR_RESULTS, "FORMAT",
     "table (default on a terminal), csv or json; for maps, geojson or html", set_format, FIELD(format)},
    {"output", 'o', FOR_RESULTS, "FILE", "write there, by its extension, and only on success", set_text,
     FIELD(output_path)},
    {"db", 0, FOR_ALL, "PATH", "the database (default: $TRAJDB_DB, else trajdb.db)", set_text,
     FIELD(db_path)},
    {"help", 'h', FOR_ALL, NULL, "show this help", set_flag, FIELD(wants_help)},
    {"version", 0, FOR_ALL, NULL, "show the version", set_flag, FIELD(wants_version)},
};

const size_t OPTION_COUNT = COUNT_OF(OPTIONS);
