#include "ingest/builder/sequence.h"

#include <math.h>

typedef struct Numbered {
    uint32_t track, place, kept_row;
    int64_t time_us;
    double order;
    size_t arrival;
} Numbered;

static double order_of(const Builder *builder, size_t point) {
    const size_t index = point - builder->first_ordered_point;
    return point >= builder->first_ordered_point && index < builder->point_order.count
               ? builder->point_order.items[index]
               : NAN;
}

static bool is_in_order(Builder *builder, size_t first_point) {
    const U32s *tracks = &builder->point_track;
    for (size_t i = first_point; i < tracks->count; i++)
        builder->open_tracks.items[tracks->items[i]].last_order = NAN;
    for (size_t i = first_point; i < tracks->count; i++) {
        double *last = &builder->open_tracks.items[tracks->items[i]].last_order;
        if (order_of(builder, i) < *last)
            return false;
        *last = order_of(builder, i);
    }
    return true;
}

static int by_arrival(const void *left, const void *right) {
    const Numbered *a = left;
    const Numbered *b = right;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

static int by_order(const void *left, const void *right) {
    const Numbered *a = left;
    const Numbered *b = right;
    return a->order == b->order ? by_arrival(a, b) : a->order < b->order ? -1 : 1;
}

// False if the track is out of order and stays so.
static bool sort_track(Numbered *points, size_t count, bool may_repeat) {
    bool falls = false;
    bool lacks_a_number = false;
    for (size_t i = 0; i < count; i++) {
        falls |= i > 0 && points[i].order < points[i - 1].order;
        lacks_a_number |= isnan(points[i].order);
    }
    if (!falls || lacks_a_number)
        return !falls;
    qsort(points, count, sizeof *points, by_order);
    for (size_t i = 1; !may_repeat && i < count; i++) {
        if (points[i].order == points[i - 1].order) {
            qsort(points, count, sizeof *points, by_arrival);
            return false;
        }
    }
    return true;
}

static Status sort_points(Builder *builder, size_t first_point, bool may_repeat, size_t *left_unsorted,
                          Error *error) {
    const size_t count = builder_point_count(builder) - first_point;
    uint32_t *tracks = builder->point_track.items + first_point;
    uint32_t *places = builder->set.point_place.items + first_point;
    int64_t *times_us = builder->set.point_time.items + first_point;
    uint32_t *kept_rows = builder->keeps_rows ? builder->point_kept_row.items + first_point : NULL;
    Numbered *points = NULL;
    TRY(ALLOCATE(points, count, error));
    for (size_t i = 0; i < count; i++)
        points[i] = (Numbered){tracks[i],
                               places[i],
                               kept_rows ? kept_rows[i] : 0,
                               times_us[i],
                               order_of(builder, first_point + i),
                               i};
    qsort(points, count, sizeof *points, by_arrival);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && points[end].track == points[first].track)
            end++;
        *left_unsorted += !sort_track(points + first, end - first, may_repeat);
    }
    for (size_t i = 0; i < count; i++) {
        tracks[i] = points[i].track;
        places[i] = points[i].place;
        times_us[i] = points[i].time_us;
        if (kept_rows)
            kept_rows[i] = points[i].kept_row;
    }
    free(points);
    return TRAJDB_OK;
}

Status sequence_sort(Builder *builder, size_t first_point, bool may_repeat, size_t *left_unsorted,
                     Error *error) {
    *left_unsorted = 0;
    if (builder->point_order.count > 0 && !is_in_order(builder, first_point))
        TRY(sort_points(builder, first_point, may_repeat, left_unsorted, error));
    ARRAY_FREE(builder->point_order);
    return TRAJDB_OK;
}
