// The reader for plain objects in JSON, such as [{"id": "a", "lat": 48.2, "lon": 16.4}]. Their keys are the
// columns of a table, which can gain columns as it is read.
#include <inttypes.h>
#include <strings.h>

#include "ingest/readers/json_kinds.h"
#include "ingest/rows/row_cells.h"

// A member of the object that holds the list is a column with this before its name.
#define PARENT "parent."

// Giving out the roles takes a time that grows with the columns, so it may not happen for each of thousands.
enum { MOST_ASSIGNMENTS = 200 };

typedef struct Objects {
    Rows rows;
    Text path;
    uint64_t number;  // of the record in hand
    StringList names; // of the columns
    HashIndex name_index;
    size_t assignments;
    ARRAY(Text) cells;
    ARRAY(bool) cells_are_numbers;
    U32s member_columns; // of the record in hand; mostly those of the record before
    uint64_t parent_number;
    U32s parent_columns; // NO_NUMBER for a member that is of no use
    uint64_t first_parent;
    StringList parent_names;
    HashIndex parent_name_index;
    ARRAY(bool) parent_names_are_ids;
    Bytes name;
} Objects;

static bool is_listed(const char *option, Text name) {
    return option && memmem(option, strlen(option), name.bytes, name.length);
}

Text objects_column_name(Text member_name, const trajdb_ingest_options *options) {
    const char *dot = memchr(member_name.bytes, '.', member_name.length);
    const bool is_wrapped =
        dot && text_is_among(text_between(member_name.bytes, dot),
                             "location position coords coordinate coordinates geo gps loc point latlng");
    const char *const naming[] = {options->lat,      options->lon,  options->position,
                                  options->geometry, options->id,   options->time,
                                  options->keywords, options->text, options->keep};
    bool is_named = false;
    for (size_t i = 0; is_wrapped && i < COUNT_OF(naming); i++)
        is_named |= is_listed(naming[i], member_name);
    // A place's own id is not the row's.
    const Text inner = is_wrapped ? text_between(dot + 1, text_end(member_name)) : member_name;
    return is_wrapped && !is_named && text_is_among(inner, "lat latitude lon lng long longitude x y")
               ? inner
               : member_name;
}

bool objects_keep_whole(Text member_name, const trajdb_ingest_options *options) {
    Text rest = options->keywords ? text_of(options->keywords) : text_of("keywords,tags");
    for (Text listed; text_take_field(&rest, ',', &listed);)
        if (listed.length == member_name.length &&
            strncasecmp(listed.bytes, member_name.bytes, listed.length) == 0)
            return true;
    return false;
}

// ---- Columns ----

static void take_id_of_parent(const Objects *objects, Columns *columns) {
    for (uint32_t column = 0; !objects->rows.options->id && column < strings_count(&objects->names);
         column++) {
        Text name = strings_at(&objects->names, column);
        if (columns->roles[ROLE_ID].count == 0 && text_take_prefix(&name, PARENT) && may_be_an_id(name))
            columns->roles[ROLE_ID] = (RoleColumns){1, {column}};
    }
}

// The rows so far have been read by the old roles, so a new column may only fill a role that they could do
// without.
static Status check_roles(const Objects *objects, Columns *fresh, Error *error) {
    const Rows *rows = &objects->rows;
    fresh->roles[ROLE_HEMISPHERE] = rows->columns.roles[ROLE_HEMISPHERE];
    for (Role role = 0; role < ROLE_COUNT; role++) {
        const RoleColumns *old = &rows->columns.roles[role];
        const bool is_same =
            old->count <= fresh->roles[role].count &&
            memcmp(old->columns, fresh->roles[role].columns, old->count * sizeof *old->columns) == 0;
        if (!is_same || (role <= ROLE_GEOMETRY && old->count != fresh->roles[role].count))
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "its key '%s' changes which key is the %s; name the key with ⟦%s⟧",
                        excerpt(strings_at(&objects->names, strings_count(&objects->names) - 1)).string,
                        role_name(role), role < ROLE_VISIBLE ? role_name(role) : "id");
    }
    return TRAJDB_OK;
}

