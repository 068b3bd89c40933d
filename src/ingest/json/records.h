// Goes through the *records* of some JSON. A record is an object that stands alone or in a list. The objects
// inside it are flattened, so {"a": {"b": 1}} has one member, "a.b". A list of plain values is one member
// too.
#pragma once

#include "base/string_list.h"
#include "ingest/json/json.h"

// Members are held as their name, and then a byte for their kind followed by their value.
typedef struct Members {
    const StringList *list;
    size_t first, count;
} Members;

typedef struct Member {
    Text name, value; // the value is empty for a null
    bool is_number;   // or a boolean
} Member;

static inline Member member_at(Members members, size_t index) {
    const Text value = strings_at(members.list, members.first + 2 * index + 1);
    return (Member){strings_at(members.list, members.first + 2 * index),
                    {value.bytes + 1, value.length - 1},
                    value.bytes[0] != JSON_STRING};
}

// A record that holds a list of records. Its number tells it from any other, and is 0 if there is none.
typedef struct Holder {
    Members members;
    uint64_t number;
} Holder;

typedef struct Record {
    Text path; // the keys that lead to its list, joined by dots; empty at the top
    Members members;
    Holder parent;      // a list that is in another list, and in no record, is a parent with no members
    Holder grandparent; // with only its members before the list
    uint64_t line;
} Record;

// A record that waits for the rest of its parent.
typedef struct HeldRecord {
    size_t first_string, count; // its path, and then its members
    uint64_t line;
} HeldRecord;

// An object or an array that is open.
typedef struct Opened {
    bool is_object, is_a_record;
    size_t name_length; // in `name`, up to this
    uint64_t number;
    // For a record:
    size_t first_string, first_held;
    uint64_t line;
} Opened;

// Set the fields up to `watch`, and zero the rest.
typedef struct RecordWalk {
    void *context;
    // Gets each record before its parent. The parent is whole by then, unless its lists are very long.
    Status (*take)(void *context, const Record *record, Error *error);
    // These may be NULL. `wants` saves holding the records of other paths. An object under a name for which
    // `is_one_value` is true is not flattened. `watch` gets every event first.
    bool (*wants)(void *context, Text path);
    bool (*is_one_value)(void *context, Text name);
    JsonHandler watch;

    Json events;
    Opened opened[MAX_NESTING + 1];
    Bytes name;         // all the keys down to the value in hand
    StringList members; // of the open records
    Bytes cell;         // a list or an object that is being spelled as one value
    size_t cell_depth;  // at which that began, or 0
    StringList held_strings;
    ARRAY(HeldRecord) held;
    uint64_t opened_count;
} RecordWalk;

Status records_walk(RecordWalk *walk, Source *source, Error *error);

// After the text has broken off: hands over the records that are whole. With `takes_open`, it also hands over
// the start of each record that is open.
Status records_salvage(RecordWalk *walk, bool takes_open, Error *error);

void records_free(RecordWalk *walk);
