// trajdb: exact trajectory similarity search over one SQLite file.
//
// Conventions
// - A function that can fail returns a status and, unless that is TRAJDB_OK, fills `error`, which must not
//   be NULL. The library never prints or exits.
// - Text is NUL-terminated UTF-8. Whatever a callback is given lives until the callback returns.
// - A struct that begins with `size` may grow in later versions, so `size` must be its sizeof. That holds for
//   a struct that a call fills, too. NULL stands for default options, or for a report that is not wanted.
// - Start options from their TRAJDB_*_INIT macro or their trajdb_*_init function, because zero is not every
//   option's default: a zeroed trajdb_query_options asks for an alpha of 0 and a threshold of 0. Start any
//   other struct by zeroing it.
// - A callback returns 0 to go on. Anything else ends the call with TRAJDB_INTERRUPTED. Callbacks run on the
//   calling thread and must not use the handle that called them.
// - One thread at a time may use a handle. No thread and no file lock outlives a call.
// - A process may fork at any time. The child must not use a handle that another thread was using then, but
//   may open the same file anew. If the parent has used a GPU, the child has only the CPU.
#ifndef TRAJDB_H
#define TRAJDB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TRAJDB_VERSION "0.2.0"

// ---- Errors and progress ----

typedef enum trajdb_status {
    TRAJDB_OK = 0,
    TRAJDB_BAD_ARGUMENT = 1,
    TRAJDB_NOT_FOUND = 2,    // no such database or trajectory
    TRAJDB_BAD_INPUT = 3,    // an input file is malformed, ambiguous or past a limit
    TRAJDB_CONFLICT = 4,     // an id is already stored with other content
    TRAJDB_BAD_DATABASE = 5, // damaged, another program's, or a newer format
    TRAJDB_BUSY = 6,         // another process held the database for a minute, or past the timeout
    TRAJDB_IO_ERROR = 7,
    TRAJDB_NO_MEMORY = 8,
    TRAJDB_NO_GPU = 9, // no GPU, no driver, or a build without CUDA
    TRAJDB_GPU_ERROR = 10,
    TRAJDB_INTERRUPTED = 11,
} trajdb_status;

// `message` is the cause, the place and the remedy. It may quote input, control characters included.
typedef struct trajdb_error {
    trajdb_status status;
    char message[1024];
} trajdb_error;

typedef enum trajdb_note_level {
    TRAJDB_NOTE_INFO = 0, // says what was done, such as which columns were used
    TRAJDB_NOTE_WARNING =
        1, // the result may not be what the user expects; the message starts with "warning: "
} trajdb_note_level;

// Any of the callbacks may be NULL.
typedef struct trajdb_observer {
    size_t size;
    void *context;
    // Something the user should know that is not an error, such as the columns that were used.
    void (*note)(void *context, const char *message);
    // Called often during long work, so keep it cheap. `total` is 0 where it is not known.
    int (*progress)(void *context, const char *stage, uint64_t done, uint64_t total);
    // Called for each file that has given points, the files in a folder included. Standard input is "-".
    int (*input)(void *context, const char *path);

    // Since 0.2.0.
    // If this is set, it gets the notes in place of `note`.
    void (*note_with_level)(void *context, trajdb_note_level level, const char *message);
    // Spells an option that an error or a note mentions, as the caller's users would write it. `name` is that
    // of a trajdb_option, and `value` is NULL unless the message suggests one. Write at most `size` bytes,
    // with a NUL. Without this callback, "max_dist" and "500m" are spelled as on the command line: --max-dist
    // 500m.
    void (*spell_option)(void *context, const char *name, const char *value, char *text, size_t size);
} trajdb_observer;

// ---- Databases ----

typedef struct trajdb trajdb;

// Accept a path with no database yet. The first successful ingest creates it.
#define TRAJDB_OPEN_CREATE 1u
// Since 0.2.0: refuse every change, with TRAJDB_BAD_ARGUMENT.
#define TRAJDB_OPEN_READ_ONLY 2u

// On success the caller owns `*db`; on failure it is NULL. `observer` is copied and may be NULL.
// Each later call sees the file that is at the path then, changes by other processes included. A damaged file
// opens if it can be recognised, so that it can be checked and its sound trajectories exported.
trajdb_status trajdb_open(const char *path, unsigned flags, const trajdb_observer *observer, trajdb **db,
                          trajdb_error *error);

// Since 0.2.0: as trajdb_open, but this call and each later call wait for a busy file only so many seconds,
// in place of a minute. A timeout of 0 never waits, and infinity never gives up.
trajdb_status trajdb_open_with_timeout(const char *path, unsigned flags, double timeout_s,
                                       const trajdb_observer *observer, trajdb **db, trajdb_error *error);

struct sqlite3;

// As trajdb_open, for the main database of a connection of the same SQLite library that trajdb links. The
// handle borrows the connection, sees what it sees, and leaves its settings alone. It cannot change or check
// the database.
trajdb_status trajdb_open_connection(struct sqlite3 *connection, const trajdb_observer *observer, trajdb **db,
                                     trajdb_error *error);

// The same for the database that the connection has attached under the name `schema`.
trajdb_status trajdb_open_attached(struct sqlite3 *connection, const char *schema,
                                   const trajdb_observer *observer, trajdb **db, trajdb_error *error);

// Accepts NULL.
void trajdb_close(trajdb *db);

// Times are microseconds since 1970 UTC, or this.
#define TRAJDB_NO_TIME INT64_MIN

typedef struct trajdb_summary {
    size_t size;
    uint64_t trajectories;
    uint64_t points;
    uint64_t words; // distinct
    int64_t first_time_us;
    int64_t last_time_us;
    double alpha; // the defaults for this database
    double max_dist_m;
    int64_t format_version;
    // Since 0.2.0: the names of all attributes, as `show` takes them. It lives until the next call on the
    // handle.
    const char *attributes;
} trajdb_summary;

trajdb_status trajdb_info(trajdb *db, trajdb_summary *summary, trajdb_error *error);

// A number that every change alters. A copy of the file has the same one. This reads next to nothing.
trajdb_status trajdb_state(trajdb *db, uint64_t *state, trajdb_error *error);

// Since 0.2.0: the number of trajectories, and whether one of them has an id. These read only the ids, and
// keep them for the next call.
trajdb_status trajdb_count(trajdb *db, uint64_t *count, trajdb_error *error);
trajdb_status trajdb_has(trajdb *db, const char *id, bool *is_stored, trajdb_error *error);

typedef struct trajdb_word {
    const char *word;
    uint64_t points; // that have it
    double idf;      // its weight in sts, where none is written
} trajdb_word;

typedef int (*trajdb_word_callback)(void *context, const trajdb_word *word);

// Since 0.2.0: calls back for each distinct word of the database, in byte order.
trajdb_status trajdb_words(trajdb *db, trajdb_word_callback callback, void *context, trajdb_error *error);

// Something that is wrong with a database.
typedef struct trajdb_problem {
    const char *id; // of the trajectory that it affects, or NULL
    bool is_lost;   // that trajectory cannot be exported
    const char *description;
} trajdb_problem;

typedef int (*trajdb_problem_callback)(void *context, const trajdb_problem *problem);

