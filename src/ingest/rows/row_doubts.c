#include "ingest/rows/row_doubts.h"

#include "ingest/cells/missing.h"
#include "ingest/cells/name_words.h"
#include "ingest/rows/row_positions.h"

// What an ignored column may hold.
enum {
    MOVER = 1 << 0,        // the id of who moves
    LATE_ID = 1 << 1,      // the same, though the file's start had none
    NORTH_SOUTH = 1 << 2,  // the latitude's hemisphere
    EAST_WEST = 1 << 3,    // the longitude's
    ARC_MINUTES = 1 << 4,  // of a coordinate whose column has only the degrees
    HOUR = 1 << 5,         // by its name
    CLOCK = 1 << 6,        // times of day
    HALF_DAY = 1 << 7,     // AM and PM
    SPLIT_SECOND = 1 << 8, // milliseconds and the like
};

// ---- Names ----

static bool ends_as_an_id(Text word) {
    const bool is_english =
        text_is_among(word, "valid invalid grid hybrid mid centroid geoid ellipsoid android rapid solid "
                            "liquid fluid humid acid paid unpaid void avoid covid did aid");
    return !is_english && (text_take_suffix(&word, "id") || text_take_suffix(&word, "identifier"));
}

static bool could_name_a_mover(const Excerpt *words) {
    // One mover meets many of these.
    if (words_include(
            words,
            "venue venueid place placeid poi poiid loc locid location locationid spot spotid business "
            "cat category categoryid type cell cellid tower stop station segment seg lap link edge way "
            "road street node zone area region city country status mode event point pt row object "
            "objectid bssid ssid satellite sat source speed heading"))
        return false;
    const Text last = last_word(words);
    const char *movers = "individual animal bird tag collar transmitter ptt deployment person subject "
                         "participant player athlete "
                         "runner rider driver courier customer username userid vehicle car taxi cab bus "
                         "truck tram train bike scooter "
                         "plate vin vessel ship boat shipname imo callsign aircraft icao flight registration "
                         "tail drone device unit "
                         "imei serial tracker logger buoy drifter float platform storm agent mover owner who "
                         "name route journey ride";
    return ends_as_an_id(last) || words_include(words, "id") || text_is_among(last, movers) ||
           (text_is_among(last, "no nr num number code key") && words_include(words, movers));
}

static bool id_is_weak(const Rows *rows) {
    return has_role(rows, ROLE_ID) && rows->columns.id_may_number_rows;
}

static unsigned doubts_about(const Rows *rows, uint32_t column) {
    const Excerpt words = name_words(strings_at(&rows->columns.names, column));
    const trajdb_ingest_options *options = rows->options;
    unsigned doubts = 0;
    if (!options->id && (!has_role(rows, ROLE_ID) || id_is_weak(rows)) && could_name_a_mover(&words))
        doubts |= MOVER;
    if (column_was_passed_over(&rows->columns, column))
        doubts |= LATE_ID;
    if (rows->positions.has_seen_a_row && !options->hemisphere)
        doubts |= NORTH_SOUTH | EAST_WEST;
    if (has_role(rows, ROLE_LAT) && !options->lat &&
        words_include(&words, "lat latitude lon long lng longitude") &&
        words_include(&words, "min mins minute minutes"))
        doubts |= ARC_MINUTES;
    if (has_role(rows, ROLE_TIME) && !options->time) {
        doubts |= CLOCK | HALF_DAY;
        if (text_is_among(text_of(words.string), "hour hr hh hhmm") ||
            text_is(text_of(words.string), "hour utc"))
            doubts |= HOUR;
        if (text_is_among(
                text_of(words.string),
                "ms msec millis millisecond milliseconds usec microsecond microseconds nsec nsecs nanosec"))
            doubts |= SPLIT_SECOND;
    }
    return doubts;
}

// ---- Cells ----

// Two values that share a hash count as one, which is rare and makes no difference here.
static Status count_value(Watch *watch, HashProbe probe, Error *error) {
    uint32_t number = 0;
    return hash_index_next(&watch->values, &probe) == NO_NUMBER
               ? hash_index_add(&watch->values, probe, &number, error)
               : TRAJDB_OK;
}

