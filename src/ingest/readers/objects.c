// The reader for plain objects in JSON, such as [{"id": "a", "lat": 48.2, "lon": 16.4}]. Their keys are the
// columns of a table, which can gain columns as it is read.
#include <inttypes.h>

#include "ingest/readers/json_kinds.h"
#include "ingest/readers/layers.h"
#include "ingest/rows/row_cells.h"

// A member of the object that holds the list is a column with this before its name.
#define PARENT "parent."

// Giving out the roles takes a time that grows with the columns, so it may not happen for each of thousands.
enum { MOST_ASSIGNMENTS = 200 };

// The columns for the members of the parent, or of the grandparent.
typedef struct HolderColumns {
    uint64_t number, first_number; // of the holder in hand, and of the first row's
    U32s columns;                  // NO_NUMBER for a member that is of no use
    uint32_t id;                   // some column that could be the id, or NO_NUMBER
} HolderColumns;

typedef struct Objects {
    Rows rows;
    Text path;
    StringList other_paths; // whose first records have had no position
    HashIndex other_path_index;
    uint64_t number;  // of the record in hand
    StringList names; // of the columns
    HashIndex name_index;
    size_t assignments;
    ARRAY(Text) cells;
    ARRAY(bool) cells_are_numbers;
    U32s member_columns; // of the record in hand; mostly those of the record before
    HolderColumns parent, grandparent;
    StringList parent_names;
    HashIndex parent_name_index;
    ARRAY(bool) parent_names_are_ids;
    Bytes name;
} Objects;

static bool is_listed(const char *option, Text name) {
    return option && memmem(option, strlen(option), name.bytes, name.length);
}

// ---- Columns ----

// It changes the cells, which hold the names.
static void take_id_of_parent(const Objects *objects, Columns *columns) {
    Text *names = objects->cells.items;
    if (objects->rows.options->id || columns->roles[ROLE_ID].count > 0)
        return;
    for (size_t column = 0; column < objects->cells.count; column++)
        names[column] = text_take_prefix(&names[column], PARENT) ? names[column] : text_of("");
    const uint32_t id = usual_id_among(names, objects->cells.count);
    columns->roles[ROLE_ID] = (RoleColumns){id != NO_NUMBER, {id}};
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
static Status find_holder_columns(Objects *objects, Holder holder, const char *prefix, HolderColumns *found,
                                  Error *error) {
    const trajdb_ingest_options *options = objects->rows.options;
    const bool is_late = holder.number == found->number;
    found->columns.count = is_late ? found->columns.count : 0;
    found->number = holder.number;
    found->first_number = objects->number == 1 ? holder.number : found->first_number;
    for (size_t i = found->columns.count; i < holder.members.count; i++) {
        const Text own = member_at(holder.members, i).name;
        objects->name.count = 0;
        TRY(bytes_append(&objects->name, prefix, strlen(prefix), error));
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
        found->id = is_id ? column : found->id;
        TRY(ARRAY_PUSH(found->columns, column, error));
    }
    return TRAJDB_OK;
}

// With a second list, it matters whether a list is a trajectory.
static Status check_id(const Objects *objects, Error *error) {
    const Rows *rows = &objects->rows;
    if (rows->options->id || objects->parent.number == objects->parent.first_number)
        return TRAJDB_OK;
    if (rows->intake->file.names_points)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "a second list of points starts here, and no id was found; name it as in ⟦id=" PARENT
                    "name⟧, or join the lists with ⟦id=none⟧");
    Text id = has_role(rows, ROLE_ID) ? column_name(rows, ROLE_ID, 0) : text_of(PARENT);
    const uint32_t rival =
        !text_take_prefix(&id, PARENT) && objects->parent.id != NO_NUMBER  ? objects->parent.id
        : objects->grandparent.number != objects->grandparent.first_number ? objects->grandparent.id
                                                                           : NO_NUMBER;
    if (rival == NO_NUMBER || !has_role(rows, ROLE_ID))
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_INPUT, "both '%s' and '%s' could be the id; name one or both with ⟦id⟧",
                excerpt(column_name(rows, ROLE_ID, 0)).string,
                excerpt(strings_at(&objects->names, rival)).string);
}

static Status find_columns(Objects *objects, const Record *record, Error *error) {
    const Rows *rows = &objects->rows;
    U32s *columns = &objects->member_columns;
    for (size_t i = 0; i < record->members.count; i++) {
        const Text name = object_column_name(member_at(record->members, i).name, rows->options);
        if (i < columns->count && text_equal(strings_at(&objects->names, columns->items[i]), name))
            continue;
        TRY(ARRAY_RESIZE(*columns, MAX(columns->count, i + 1), error));
        TRY(find_column(objects, name, &columns->items[i], error));
    }
    TRY(find_holder_columns(objects, record->parent, PARENT, &objects->parent, error));
    TRY(find_holder_columns(objects, record->grandparent, PARENT PARENT, &objects->grandparent, error));
    if (objects->cells.count < strings_count(&objects->names))
        TRY(take_in_new_columns(objects, error));
    return check_id(objects, error);
}

// ---- Rows ----

