#include "ingest/readers/object_names.h"

#include <strings.h>

#include "ingest/cells/polyline.h"
#include "ingest/rows/columns.h"

// A place's own id is not the row's, so only coordinates come out of a wrapper. An option gives a whole name.
Text object_column_name(Text member_name, const trajdb_ingest_options *options) {
    const char *dot = memchr(member_name.bytes, '.', member_name.length);
    if (!dot || options->lat || options->lon || options->geometry)
        return member_name;
    const Text outer = text_between(member_name.bytes, dot);
    const Text inner = text_between(dot + 1, text_end(member_name));
    if (text_is(member_name, "geometry.coordinates"))
        return outer;
    return text_is_among(inner, "lat latitude lon lng long longitude x y") &&
                   text_is_among(outer,
                                 "location position coords coordinate coordinates geo gps loc point latlng")
               ? inner
               : member_name;
}

bool object_is_one_cell(Text member_name, const trajdb_ingest_options *options) {
    Text rest = options->keywords ? text_of(options->keywords) : text_of("keywords,tags");
    for (Text listed; text_take_field(&rest, ',', &listed);)
        if (listed.length == member_name.length &&
            strncasecmp(listed.bytes, member_name.bytes, listed.length) == 0)
            return true;
    return false;
}

// A file of settings may have "position": "left".
Status object_has_a_position(Members members, bool may_be_null, const trajdb_ingest_options *options,
                             bool *has, Error *error) {
    Text *names = NULL;
    size_t count = 0;
    TRY(ALLOCATE(names, MIN(members.count, MAX_COLUMNS), error));
    for (size_t i = 0; i < MIN(members.count, MAX_COLUMNS); i++) {
        const Member member = member_at(members, i);
        if ((may_be_null && member.value.length == 0) || text_has_digit(member.value) ||
            looks_like_a_polyline(member.value))
            names[count++] = object_column_name(member.name, options);
    }
    *has = names_a_position(names, count, options);
    free(names);
    return TRAJDB_OK;
}
