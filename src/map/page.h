// The web page that the command line and Python write. It is its start, features as JSON objects with commas
// between them, and its end. features.js says what a feature holds.
#pragma once

#include "trajdb.h"

extern const unsigned char MAP_PAGE_START[], MAP_PAGE_END[];

// A column of numbers on its way to text, which packed.js reads. It starts as zeros.
typedef struct Packer {
    int64_t last, last_step;
} Packer;

typedef struct PackedNumber {
    char text[16]; // needs no escape in JSON or in HTML
} PackedNumber;

// Each gives the text that follows that of the column's earlier values. Degrees keep seven decimals, and
// times keep milliseconds. A time may be TRAJDB_NO_TIME.
PackedNumber pack_degrees(Packer *packer, double degrees);
PackedNumber pack_time(Packer *packer, int64_t time_us);

typedef struct MeasureJson {
    char text[256];
} MeasureJson;

// A JSON object with the measure's name, its unit, and those parameters that change its scores. If no measure
// has the name, as after `search`, it has only the parameters that are not NaN.
MeasureJson measure_json(const char *name, double alpha, double max_dist_m, double eps_m);

// Tells whether the page takes this for its tiles: "none", or a URL with {z}, {x} and {y}.
bool names_tiles(const char *url);
