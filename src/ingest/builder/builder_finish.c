// The builder's last steps: from points in input order to a sorted set.
#include "base/chores.h"
#include "base/survey.h"
#include "ingest/builder/builder.h"
#include "ingest/builder/placeholders.h"

// About so many points make a task.
enum { TASK_POINTS = 1 << 16 };

static size_t track_grain(const TrackSet *set) {
    return TASK_POINTS * set->tracks.count / MAX(set->point_place.count, 1) + 1;
}

typedef struct Ordering {
    TrackSet *set;
    OpenTrack *open_tracks;
    size_t grain;
} Ordering;

static Status order_tracks(void *context, size_t piece, unsigned worker, Error *error) {
    (void)worker;
    const Ordering *ordering = context;
    const TrackSet *set = ordering->set;
    for (size_t i = piece * ordering->grain; i < MIN((piece + 1) * ordering->grain, set->tracks.count); i++) {
        const Track *track = &set->tracks.items[i];
        OpenTrack *found = &ordering->open_tracks[i];
        int64_t *times_us = set->point_time.items + track->first_point;
        found->placeholder_times = placeholders_remove(times_us, track->point_count);
        found->was_reordered = points_need_sorting(times_us, track->point_count);
        if (found->was_reordered)
            TRY(points_put_in_order(times_us, set->point_place.items + track->first_point, track->point_count,
                                    error));
    }
    return TRAJDB_OK;
}

static Status scatter_points(Builder *builder, TrackSet *grouped, Error *error) {
    TrackSet *set = &builder->set;
    const size_t count = set->point_place.count;
    TRY(ARRAY_RESIZE(grouped->point_place, count, error));
    TRY(ARRAY_RESIZE(grouped->point_time, count, error));
    for (size_t number = 0; number < set->tracks.count; number++)
        set->tracks.items[number].point_count = 0;
    for (size_t i = 0; i < count; i++) {
        Track *track = &set->tracks.items[builder->point_track.items[i]];
        const size_t point = track->first_point + track->point_count++;
        grouped->point_place.items[point] = set->point_place.items[i];
        grouped->point_time.items[point] = set->point_time.items[i];
    }
    const TrackSet before = {.point_place = set->point_place, .point_time = set->point_time};
    set->point_place = grouped->point_place;
    set->point_time = grouped->point_time;
    *grouped = before;
    return TRAJDB_OK;
}

static Status group_points(Builder *builder, Error *error) {
    TrackSet *set = &builder->set;
    TRY(ARRAY_RESIZE(set->tracks, builder->open_tracks.count, error));
    for (size_t number = 0, first_point = 0; number < set->tracks.count; number++) {
        set->tracks.items[number] = (Track){.first_point = first_point,
                                            .point_count = builder->open_tracks.items[number].point_count};
        first_point += set->tracks.items[number].point_count;
    }
    bool is_grouped = true;
    for (size_t i = 1; i < builder->point_track.count; i++)
        is_grouped &= builder->point_track.items[i - 1] <= builder->point_track.items[i];
    TrackSet spare = {0};
    const Status status = is_grouped ? TRAJDB_OK : scatter_points(builder, &spare, error);
    tracks_free(&spare);
    ARRAY_FREE(builder->point_track);
    return status;
}

Status builder_order(Builder *builder, Pool *pool, Error *error) {
    builder_free_indexes(builder);
    TRY(group_points(builder, error));
    Ordering ordering = {&builder->set, builder->open_tracks.items, track_grain(&builder->set)};
    return chores_run(pool, divide_up(builder->set.tracks.count, ordering.grain), order_tracks, &ordering,
                      error);
}

Status builder_finish(Builder *builder, Pool *pool, TrackSet *set, Error *error) {
    TRY(survey_tracks(&builder->set, pool, error));
    TRY(tracks_sort(&builder->set, pool, error));
    *set = builder->set;
    builder->set = (TrackSet){0};
    return TRAJDB_OK;
}

Status builder_take_set(Builder *builder, TrackSet *set, Error *error) {
    const Monitor silent = {0};
    Pool *pool = NULL;
    TRY(pool_open(1, &silent, &pool, error));
    Status status = builder_order(builder, pool, error);
    if (status == TRAJDB_OK)
        status = builder_finish(builder, pool, set, error);
    pool_close(pool);
    return status;
}