static Status assign_roles(Objects *objects, bool is_final, Error *error) {
    Rows *rows = &objects->rows;
    if (++objects->assignments > MOST_ASSIGNMENTS)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "the objects have too many different keys that could be ids, times or words");
    for (size_t column = 0; column < objects->cells.count; column++)
        objects->cells.items[column] = strings_at(&objects->names, column);
    Columns fresh = {.may_grow = !is_final};
    Status status = columns_assign(&fresh, objects->cells.items, objects->cells.count, rows->options, error);
    take_id_of_parent(objects, &fresh);
    if (status == TRAJDB_OK && rows->count > 0 && !is_final)
        status = check_roles(objects, &fresh, error);
    if (status == TRAJDB_OK && !is_final)
        SWAP(rows->columns, fresh);
    columns_free(&fresh);
    rows->usual.is_possible = false;
    return status == TRAJDB_OK && !is_final ? rows_read_header(rows, error) : status;
}

static Status find_column(Objects *objects, Text name, uint32_t *column, Error *error) {
    TRY(strings_intern(&objects->names, &objects->name_index, name.length > 0 ? name : text_of("-"), column,
                       error));
    return *column < MAX_COLUMNS
               ? TRAJDB_OK
               : FAIL(error, TRAJDB_BAD_INPUT, "the keys are past the limit of 10,000 columns");
}

static Status take_in_new_columns(Objects *objects, Error *error) {
    Rows *rows = &objects->rows;
    const size_t count = strings_count(&objects->names);
    bool matters = objects->cells.count == 0;
    for (size_t column = objects->cells.count; column < count; column++) {
        Text name = strings_at(&objects->names, column);
        matters = matters || may_have_a_role(name, rows->options) || text_take_prefix(&name, PARENT);
        TRY(strings_add(&rows->columns.names, strings_at(&objects->names, column), error));
    }
    TRY(ARRAY_RESIZE(objects->cells, count, error));
    TRY(ARRAY_RESIZE(objects->cells_are_numbers, count, error));
    rows->cells_are_numbers = objects->cells_are_numbers.items;
    return matters ? assign_roles(objects, false, error) : TRAJDB_OK;
}

// Matching a name is slow, and each parent has mostly the names of the parent before.
static Status is_an_id(Objects *objects, Text name, bool *is_id, Error *error) {
    uint32_t number = 0;
    if (strings_count(&objects->parent_names) >= MAX_COLUMNS)
        return FAIL(error, TRAJDB_BAD_INPUT, "the keys are past the limit of 10,000 columns");
    TRY(strings_intern(&objects->parent_names, &objects->parent_name_index, name, &number, error));
    if (number == objects->parent_names_are_ids.count)
        TRY(ARRAY_PUSH(objects->parent_names_are_ids, may_be_an_id(name), error));
    *is_id = objects->parent_names_are_ids.items[number];
    return TRAJDB_OK;
}

// A parent's time or position is not that of its points, so it gives only an id, or what an option names.
static Status find_parent_columns(Objects *objects, const Record *record, Error *error) {
    const trajdb_ingest_options *options = objects->rows.options;
    const bool is_late = record->parent_number == objects->parent_number;
    objects->parent_columns.count = is_late ? objects->parent_columns.count : 0;
    objects->parent_number = record->parent_number;
    for (size_t i = objects->parent_columns.count; i < record->parent.count; i++) {
        const Text own = member_at(record->parent, i).name;
        objects->name.count = 0;
        TRY(bytes_append(&objects->name, PARENT, strlen(PARENT), error));
        TRY(bytes_append(&objects->name, own.bytes, own.length, error));
        const Text name = {objects->name.items, objects->name.count};
        uint32_t column = NO_NUMBER;
        bool is_id = false;
        if (!options->id)
            TRY(is_an_id(objects, own, &is_id, error));
        if (is_id || is_listed(options->id, name) || is_listed(options->keep, name) ||
            is_listed(options->keywords, name) || is_listed(options->text, name))
            TRY(find_column(objects, name, &column, error));
        if (column != NO_NUMBER && is_late)
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "'%s' comes only after a list of over 16 MiB; put it first, or give ⟦id=none⟧",
                        excerpt(own).string);
        TRY(ARRAY_PUSH(objects->parent_columns, column, error));
    }
    return TRAJDB_OK;
}

