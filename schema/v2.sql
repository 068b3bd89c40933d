-- Format version 2. docs/format.md describes the blobs.

-- One row, which vouches for the rows of trajdb_part.
CREATE TABLE trajdb_manifest (
    id       INTEGER PRIMARY KEY,
    checksum INTEGER NOT NULL,
    data     BLOB NOT NULL
);

-- The header of a part, which vouches for its pages.
CREATE TABLE trajdb_part (
    id       INTEGER PRIMARY KEY,
    checksum INTEGER NOT NULL,
    data     BLOB NOT NULL
);

-- A piece of one column, as one or more zstd frames.
CREATE TABLE trajdb_page (
    id   INTEGER PRIMARY KEY,
    data BLOB NOT NULL
);

-- A row for each trajectory. Each attribute of the user's is a further column, with no declared type.
CREATE TABLE trajdb_attribute (
    id     TEXT NOT NULL PRIMARY KEY,
    source TEXT -- the id before it was cut into trips
) WITHOUT ROWID;

-- A row for each trajectory, for people with plain SQL and for the option `where`. No score depends on it.
-- A row that is replaced moves to the end, so the rows that a live feed changes come to lie together.
CREATE TABLE stat_info (
    id            TEXT NOT NULL PRIMARY KEY,
    points        INTEGER NOT NULL,
    keywords      INTEGER NOT NULL, -- the points' distinct words, counted point by point
    min_lat       REAL NOT NULL,
    max_lat       REAL NOT NULL,
    min_lon       REAL NOT NULL,
    max_lon       REAL NOT NULL,
    first_time_us INTEGER,          -- microseconds since 1970 UTC
    last_time_us  INTEGER,
    radius_m      REAL NOT NULL,    -- of gyration
    length_m      REAL              -- of its line
);
