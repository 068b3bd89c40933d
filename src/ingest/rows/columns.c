#include "ingest/rows/columns.h"

#include <fnmatch.h>

#include "ingest/cells/missing.h"
#include "ingest/cells/polyline.h"
#include "ingest/option_use.h"

typedef struct RoleRule {
    const char *name; // also that of its option
    size_t option_offset;
    const char *joiner;      // NULL if the role takes exactly one column
    const char *usual_names; // as patterns for reduced names, best first
} RoleRule;

#define OPTION(field) offsetof(trajdb_ingest_options, field)

#define TRIP_NAMES                                                                                           \
    "trajectoryid trajid tid tripid trackid seqid sessionid trajectory trip *trajectoryid mmsi icao24 "      \
    "individuallocalidentifier sid"
#define OWNER_NAMES "vehicleid deviceid userid user"
#define HEMISPHERE_NAMES                                                                                     \
    "ns n/s* nors nsind* north*south ew we e/w* w/e eorw ewind* east*west *hemi* "                           \
    "latdir* latitudedir* lon*dir lon*direction lngdir* *latref *latituderef *lonref *longituderef lat*ns "  \
    "lon*ew lat*cardinal lon*cardinal"
#define VAGUE_ZONE_NAMES "offset zone"

static const RoleRule RULES[ROLE_COUNT] = {
    [ROLE_ID] = {"id", OPTION(id), "/",
                 TRIP_NAMES " " OWNER_NAMES " id shapeid individualid animalid taglocalidentifier uid"},
    [ROLE_LINE_ID] = {"id", OPTION(id), "/", TRIP_NAMES " id " OWNER_NAMES},
    [ROLE_LAT] = {"lat", OPTION(lat), NULL, "lat latitude locationlat shapeptlat y northing"},
    [ROLE_LON] = {"lon", OPTION(lon), NULL, "lon lng long longitude locationlong shapeptlon x easting"},
    [ROLE_POSITION] = {"position", OPTION(position), NULL, "position latlon"},
    [ROLE_GEOMETRY] =
        {"geometry", OPTION(geometry), NULL,
         "geometry geom wkt polyline thegeom wkbgeometry wkb geog *polyline *polylinepoints polyline[56]"},
    [ROLE_TIME] = {"time", OPTION(time), " ",
                   "timestamp datetime time basedatetime isotime utctime trackedat date t"},
    [ROLE_KEYWORDS] = {"keywords", OPTION(keywords), " ", "keywords tags"},
    [ROLE_TEXT] = {"text", OPTION(text), "; ", "text category"},
    [ROLE_VISIBLE] = {"visible", 0, NULL, "visible"},
    [ROLE_HEMISPHERE] = {"hemisphere", OPTION(hemisphere), " ", HEMISPHERE_NAMES},
    [ROLE_ORDER] = {"order", OPTION(order), NULL,
                    "shapeptsequence stopsequence pointsequence pointseq ptseq sequence sequencenumber "
                    "sequenceno seq seqnum seqno "
                    "pointorder pathorder order pointindex pointnumber pointno vertexindex"},
    [ROLE_ZONE] = {"zone", 0, NULL,
                   "utcoffset* gmtoffset* tzoffset* timezoneoffset* zoneoffset timezone timezonename tz "
                   "tzname " VAGUE_ZONE_NAMES},
    [ROLE_SYSTEM] = {"crs", 0, NULL,
                     "crs srs srid epsg epsgcode geodeticdatum mapdatum coordinatesystem datum"},
};

typedef struct Header {
    const Text *cells;
    size_t count;
} Header;

const char *role_name(Role role) {
    return RULES[role].name;
}

const char *role_joiner(Role role) {
    return RULES[role].joiner;
}

static const char *role_option(Role role, const trajdb_ingest_options *options) {
    const size_t offset = RULES[role].option_offset;
    return offset == 0 ? NULL : *(const char *const *)((const char *)options + offset);
}