static Status find_columns(Objects *objects, const Record *record, Error *error) {
    const Rows *rows = &objects->rows;
    U32s *columns = &objects->member_columns;
    for (size_t i = 0; i < record->members.count; i++) {
        const Text name = objects_column_name(member_at(record->members, i).name, rows->options);
        if (i < columns->count && text_equal(strings_at(&objects->names, columns->items[i]), name))
            continue;
        TRY(ARRAY_RESIZE(*columns, MAX(columns->count, i + 1), error));
        TRY(find_column(objects, name, &columns->items[i], error));
    }
    TRY(find_parent_columns(objects, record, error));
    if (objects->cells.count < strings_count(&objects->names))
        TRY(take_in_new_columns(objects, error));
    objects->first_parent = rows->count == 0 ? record->parent_number : objects->first_parent;
    if (record->parent_number != objects->first_parent && rows->intake->file.names_points &&
        !rows->options->id)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "a second list of points starts here, and no id was found; name it as in ⟦id=" PARENT
                    "name⟧, or join the lists with ⟦id=none⟧");
    return TRAJDB_OK;
}

// ---- Rows ----

static Status fill_cells(Objects *objects, Members members, const U32s *columns, Error *error) {
    for (size_t i = 0; i < members.count; i++) {
        const Member member = member_at(members, i);
        const uint32_t column = columns->items[i];
        if (column == NO_NUMBER)
            continue;
        objects->cells.items[column] = member.value;
        objects->cells_are_numbers.items[column] = member.is_number;
        if (memchr(member.value.bytes, '\0', member.value.length) &&
            column_is_used(&objects->rows.columns, column))
            return FAIL(error, TRAJDB_BAD_INPUT, "'%s' has an escape for a NUL or half a character",
                        excerpt(member.name).string);
    }
    return TRAJDB_OK;
}

static Status take_row(Objects *objects, const Record *record, Error *error) {
    for (size_t column = 0; column < objects->cells.count; column++)
        objects->cells.items[column] = text_of("");
    TRY(fill_cells(objects, record->members, &objects->member_columns, error));
    TRY(fill_cells(objects, record->parent, &objects->parent_columns, error));
    return rows_take(&objects->rows, objects->cells.items, record->line, error);
}

static Status take_record(void *context, const Record *record, Error *error) {
    Objects *objects = context;
    Intake *intake = objects->rows.intake;
    objects->number++;
    if (find_columns(objects, record, error) != TRAJDB_OK)
        return intake_stop(intake, record->line, error);
    if (take_row(objects, record, error) == TRAJDB_OK)
        return TRAJDB_OK;
    if (error->status == TRAJDB_BAD_INPUT && !intake->has_failed)
        error_prefix(error, "object %" PRIu64 ": ", objects->number);
    return intake_bad_row(intake, record->line, error);
}

static bool is_a_row(void *objects, Text path) {
    return text_equal(path, ((const Objects *)objects)->path);
}

static bool keeps_whole(void *objects, Text name) {
    return objects_keep_whole(name, ((const Objects *)objects)->rows.options);
}

static Status read_objects(Objects *objects, Source *source, const StringList *columns, Error *error) {
    uint32_t column = 0;
    for (size_t i = 0; i < strings_count(columns); i++)
        TRY(find_column(objects, strings_at(columns, i), &column, error));
    RecordWalk walk = {
        .context = objects, .take = take_record, .wants = is_a_row, .is_one_value = keeps_whole};
    TRY(records_read(objects->rows.intake, &walk, source, error));
    // Only now must every key that an option names have come.
    objects->assignments = 0;
    if (objects->rows.count > 0 && assign_roles(objects, true, error) != TRAJDB_OK) {
        error_prefix(error, "%s: ", source->name);
        return error->status;
    }
    return rows_finish(&objects->rows, error);
}

Status objects_read(Intake *intake, Source *source, Text path, const StringList *columns, Error *error) {
    if (intake->options->columns)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦columns⟧ has no effect on %s: its keys name its columns",
                    source->name);
    Objects objects = {.rows = {.intake = intake, .options = intake->options, .is_table = true},
                       .path = path};
    const Status status = read_objects(&objects, source, columns, error);
    rows_free(&objects.rows);
    strings_free(&objects.names);
    hash_index_free(&objects.name_index);
    ARRAY_FREE(objects.cells);
    ARRAY_FREE(objects.cells_are_numbers);
    ARRAY_FREE(objects.member_columns);
    ARRAY_FREE(objects.parent_columns);
    strings_free(&objects.parent_names);
    hash_index_free(&objects.parent_name_index);
    ARRAY_FREE(objects.parent_names_are_ids);
    ARRAY_FREE(objects.name);
    return status;
}