typedef struct trajdb_check_report {
    size_t size;
    uint64_t problems;
    uint64_t trajectories_lost; // as far as anything in the file still names them
    uint64_t trajectories_sound;
    uint64_t points_sound;
} trajdb_check_report;

// Verifies the whole file and calls back, unless `callback` is NULL, for each problem. If there is any, it
// fails with TRAJDB_BAD_DATABASE, and still fills the report.
trajdb_status trajdb_check(trajdb *db, trajdb_problem_callback callback, void *context,
                           trajdb_check_report *report, trajdb_error *error);

// ---- Attributes ----
//
// An attribute is a value that belongs to a whole trajectory, and is a column of the table trajdb_attribute.
// An option that names attributes joins them with commas. A name with a comma of its own goes in double
// quotes, as in a CSV file.

typedef enum trajdb_datum_type {
    TRAJDB_DATUM_NULL = 0,
    TRAJDB_DATUM_INTEGER = 1,
    TRAJDB_DATUM_REAL = 2,
    TRAJDB_DATUM_TEXT = 3,
} trajdb_datum_type;

// The value of an attribute, or of a parameter of an expression. Only the field of its type counts.
typedef struct trajdb_datum {
    trajdb_datum_type type;
    int64_t integer;
    double real;
    const char *text;
} trajdb_datum;

// The most attributes that one option may name, and the most bytes of a name.
#define TRAJDB_MOST_ATTRIBUTES 64
#define TRAJDB_MOST_NAME_BYTES 128

// ---- Changing ----
//
// Each change is one transaction. On failure the database is as it was, unless the message says otherwise.

// What to do with a trajectory whose id is stored with other content.
typedef enum trajdb_if_stored {
    TRAJDB_IF_STORED_FAIL = 0,
    TRAJDB_IF_STORED_REPLACE = 1,
    TRAJDB_IF_STORED_APPEND = 2, // add the points that the stored one lacks, and sort again
} trajdb_if_stored;

// These are Apache Arrow's, and any copy of its C data interface defines them.
struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;

// Ways in which a program can bring input of its own. Either function may be NULL, and is called only on the
// thread of the call.
typedef struct trajdb_input_hooks {
    size_t size;
    void *context;

    // Serves the path "-" in place of standard input, under this name. It writes up to `room` bytes, and sets
    // `*count`, to 0 at the end. It returns 0, or else the call fails with TRAJDB_INTERRUPTED.
    const char *name;
    int (*read)(void *context, char *bytes, size_t room, size_t *count);

    // Opens a Parquet file, which is at `path` or, if that is NULL, in `bytes`. The library releases the
    // stream. After TRAJDB_NOT_FOUND, the library tries GDAL.
    trajdb_status (*open_parquet)(void *context, const char *path, const char *bytes, size_t length,
                                  struct ArrowArrayStream *stream, trajdb_error *error);
} trajdb_input_hooks;

// A column option left NULL is found by its usual header names. `id`, `time`, `keywords`, `text` and
// `hemisphere` also take "none", or several names joined by commas. An option that no file has a use for
// fails.
typedef struct trajdb_ingest_options {
    size_t size;
    const char *id;
    const char *lat;
    const char *lon;
    const char *position; // in their place: latitude and longitude in one cell
    const char *geometry; // or WKT or [[lon,lat],...]
    const char *time;
    const char *keywords;
    const char *text;
    const char *columns;     // comma-separated names for a file with no header; "-" skips a column
    const char *time_format; // a strptime pattern, or a scale such as "unix-ms" or "days since DATE"
    const char *encoding;    // as iconv names it; NULL for UTF-8
    const char *split_every; // cut into trips by the "day", "week", "month" or "year"
    int64_t split_gap_us;    // cut into trips at longer pauses, unless it is 0
    uint64_t min_points;     // drop shorter trajectories, after cutting
    trajdb_if_stored if_stored;
    uint32_t threads; // a cap; 0 for every CPU the process may use
    bool skip_bad;    // count bad rows instead of failing, and keep the start of a file that breaks off
    bool skip_zero;   // drop points at exactly 0,0

    // Since 0.2.0.
    const char *hemisphere; // the columns with N or S, and E or W
    const char *order;      // the column of sequence numbers, or "none"
    const char *timezone; // "Europe/Vienna", "UTC" or "+02:00", of times that have none and of `split_every`
    int64_t interval_us;  // between the points of a line whose start is in the time column, unless it is 0
    const char *keep;     // the columns to store as attributes; "class AS kind" gives a column another name
    // A file, or else a table, with an id column, whose other columns become attributes of the trajectories
    // that have those ids or sources. An ingest that has it needs no points.
    const char *attributes;
    const struct trajdb_table *attribute_table;

    // These prepare the tracks, in this order. Each does nothing while it is 0.
    double max_speed_m_per_s; // drop the fixes that could be reached only faster
    double stop_radius_m;     // cut where a track stays so near to one of its points...
    int64_t stop_us;          // ...for so long
    double min_length_m;      // drop the trips whose line is shorter
    double resample_m;        // replace the points by points so far apart along the line...
    int64_t resample_us;      // ...or in time

    // The reference system of the coordinates, such as "EPSG:32633", in place of the file's own.
    const char *crs;
    const char *layer; // of a GeoPackage; or the sheet of a workbook; or the key of a list of objects in JSON
    uint64_t polyline_digits; // the decimals of encoded polylines; 0 for the usual 5
    const trajdb_input_hooks *hooks;
} trajdb_ingest_options;

// clang-format off
#define TRAJDB_INGEST_OPTIONS_INIT {.size = sizeof(trajdb_ingest_options)}
// clang-format on

// The same, for a language that cannot use macros. `size` is the sizeof of the caller's struct.
void trajdb_ingest_options_init(trajdb_ingest_options *options, size_t size);

typedef struct trajdb_ingest_report {
    size_t size;
    uint64_t trajectories_added;
    uint64_t trajectories_replaced;
    uint64_t trajectories_extended;  // by appending
    uint64_t points_added;           // to all three
    uint64_t trajectories_unchanged; // already stored with the same content, or with all the points to append
    uint64_t rows_without_fix;
    uint64_t rows_bad;               // skipped under skip_bad
    uint64_t rows_at_zero;           // skipped under skip_zero
    uint64_t trajectories_too_short; // dropped under min_points
    uint64_t files_skipped;          // of unknown kinds, or with no points

    // Since 0.2.0.
    uint64_t files_broken;              // read only up to a fault, under skip_bad
    uint64_t trajectories_reordered;    // whose points were not given in the order of their times
    uint64_t attributes_changed;        // the trajectories of which some attribute got another value
    uint64_t points_stray;              // dropped under max_speed_m_per_s
    uint64_t points_in_stops;           // dropped under stop_us
    uint64_t trajectories_below_length; // dropped under min_length_m
    uint64_t points_resampled;          // that resampling has replaced
    uint64_t trajectories_renamed; // stored trips that an append has joined to an earlier trip, or given an
                                   // earlier start
} trajdb_ingest_report;