// A name without case, spaces, '_', '-', '.', a leading '#' or a unit in brackets.
static Excerpt reduce(Text name) {
    Excerpt reduced = {{0}};
    size_t length = 0;
    name = text_trim(name);
    text_take_prefix(&name, "#");
    while (name.length > 0 && length + 1 < sizeof reduced.string) {
        if (text_take_prefix(&name, "\u00A0"))
            continue;
        const char c = ascii_lower(name.bytes[0]);
        if ((c == '(' || c == '[') && length > 0)
            break;
        if (!strchr(" \t\r\n_-.", c))
            reduced.string[length++] = c;
        name = (Text){name.bytes + 1, name.length - 1};
    }
    return reduced;
}

static bool matches(Text name, const char *pattern) {
    return fnmatch(pattern, reduce(name).string, 0) == 0;
}

static uint32_t find_pattern(Header header, const char *pattern) {
    for (uint32_t column = 0; column < header.count; column++)
        if (matches(header.cells[column], pattern))
            return column;
    return NO_NUMBER;
}

static uint32_t find_first_of(Header header, const char *patterns) {
    Text rest = text_of(patterns);
    uint32_t column = NO_NUMBER;
    for (Text pattern; column == NO_NUMBER && text_take_field(&rest, ' ', &pattern);)
        column = find_pattern(header, excerpt(pattern).string);
    return column;
}

static uint32_t find_usual(Header header, Role role) {
    return find_first_of(header, RULES[role].usual_names);
}

static bool matches_one_of(Text name, const char *patterns) {
    return find_first_of((Header){&name, 1}, patterns) != NO_NUMBER;
}

// The exact name wins, so that "speed (km/h)" can be told from "speed (kn)".
static uint32_t find_named(Header header, Text name, bool exact_only) {
    for (uint32_t column = 0; column < header.count; column++)
        if (text_equal(header.cells[column], name))
            return column;
    const Excerpt reduced = reduce(name);
    for (uint32_t column = 0; !exact_only && reduced.string[0] && column < header.count; column++)
        if (strcmp(reduce(header.cells[column]).string, reduced.string) == 0)
            return column;
    return NO_NUMBER;
}

static bool has_column_for(Header header, Role role, const trajdb_ingest_options *options) {
    const char *option = role_option(role, options);
    return (option ? find_named(header, text_of(option), false) : find_usual(header, role)) != NO_NUMBER;
}

// ROLE_LAT with ROLE_LON, ROLE_POSITION, ROLE_GEOMETRY, or ROLE_COUNT for none. An option for one rules out
// the others.
static Role position_role(Header header, const trajdb_ingest_options *options) {
    const bool names_two = options->lat || options->lon;
    const bool names_any = names_two || options->position || options->geometry;
    if ((names_two || !names_any) && has_column_for(header, ROLE_LAT, options) &&
        has_column_for(header, ROLE_LON, options))
        return ROLE_LAT;
    for (Role role = ROLE_POSITION; role <= ROLE_GEOMETRY; role++)
        if ((role_option(role, options) || !names_any) && has_column_for(header, role, options))
            return role;
    return ROLE_COUNT;
}

static bool plays_a_part(Role role, Role position) {
    if (role == ROLE_LINE_ID)
        return position >= ROLE_GEOMETRY;
    if (role == ROLE_HEMISPHERE)
        return position < ROLE_GEOMETRY;
    return role < ROLE_LAT || role > ROLE_GEOMETRY || position == (role == ROLE_LON ? ROLE_LAT : role);
}

bool names_a_position(const Text *cells, size_t count, const trajdb_ingest_options *options) {
    return position_role((Header){cells, count}, options) != ROLE_COUNT;
}

static bool hints_at_a_time(Text name) {
    return matches(name, "*time*") || matches(name, "*date*");
}