static Status watch_cell(const Rows *rows, Watch *watch, Text cell, Error *error) {
    int sides[AXES] = {0, 0};
    watch->cells++;
    if ((watch->doubts & (NORTH_SOUTH | EAST_WEST)) && !hemispheres_parse(cell, sides))
        watch->doubts &= ~(unsigned)(NORTH_SOUTH | EAST_WEST);
    watch->doubts &= ~(unsigned)((sides[LATITUDE] ? EAST_WEST : 0) | (sides[LONGITUDE] ? NORTH_SOUTH : 0));
    watch->changes_a_row |= sides[LATITUDE] < 0 || sides[LONGITUDE] < 0;

    if ((watch->doubts & CLOCK) && !is_time_of_day(cell))
        watch->doubts &= ~(unsigned)CLOCK;
    if ((watch->doubts & HALF_DAY) && !text_is_among(cell, "am pm a.m. p.m."))
        watch->doubts &= ~(unsigned)HALF_DAY;
    if (watch->doubts & HALF_DAY) {
        const int64_t time_us = rows->intake->file.times.latest_us;
        const bool is_afternoon = time_us - divide_down(time_us, DAY_US) * DAY_US >= DAY_US / 2;
        watch->changes_a_row |= is_afternoon != (ascii_lower(cell.bytes[0]) == 'p');
    }

    return watch->doubts & MOVER ? count_value(watch, hash_probe(cell.bytes, cell.length), error) : TRAJDB_OK;
}

static Status start_watching(Rows *rows, Error *error) {
    for (uint32_t column = 0; column < strings_count(&rows->columns.names); column++) {
        const Watch watch = {.column = column,
                             .doubts =
                                 column_has_a_role(&rows->columns, column) || rows->columns.are_an_export
                                     ? 0
                                     : doubts_about(rows, column)};
        if (watch.doubts != 0)
            TRY(ARRAY_PUSH(rows->watches, watch, error));
    }
    return TRAJDB_OK;
}

static bool is_worth_watching(const Rows *rows, const Watch *watch) {
    const unsigned by_name = MOVER | LATE_ID | HOUR | ARC_MINUTES | SPLIT_SECOND;
    return (watch->doubts & by_name) ||
           (watch->doubts != 0 && (watch->cells > 0 || rows->is_a_piece || rows->point_count < ROWS_SAMPLED));
}

Status row_doubts_watch(Rows *rows, Error *error) {
    if (rows->point_count == 0 && rows->watches.count == 0 && !rows->is_a_piece)
        TRY(start_watching(rows, error));
    for (size_t i = 0; i < rows->watches.count;) {
        Watch *watch = &rows->watches.items[i];
        const Text cell = text_trim(rows->cells[watch->column]);
        if (!is_missing(cell))
            TRY(watch_cell(rows, watch, cell, error));
        if (is_worth_watching(rows, watch)) {
            i++;
            continue;
        }
        hash_index_free(&watch->values);
        memmove(watch, watch + 1, (--rows->watches.count - i) * sizeof *watch);
    }
    return TRAJDB_OK;
}

bool row_doubts_need_positions(const Rows *rows) {
    unsigned doubts = 0;
    for (size_t i = 0; i < rows->watches.count; i++)
        doubts |= rows->watches.items[i].doubts;
    return doubts & (NORTH_SOUTH | EAST_WEST | ARC_MINUTES);
}

// ---- Pieces ----

Status row_doubts_fork(const Rows *rows, Rows *piece, Error *error) {
    for (size_t i = 0; i < rows->watches.count; i++) {
        const Watch *watch = &rows->watches.items[i];
        TRY(ARRAY_PUSH(piece->watches, ((Watch){.column = watch->column, .doubts = watch->doubts}), error));
    }
    return TRAJDB_OK;
}

static Status join_watch(Watch *watch, const Watch *more, Error *error) {
    watch->doubts &= more->doubts;
    watch->cells += more->cells;
    watch->changes_a_row |= more->changes_a_row;
    for (size_t slot = 0; slot < more->values.capacity; slot++)
        if (more->values.slots[slot].number_plus_one != 0)
            TRY(count_value(watch, hash_probe_again(more->values.slots[slot].hash), error));
    return TRAJDB_OK;
}

// A piece drops a watch only when no doubt is left.
Status row_doubts_join(Rows *rows, const Rows *piece, Error *error) {
    for (size_t i = 0; i < rows->watches.count; i++) {
        Watch *watch = &rows->watches.items[i];
        const Watch *more = &(Watch){0};
        for (size_t j = 0; j < piece->watches.count; j++)
            more = piece->watches.items[j].column == watch->column ? &piece->watches.items[j] : more;
        TRY(join_watch(watch, more, error));
    }
    return TRAJDB_OK;
}

// ---- Verdicts ----

static Excerpt name_of(const Rows *rows, const Watch *watch) {
    return excerpt(strings_at(&rows->columns.names, watch->column));
}

static const Watch *find_watch(const Rows *rows, unsigned doubt) {
    for (size_t i = 0; i < rows->watches.count; i++)
        if ((rows->watches.items[i].doubts & doubt) && rows->watches.items[i].cells > 0)
            return &rows->watches.items[i];
    return NULL;
}