// Adds the files and folders ("-" is standard input).
trajdb_status trajdb_ingest(trajdb *db, const char *const *paths, size_t path_count,
                            const trajdb_ingest_options *options, trajdb_ingest_report *report,
                            trajdb_error *error);

typedef enum trajdb_column_type {
    TRAJDB_COLUMN_TEXT = 0,       // const char *; NULL is an empty cell
    TRAJDB_COLUMN_INTEGER = 1,    // int64_t
    TRAJDB_COLUMN_REAL = 2,       // double; NaN is an empty cell
    TRAJDB_COLUMN_TIME = 3,       // int64_t microseconds; TRAJDB_NO_TIME is an empty cell
    TRAJDB_COLUMN_LOCAL_TIME = 4, // the same, as a clock shows it: like a time with no offset in a file
    TRAJDB_COLUMN_ARROW = 5,      // since 0.2.0: one trajdb_arrow_column, which has all the rows
} trajdb_column_type;

// A text cell that starts with this byte is one that the caller could not convert. If its column is used, the
// row is bad, and the rest of the cell is the reason.
#define TRAJDB_BAD_CELL "\xFF"

// Since 0.2.0: a text cell that starts with this byte goes on with a number, "true" or "false", and is a
// number if it is kept as an attribute. Any other text cell stays text.
#define TRAJDB_NUMBER_CELL "\xFE"

// An array of Arrow's C data interface, of any type. It stays the caller's.
typedef struct trajdb_arrow_column {
    const struct ArrowSchema *schema;
    const struct ArrowArray *array;
} trajdb_arrow_column;

typedef struct trajdb_column {
    const char *name;
    trajdb_column_type type;
    const void *values; // one for each row
} trajdb_column;

// A table in memory. It is read as a CSV file with these cells would be, but that text is taken verbatim.
typedef struct trajdb_table {
    size_t size;
    const char *name; // stands for the file's, in messages and as a missing id; rows count from 1
    const trajdb_column *columns;
    size_t column_count;
    size_t row_count;

    // Since 0.2.0: the column to take as the time if the options name none, or NULL to go by the usual names.
    const char *usual_time;
    // If this is not NULL, it gives the columns and the rows, as for trajdb_ingest_arrow.
    struct ArrowArrayStream *stream;
} trajdb_table;

trajdb_status trajdb_ingest_table(trajdb *db, const trajdb_table *table, const trajdb_ingest_options *options,
                                  trajdb_ingest_report *report, trajdb_error *error);

// Adds the rows of a stream of Arrow's record batches, as Polars, DuckDB, GDAL and others make. It is read as
// a table named "table" is. Lists and maps can be keywords, and a column of GeoArrow or WKB the geometry,
// which is converted from the reference system that the metadata names. Only the calling thread calls the
// stream, and the caller releases it afterwards.
trajdb_status trajdb_ingest_arrow(trajdb *db, struct ArrowArrayStream *stream,
                                  const trajdb_ingest_options *options, trajdb_ingest_report *report,
                                  trajdb_error *error);

typedef struct trajdb_delete_report {
    size_t size;
    uint64_t trajectories;
    uint64_t points;
} trajdb_delete_report;

// Removes the trajectories and gives their space back. If an id is unknown it removes none.
trajdb_status trajdb_delete(trajdb *db, const char *const *ids, size_t id_count, trajdb_delete_report *report,
                            trajdb_error *error);

typedef struct trajdb_upgrade_report {
    size_t size;
    int64_t old_version, new_version; // of the file's format; they are equal if there was nothing to do
} trajdb_upgrade_report;

// Brings the file to this release's format, as its first change would. Queries then read only what they need,
// but earlier releases can no longer open the file.
trajdb_status trajdb_upgrade(trajdb *db, trajdb_upgrade_report *report, trajdb_error *error);

// ---- Reading ----

// Keeps the trajectories that meet every condition that is set, each at any of their points.
typedef struct trajdb_filter {
    size_t size;
    bool has_box, has_since, has_until;
    double west, south, east, north; // edges included; a west above the east crosses 180 degrees
    int64_t since_us, until_us;      // ends included; the time from first point to last must overlap them
    const char *const *keywords;     // folded and split as stored words are
    size_t keyword_count;

    // Since 0.2.0.
    bool has_crossed_box; // as the box above, but the line between two points may be what meets it
    double crossed_west, crossed_south, crossed_east, crossed_north;
    // One SQL expression, of the attributes and the columns of trajdb_list. It cannot write.
    const char *where;
    const trajdb_datum *params;     // for its parameters, such as ? and :name
    const char *const *param_names; // without their colons; NULL if the params go by position
    size_t param_count;
    // Only these ids, unless `among` is NULL; and all but these ids. They need not be stored.
    const char *const *among;
    size_t among_count;
    const char *const *exclude;
    size_t exclude_count;
} trajdb_filter;

// Which trajectories to read: the named ones, or all if `ids` is NULL. Each comes once, in id order. An
// unknown id, or damage to one of them, fails before the first callback; damage elsewhere does not matter.
typedef struct trajdb_selection {
    size_t size;
    const char *const *ids;
    size_t id_count;
    bool skip_damaged; // leave out, with a note, what cannot be read or found
    const trajdb_filter *filter;

    const char *show; // since 0.2.0: the attributes that come with each trajectory, or NULL
} trajdb_selection;

// As trajdb_delete, for the trajectories of a selection, which are chosen in the same transaction. It fails
// if the selection has neither ids nor a filter, or if an id that it excludes is not stored.
trajdb_status trajdb_delete_selection(trajdb *db, const trajdb_selection *selection,
                                      trajdb_delete_report *report, trajdb_error *error);

typedef struct trajdb_profile {
    const char *id;
    uint64_t points;
    uint64_t keywords; // the points' distinct words, counted point by point
    double min_lat, max_lat, min_lon, max_lon;
    int64_t first_time_us, last_time_us;
    double radius_m; // of gyration

    // Since 0.2.0.
    double length_m;                // of the line through the points
    double duration_s;              // NaN if it has no time
    const trajdb_datum *attributes; // one for each name in `show`
} trajdb_profile;

typedef int (*trajdb_profile_callback)(void *context, const trajdb_profile *profile);

trajdb_status trajdb_list(trajdb *db, const trajdb_selection *selection, trajdb_profile_callback callback,
                          void *context, trajdb_error *error);

// One trajectory, as columns of `point_count` values. Absent keywords and text are "".
typedef struct trajdb_trajectory {
    const char *id;
    size_t point_count;
    const int64_t *time_us;
    const double *lat;
    const double *lon;
    const char *const *keywords;
    const char *const *text;
} trajdb_trajectory;

typedef int (*trajdb_trajectory_callback)(void *context, const trajdb_trajectory *trajectory);

// Since 0.2.0, the trajectory that trajdb_export hands over is the first field of this.
typedef struct trajdb_exported {
    trajdb_trajectory trajectory;
    const trajdb_datum *attributes; // one for each name in `show`
} trajdb_exported;

trajdb_status trajdb_export(trajdb *db, const trajdb_selection *selection,
                            trajdb_trajectory_callback callback, void *context, trajdb_error *error);

// ---- Measures ----

