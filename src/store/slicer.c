#include "store/slicer.h"

#include "store/pages.h"

// Up to so many values, room for a column is no loss even if the header lies about its pages.
enum { TRUSTED_VALUES = 1 << 18 };

Status slicer_start(Slicer *slicer, Store *store, PartCodec *codec, const Part *chunk, unsigned columns,
                    TrackSet *set, Error *error) {
    slicer->store = store;
    slicer->codec = codec;
    slicer->chunk = chunk;
    slicer->set = set;
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        const Extent *extent = &chunk->columns[name];
        if (!COLUMNS[name].is_sliced || extent->values == 0)
            continue;
        if (extent->values > TRUSTED_VALUES)
            TRY(pages_require(store, chunk, name, error));
        Bytes *has_slice = &slicer->columns[name].has_slice;
        TRY(ARRAY_RESIZE(*has_slice, divide_up(extent->values, extent->slice_values), error));
        memset(has_slice->items, false, has_slice->count);
        strings_clear(&slicer->columns[name].page);
    }
    return part_make_room(set, &chunk->count, columns & (READ_POINTS | READ_TIMES), error);
}

// Decodes the values from `first` to `last`.
static Status read_values(Slicer *slicer, ColumnName name, size_t first, size_t last, Error *error) {
    const Extent *extent = &slicer->chunk->columns[name];
    Frames *page = &slicer->columns[name].page;
    char *has_slice = slicer->columns[name].has_slice.items;
    for (size_t slice = first / extent->slice_values; slice <= last / extent->slice_values; slice++) {
        if (has_slice[slice])
            continue;
        const size_t page_number = slice * extent->slice_values / extent->page_values;
        if (strings_count(page) == 0 || slicer->columns[name].page_number != page_number) {
            strings_clear(page);
            slicer->columns[name].page_number = page_number;
            TRY(monitor_poll(slicer->store->monitor, error));
            TRY(pages_fetch_one(slicer->store, slicer->chunk, name, page_number, page, error));
        }
        TRY(part_decode_slice(slicer->codec, slicer->chunk, name, strings_at(page, 0), slice, slicer->set,
                              error));
        has_slice[slice] = true;
    }
    return TRAJDB_OK;
}

static Status read_places(Slicer *slicer, uint32_t first, uint32_t last, Error *error) {
    TRY(read_values(slicer, COLUMN_LATS, first, last, error));
    TRY(read_values(slicer, COLUMN_LONS, first, last, error));
    return read_values(slicer, COLUMN_PLACE_LABELS, first, last, error);
}

Status slicer_read_track(Slicer *slicer, const Track *track, bool with_times, Error *error) {
    const size_t last_point = track->first_point + track->point_count - 1;
    TRY(read_values(slicer, COLUMN_POINT_PLACES, track->first_point, last_point, error));
    if (with_times)
        TRY(read_values(slicer, COLUMN_TIMES, track->first_point, last_point, error));
    // A chunk numbers its places as they first occur, so a track's own places mostly follow each other.
    const uint32_t *places = slicer->set->point_place.items;
    const uint32_t base = slicer->chunk->base[PLACES];
    for (size_t point = track->first_point; point <= last_point; point++) {
        const uint32_t first = places[point];
        if (first < base)
            continue;
        while (point < last_point && places[point + 1] == places[point] + 1)
            point++;
        TRY(read_places(slicer, first - base, places[point] - base, error));
    }
    return TRAJDB_OK;
}

void slicer_free(Slicer *slicer) {
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        ARRAY_FREE(slicer->columns[name].has_slice);
        strings_free(&slicer->columns[name].page);
    }
}