// The output gives an attribute this prefix if its name is taken, as `time` is.
static uint32_t find_kept(Header header, Text name) {
    uint32_t found = NO_NUMBER;
    for (uint32_t column = 0; column < header.count; column++) {
        Text cell = header.cells[column];
        if (text_take_prefix(&cell, "attribute_") && text_equal(cell, name))
            return column;
        if (found == NO_NUMBER && text_equal(without_guard(header.cells[column]), name))
            found = column;
    }
    return found == NO_NUMBER ? find_named(header, name, false) : found;
}

bool may_have_a_role(Text name, const trajdb_ingest_options *options) {
    const Header header = {&name, 1};
    for (Role role = 0; role < ROLE_COUNT; role++) {
        if (!plays_a_part(role, ROLE_COUNT))
            continue;
        if (has_column_for(header, role, options))
            return true;
        Text rest = role_option(role, options) ? text_of(role_option(role, options)) : (Text){0};
        for (Text listed; text_take_field(&rest, ',', &listed);)
            if (find_named(header, text_trim(listed), false) != NO_NUMBER)
                return true;
    }
    AttributeNames names;
    AttributeNames headers;
    Error ignored; // since the option has been checked
    (void)attribute_names_read(options->keep, "keep", &names, &headers, &ignored);
    for (size_t i = 0; i < headers.count; i++)
        if (find_kept(header, text_of(headers.items[i].text)) != NO_NUMBER)
            return true;
    return hints_at_a_time(name);
}

Status columns_check_options(const trajdb_ingest_options *options, Error *error) {
    if ((options->lat || options->lon) + !!options->position + !!options->geometry > 1)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "give ⟦lat⟧ and ⟦lon⟧, or ⟦position⟧, or ⟦geometry⟧, but only one of them");
    if (options->polyline_digits > MOST_POLYLINE_DIGITS)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦polyline_digits⟧ is at most %d", MOST_POLYLINE_DIGITS);
    return TRAJDB_OK;
}

static Status append_string(Bytes *bytes, const char *string, Error *error) {
    return bytes_append(bytes, string, strlen(string), error);
}

static Status no_such_column(const Columns *columns, const char *option, Text name, Error *error) {
    Bytes list = {0};
    const Columns unassigned = {.names = columns->names};
    Status status = columns_list_unused(&unassigned, NULL, &list, error);
    if (status == TRAJDB_OK)
        status = FAIL(error, TRAJDB_BAD_INPUT, "no column '%s' for ⟦%s⟧; the columns are %s",
                      excerpt(name).string, option, list.items);
    ARRAY_FREE(list);
    return status;
}

static void assign(Columns *columns, Role role, uint32_t column) {
    RoleColumns *assigned = &columns->roles[role];
    if (column != NO_NUMBER)
        assigned->columns[assigned->count++] = column;
}

static Status assign_named(Columns *columns, Header header, Role role, const char *option, Error *error) {
    if ((RULES[role].joiner || role == ROLE_ORDER) && option_is_none(option))
        return TRAJDB_OK;
    // A name may have a comma of its own.
    Text rest = text_of(option);
    const char separator = RULES[role].joiner && find_named(header, rest, true) == NO_NUMBER ? ',' : '\0';
    for (Text name; text_take_field(&rest, separator, &name);) {
        const uint32_t column = find_named(header, text_trim(name), false);
        if (column == NO_NUMBER && !columns->may_grow)
            return no_such_column(columns, RULES[role].name, name, error);
        if (columns->roles[role].count == MAX_ROLE_COLUMNS)
            return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦%s⟧ takes at most %d columns", RULES[role].name,
                        MAX_ROLE_COLUMNS);
        assign(columns, role, column);
    }
    return TRAJDB_OK;
}

bool column_has_a_role(const Columns *columns, size_t column) {
    for (Role role = 0; role < ROLE_COUNT; role++)
        for (size_t i = 0; i < columns->roles[role].count; i++)
            if (columns->roles[role].columns[i] == column)
                return true;
    return false;
}

bool column_is_used(const Columns *columns, size_t column) {
    for (size_t i = 0; i < columns->kept_count; i++)
        if (columns->kept[i] == column)
            return true;
    return column_has_a_role(columns, column);
}

