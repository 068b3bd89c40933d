#include "ingest/rows/row_positions.h"

#include <math.h>

#include "ingest/cells/name_words.h"
#include "ingest/cells/position.h"
#include "ingest/cells/reference_system.h"

static const struct {
    Role role;
    const char *letters; // of the positive side and the negative side
    const char *positive_words, *negative_words;
} AXIS_FACTS[AXES] = {
    [LATITUDE] = {ROLE_LAT, "ns", "n north", "s south"},
    [LONGITUDE] = {ROLE_LON, "ew", "e east", "w west"},
};

// ---- Headers ----

// A unit stands in brackets, in a row of its own, or as a name's last word.
static Status read_unit(Rows *rows, size_t axis, Text header, const Excerpt *unit, bool is_suffix,
                        Error *error) {
    static const struct {
        const char *names;
        double degrees;
    } UNITS[] = {{"rad rads radian radians", 180 / M_PI},
                 {"semicircle semicircles", 180 / 0x1p31},
                 {"microdegrees", 1e-6}};
    Axis *found = &rows->positions.axes[axis];
    const SystemKind system = reference_system_kind(text_of(unit->string));
    if (rows->options->crs)
        return TRAJDB_OK;
    if ((system == SYSTEM_OTHER_DATUM || system == SYSTEM_OTHER_CODE) && !are_digits(text_of(unit->string))) {
        (void)reference_system_refuse(header, error);
        error_prefix(error, "%s: ", rows->intake->file.source->name);
        return TRAJDB_BAD_INPUT;
    }
    if (!is_suffix &&
        text_is_among(text_of(unit->string), "m km cm mm ft mi nmi px meter meters metre metres kilometers "
                                             "kilometres feet miles pixel pixels"))
        return REFUSE_FILE(rows, error,
                           "'%s' is a length, not degrees; give the reference system as in ⟦crs=EPSG:32633⟧",
                           excerpt(header).string);
    if (words_include(unit, "ddmm dddmm ddmmss dddmmss nmea"))
        return REFUSE_FILE(rows, error,
                           "'%s' means degrees and minutes; convert them to decimal degrees: 4706.0 is 47.1",
                           excerpt(header).string);
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (words_include(unit, UNITS[i].names))
            found->degrees_per_unit = UNITS[i].degrees;
    // "(N/S)" and "(south is negative)" describe ordinary signs.
    found->is_reversed |= !option_is_none(rows->options->hemisphere) &&
                          words_include(unit, AXIS_FACTS[axis].negative_words) &&
                          !words_include(unit, AXIS_FACTS[axis].positive_words) &&
                          !words_include(unit, "negative neg minus ve") &&
                          !memchr(name_bracketed(header).bytes, '-', name_bracketed(header).length);
    return TRAJDB_OK;
}

Status row_positions_read_heading(Rows *rows, Heading heading, Error *error) {
    for (size_t column = 0; !heading.units && column < strings_count(&rows->columns.names); column++) {
        const Excerpt words = name_words(strings_at(&rows->columns.names, column));
        rows->positions.is_ais |= words_include(&words, "mmsi sog imo ais");
    }
    for (size_t axis = 0; has_role(rows, ROLE_LAT) && axis < AXES; axis++) {
        const Text header = heading_of(rows, heading, AXIS_FACTS[axis].role, 0);
        const Excerpt name = name_words(header);
        const Excerpt longitude = name_words(heading_of(rows, heading, ROLE_LON, 0));
        const bool is_suffix = !heading.units && name_bracketed(header).length == 0;
        const Excerpt unit = is_suffix       ? excerpt(last_word(&name))
                             : heading.units ? name
                                             : name_words(name_bracketed(header));
        // In lat_s the s may stand for anything, unless the longitude's name has a side too.
        if (!is_suffix || (strchr(name.string, ' ') &&
                           (strcmp(unit.string, "s") != 0 || text_is_among(last_word(&longitude), "e w"))))
            TRY(read_unit(rows, axis, header, &unit, is_suffix, error));
    }
    return TRAJDB_OK;
}

// ---- Hemispheres ----

bool hemispheres_parse(Text cell, int sides[AXES]) {
    cell = text_trim(cell);
    if (text_is_among(cell, "north south east west northern southern eastern western"))
        cell.length = 1;
    sides[LATITUDE] = sides[LONGITUDE] = 0;
    for (size_t i = 0; i < cell.length; i++) {
        const char letter = ascii_lower(cell.bytes[i]);
        const size_t axis = letter == 'e' || letter == 'w' ? LONGITUDE : LATITUDE;
        if ((axis == LATITUDE && letter != 'n' && letter != 's') || sides[axis] != 0)
            return false;
        sides[axis] = letter == AXIS_FACTS[axis].letters[0] ? 1 : -1;
    }
    return true;
}