static Status ask_about_ids(const Rows *rows, Error *error) {
    const Intake *intake = rows->intake;
    const size_t points = builder_point_count(&intake->builder) - intake->file.first_point;
    const bool numbers_rows = id_is_weak(rows) && points > 2 &&
                              intake->builder.open_tracks.count - intake->file.first_track == points;
    const Watch *late = find_watch(rows, LATE_ID);
    if (late)
        return REFUSE_FILE(
            rows, error,
            "'%s' is empty in the first rows, but not in all; name the id with ⟦id=COLUMN⟧ or ⟦id=none⟧",
            name_of(rows, late).string);
    for (size_t i = 0; i < rows->watches.count && (numbers_rows || intake->file.names_points); i++) {
        const Watch *watch = &rows->watches.items[i];
        const size_t values = watch->values.count;
        const Excerpt name = name_of(rows, watch);
        if (!(watch->doubts & MOVER) || values < (numbers_rows ? 1 : 2) || 3 * values > 2 * watch->cells)
            continue;
        if (numbers_rows)
            return REFUSE_FILE(
                rows, error,
                "'%s' differs in every row, while '%s' looks like an id and repeats; choose with ⟦id=COLUMN⟧",
                excerpt(column_name(rows, ROLE_ID, 0)).string, name.string);
        return REFUSE_FILE(rows, error,
                           "no id column was found, but '%s' looks like one and has %zu repeated values; "
                           "name it with ⟦id=COLUMN⟧, or make the file one trajectory with ⟦id=none⟧",
                           name.string, values);
    }
    if (numbers_rows && text_is(column_name(rows, ROLE_ID, 0), "uid"))
        return REFUSE_FILE(rows, error,
                           "'%s' differs in every row; take it with ⟦id=COLUMN⟧, or make the file one "
                           "trajectory with ⟦id=none⟧",
                           excerpt(column_name(rows, ROLE_ID, 0)).string);
    return TRAJDB_OK;
}

// A column of N and S may be a bus's direction. It is suspect beside a column of E and W, or straight after
// its coordinate, and only if no value of that coordinate has a sign.
static Status ask_about_hemispheres(const Rows *rows, Error *error) {
    const Watch *found[AXES] = {find_watch(rows, NORTH_SOUTH), find_watch(rows, EAST_WEST)};
    for (size_t axis = 0; axis < AXES; axis++) {
        const Watch *watch = found[axis];
        const RoleColumns *coordinate = &rows->columns.roles[axis == LATITUDE ? ROLE_LAT : ROLE_LON];
        if (watch && watch->changes_a_row && !rows->positions.axes[axis].had_negative &&
            (found[AXES - 1 - axis] || has_role(rows, ROLE_HEMISPHERE) ||
             (coordinate->count > 0 && watch->column == coordinate->columns[0] + 1)))
            return REFUSE_FILE(rows, error,
                               "'%s' may hold the hemisphere; name such columns with ⟦hemisphere⟧, or give "
                               "⟦hemisphere=none⟧",
                               name_of(rows, watch).string);
    }
    const Watch *minutes = find_watch(rows, ARC_MINUTES);
    if (minutes && !rows->positions.axes[LATITUDE].had_fraction &&
        !rows->positions.axes[LONGITUDE].had_fraction)
        return REFUSE_FILE(rows, error,
                           "the coordinates are whole degrees, and '%s' may hold their minutes; convert them "
                           "to decimal degrees, or keep them with ⟦lat⟧ and ⟦lon⟧",
                           name_of(rows, minutes).string);
    return TRAJDB_OK;
}

static Status ask_about_times(const Rows *rows, Error *error) {
    const TimeColumn *times = &rows->intake->file.times;
    if (times->spellings == 0 || !has_role(rows, ROLE_TIME))
        return TRAJDB_OK;
    const Watch *clock = times->has_time_of_day ? NULL : find_watch(rows, HOUR | CLOCK);
    const Watch *half = times->has_time_of_day ? find_watch(rows, HALF_DAY) : NULL;
    if (clock || (half && half->changes_a_row))
        return REFUSE_FILE(rows, error,
                           "'%s' seems to be a part of the time; name all of the time's columns, in order, "
                           "as in ⟦time=date,hour⟧, or name only those to use",
                           name_of(rows, clock ? clock : half).string);
    if (find_watch(rows, SPLIT_SECOND) && !times->has_fraction)
        return intake_warn(rows->intake, "a column seems to hold fractions of a second, and was ignored",
                           error);
    return TRAJDB_OK;
}

Status row_doubts_finish(const Rows *rows, Error *error) {
    if (!rows->options->id)
        TRY(ask_about_ids(rows, error));
    TRY(ask_about_hemispheres(rows, error));
    return ask_about_times(rows, error);
}

void row_doubts_free(Rows *rows) {
    for (size_t i = 0; i < rows->watches.count; i++)
        hash_index_free(&rows->watches.items[i].values);
    ARRAY_FREE(rows->watches);
}