// What a measure's scores are.
typedef enum trajdb_scale {
    TRAJDB_SCALE_SIMILARITY = 0, // from 0 to 2, where larger is closer
    TRAJDB_SCALE_METRES = 1,     // from 0 up, where smaller is closer
    TRAJDB_SCALE_SHARE = 2,      // from 0 to 1, where smaller is closer
} trajdb_scale;

// The traits of a measure. The library owns them, and later versions may add fields.
typedef struct trajdb_measure {
    const char *name;
    const char *summary; // a phrase for a list of the measures
    trajdb_scale scale;
    bool is_ordered;   // the order of a trajectory's points matters
    bool is_symmetric; // a scores against b as b does against a
    // The names of the options that change its scores, such as "eps". NULL ends the list.
    const char *const *parameters;
} trajdb_measure;

// Returns the measure with this index, counted from 0, or NULL past the last. The first is the default.
const trajdb_measure *trajdb_measure_at(size_t index);

// Returns NULL if no measure has the name. A NULL name stands for the default measure.
const trajdb_measure *trajdb_measure_named(const char *name);

// Tells whether the option with this name is among the measure's parameters. Every ordered measure also uses
// "direction", and a measure that can match a part of a trajectory uses "part".
bool trajdb_measure_uses(const trajdb_measure *measure, const char *parameter);

// ---- Queries ----

typedef enum trajdb_device {
    TRAJDB_DEVICE_AUTO = 0, // whichever should finish sooner, start-up included
    TRAJDB_DEVICE_CPU = 1,
    TRAJDB_DEVICE_GPU = 2,
} trajdb_device;

// The GPUs that `gpu_index` can name. This starts CUDA.
uint32_t trajdb_gpu_count(void);

// For `alpha`, `max_dist_m` and `eps_m`: take the default. For `threshold`: none.
#define TRAJDB_AUTO (-1e300)

typedef struct trajdb_query_options {
    size_t size;
    // The name of a measure, such as "frechet", or NULL for the stored default, which is "sts" unless
    // trajdb_defaults_set has changed it. trajdb_measure_at lists them.
    const char *measure;
    uint64_t k;        // the most results; 0 for all that reach the threshold, or 10 if there is none
    double threshold;  // the worst score to keep, as rounded to six decimals
    double alpha;      // for sts: the weight of place against words, 0 to 1
    double max_dist_m; // for sts: where spatial similarity reaches 0; at least 0.001
    double eps_m;      // for lcss and edr: how far apart points may be and match; at least 0.001
    // Of the stored trajectories. It changes no score, and spares queries that are named or read from files.
    const trajdb_filter *filter;
    bool no_idf;      // for sts: words without a written weight count 1
    bool no_prune;    // score every pair
    bool with_points; // matches and comparisons come with their trajectories
    trajdb_device device;
    uint32_t gpu_index;
    uint32_t threads;    // a cap; 0 for every CPU the process may use
    uint64_t gpu_memory; // a cap in bytes, from 1 MiB up; 0 for what is free. What does not fit is streamed.

    // Of topk, meet, and a join with no k: answer only this part, counted from 0, of so many with about equal
    // work. Their results together are the whole job's; see `front_matches` for the order. A count of 0 is 1.
    uint32_t shard, shard_count;

    // For cross-checks and benchmarks, like `no_prune`; neither changes a result.
    // NULL or "fused"; for unpruned sts topk on a GPU, also "pairwise", "staged" or "sparse".
    const char *kernel;

    // Since 0.2.0, for an ordered measure. NULL or "same" takes each query as it is, "opposite" takes it
    // reversed, and "either" takes the better of those two scores. In a pair (a, b) the query is a.
    const char *direction;
    // Unless it is NULL, this takes the place of `threshold`. It is read as trajdb_parse_threshold does, once
    // the measure is known.
    const char *threshold_text;

    // The attributes in which a match must equal its query, and those in which it must not. A missing value
    // equals nothing. Together they may name four. They are not for a matrix, a comparison or a search.
    const char *same, *different;
    const char *show; // the attributes that come with each query and each match

    // For topk by frechet or dtw: score the whole query against the best stretch of each trajectory's points.
    bool part;
    bool has_lag; // for meet: go by `lag_us`, in place of for_us, min_speed_m_per_s and max_gap_us
    bool ordered; // for search: the stops take distinct points in their order
    bool tune;    // for evaluate: also try other values of the measure and parameters that are not set
    bool save;    // for evaluate: store the best setting as the defaults

    // For the questions, which are described further down.
    double within_m; // passes and meet need it: how near is near
    // A longer step is no part of a line. It is 0 for no limit in passes, and for the default in meet.
    int64_t max_gap_us;
    const char *route; // for passes, in place of queries: "LAT,LON LAT,LON ..."

    int64_t for_us;           // for meet: the shortest meeting to keep
    double min_speed_m_per_s; // a trajectory has no position on a slower step
    int64_t lag_us;           // pair the recorded points that are at most so far apart in time

    const char *const *stops; // for search: each is "WORDS", "@LAT,LON" or "WORDS @LAT,LON"
    size_t stop_count;
    const char *near; // "LAT,LON", the place of the stops that have none; or NULL

    // For the groups, which are described further down.
    uint64_t min_size;   // for cluster: the fewest trajectories that make a cluster; 0 for 10
    uint64_t neighbours; // for cluster and outliers: how many of each trajectory count; 0 for the default
    const char *label;   // classify and evaluate need it: the name of the attribute to predict
} trajdb_query_options;

// clang-format off
#define TRAJDB_QUERY_OPTIONS_INIT \
    {.size = sizeof(trajdb_query_options), .threshold = TRAJDB_AUTO, .alpha = TRAJDB_AUTO, \
     .max_dist_m = TRAJDB_AUTO, .eps_m = TRAJDB_AUTO}
// clang-format on

void trajdb_query_options_init(trajdb_query_options *options, size_t size);

// What a query takes if its options leave it open. The strings live until the next call on the handle.
typedef struct trajdb_defaults {
    size_t size;
    const char *measure;
    double alpha, max_dist_m, eps_m;
    // The options whose defaults are stored, as in "measure,max_dist". The other defaults are automatic.
    const char *stored;
} trajdb_defaults;

trajdb_status trajdb_defaults_get(trajdb *db, trajdb_defaults *defaults, trajdb_error *error);

// Stores the measure, alpha, max_dist_m and eps_m of the options, as far as they are set. With `reset`, it
// first removes all stored defaults. It is a change like any other.
trajdb_status trajdb_defaults_set(trajdb *db, const trajdb_query_options *options, bool reset,
                                  trajdb_error *error);

// Gives the measure that a query takes if its options name none. This reads next to nothing.
trajdb_status trajdb_default_measure(trajdb *db, const trajdb_measure **measure, trajdb_error *error);

