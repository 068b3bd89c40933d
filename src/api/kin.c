#include "api/kin.h"

#include "base/assertion.h"
#include "base/serial.h"

_Static_assert(NO_CLASS == NO_NUMBER, "a column's classes go to the search as they are");

// A value that no stored track has equals nothing, just as a missing value does.
static Status translate(const AttributeColumn *from, const AttributeColumn *to, U32s *classes, Error *error) {
    TRY(ARRAY_RESIZE(*classes, from->classes.count, error));
    for (size_t row = 0; row < classes->count; row++)
        classes->items[row] = attribute_find_class(to, attribute_at(from, row));
    return TRAJDB_OK;
}

Status kin_add_conditions(Kin *kin, const AttributeNames *names, bool must_equal, const Attributes *stored,
                          const Attributes *of_queries, Error *error) {
    Kinship *kinship = &kin->kinship;
    for (size_t i = 0; i < names->count; i++) {
        const AttributeColumn *column = attributes_find(stored, names->items[i].text);
        const AttributeColumn *own = attributes_find(of_queries, names->items[i].text);
        ASSERT(column && own && kinship->condition_count < MOST_KIN_CONDITIONS);
        U32s *translated = &kin->query_classes[kinship->condition_count];
        if (own != column)
            TRY(translate(own, column, translated, error));
        kinship->conditions[kinship->condition_count++] = (KinCondition){
            column->classes.items, own == column ? column->classes.items : translated->items, must_equal};
        kinship->track_count = (uint32_t)column->classes.count;
        kinship->query_track_count = (uint32_t)own->classes.count;
        kinship->serial = new_serial();
    }
    return TRAJDB_OK;
}

void kin_free(Kin *kin) {
    for (size_t i = 0; i < MOST_KIN_CONDITIONS; i++)
        ARRAY_FREE(kin->query_classes[i]);
}
