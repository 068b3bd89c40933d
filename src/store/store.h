// The database file. A call sees one state of it, and holds no lock afterwards. store/image.h
// has the reading for searches.
#pragma once

#include "base/attributes.h"
#include "base/pool.h"
#include "base/radii.h"

enum { STORE_FORMAT_VERSION = 2 };

typedef struct Store Store;

typedef struct StoreUse {
    bool may_create; // a missing file is accepted, and left to the first store_add
    bool is_read_only;
    double timeout_s; // how long a transaction waits for other connections
} StoreUse;

// A damaged file is accepted if it is recognisable. `monitor` must outlive the store.
Status store_open(const char *path, StoreUse use, Monitor *monitor, Store **store, Error *error);

// A store that only reads the database named `schema`, through a connection that must outlive it.
Status store_borrow(struct sqlite3 *connection, const char *schema, Monitor *monitor, Store **store,
                    Error *error);

// Accepts NULL.
void store_close(Store *store);

// Fails if the store was opened only to read. Every change checks this; call it sooner to save work.
Status store_require_writable(const Store *store, Error *error);

// As the user wrote it.
const char *store_path(const Store *store);

// ---- Reading ----

// Groups of columns. What is not read stays empty in the set.
typedef enum StoreColumns {
    READ_TRACKS = 1 << 0, // with their ids
    READ_POINTS = 1 << 1, // point_place and places
    READ_TIMES = 1 << 2,
    READ_LABELS = 1 << 3,
    READ_TERMS = 1 << 4,         // with the words
    READ_CONTENT = (1 << 5) - 1, // all of those, which is all that version 1 has
    READ_SUMMARIES = 1 << 5,     // with the tracks' stamps
    READ_STAMPS = 1 << 6,
    READ_WORD_POINTS = 1 << 7,
    READ_ALL = (1 << 8) - 1,
} StoreColumns;

// Tells one state of one database from every other.
typedef uint64_t StoreState;

Status store_state(Store *store, StoreState *state, Error *error);

// The defaults that a user has stored. What is not stored is "" or TRAJDB_AUTO.
typedef struct StoredDefaults {
    char measure[32];
    double alpha, max_dist_m, eps_m;
} StoredDefaults;

#define NO_STORED_DEFAULTS ((StoredDefaults){"", TRAJDB_AUTO, TRAJDB_AUTO, TRAJDB_AUTO})

Status store_defaults(Store *store, StoredDefaults *defaults, Error *error);

// What `info` says of a database.
typedef struct StoreTotals {
    unsigned format_version;
    uint64_t tracks, points, words;
    TimeSpan span;
    RadiusCounts radii;
    StoredDefaults defaults;
} StoreTotals;

// It also spells the names of all attributes as a list, in place of what `attribute_list` had.
Status store_totals(Store *store, Pool *pool, StoreTotals *totals, Bytes *attribute_list, Error *error);

// Fills the empty `set` with these columns of the whole database, sorted. The caller frees the set, after a
// failure too.
Status store_load(Store *store, unsigned columns, Pool *pool, TrackSet *set, Error *error);

// Is given some tracks in id order, which come after those of the call before, and the number of tracks in
// all calls.
typedef Status (*TrackVisitor)(void *context, const TrackSet *set, size_t total, Error *error);

typedef struct FetchRequest {
    const StringList *ids; // sorted, or NULL for all
    unsigned columns;      // besides the ids, the points and the times
    bool skips_damage;     // what cannot be read is noted and left out
    // Is called first, and may read attributes from `store`, in the same transaction. If `ids` is NULL, it
    // may point `*only` to the sorted ids that are worth reading, which need not be stored.
    Status (*prepare)(void *context, Store *store, const StringList **only, Error *error);
    TrackVisitor visit;
    void *context;
} FetchRequest;

// Hands over the tracks, a few at a time. An id that is not stored fails with TRAJDB_NOT_FOUND. It reads only
// what they need, so damage elsewhere does not matter. Both kinds of failure come before the first visit.
Status store_fetch(Store *store, FetchRequest request, Error *error);

// Verifies the whole file, lets go of it, and calls back for each problem. Any problem fails the call.
Status store_check(Store *store, trajdb_problem_callback callback, void *context, trajdb_check_report *report,
                   Error *error);

// ---- Changing, each in one transaction ----

// Adds the tracks of a sorted set, and counts them in `report`. One that is already stored is left alone if
// it is the same, and is otherwise treated as the options' `if_stored` says. An append of trips may join and
// rename the tracks of the set.
Status store_add(Store *store, TrackSet *set, IngestedAttributes *attributes,
                 const trajdb_ingest_options *options, Pool *pool, trajdb_ingest_report *report,
                 Error *error);

// Fills an empty list with sorted ids. It may call store_fetch, which then sees what the change will apply
// to.
typedef Status (*IdChooser)(void *context, StringList *ids, Error *error);

// Removes the chosen tracks. If one is not stored, it fails with TRAJDB_NOT_FOUND and removes none.
Status store_delete(Store *store, IdChooser choose, void *context, Pool *pool, trajdb_delete_report *report,
                    Error *error);

// Stores those of the defaults that are set. With `resets`, it removes the others.
Status store_set_defaults(Store *store, StoredDefaults defaults, bool resets, Pool *pool, Error *error);

// Brings the file to the present format version, as any change would. `*old_version` gets the version that it
// had.
Status store_upgrade(Store *store, Pool *pool, unsigned *old_version, Error *error);