// Its strings live until the next call on the handle.
typedef struct trajdb_query_stats {
    size_t size;
    const char *device; // "cpu" or "gpu"
    const char *device_name;
    const char *kernel;
    uint64_t threads;
    double load_ms;  // reading, packing, starting the device and uploading, even in the midst of a search
    double query_ms; // all other work on the queries, less the time in the result callback
    uint64_t point_pairs;
    uint64_t point_pairs_scored;
    const char *measure; // and its parameters; "" for a question
    double alpha;
    double max_dist_m;
    double eps_m;
    // What the answer came from, as trajdb_state gives them; the second is 0 without `with`.
    uint64_t state, with_state;
    // A shard of a self-join, or of meet among all pairs, has queries from both ends of the ids. So many of
    // its results are the front's, and come before those of later shards; the rest come after. In any other
    // search, it is all of them.
    uint64_t front_matches;

    // Since 0.2.0: the steps that did the largest piece of the work, as in "scan by levels, refine by pairs".
    // The text is for people, and later versions may change its words.
    const char *strategy;
} trajdb_query_stats;

// In all three queries below, an unknown id fails before the first callback, and results stream in bounded
// memory, except as noted. The data stays loaded, on the GPU too, for the next call. Trajectories from
// outside the database are scored with its idf and its defaults.

// What to find matches for: a table or files if there are any, else the ids unless they are NULL, else every
// stored trajectory in id order.
typedef struct trajdb_queries {
    size_t size;
    const char *const *ids;
    size_t id_count;
    const char *const *paths; // read as trajdb_ingest would, answered in id order, and not stored
    size_t path_count;
    const trajdb_table *table;                 // likewise
    const trajdb_ingest_options *read_options; // for either

    // Since 0.2.0.
    bool are_unfiltered; // where every stored trajectory is a query, so are those that fail the filter
    const char *content; // the text of a file, in place of `paths`
} trajdb_queries;

// A query's matches, best first, ties in id order. Scores are rounded to six decimals, as they are ranked,
// and are the same on every device.
typedef struct trajdb_matches {
    const char *query;
    size_t count;
    const char *const *ids;
    const double *scores;
    const trajdb_trajectory *trajectories; // under with_points, the query and then each match; else NULL

    // Since 0.2.0: for each match "same" or "opposite", the direction that gave its score. "same" wins a tie.
    const char *const *directions;
    // Under `show`, a value for each of its names: first the query's, and then those of each match. A query
    // from outside has only the values that `keep` read with it.
    const trajdb_datum *attributes;
    // Under `part`, the first and the last point of each match's stretch, counted from 0; else NULL.
    const int64_t *from_indexes, *to_indexes;
} trajdb_matches;

typedef int (*trajdb_matches_callback)(void *context, const trajdb_matches *matches);

// Calls back for each query with the stored trajectories most similar to it. A stored query does not match
// itself.
trajdb_status trajdb_topk(trajdb *db, const trajdb_queries *queries, const trajdb_query_options *options,
                          trajdb_matches_callback callback, void *context, trajdb_query_stats *stats,
                          trajdb_error *error);

// Finds pairs (a, b): of two stored trajectories, with a before b in id order; or, if `with` is not NULL, of
// one of its trajectories and one of `db`. It needs a threshold, a k or both. With a k it gives the k best
// pairs, best first, and holds up to 2k of them until the end; without, all in id order. Each callback has a
// run of pairs with the same a, as `query`.
trajdb_status trajdb_join(trajdb *db, trajdb *with, const trajdb_query_options *options,
                          trajdb_matches_callback callback, void *context, trajdb_query_stats *stats,
                          trajdb_error *error);

// Row `row` of a square matrix, whose rows and columns are both `ids`. Scores are rounded to float32.
typedef struct trajdb_matrix_row {
    size_t row;
    size_t count;
    const char *const *ids;
    const float *scores;
} trajdb_matrix_row;

typedef int (*trajdb_matrix_callback)(void *context, const trajdb_matrix_row *row);

// Scores the named trajectories, or all if `ids` is NULL, against each other and themselves, each once and
// in id order. It takes no k and no threshold.
trajdb_status trajdb_matrix(trajdb *db, const char *const *ids, size_t id_count,
                            const trajdb_query_options *options, trajdb_matrix_callback callback,
                            void *context, trajdb_query_stats *stats, trajdb_error *error);

// A score, and the links between points that explain it, as columns of `link_count` values.
//
//     measure          kinds of link
//     sts, hausdorff   "a_to_b" from each point of a to its best match, and then "b_to_a"
//     frechet, dtw     "pair", along the warping path
//     lcss, edr        "match", "mismatch", "a_only" and "b_only", along the alignment
//
// An index counts a trajectory's points from 0. A missing index is -1, and any other missing number NaN.
typedef struct trajdb_comparison {
    const char *a, *b;
    size_t a_points, b_points;
    const char *measure;
    double score;
    double spatial, textual; // for sts, the two shares of the score
    double alpha, max_dist_m, eps_m;
    int64_t deciding_link; // for hausdorff and frechet, the first whose distance is the score

    size_t link_count;
    const char *const *kind;
    const int64_t *a_index, *b_index;
    const double *a_lat, *a_lon, *b_lat, *b_lon;
    const double *distance_m;
    const double *similarity;              // for sts
    const char *const *shared_words;       // for sts, separated by spaces; else ""
    const trajdb_trajectory *trajectories; // under with_points, a and b; else NULL

    // Since 0.2.0: "same", or "opposite" if a was reversed. Its indexes then fall along the links. This text
    // is a constant.
    const char *direction;
} trajdb_comparison;

typedef int (*trajdb_comparison_callback)(void *context, const trajdb_comparison *comparison);

// Calls back once, for two stored trajectories. It runs on the CPU, and takes no k, threshold or filter.
trajdb_status trajdb_compare(trajdb *db, const char *a, const char *b, const trajdb_query_options *options,
                             trajdb_comparison_callback callback, void *context, trajdb_error *error);

// The same score, sooner, without the links.
trajdb_status trajdb_score(trajdb *db, const char *a, const char *b, const trajdb_query_options *options,
                           double *score, trajdb_error *error);

// The same two, where a is read from the files, the table or the content of `outside`. Its id may be NULL if
// they hold only one trajectory. If `outside` is NULL, a is stored.
trajdb_status trajdb_compare_outside(trajdb *db, const trajdb_queries *outside, const char *a, const char *b,
                                     const trajdb_query_options *options, trajdb_comparison_callback callback,
                                     void *context, trajdb_error *error);
trajdb_status trajdb_score_outside(trajdb *db, const trajdb_queries *outside, const char *a, const char *b,
                                   const trajdb_query_options *options, double *score, trajdb_error *error);

// ---- Questions, since 0.2.0 ----
//
// These three run on the CPU, whatever the device, and ignore the measure. They take the filter and `show`.
// An unknown id fails before the first callback. Queries are answered once each, in id order, and a stored
// query is not its own answer. A pointer to a trajectory is NULL without `with_points`.

// A stretch of a trajectory's line whose continuous Fréchet distance to a route's line is at most within_m.
typedef struct trajdb_pass {
    const char *id;
    int64_t enter_time_us, exit_time_us; // at the closest approaches to the route's first and last point
    double duration_s;                   // NaN if a time is missing
    int64_t from_index, to_index;        // of the stored points that enclose the stretch
    const char *direction;               // "same" or "opposite"
    double enter_lat, enter_lon, exit_lat, exit_lon;
    const trajdb_datum *attributes; // one for each name in `show`
    const trajdb_trajectory *trajectory;
} trajdb_pass;

