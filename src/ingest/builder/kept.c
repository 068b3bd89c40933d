#include "ingest/builder/kept.h"

Status kept_number_row(Kept *kept, const AttributeValue *values, uint32_t *number, Error *error) {
    const Text row = {(const char *)values, kept->table.columns.count * sizeof *values};
    TRY(strings_intern(&kept->rows, &kept->row_index, row, number, error));
    ++*number;
    return TRAJDB_OK;
}

Status kept_fork(const Kept *kept, Kept *fork, Error *error) {
    for (size_t column = 0; column < kept->table.columns.count; column++)
        TRY(attributes_add_column(&fork->table.columns, &kept->table.columns.items[column].name, error));
    return TRAJDB_OK;
}

Status kept_join(Kept *kept, const Kept *fork, U32s *numbers, Error *error) {
    TRY(u32s_fill(numbers, 1 + strings_count(&fork->rows), 0, error));
    for (size_t row = 0; row < strings_count(&fork->rows); row++) {
        AttributeValue values[TRAJDB_MOST_ATTRIBUTES];
        memcpy(values, strings_at(&fork->rows, row).bytes, strings_at(&fork->rows, row).length);
        for (size_t i = 0; i < kept->table.columns.count; i++) {
            AttributeColumn *column = &kept->table.columns.items[i];
            if (values[i].class_number != NO_NUMBER)
                TRY(strings_intern(
                    &column->class_values, &column->class_index,
                    strings_at(&fork->table.columns.items[i].class_values, values[i].class_number),
                    &values[i].class_number, error));
        }
        TRY(kept_number_row(kept, values, &numbers->items[1 + row], error));
    }
    return TRAJDB_OK;
}

// `values` need not be aligned.
static Status offer(Kept *kept, uint32_t row, const void *values, Error *error) {
    bool agrees = true;
    for (size_t column = 0; column < kept->table.columns.count; column++) {
        AttributeValue value;
        memcpy(&value, (const char *)values + column * sizeof value, sizeof value);
        agrees &= attribute_offer(&kept->table.columns.items[column], row, value);
    }
    U32s *disagreeing = &kept->disagreeing;
    const bool is_listed = disagreeing->count > 0 && disagreeing->items[disagreeing->count - 1] == row;
    return agrees || is_listed ? TRAJDB_OK : ARRAY_PUSH(*disagreeing, row, error);
}

static Status pad_columns(Kept *kept, Error *error) {
    for (size_t column = 0; column < kept->table.columns.count; column++)
        TRY(attribute_pad(&kept->table.columns.items[column], strings_count(&kept->table.ids), error));
    return TRAJDB_OK;
}

Status kept_offer_to_id(Kept *kept, Text id, const AttributeValue *values, Error *error) {
    uint32_t row = 0;
    TRY(strings_intern(&kept->table.ids, &kept->id_index, id, &row, error));
    TRY(pad_columns(kept, error));
    return offer(kept, row, values, error);
}

Status kept_disguise_points(Kept *kept, U32s *point_rows, TrackSet *set, Error *error) {
    if (!keeps_values(kept))
        return TRAJDB_OK;
    const size_t count = set->point_place.count;
    if (count > UINT32_MAX)
        return FAIL(error, TRAJDB_BAD_INPUT, "⟦keep⟧ takes at most 4 billion points at once");
    TRY(ARRAY_RESIZE(kept->places, count, error));
    for (size_t point = 0; point < count; point++)
        kept->places.items[point] = (uint32_t)point;
    SWAP(kept->places, set->point_place);
    SWAP(kept->point_rows, *point_rows);
    return TRAJDB_OK;
}

static Status take_track(Kept *kept, uint32_t number, uint32_t *points, uint32_t count, Error *error) {
    uint32_t last_row = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = kept->point_rows.items[points[i]];
        points[i] = kept->places.items[points[i]];
        if (row != 0 && row != last_row)
            TRY(offer(kept, number, strings_at(&kept->rows, row - 1).bytes, error));
        last_row = row;
    }
    return TRAJDB_OK;
}

Status kept_take_values(Kept *kept, TrackSet *set, Error *error) {
    if (!keeps_values(kept))
        return TRAJDB_OK;
    for (size_t number = 0; number < set->tracks.count; number++)
        TRY(strings_add(&kept->table.ids, strings_at(&set->ids, number), error));
    TRY(pad_columns(kept, error));
    for (uint32_t number = 0; number < set->tracks.count; number++) {
        const Track *track = &set->tracks.items[number];
        TRY(take_track(kept, number, set->point_place.items + track->first_point, track->point_count, error));
    }
    ARRAY_FREE(kept->places);
    ARRAY_FREE(kept->point_rows);
    return TRAJDB_OK;
}

Status kept_finish(Kept *kept, const Monitor *monitor, AttributeTable *table, Error *error) {
    u32s_sort_unique(&kept->disagreeing);
    if (kept->disagreeing.count > 0)
        monitor_note(monitor,
                     "the rows of %zu trajector%s, such as '%s', disagree on an attribute, so the first "
                     "value was kept",
                     kept->disagreeing.count, kept->disagreeing.count == 1 ? "y" : "ies",
                     excerpt(strings_at(&kept->table.ids, kept->disagreeing.items[0])).string);
    SWAP(*table, kept->table);
    return table->columns.count > 0 ? attribute_table_sort(table, error) : TRAJDB_OK;
}

void kept_free(Kept *kept) {
    attribute_table_free(&kept->table);
    hash_index_free(&kept->id_index);
    strings_free(&kept->rows);
    hash_index_free(&kept->row_index);
    ARRAY_FREE(kept->point_rows);
    ARRAY_FREE(kept->places);
    ARRAY_FREE(kept->disagreeing);
}
