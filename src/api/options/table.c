#include "api/options/table.h"

#include <string.h>

enum {
    SEARCHES = TRAJDB_CALL_TOPK | TRAJDB_CALL_JOIN,
    QUERIES = SEARCHES | TRAJDB_CALL_MATRIX,
    SCORING = QUERIES | TRAJDB_CALL_COMPARE,
    SELECTIONS = TRAJDB_CALL_LIST | TRAJDB_CALL_EXPORT,
    FILTERING = QUERIES | SELECTIONS | TRAJDB_CALL_DELETE,
    WITH_DEFAULTS = SCORING | TRAJDB_CALL_DEFAULTS,
    READING = TRAJDB_CALL_INGEST | TRAJDB_CALL_QUERY_FILE,
};

#define FIELD(name) offsetof(Settings, name)
#define ALL_FIELDS 0

// clang-format off
#define ROW(name, calls, kind, value_name, reader, field_offset, help) \
    {{(name), (calls), TRAJDB_VALUE_##kind, (value_name), (help)}, (reader), (field_offset)}

const OptionRow OPTION_ROWS[] = {
    ROW("measure", WITH_DEFAULTS, TEXT, "NAME", read_measure, FIELD(query.measure),
        "how to score: one of the measures below (default: the first, or see defaults)"),
    ROW("k", SEARCHES, WHOLE, "N", read_count, FIELD(query.k),
        "only the best N (for topk with no threshold, 10)"),
    ROW("threshold", SEARCHES, QUANTITY, "SCORE", read_threshold, ALL_FIELDS,
        "only scores at least this good: 1.5 for sts, 500m for frechet..."),
    ROW("alpha", WITH_DEFAULTS, NUMBER, "0..1", read_fraction, FIELD(query.alpha),
        "the weight of place against words (default: see defaults)"),
    ROW("max_dist", WITH_DEFAULTS, QUANTITY, "LENGTH", read_length, FIELD(query.max_dist_m),
        "where nearness ends: 500m, 2km, 3mi, 1nmi (default: see defaults)"),
    ROW("no_idf", SCORING, FLAG, NULL, read_flag, FIELD(query.no_idf),
        "count common words as much as rare ones"),
    ROW("eps", WITH_DEFAULTS, QUANTITY, "LENGTH", read_length, FIELD(query.eps_m),
        "points this near match (default: 100m, or see defaults)"),
    ROW("direction", SCORING, TEXT, "WAY", read_text, FIELD(query.direction),
        "for ordered measures, read the query: same (default), opposite or either"),
    ROW("part", TRAJDB_CALL_TOPK, FLAG, NULL, read_flag, FIELD(query.part),
        "for frechet and dtw, match the query to any stretch of a trajectory"),
    ROW("reset", TRAJDB_CALL_DEFAULTS, FLAG, NULL, read_flag, FIELD(given_out.reset),
        "remove the stored defaults"),

    ROW("bbox", FILTERING, BOX, "W,S,E,N", read_box, ALL_FIELDS,
        "only trajectories with a point in this box"),
    ROW("crosses", FILTERING, BOX, "W,S,E,N", read_crossed_box, ALL_FIELDS,
        "only those whose line meets this box, between points too"),
    ROW("since", FILTERING, TIME, "TIME", read_since, ALL_FIELDS,
        "only those that end at or after this: 2021-03-04T12:30Z"),
    ROW("until", FILTERING, TIME, "TIME", read_until, ALL_FIELDS,
        "only those that start at or before this; a date is its 00:00"),
    ROW("keyword", FILTERING, WORD, "WORD", read_keyword, ALL_FIELDS,
        "only those with this word; repeat it to ask for several"),
    ROW("where", FILTERING, TEXT, "EXPR", read_once, FIELD(filter.where),
        "only those for which this SQL is true: type = 80 AND points > 9"),
    ROW("params", FILTERING, PARAMS, "JSON", read_params, FIELD(params),
        "the values for each ? or :name in that expression"),
    ROW("among", FILTERING, IDS, "FILE", read_ids, FIELD(among),
        "only those with these ids"),
    ROW("exclude", FILTERING, IDS, "FILE", read_ids, FIELD(exclude),
        "all but those with these ids"),
    ROW("same", SEARCHES, ATTRIBUTES, "COLUMN[,...]", read_once, FIELD(query.same),
        "only matches whose attribute equals the query's"),
    ROW("different", SEARCHES, ATTRIBUTES, "COLUMN[,...]", read_once, FIELD(query.different),
        "only matches whose attribute differs from the query's"),
    ROW("show", SEARCHES | SELECTIONS, ATTRIBUTES, "COLUMN[,...]", read_once, FIELD(query.show),
        "add these attributes to the output"),
    ROW("skip_damaged", SELECTIONS, FLAG, NULL, read_flag, FIELD(selection.skip_damaged),
        "in a damaged database, leave out what cannot be read"),

    ROW("shard", SEARCHES, SHARD, "I/N", read_shard, ALL_FIELDS,
        "only part I, from 0, of N equal parts of the job"),
    ROW("gpu_memory", QUERIES, SIZE, "SIZE", read_size, FIELD(query.gpu_memory),
        "the most GPU memory to use: 256MiB, 4GB (default: what is free)"),
    ROW("no_prune", QUERIES, FLAG, NULL, read_flag, FIELD(query.no_prune),
        "score every pair, as a cross-check; the results are the same"),
    ROW("kernel", QUERIES, TEXT, "NAME", read_text, FIELD(query.kernel),
        "fused (default); for sts topk on a GPU also pairwise, staged or sparse"),

    ROW("replace", TRAJDB_CALL_INGEST, FLAG, NULL, read_replace, ALL_FIELDS,
        "replace the trajectories whose ids are stored"),
    ROW("append", TRAJDB_CALL_INGEST, FLAG, NULL, read_append, ALL_FIELDS,
        "give stored trajectories the points that they lack"),
    ROW("keep", READING, ATTRIBUTES, "COLUMN[,...]", read_once, FIELD(ingest.keep),
        "store these as attributes of each trajectory"),
    ROW("attributes", TRAJDB_CALL_INGEST, TEXT, "FILE", read_text, FIELD(ingest.attributes),
        "set attributes from a table with an id column"),
    ROW("id", READING, NAMES, "COLUMN[,...]", read_text, FIELD(ingest.id),
        "the trajectory's id; 'none' makes each file one trajectory"),
    ROW("lat", READING, TEXT, "COLUMN", read_text, FIELD(ingest.lat),
        "latitude, in WGS 84 degrees"),
    ROW("lon", READING, TEXT, "COLUMN", read_text, FIELD(ingest.lon),
        "longitude, in WGS 84 degrees"),
    ROW("position", READING, TEXT, "COLUMN", read_text, FIELD(ingest.position),
        "latitude and longitude in one cell"),
    ROW("geometry", READING, TEXT, "COLUMN", read_text, FIELD(ingest.geometry),
        "a point or a line, as WKT, WKB, [[lon,lat],...] or a polyline"),
    ROW("polyline_digits", READING, WHOLE, "N", read_count, FIELD(ingest.polyline_digits),
        "the decimals of encoded polylines (default 5)"),
    ROW("crs", READING, TEXT, "SYSTEM", read_text, FIELD(ingest.crs),
        "convert the coordinates from this system: EPSG:32633"),
    ROW("layer", READING, TEXT, "NAME", read_text, FIELD(ingest.layer),
        "the layer, sheet or JSON list to read, if there are several"),
    ROW("hemisphere", READING, NAMES, "COLUMN[,...]", read_text, FIELD(ingest.hemisphere),
        "N or S, and E or W, for coordinates with no sign"),
    ROW("time", READING, NAMES, "COLUMN[,...]", read_text, FIELD(ingest.time),
        "the time; 'none' keeps the file's order"),
    ROW("interval", READING, DURATION, "DURATION", read_duration, FIELD(ingest.interval_us),
        "between the points of a line, whose start is the time"),
    ROW("order", READING, TEXT, "COLUMN", read_text, FIELD(ingest.order),
        "sequence numbers, which order points that times do not"),
    ROW("keywords", READING, NAMES, "COLUMN[,...]", read_text, FIELD(ingest.keywords),
        "keywords, each with an optional weight (cafe:0.8)"),
    ROW("text", READING, NAMES, "COLUMN[,...]", read_text, FIELD(ingest.text),
        "free text, which is split into words"),
    ROW("columns", READING, NAMES, "NAME,...", read_text, FIELD(ingest.columns),
        "the columns of a file with no header; '-' skips one"),
    ROW("time_format", READING, TEXT, "PATTERN", read_text, FIELD(ingest.time_format),
        "a strptime pattern; unix, unix-ms, unix-us, unix-ns; or excel"),
    ROW("timezone", READING, TEXT, "ZONE", read_text, FIELD(ingest.timezone),
        "of times that have none: Europe/Vienna, +02:00 (default: UTC)"),
    ROW("encoding", READING, TEXT, "NAME", read_text, FIELD(ingest.encoding),
        "of the text, if not UTF-8: windows-1252, utf-16..."),
    ROW("max_speed", READING, TEXT, "SPEED", read_speed, FIELD(ingest.max_speed_m_per_s),
        "drop stray fixes that need more: 30m/s, 120km/h, 25kn"),
    ROW("split_stop", READING, STOP, "LENGTH,TIME", read_stop, ALL_FIELDS,
        "cut into trips where a track stays so near so long: 200m,15min"),
    ROW("split_gap", READING, DURATION, "DURATION", read_duration, FIELD(ingest.split_gap_us),
        "cut at longer gaps in the recording, not at stops: 90s, 30min, 2h"),
    ROW("split_every", READING, TEXT, "PERIOD", read_text, FIELD(ingest.split_every),
        "cut into trips by the day, week, month or year"),
    ROW("min_points", READING, WHOLE, "N", read_count, FIELD(ingest.min_points),
        "drop trajectories and trips with fewer points"),
    ROW("min_length", READING, QUANTITY, "LENGTH", read_length, FIELD(ingest.min_length_m),
        "drop those whose line is shorter: 500m, 2km"),
    ROW("resample", READING, STEP, "STEP", read_step, ALL_FIELDS,
        "replace the points by points at this step: 50m, 10s"),
    ROW("skip_bad", READING, FLAG, NULL, read_flag, FIELD(ingest.skip_bad),
        "skip bad rows, and keep the start of a file that breaks off"),
    ROW("skip_zero", READING, FLAG, NULL, read_flag, FIELD(ingest.skip_zero),
        "drop points at exactly 0,0"),

    ROW("size", TRAJDB_CALL_SELFTEST, WHOLE, "N", read_count, FIELD(selftest.problem_size),
        "rows, integers, points or trajectories, by the test"),
    ROW("seed", TRAJDB_CALL_SELFTEST, WHOLE, "N", read_whole, FIELD(selftest.seed),
        "for the random problems (default 1)"),

    ROW("device", QUERIES | TRAJDB_CALL_SELFTEST, TEXT, "DEVICE", read_device, ALL_FIELDS,
        "for queries and selftest: auto (default), cpu, gpu or gpu:N"),
    ROW("threads", SCORING | READING | TRAJDB_CALL_SELFTEST, WHOLE, "N", read_small_count, FIELD(query.threads),
        "the most CPU threads to use (default: all)"),
};
// clang-format on

const size_t OPTION_ROW_COUNT = COUNT_OF(OPTION_ROWS);

const trajdb_option *trajdb_option_at(size_t index) {
    return index < COUNT_OF(OPTION_ROWS) ? &OPTION_ROWS[index].option : NULL;
}

const trajdb_option *trajdb_option_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(OPTION_ROWS); i++)
        if (strcmp(name, OPTION_ROWS[i].option.name) == 0)
            return &OPTION_ROWS[i].option;
    return NULL;
}
