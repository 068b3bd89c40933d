#include "ingest/json/records.h"

// Beyond this, records do not wait for the end of their parent.
enum { MOST_HELD_BYTES = 16 << 20 };

static Text name_from(const RecordWalk *walk, size_t start, size_t end) {
    start += start > 0 && start < end; // a dot
    return start < end ? (Text){walk->name.items + start, end - start} : text_of("");
}

// The innermost record that is open at this depth, or NULL.
static Opened *record_at(RecordWalk *walk, size_t depth) {
    while (depth > 0 && !walk->opened[depth].is_a_record)
        depth--;
    return depth > 0 ? &walk->opened[depth] : NULL;
}

static void cut_strings(StringList *list, size_t count) {
    list->ends.count = count;
    list->bytes.count = count == 0 ? 0 : list->ends.items[count - 1];
}

static Members members_of(const RecordWalk *walk, const Opened *record, size_t end) {
    return record ? (Members){&walk->members, record->first_string, (end - record->first_string) / 2}
                  : (Members){0};
}

// ---- Handing over ----

// The parent is the innermost open record.
static Status release_held(RecordWalk *walk, const Opened *parent, Error *error) {
    if (walk->held.count == parent->first_held)
        return TRAJDB_OK;
    const Opened *above = record_at(walk, (size_t)(parent - walk->opened) - 1);
    for (size_t i = parent->first_held; i < walk->held.count; i++) {
        const HeldRecord held = walk->held.items[i];
        const Record record = {strings_at(&walk->held_strings, held.first_string),
                               {&walk->held_strings, held.first_string + 1, held.count},
                               {members_of(walk, parent, strings_count(&walk->members)), parent->number},
                               {members_of(walk, above, parent->first_string), above ? above->number : 0},
                               held.line};
        TRY(walk->take(walk->context, &record, error));
    }
    cut_strings(&walk->held_strings, walk->held.items[parent->first_held].first_string);
    walk->held.count = parent->first_held;
    return TRAJDB_OK;
}

static Status hold(RecordWalk *walk, const Record *record, Error *error) {
    const HeldRecord held = {strings_count(&walk->held_strings), record->members.count, record->line};
    TRY(strings_add(&walk->held_strings, record->path, error));
    for (size_t i = record->members.first; i < strings_count(&walk->members); i++)
        TRY(strings_add(&walk->held_strings, strings_at(&walk->members, i), error));
    return ARRAY_PUSH(walk->held, held, error);
}

static Status close_record(RecordWalk *walk, size_t depth, bool is_taken, Error *error) {
    const Opened *own = &walk->opened[depth];
    const Opened *parent = record_at(walk, depth - 1);
    TRY(release_held(walk, own, error));
    const Record record = {.path = name_from(walk, 0, own->name_length),
                           .members = members_of(walk, own, strings_count(&walk->members)),
                           .parent.number = depth > 2 ? walk->opened[depth - 1].number : 0,
                           .line = own->line};
    if (is_taken && (!walk->wants || walk->wants(walk->context, record.path)))
        TRY(parent ? hold(walk, &record, error) : walk->take(walk->context, &record, error));
    cut_strings(&walk->members, own->first_string);
    return parent && walk->held_strings.bytes.count > MOST_HELD_BYTES ? release_held(walk, parent, error)
                                                                      : TRAJDB_OK;
}

// ---- Events ----

static Status check_size(RecordWalk *walk, Error *error) {
    const Opened *record = record_at(walk, walk->events.depth);
    const size_t bytes = walk->members.bytes.count + walk->members.ends.count * sizeof(uint64_t) +
                         walk->cell.count + walk->name.count;
    return record && bytes > MAX_ROW_BYTES ? source_refuse(walk->events.source, record->line,
                                                           "the object is past the limit of 256 MiB", error)
                                           : TRAJDB_OK;
}