static void assign_usual_time(Columns *columns, Header header) {
    const uint32_t date = find_pattern(header, "date");
    const uint32_t time = find_pattern(header, "time");
    if (date != NO_NUMBER && time != NO_NUMBER) {
        assign(columns, ROLE_TIME, date);
        assign(columns, ROLE_TIME, time);
        return;
    }
    uint32_t found = find_usual(header, ROLE_TIME);
    const bool is_usual = found != NO_NUMBER;
    for (uint32_t column = 0; !is_usual && column < header.count; column++) {
        const Text name = header.cells[column];
        if (!column_has_a_role(columns, column) && hints_at_a_time(name) &&
            !matches_one_of(name, RULES[ROLE_ZONE].usual_names)) {
            columns->time_is_ambiguous = found != NO_NUMBER;
            found = column;
        }
    }
    assign(columns, ROLE_TIME, columns->time_is_ambiguous ? NO_NUMBER : found);
}

static void assign_usual_ids(Columns *columns, Header header, Role role) {
    const uint32_t column = find_usual(header, role);
    assign(columns, role, column);
    if (role == ROLE_ID)
        columns->id_may_number_rows = column != NO_NUMBER && matches_one_of(header.cells[column], "id uid");
    else
        columns->line_id_is_an_owner =
            column != NO_NUMBER && matches_one_of(header.cells[column], OWNER_NAMES);
}

static void assign_usual(Columns *columns, Header header, Role role) {
    if (role == ROLE_HEMISPHERE) {
        for (uint32_t column = 0; column < header.count && columns->roles[role].count < MAX_ROLE_COLUMNS;
             column++)
            if (matches_one_of(header.cells[column], HEMISPHERE_NAMES) && !column_has_a_role(columns, column))
                assign(columns, role, column);
        return;
    }
    // From the words on, a column that an option gave to another role is not read twice.
    const uint32_t column = find_usual(header, role);
    if (column == NO_NUMBER ||
        (role >= ROLE_KEYWORDS && role != ROLE_VISIBLE && column_has_a_role(columns, column)))
        return;
    assign(columns, role, column);
    columns->text_is_category |= role == ROLE_TEXT && matches(header.cells[column], "category");
    columns->zone_name_is_vague |=
        role == ROLE_ZONE && matches_one_of(header.cells[column], VAGUE_ZONE_NAMES);
}

// ---- Attributes ----

// Without a column `source`, the source comes from the id as usual.
static Status assign_kept(Columns *columns, Header header, const char *keep, Error *error) {
    AttributeNames names;
    AttributeNames headers;
    TRY(attribute_names_read(keep, "keep", &names, &headers, error));
    for (; columns->kept_count < headers.count; columns->kept_count++) {
        const Text name = text_of(headers.items[columns->kept_count].text);
        columns->kept[columns->kept_count] = find_kept(header, name);
        if (columns->kept[columns->kept_count] == NO_NUMBER && !columns->may_grow && !text_is(name, "source"))
            return no_such_column(columns, "keep", name, error);
    }
    return TRAJDB_OK;
}

static bool has_every_id_column(Header header, const char *option) {
    if (!option_names_columns(option))
        return false;
    bool has_all = true;
    Text rest = text_of(option);
    for (Text name; text_take_field(&rest, ',', &name);)
        has_all &= find_named(header, text_trim(name), false) != NO_NUMBER;
    return has_all || find_named(header, text_of(option), true) != NO_NUMBER;
}

// Beside an `id`, a column such as `user` is an attribute.
static uint32_t find_id_of_attributes(Header header) {
    uint32_t column = find_first_of(header, "trajectoryid id");
    column = column == NO_NUMBER ? find_usual(header, ROLE_ID) : column;
    return column == NO_NUMBER ? find_pattern(header, "source") : column;
}

bool names_an_id(const Text *cells, size_t count, const trajdb_ingest_options *options) {
    const Header header = {cells, count};
    return count > 1 &&
           (has_every_id_column(header, options->id) || find_id_of_attributes(header) != NO_NUMBER);
}