// The passes of one route, in the order of their ids and then of their positions.
typedef struct trajdb_route_passes {
    const char *query; // "route" for the route of the options
    size_t count;
    const trajdb_pass *passes;
    const trajdb_datum *attributes;      // of the query
    const trajdb_trajectory *trajectory; // the route
} trajdb_route_passes;

typedef int (*trajdb_passes_callback)(void *context, const trajdb_route_passes *passes);

// Who went along this route? It calls back for the `route` of the options, or else for each of `routes`.
trajdb_status trajdb_passes(trajdb *db, const trajdb_queries *routes, const trajdb_query_options *options,
                            trajdb_passes_callback callback, void *context, trajdb_query_stats *stats,
                            trajdb_error *error);

// A longest span of time in which two trajectories are at most within_m apart. With a lag, it is two recorded
// points: the span is that of their times, and the closest time is that of a's point.
typedef struct trajdb_meeting {
    const char *a, *b;
    int64_t start_us, end_us;
    double duration_s;
    double min_distance_m; // at the closest approach, to a centimetre
    int64_t closest_time_us;
    double lat, lon;                       // midway between the two at that time
    const trajdb_datum *attributes;        // one for each name in `show`: first a's, and then b's
    const trajdb_trajectory *trajectories; // a and b
} trajdb_meeting;

typedef int (*trajdb_meeting_callback)(void *context, const trajdb_meeting *meeting);

// Who was near whom at the same time? It calls back for each meeting, in the order of a, b and the start.
// Each b is stored in `db`. Each a is one of `queries`, or of the database `with`. If both are NULL, every
// pair of stored trajectories counts once, with a before b in id order.
trajdb_status trajdb_meet(trajdb *db, trajdb *with, const trajdb_queries *queries,
                          const trajdb_query_options *options, trajdb_meeting_callback callback,
                          void *context, trajdb_query_stats *stats, trajdb_error *error);

typedef struct trajdb_stop {
    const char *text; // as it was given
    double lat, lon;  // NaN if it has no place
} trajdb_stop;

// A trajectory that matches the stops of a search.
typedef struct trajdb_hit {
    size_t rank; // from 1
    const char *id;
    double score; // above 0 and at most 1, rounded to six decimals
    size_t stop_count;
    const trajdb_stop *stops;
    const int64_t *indexes;         // of the point that each stop takes, or -1 if it takes none
    const trajdb_datum *attributes; // one for each name in `show`
    const trajdb_trajectory *trajectory;
} trajdb_hit;

typedef int (*trajdb_hit_callback)(void *context, const trajdb_hit *hit);

// Who did this? It calls back for the trajectories that best match the `stops` of the options, best first and
// with ties in id order. It also takes k, threshold and max_dist_m.
trajdb_status trajdb_search(trajdb *db, const trajdb_query_options *options, trajdb_hit_callback callback,
                            void *context, trajdb_query_stats *stats, trajdb_error *error);

// ---- Groups, since 0.2.0 ----
//
// These go by exact nearest neighbours under the options' measure, on either device. They take the filter,
// `same`, `different` and `show`. A pointer to a trajectory is NULL without `with_points`.

typedef struct trajdb_member {
    const char *id;
    int64_t cluster;       // counted from 0, largest first; -1 for noise
    uint64_t cluster_size; // for noise, the number of trajectories that are noise
    const char *medoid;    // the id of the cluster's most central member; "" for noise
    const char *words;     // in a summary, the cluster's most telling words, separated by spaces; else ""
    const trajdb_datum *attributes; // one for each name in `show`
    const trajdb_trajectory *trajectory;
} trajdb_member;

typedef int (*trajdb_member_callback)(void *context, const trajdb_member *member);

// What groups are there? It clusters by HDBSCAN, or by DBSCAN if there is a threshold, and then calls back
// for each trajectory in id order.
trajdb_status trajdb_cluster(trajdb *db, const trajdb_query_options *options, trajdb_member_callback callback,
                             void *context, trajdb_query_stats *stats, trajdb_error *error);

// The same, but it calls back only for the medoid of each cluster, in the order of the clusters.
trajdb_status trajdb_cluster_summary(trajdb *db, const trajdb_query_options *options,
                                     trajdb_member_callback callback, void *context,
                                     trajdb_query_stats *stats, trajdb_error *error);

typedef struct trajdb_outlier {
    size_t rank; // from 1
    const char *id;
    double score;                   // of its last neighbour; NaN if it has fewer than `neighbours`
    const trajdb_datum *attributes; // one for each name in `show`
    const trajdb_trajectory *trajectory;
} trajdb_outlier;

typedef int (*trajdb_outlier_callback)(void *context, const trajdb_outlier *outlier);

// Which trajectories are unlike the rest? It calls back for the k most isolated, or for all if k is 0. The
// most isolated comes first, and ties are in id order.
trajdb_status trajdb_outliers(trajdb *db, const trajdb_query_options *options,
                              trajdb_outlier_callback callback, void *context, trajdb_query_stats *stats,
                              trajdb_error *error);

typedef struct trajdb_guess {
    const char *id;
    trajdb_datum label;             // missing if no labelled trajectory has anything in common with this one
    double confidence;              // the share of the k nearest that voted for it, to four decimals
    const trajdb_datum *attributes; // one for each name in `show`
    const trajdb_trajectory *trajectory;
} trajdb_guess;

typedef int (*trajdb_guess_callback)(void *context, const trajdb_guess *guess);

// Guesses the attribute `label` by the vote of the k nearest trajectories that have it, where a k of 0 is 1.
// It calls back for each of the queries, or if there are none for each stored trajectory with no label.
trajdb_status trajdb_classify(trajdb *db, const trajdb_queries *queries, const trajdb_query_options *options,
                              trajdb_guess_callback callback, void *context, trajdb_query_stats *stats,
                              trajdb_error *error);

// How well a setting guesses. A parameter that the measure does not use is NaN.
typedef struct trajdb_trial {
    double accuracy;       // the share of correct guesses, to four decimals
    uint64_t trajectories; // that are labelled
    const char *measure;
    double alpha, max_dist_m, eps_m;
    uint64_t k;
} trajdb_trial;

typedef int (*trajdb_trial_callback)(void *context, const trajdb_trial *trial);

// Guesses the label of each labelled trajectory from the others. It calls back once, or with `tune` for each
// setting that it has tried, best first. With `save`, the defaults are stored before the first callback.
trajdb_status trajdb_evaluate(trajdb *db, const trajdb_query_options *options, trajdb_trial_callback callback,
                              void *context, trajdb_query_stats *stats, trajdb_error *error);

// ---- Self-tests ----

typedef struct trajdb_selftest_options {
    size_t size;
    uint64_t problem_size; // 0 for each test's default
    uint64_t seed;
    trajdb_device device; // AUTO tests the GPU if there is one
    uint32_t gpu_index;
    uint32_t threads;
} trajdb_selftest_options;

// clang-format off
#define TRAJDB_SELFTEST_OPTIONS_INIT {.size = sizeof(trajdb_selftest_options), .seed = 1}
// clang-format on

void trajdb_selftest_options_init(trajdb_selftest_options *options, size_t size);