static Status add_member(RecordWalk *walk, size_t depth, size_t name_length, JsonEvent kind, Text value,
                         Error *error) {
    const Opened *record = record_at(walk, depth);
    if (!record)
        return TRAJDB_OK;
    TRY(strings_add(&walk->members, name_from(walk, record->name_length, name_length), error));
    TRY(ARRAY_PUSH(walk->members.bytes, (char)kind, error));
    return strings_add(&walk->members, value, error);
}

static Status take_key(RecordWalk *walk, Text key, Error *error) {
    walk->name.count = walk->opened[walk->events.depth].name_length;
    if (walk->name.count > 0)
        TRY(ARRAY_PUSH(walk->name, '.', error));
    return bytes_append(&walk->name, key.bytes, text_valid_length(key), error);
}

static bool is_one_value(RecordWalk *walk) {
    const Opened *record = record_at(walk, walk->events.depth);
    return walk->is_one_value &&
           walk->is_one_value(walk->context, name_from(walk, record->name_length, walk->name.count));
}

// A list is spelled until it turns out to hold an object, unless it is to be one value anyway.
static Status open_value(RecordWalk *walk, JsonEvent event, Error *error) {
    const size_t depth = walk->events.depth;
    const Opened *outer = &walk->opened[depth];
    const bool is_object = event == JSON_OBJECT;
    if (!outer->is_object)
        walk->name.count = outer->name_length;
    if (walk->cell_depth == 0 && outer->is_object && (!is_object || is_one_value(walk))) {
        walk->cell_depth = depth + 1;
        walk->cell.count = 0;
    } else if (walk->cell_depth > 0 && is_object && !outer->is_object && !is_one_value(walk)) {
        walk->cell_depth = walk->cell.count = 0;
    }
    const bool is_a_record = is_object && !outer->is_object && walk->cell_depth == 0;
    walk->opened[depth + 1] = (Opened){is_object,
                                       is_a_record,
                                       walk->name.count,
                                       ++walk->opened_count,
                                       strings_count(&walk->members),
                                       walk->held.count,
                                       is_a_record ? json_line(&walk->events) : 0};
    return walk->cell_depth > 0 ? json_spell(&walk->cell, event, text_of(""), error) : TRAJDB_OK;
}

static Status close_value(RecordWalk *walk, Error *error) {
    const size_t depth = walk->events.depth;
    const Opened *own = &walk->opened[depth];
    if (walk->cell_depth == 0)
        return own->is_a_record ? close_record(walk, depth, true, error) : TRAJDB_OK;
    TRY(json_spell(&walk->cell, JSON_END, text_of(own->is_object ? "}" : "]"), error));
    if (walk->cell_depth < depth)
        return TRAJDB_OK;
    const Text cell = {walk->cell.items, walk->cell.count};
    walk->cell_depth = walk->cell.count = 0;
    return add_member(walk, depth - 1, own->name_length, JSON_STRING, cell, error);
}

static Status take_event(void *context, JsonEvent event, Text text, Error *error) {
    RecordWalk *walk = context;
    if (walk->watch)
        TRY(walk->watch(walk->context, event, text, error));
    if (event > JSON_KEY)
        return event == JSON_END ? close_value(walk, error) : open_value(walk, event, error);
    if (walk->cell_depth > 0)
        TRY(json_spell(&walk->cell, event, text, error));
    else if (event == JSON_KEY)
        TRY(take_key(walk, text, error));
    else if (walk->opened[walk->events.depth].is_object)
        TRY(add_member(walk, walk->events.depth, walk->name.count, event, text, error));
    return check_size(walk, error);
}

Status records_walk(RecordWalk *walk, Source *source, Error *error) {
    return json_read(&walk->events, source, take_event, walk, error);
}

Status records_salvage(RecordWalk *walk, bool takes_open, Error *error) {
    for (size_t depth = walk->events.depth; depth > 0; depth--)
        if (walk->opened[depth].is_a_record)
            TRY(close_record(walk, depth, takes_open, error));
    return TRAJDB_OK;
}

void records_free(RecordWalk *walk) {
    ARRAY_FREE(walk->name);
    strings_free(&walk->members);
    ARRAY_FREE(walk->cell);
    strings_free(&walk->held_strings);
    ARRAY_FREE(walk->held);
}