// The columns of `list` are passed over, so that its output can be edited and read back.
static Status assign_attributes(Columns *columns, Header header, const trajdb_ingest_options *options,
                                Error *error) {
    columns->has_named_id = has_every_id_column(header, options->id);
    if (columns->has_named_id)
        TRY(assign_named(columns, header, ROLE_ID, options->id, error));
    else
        assign(columns, ROLE_ID, find_id_of_attributes(header));
    if (options->keep)
        return assign_kept(columns, header, options->keep, error);
    for (uint32_t column = 0; column < header.count; column++) {
        const Text name = strings_at(&columns->names, column);
        if (name.length == 0 || text_is(name, "-") || is_a_profile_column(name.bytes) ||
            column_has_a_role(columns, column))
            continue;
        if (columns->kept_count == TRAJDB_MOST_ATTRIBUTES)
            return FAIL(error, TRAJDB_BAD_INPUT, "it has over %d columns; choose some with ⟦keep⟧",
                        TRAJDB_MOST_ATTRIBUTES);
        columns->kept[columns->kept_count++] = column;
    }
    return columns->kept_count > 0
               ? TRAJDB_OK
               : FAIL(error, TRAJDB_BAD_INPUT, "it has no column that could be an attribute");
}

// The number of columns that `export` writes before the attributes, or 0 if it did not write this header.
static size_t count_exported(Header header) {
    static const char *const STARTS[] = {"trajectory_id time lat lon keywords text", "role id"};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
        Text rest = text_of(STARTS[i]);
        size_t count = 0;
        bool is_same = true;
        for (Text name; text_take_field(&rest, ' ', &name); count++)
            is_same &= count < header.count && text_equal(header.cells[count], name);
        if (is_same)
            return count;
    }
    return 0;
}

// ---- All columns ----

static void assign_all_usual(Columns *columns, Header header, Role position,
                             const trajdb_ingest_options *options) {
    for (Role role = 0; role < ROLE_COUNT; role++) {
        if (role_option(role, options) || !plays_a_part(role, position))
            continue;
        if (role == ROLE_TIME)
            assign_usual_time(columns, header);
        else
            (role <= ROLE_LINE_ID ? assign_usual_ids : assign_usual)(columns, header, role);
    }
}

Status columns_assign(Columns *columns, const Text *cells, size_t count, const trajdb_ingest_options *options,
                      Error *error) {
    while (!columns->are_properties && count > 0 && cells[count - 1].length == 0)
        count--;
    const Header header = {cells, count};
    for (size_t column = 0; column < count; column++)
        TRY(strings_add(&columns->names, cells[column], error));
    if (columns->are_attributes)
        return assign_attributes(columns, header, options, error);
    const Role position = columns->are_properties ? ROLE_COUNT : position_role(header, options);
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (role_option(role, options) && plays_a_part(role, position))
            TRY(assign_named(columns, header, role, role_option(role, options), error));
    TRY(assign_kept(columns, header, options->keep, error));

    const size_t exported = count_exported(header);
    bool keeps_the_rest = exported > 0;
    for (size_t column = exported; keeps_the_rest && column < count; column++)
        keeps_the_rest = column_is_used(columns, column) || cells[column].length == 0 ||
                         text_is_among(cells[column], "coordkeywords coordtext");
    columns->are_an_export = keeps_the_rest && columns->kept_count > 0;
    assign_all_usual(columns, (Header){cells, columns->are_an_export ? exported : count}, position, options);
    if (position == ROLE_LAT && columns->roles[ROLE_LAT].columns[0] == columns->roles[ROLE_LON].columns[0])
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "one column cannot be both latitude and longitude; give both ⟦lat⟧ and ⟦lon⟧");
    return TRAJDB_OK;
}

bool column_was_passed_over(const Columns *columns, size_t column) {
    for (size_t i = 0; i < columns->empty_ids.count; i++)
        if (columns->empty_ids.columns[i] == column)
            return true;
    return false;
}