typedef struct trajdb_selftest_result {
    const char *name;
    const char *device; // "cpu" or "gpu"
    const char *device_name;
    const char *why_no_gpu; // NULL if the GPU was tested
    uint64_t problem_size;
    bool passed;
    double error; // a test passes if this is at most `tolerance`
    double tolerance;
    double time_ms;
    double speedup; // over one CPU thread
} trajdb_selftest_result;

typedef int (*trajdb_selftest_callback)(void *context, const trajdb_selftest_result *result);

// Runs the named tests ("matmul", "sort", "pi", "similarity"), or all if `name_count` is 0.
// A wrong result is reported through the callback and is not an error of the call.
trajdb_status trajdb_selftest(const char *const *names, size_t name_count,
                              const trajdb_selftest_options *options, const trajdb_observer *observer,
                              trajdb_selftest_callback callback, void *context, trajdb_error *error);

// ---- Options by name ----
//
// The options above are also declared in a table, from which the command line, the man page, Python and SQL
// are made. A front end lists the options of a call, and hands what its user wrote to trajdb_settings_read.

// Bits that say which calls take an option.
typedef enum trajdb_call {
    TRAJDB_CALL_INGEST = 1 << 0,
    TRAJDB_CALL_DELETE = 1 << 1,
    TRAJDB_CALL_INFO = 1 << 2,
    TRAJDB_CALL_CHECK = 1 << 3,
    TRAJDB_CALL_LIST = 1 << 4,
    TRAJDB_CALL_EXPORT = 1 << 5,
    TRAJDB_CALL_TOPK = 1 << 6,
    TRAJDB_CALL_QUERY_FILE = 1 << 7, // the reading of queries that are not stored
    TRAJDB_CALL_JOIN = 1 << 8,
    TRAJDB_CALL_MATRIX = 1 << 9,
    TRAJDB_CALL_COMPARE = 1 << 10, // and trajdb_score
    TRAJDB_CALL_SELFTEST = 1 << 11,
    TRAJDB_CALL_UPGRADE = 1 << 12,
    TRAJDB_CALL_DEFAULTS = 1 << 13,
    TRAJDB_CALL_PASSES = 1 << 14,
    TRAJDB_CALL_MEET = 1 << 15,
    TRAJDB_CALL_SEARCH = 1 << 16,
    TRAJDB_CALL_CLUSTER = 1 << 17, // and trajdb_cluster_summary
    TRAJDB_CALL_OUTLIERS = 1 << 18,
    TRAJDB_CALL_CLASSIFY = 1 << 19,
    TRAJDB_CALL_EVALUATE = 1 << 20,
} trajdb_call;

// What an option's value is, so that a front end can accept its own types for it. Each has an example as
// text.
typedef enum trajdb_value_kind {
    TRAJDB_VALUE_FLAG = 0,        // "true", "false", "1" or "0"
    TRAJDB_VALUE_TEXT = 1,        // "frechet"
    TRAJDB_VALUE_NAMES = 2,       // "user,day"
    TRAJDB_VALUE_WORD = 3,        // "opera"; the option may be given several times, and each counts
    TRAJDB_VALUE_WHOLE = 4,       // "10"
    TRAJDB_VALUE_NUMBER = 5,      // "0.5"
    TRAJDB_VALUE_QUANTITY = 6,    // "500" or "2km"
    TRAJDB_VALUE_DURATION = 7,    // "30min"
    TRAJDB_VALUE_TIME = 8,        // "2021-03-04T12:30Z"
    TRAJDB_VALUE_BOX = 9,         // "16.3,48.1,16.4,48.3"
    TRAJDB_VALUE_SIZE = 10,       // "256MiB"
    TRAJDB_VALUE_SHARD = 11,      // "0/8"
    TRAJDB_VALUE_ATTRIBUTES = 12, // "type,name"
    TRAJDB_VALUE_IDS = 13,        // a JSON array: ["a", "b"]
    TRAJDB_VALUE_PARAMS = 14,     // a JSON array or object: [80, "tug"] or {"type": 80}
    TRAJDB_VALUE_STOP = 15,       // "200m,15min"
    TRAJDB_VALUE_STEP = 16,       // "50m" or "10s"
    TRAJDB_VALUE_POSITIONS = 17,  // "48.2,16.37 48.21,16.38"
} trajdb_value_kind;

// The library owns these, and later versions may add fields.
typedef struct trajdb_option {
    const char *name; // with underscores, as in "max_dist"
    unsigned calls;   // bits of trajdb_call
    trajdb_value_kind kind;
    const char *value_name; // stands for the value in help, as in "LENGTH"; NULL for a flag
    const char *help;
} trajdb_option;

// Returns the option with this index, counted from 0, or NULL past the last.
const trajdb_option *trajdb_option_at(size_t index);

// Returns NULL if no option has the name.
const trajdb_option *trajdb_option_named(const char *name);

// An option as a user gave it. Neither text is NULL, and a flag that is simply present has the value "true".
typedef struct trajdb_given_option {
    const char *name, *value;
} trajdb_given_option;

// The structs that the calls take, filled from given options. The library owns them, and later versions may
// add fields. A caller may set what has no option, such as `with_points` or `ids`.
typedef struct trajdb_settings {
    trajdb_ingest_options *ingest;
    trajdb_selection *selection;
    trajdb_query_options *query;
    trajdb_selftest_options *selftest;
    trajdb_filter *filter; // which the selection and the query point to
    bool reset;            // for trajdb_defaults_set
    bool summary;          // the user wants trajdb_cluster_summary in place of trajdb_cluster
    bool evaluate;         // the user wants trajdb_evaluate in place of trajdb_classify, as `tune` implies
} trajdb_settings;

// Reads the options, in any order. If one is given twice, the later value counts, except that "where" and the
// lists of attributes are then refused. The values must outlive the settings, which the caller frees. On
// failure `*settings` is NULL, and the error names the option as the observer spells it. The observer may be
// NULL.
trajdb_status trajdb_settings_read(const trajdb_given_option *given, size_t count,
                                   const trajdb_observer *observer, trajdb_settings **settings,
                                   trajdb_error *error);

// Accepts NULL.
void trajdb_settings_free(trajdb_settings *settings);

// ---- Results as rows ----
//
// The columns of each result are declared in a table too. To get a result as rows of cells, start a
// trajdb_rows, and pass the matching trajdb_rows_of_* function as the call's callback, with the trajdb_rows
// as its context.