static bool follows_with_a_side(const Rows *rows, size_t axis) {
    const size_t next = rows->columns.roles[AXIS_FACTS[axis].role].columns[0] + 1;
    int sides[AXES];
    return next < strings_count(&rows->columns.names) && !column_is_used(&rows->columns, next) &&
           hemispheres_parse(rows->cells[next], sides) && sides[axis] != 0 && sides[AXES - 1 - axis] == 0;
}

// A name such as "ns" can mean other things, so the first row must bear it out. And where N or S follows the
// latitude, and E or W the longitude, as NMEA has them, the names do not matter.
static void resolve_hemisphere_columns(Rows *rows) {
    RoleColumns *found = &rows->columns.roles[ROLE_HEMISPHERE];
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        const Text cell = cell_of(rows, ROLE_HEMISPHERE, i);
        int sides[AXES];
        if (is_missing(cell) || hemispheres_parse(cell, sides))
            found->columns[kept++] = found->columns[i];
    }
    found->count = kept;
    if (kept == 0 && has_role(rows, ROLE_LAT) && follows_with_a_side(rows, LATITUDE) &&
        follows_with_a_side(rows, LONGITUDE))
        *found = (RoleColumns){
            2, {rows->columns.roles[ROLE_LAT].columns[0] + 1, rows->columns.roles[ROLE_LON].columns[0] + 1}};
}

static Status read_sides(const Rows *rows, int sides[AXES], Error *error) {
    for (size_t i = 0; i < rows->columns.roles[ROLE_HEMISPHERE].count; i++) {
        const Text cell = cell_of(rows, ROLE_HEMISPHERE, i);
        int own[AXES] = {0, 0};
        if (!is_missing(cell) && !hemispheres_parse(cell, own))
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "column '%s': '%s' is not N, S, E or W; ⟦hemisphere=none⟧ ignores it",
                        excerpt(column_name(rows, ROLE_HEMISPHERE, i)).string, excerpt(cell).string);
        for (size_t axis = 0; axis < AXES; axis++)
            sides[axis] = own[axis] != 0 ? own[axis] : sides[axis];
    }
    return TRAJDB_OK;
}

// Some loggers write both the minus sign and the S, so the side sets the sign and does not flip it.
static Status put_on_its_side(Axis *axis, Text cell, int side, double *degrees, Error *error) {
    const bool has_letter = strchr("nsew", ascii_lower(text_end(text_trim(cell))[-1]));
    if (side * *degrees < 0 && (side > 0 || has_letter))
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "'%s' contradicts the row's hemisphere; ⟦hemisphere=none⟧ ignores that",
                    excerpt(cell).string);
    if (side < 0 || (side == 0 && axis->is_reversed && !has_letter))
        *degrees = -fabs(*degrees);
    return TRAJDB_OK;
}

// ---- Rows ----

// A longitude of 181 is also a real one, on a scale from 0 to 360.
bool row_position_is_no_fix(Rows *rows, double lat, double lon) {
    RowPositions *positions = &rows->positions;
    if (rows->intake->file.conversion)
        return false;
    if (lat == 91 || (lon == 181 && positions->is_ais))
        return true;
    positions->had_longitude_181 |= lon == 181;
    positions->had_other_longitude_past_180 |= lon > 180 && lon != 181;
    return false;
}

// A table may give the code of its projected columns beside its latitude and longitude.
Status row_check_system(const Rows *rows, Error *error) {
    if (!has_role(rows, ROLE_SYSTEM) || rows->geometry_rules.ignores_system)
        return TRAJDB_OK;
    const Text cell = cell_of(rows, ROLE_SYSTEM, 0);
    const SystemKind kind = reference_system_kind(cell);
    const bool is_named_latitude =
        has_role(rows, ROLE_LAT) && strcasestr(column_name(rows, ROLE_LAT, 0).bytes, "lat");
    const bool is_german_date =
        text_is(column_name(rows, ROLE_SYSTEM, 0), "datum") && (cell.length == 0 || is_digit(cell.bytes[0]));
    if (!is_german_date &&
        (kind == SYSTEM_OTHER_DATUM || (kind == SYSTEM_OTHER_CODE && !is_named_latitude && rows->is_table)))
        return in_column(rows, ROLE_SYSTEM, reference_system_refuse(cell, error), error);
    return TRAJDB_OK;
}