Status columns_pass_over_id(Columns *columns, Error *error) {
    RoleColumns *empty = &columns->empty_ids;
    const size_t count = strings_count(&columns->names);
    Text *names = NULL;
    TRY(ALLOCATE(names, count, error));
    empty->columns[empty->count++] = columns->roles[ROLE_ID].columns[0];
    for (size_t column = 0; column < count; column++)
        names[column] =
            column_was_passed_over(columns, column) ? text_of("") : strings_at(&columns->names, column);
    for (Role role = ROLE_ID; role <= ROLE_LINE_ID; role++) {
        const bool played_a_part = columns->roles[role].count > 0;
        columns->roles[role].count = 0;
        if (played_a_part && empty->count < MAX_ROLE_COLUMNS)
            assign_usual_ids(columns, (Header){names, count}, role);
    }
    free(names);
    return TRAJDB_OK;
}

uint32_t usual_id_among(const Text *names, size_t count) {
    return find_usual((Header){names, count}, ROLE_ID);
}

bool may_be_an_id(Text name) {
    return matches_one_of(name, RULES[ROLE_ID].usual_names);
}

bool columns_match_header(const Columns *columns, const Text *cells, size_t count) {
    const size_t expected = strings_count(&columns->names);
    for (size_t column = 0; column < MAX(count, expected); column++) {
        Text cell = column < count ? cells[column] : text_of("");
        const Text name = column < expected ? strings_at(&columns->names, column) : text_of("");
        // A byte-order mark in mid-file hides a quote from the parser.
        if (text_take_prefix(&cell, "\uFEFF") && text_take_prefix(&cell, "\""))
            text_take_suffix(&cell, "\"");
        if (!text_equal(cell, name))
            return false;
    }
    return true;
}

Status columns_list_unused(const Columns *columns, const bool *wanted, Bytes *list, Error *error) {
    enum { MOST_LISTED = 20 };
    size_t listed = 0;
    for (size_t column = 0; column < strings_count(&columns->names) && listed <= MOST_LISTED; column++) {
        const Text name = strings_at(&columns->names, column);
        if (name.length == 0 || text_is(name, "-") || column_is_used(columns, column) ||
            (wanted && !wanted[column]))
            continue;
        TRY(append_string(list, listed++ == 0 ? "" : ", ", error));
        TRY(append_string(list, listed > MOST_LISTED ? "..." : excerpt(name).string, error));
    }
    return ARRAY_PUSH(*list, '\0', error);
}

Status columns_describe(const Columns *columns, Bytes *description, Error *error) {
    for (Role role = 0; role < ROLE_COUNT; role++) {
        for (size_t i = 0; i < columns->roles[role].count; i++) {
            if (i == 0) {
                TRY(append_string(description, description->count == 0 ? "" : ", ", error));
                TRY(append_string(description, RULES[role].name, error));
            }
            const Text name = strings_at(&columns->names, columns->roles[role].columns[i]);
            TRY(append_string(description, i == 0 ? "=" : "+", error));
            TRY(append_string(description, excerpt(name).string, error));
        }
    }
    for (size_t i = 0, named = 0; i < columns->kept_count; i++) {
        if (columns->kept[i] == NO_NUMBER)
            continue;
        TRY(append_string(description,
                          named++ > 0               ? "+"
                          : description->count == 0 ? "keep="
                                                    : ", keep=",
                          error));
        TRY(append_string(description, excerpt(strings_at(&columns->names, columns->kept[i])).string, error));
    }
    const size_t used_length = description->count;
    TRY(append_string(description, used_length > 0 ? "; ignored: " : "ignored: ", error));
    const size_t list_start = description->count;
    TRY(columns_list_unused(columns, NULL, description, error));
    if (description->items[list_start] == '\0')
        description->items[used_length] = '\0';
    return TRAJDB_OK;
}

void columns_free(Columns *columns) {
    strings_free(&columns->names);
}