typedef enum trajdb_result {
    TRAJDB_RESULT_MATCHES = 0,   // of trajdb_topk
    TRAJDB_RESULT_PAIRS = 1,     // of trajdb_join
    TRAJDB_RESULT_LINKS = 2,     // of trajdb_compare
    TRAJDB_RESULT_POINTS = 3,    // of trajdb_export
    TRAJDB_RESULT_PROFILES = 4,  // of trajdb_list
    TRAJDB_RESULT_PROBLEMS = 5,  // of trajdb_check
    TRAJDB_RESULT_SUMMARY = 6,   // one row, from trajdb_info
    TRAJDB_RESULT_STATS = 7,     // one row, from a query's statistics
    TRAJDB_RESULT_DEFAULTS = 8,  // one row, from trajdb_defaults_get
    TRAJDB_RESULT_PASSES = 9,    // of trajdb_passes
    TRAJDB_RESULT_MEETINGS = 10, // of trajdb_meet
    TRAJDB_RESULT_HITS = 11,     // of trajdb_search
    TRAJDB_RESULT_MEMBERS = 12,  // of trajdb_cluster
    TRAJDB_RESULT_CLUSTERS = 13, // of trajdb_cluster_summary
    TRAJDB_RESULT_OUTLIERS = 14, // of trajdb_outliers
    TRAJDB_RESULT_GUESSES = 15,  // of trajdb_classify
    TRAJDB_RESULT_TRIALS = 16,   // of trajdb_evaluate
    TRAJDB_RESULT_WORDS = 17,    // of trajdb_words
} trajdb_result;

typedef enum trajdb_cell_type {
    TRAJDB_CELL_TEXT = 0,          // in `text`
    TRAJDB_CELL_OPTIONAL_TEXT = 1, // in `text`; "" is a missing value
    TRAJDB_CELL_INTEGER = 2,       // in `integer`, like the next four
    TRAJDB_CELL_INDEX = 3,         // -1 is a missing value
    TRAJDB_CELL_BOOLEAN = 4,       // 0 or 1
    TRAJDB_CELL_CODE = 5,          // 64 bits that are not a quantity, such as a state
    TRAJDB_CELL_TIME = 6,          // TRAJDB_NO_TIME is a missing value
    TRAJDB_CELL_REAL = 7,          // in `real`; NaN is a missing value
    TRAJDB_CELL_DATUM = 8,         // in `datum`; an attribute, whose type may differ from row to row
} trajdb_cell_type;

typedef union trajdb_cell {
    const char *text;
    int64_t integer;
    double real;
    const trajdb_datum *datum;
} trajdb_cell;

// The library owns these, and later versions may add fields.
typedef struct trajdb_heading {
    const char *name;
    trajdb_cell_type type;
    int decimals; // to print a real number with; 0 for as many as it needs to read back exactly
} trajdb_heading;

#define TRAJDB_MOST_COLUMNS (32 + 2 * TRAJDB_MOST_ATTRIBUTES)

// Gets one cell for each column.
typedef int (*trajdb_row_callback)(void *context, const trajdb_cell *cells);

typedef struct trajdb_rows {
    size_t column_count;
    const trajdb_heading *columns[TRAJDB_MOST_COLUMNS];
    trajdb_row_callback callback;
    void *context;

    // The last so many columns are attributes, and point here. So a copy is valid only while the original is.
    size_t attribute_count;
    trajdb_heading attributes[2 * TRAJDB_MOST_ATTRIBUTES];
    char attribute_names[2 * TRAJDB_MOST_ATTRIBUTES][TRAJDB_MOST_NAME_BYTES + 32];
} trajdb_rows;

// Fills `rows` with the columns that the result has under these options. With NULL options it has every
// column that it can have, but no attributes. Later versions may add columns before the attributes. An
// attribute that has the name of another column gets "attribute_" in front.
void trajdb_rows_start(trajdb_rows *rows, trajdb_result result, const trajdb_query_options *options,
                       trajdb_row_callback callback, void *context);

// Each takes a trajdb_rows that was started for its result, and returns what the last row's callback
// returned.
int trajdb_rows_of_matches(void *rows, const trajdb_matches *matches);
int trajdb_rows_of_pairs(void *rows, const trajdb_matches *matches);
int trajdb_rows_of_passes(void *rows, const trajdb_route_passes *passes);
int trajdb_rows_of_meetings(void *rows, const trajdb_meeting *meeting);
int trajdb_rows_of_hits(void *rows, const trajdb_hit *hit);
int trajdb_rows_of_members(void *rows, const trajdb_member *member);
int trajdb_rows_of_clusters(void *rows, const trajdb_member *medoid);
int trajdb_rows_of_outliers(void *rows, const trajdb_outlier *outlier);
int trajdb_rows_of_guesses(void *rows, const trajdb_guess *guess);
int trajdb_rows_of_trials(void *rows, const trajdb_trial *trial);
int trajdb_rows_of_links(void *rows, const trajdb_comparison *comparison);
int trajdb_rows_of_words(void *rows, const trajdb_word *word);
int trajdb_rows_of_points(void *rows, const trajdb_trajectory *trajectory);
int trajdb_rows_of_profiles(void *rows, const trajdb_profile *profile);
int trajdb_rows_of_problems(void *rows, const trajdb_problem *problem);
int trajdb_rows_of_summary(void *rows, const trajdb_summary *summary);
int trajdb_rows_of_defaults(void *rows, const trajdb_defaults *defaults);
int trajdb_rows_of_stats(void *rows, const trajdb_query_stats *stats);

// ---- Values as text ----

// Reads metres, or a number with the unit mm, m, km, mi or nmi. Less than 1 mm is an error.
trajdb_status trajdb_parse_length(const char *text, double *metres, trajdb_error *error);

// Reads a score on the scale of a measure, which may be NULL for sts. Metres may be a length with a unit, or
// 0.
trajdb_status trajdb_parse_threshold(const char *text, const char *measure, double *threshold,
                                     trajdb_error *error);

// Reads "cpu", "gpu" or "auto". The last two may go on with ":N", for the GPU.
trajdb_status trajdb_parse_device(const char *text, trajdb_device *device, uint32_t *gpu_index,
                                  trajdb_error *error);

// Reads a number with the unit B, kB, MB, GB, KiB, MiB or GiB; K, M and G are the last three.
trajdb_status trajdb_parse_size(const char *text, uint64_t *bytes, trajdb_error *error);

// Reads "I/N".
trajdb_status trajdb_parse_shard(const char *text, uint32_t *shard, uint32_t *shard_count,
                                 trajdb_error *error);

// Reads a time in any spelling that a file may have, unless it is ambiguous.
trajdb_status trajdb_parse_time(const char *text, int64_t *time_us, trajdb_error *error);

// Reads a number with the unit s, min, h or d. Less than a microsecond is an error.
trajdb_status trajdb_parse_duration(const char *text, int64_t *duration_us, trajdb_error *error);

#define TRAJDB_VALUE_TEXT_SIZE 32

// ISO 8601 UTC, with a fraction only where there is one; "" for TRAJDB_NO_TIME.
void trajdb_format_time(int64_t time_us, char text[TRAJDB_VALUE_TEXT_SIZE]);

// The shortest decimal that reads back as the same value, in any locale.
void trajdb_format_number(double value, char text[TRAJDB_VALUE_TEXT_SIZE]);

// Whether ingest would keep this cell of a file as a number, unless it is quoted: 7 and -0.5 are numbers, but
// 007 and +43 are not.
bool trajdb_is_number_cell(const char *text);

// Whether this text must be quoted in a CSV file to stay text. Unquoted, ingest takes NA, NULL and \N for
// empty cells, and Total for the label of a spreadsheet's last row.
bool trajdb_is_reserved_cell(const char *text);

// The version of the library in use, which may be newer than this header's TRAJDB_VERSION.
const char *trajdb_version(void);

#ifdef __cplusplus
}
#endif

#endif