static inline Status read_degrees(Rows *rows, size_t axis, Text cell, double *degrees, Error *error) {
    const Role role = has_role(rows, ROLE_POSITION) ? ROLE_POSITION : AXIS_FACTS[axis].role;
    return in_column(rows, role, degrees_parse(cell, AXIS_FACTS[axis].letters, degrees, error), error);
}

static inline Status give_meaning(Axis *axis, Text cell, int side, double *degrees, Error *error) {
    axis->had_positive |= *degrees > 0;
    axis->had_negative |= *degrees < 0;
    axis->had_fraction = axis->had_fraction || *degrees != trunc(*degrees);
    axis->had_negative_side |= side < 0;
    axis->lacked_a_side |= side == 0 && *degrees > 0;
    if (axis->degrees_per_unit != 0)
        *degrees *= axis->degrees_per_unit;
    return side != 0 || axis->is_reversed ? put_on_its_side(axis, cell, side, degrees, error) : TRAJDB_OK;
}

Status row_position(Rows *rows, Text lat, Text lon, Point *point, bool *has_fix, Error *error) {
    RowPositions *positions = &rows->positions;
    *has_fix = !is_missing(lat) || !(is_missing(lon) || (positions->is_ais && text_is(lon, "181")));
    if (!*has_fix)
        return TRAJDB_OK;
    point->lon = 0;
    TRY(read_degrees(rows, LATITUDE, lat, &point->lat, error));
    if (point->lat != 91 || rows->intake->file.conversion)
        TRY(read_degrees(rows, LONGITUDE, lon, &point->lon, error));
    *has_fix = !row_position_is_no_fix(rows, point->lat, point->lon);
    if (!*has_fix)
        return TRAJDB_OK;
    if (!positions->has_seen_a_row && !rows->options->hemisphere)
        resolve_hemisphere_columns(rows);
    positions->has_seen_a_row = true;
    int sides[AXES] = {0, 0};
    TRY(read_sides(rows, sides, error));
    TRY(give_meaning(&positions->axes[LATITUDE], lat, sides[LATITUDE], &point->lat, error));
    TRY(give_meaning(&positions->axes[LONGITUDE], lon, sides[LONGITUDE], &point->lon, error));
    return has_role(rows, ROLE_SYSTEM) ? row_check_system(rows, error) : TRAJDB_OK;
}

// ---- The whole file ----

void row_positions_join(RowPositions *positions, const RowPositions *piece) {
    for (size_t number = 0; number < AXES; number++) {
        Axis *axis = &positions->axes[number];
        axis->had_positive |= piece->axes[number].had_positive;
        axis->had_negative |= piece->axes[number].had_negative;
        axis->had_fraction |= piece->axes[number].had_fraction;
        axis->had_negative_side |= piece->axes[number].had_negative_side;
        axis->lacked_a_side |= piece->axes[number].lacked_a_side;
    }
    positions->had_longitude_181 |= piece->had_longitude_181;
    positions->had_other_longitude_past_180 |= piece->had_other_longitude_past_180;
}

Status row_positions_finish(const Rows *rows, Error *error) {
    const RowPositions *positions = &rows->positions;
    for (size_t axis = 0; axis < AXES; axis++) {
        const Axis *found = &positions->axes[axis];
        if (found->is_reversed && found->had_positive && found->had_negative)
            return REFUSE_FILE(rows, error,
                               "the header of '%s' says %s, but its values have both signs; if they are "
                               "signed as usual, give ⟦hemisphere=none⟧, and otherwise negate them",
                               excerpt(column_name(rows, AXIS_FACTS[axis].role, 0)).string,
                               axis == LATITUDE ? "south" : "west");
        const bool has_a_column = found->had_negative_side || rows->columns.roles[ROLE_HEMISPHERE].count > 1;
        if (has_a_column && found->lacked_a_side && !found->is_reversed)
            TRY(intake_warn(rows->intake,
                            axis == LATITUDE ? "some rows have no hemisphere, and were taken to be north"
                                             : "some rows have no hemisphere, and were taken to be east",
                            error));
        if (found->is_reversed && found->had_positive)
            TRY(intake_note(rows->intake,
                            axis == LATITUDE ? "the latitudes are south, as the header says"
                                             : "the longitudes are west, as the header says",
                            error));
    }
    if (positions->had_longitude_181 && !positions->had_other_longitude_past_180)
        return intake_warn(
            rows->intake,
            "a longitude of 181 was read as -179; if it is AIS's mark for no fix, name the id column mmsi",
            error);
    return TRAJDB_OK;
}