static Status fill_cells(Objects *objects, Members members, const U32s *columns, Error *error) {
    for (size_t i = 0; i < members.count; i++) {
        const Member member = member_at(members, i);
        const uint32_t column = columns->items[i];
        if (column == NO_NUMBER)
            continue;
        Text *cell = &objects->cells.items[column];
        if (cell->length > 0 && !text_equal(*cell, member.value) &&
            column_is_used(&objects->rows.columns, column))
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "'%s' comes twice, the second time as '%s'; name the position with ⟦lat⟧ and ⟦lon⟧",
                        excerpt(strings_at(&objects->names, column)).string, excerpt(member.name).string);
        *cell = member.value;
        objects->cells_are_numbers.items[column] = member.is_number;
        if (memchr(member.value.bytes, '\0', member.value.length) &&
            column_is_used(&objects->rows.columns, column))
            return FAIL(error, TRAJDB_BAD_INPUT, "'%s' has an escape for a NUL or half a character",
                        excerpt(member.name).string);
    }
    return TRAJDB_OK;
}

static bool lacks_its_position(const Objects *objects, const Record *record) {
    const RoleColumns *roles = objects->rows.columns.roles;
    for (size_t i = 0; i < record->members.count; i++)
        for (Role role = ROLE_LAT; role <= ROLE_GEOMETRY; role++)
            if (roles[role].count > 0 && roles[role].columns[0] == objects->member_columns.items[i])
                return false;
    return true;
}

static Status take_row(Objects *objects, const Record *record, Error *error) {
    for (size_t column = 0; column < objects->cells.count; column++)
        objects->cells.items[column] = text_of("");
    TRY(fill_cells(objects, record->members, &objects->member_columns, error));
    TRY(fill_cells(objects, record->parent.members, &objects->parent.columns, error));
    TRY(fill_cells(objects, record->grandparent.members, &objects->grandparent.columns, error));
    bool has_another = false;
    if (lacks_its_position(objects, record))
        TRY(object_has_a_position(record->members, false, objects->rows.options, &has_another, error));
    if (has_another)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "its position is under other keys than that of the first object");
    return rows_take(&objects->rows, objects->cells.items, record->line, error);
}

// A list that starts too late for json_kinds.c to see must not be passed over in silence.
static Status look_at_other_path(Objects *objects, const Record *record, Error *error) {
    bool has_a_position = false;
    uint32_t number = 0;
    TRY(object_has_a_position(record->members, false, objects->rows.options, &has_a_position, error));
    if (!has_a_position)
        return strings_count(&objects->other_paths) < MAX_COLUMNS
                   ? strings_intern(&objects->other_paths, &objects->other_path_index, record->path, &number,
                                    error)
                   : TRAJDB_OK;
    strings_clear(&objects->other_paths);
    TRY(strings_add(&objects->other_paths, layer_of_path(objects->path), error));
    TRY(strings_add(&objects->other_paths, layer_of_path(record->path), error));
    return layer_ask(objects->rows.intake->file.source, SEVERAL_LISTS, &objects->other_paths, error);
}

static Status take_record(void *context, const Record *record, Error *error) {
    Objects *objects = context;
    Intake *intake = objects->rows.intake;
    if (!text_equal(record->path, objects->path))
        return look_at_other_path(objects, record, error);
    objects->number++;
    if (find_columns(objects, record, error) != TRAJDB_OK)
        return intake_stop(intake, record->line, error);
    if (take_row(objects, record, error) == TRAJDB_OK)
        return TRAJDB_OK;
    if (error->status == TRAJDB_BAD_INPUT && !intake->has_failed)
        error_prefix(error, "object %" PRIu64 ": ", objects->number);
    return intake_bad_row(intake, record->line, error);
}

static bool is_wanted(void *context, Text path) {
    const Objects *objects = context;
    return text_equal(path, objects->path) ||
           (!objects->rows.options->layer &&
            !strings_have(&objects->other_paths, &objects->other_path_index, path));
}

static bool keeps_whole(void *objects, Text name) {
    return object_is_one_cell(name, ((const Objects *)objects)->rows.options);
}

static Status read_objects(Objects *objects, Source *source, const StringList *columns, Error *error) {
    uint32_t column = 0;
    for (size_t i = 0; i < strings_count(columns); i++)
        TRY(find_column(objects, strings_at(columns, i), &column, error));
    RecordWalk walk = {
        .context = objects, .take = take_record, .wants = is_wanted, .is_one_value = keeps_whole};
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
    TRY(intake_refuse_a_copy(intake, error));
    if (intake->options->columns)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦columns⟧ has no effect on %s: its keys name its columns",
                    source->name);
    Objects objects = {.rows = {.intake = intake, .options = intake->options, .is_table = true},
                       .path = path,
                       .parent.id = NO_NUMBER,
                       .grandparent.id = NO_NUMBER};
    const Status status = read_objects(&objects, source, columns, error);
    rows_free(&objects.rows);
    strings_free(&objects.names);
    hash_index_free(&objects.name_index);
    ARRAY_FREE(objects.cells);
    ARRAY_FREE(objects.cells_are_numbers);
    ARRAY_FREE(objects.member_columns);
    ARRAY_FREE(objects.parent.columns);
    ARRAY_FREE(objects.grandparent.columns);
    strings_free(&objects.other_paths);
    hash_index_free(&objects.other_path_index);
    strings_free(&objects.parent_names);
    hash_index_free(&objects.parent_name_index);
    ARRAY_FREE(objects.parent_names_are_ids);
    ARRAY_FREE(objects.name);
    return status;
}
