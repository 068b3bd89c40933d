#include "query/search/batch.h"

#include "base/assertion.h"
#include "pack/copy.h"
#include "pack/sketch.h"

uint64_t query_list_points(const QueryList *list) {
    uint64_t points = 0;
    for (size_t i = 0; i < list->count; i++)
        points += list->packer->set->tracks.items[list->tracks[i]].point_count;
    return points;
}

static size_t slot_terms(const TrackSet *set, Track track) {
    size_t terms = 0;
    for (size_t slot = 0; slot < round_up(track.point_count, BUNDLE_SLOTS); slot++) {
        const uint32_t label =
            set->places.label
                .items[set->point_place.items[track.first_point + MIN(slot, track.point_count - 1)]];
        terms += terms_end(&set->terms, label) - terms_start(&set->terms, label);
    }
    return terms;
}

// How many queries from `first` on the back end has room for; at least one.
static size_t count_fitting(const Batch *batch, size_t first) {
    const QueryList *list = &batch->list;
    const Backend *backend = batch->backend;
    const TrackSet *set = list->packer->set;
    const size_t most = MIN(batch->most_queries, list->count - first);
    size_t count = 0;
    size_t slots = 0;
    for (; count < most; count++) {
        slots += round_up(set->tracks.items[list->tracks[first + count]].point_count, BUNDLE_SLOTS);
        if (slots > backend->batch_slots)
            break;
    }
    const bool terms_may_not_fit = slots * list->packer->longest_label > backend->batch_terms;
    for (size_t i = 0, terms = 0; terms_may_not_fit && i < count; i++) {
        terms += slot_terms(set, set->tracks.items[list->tracks[first + i]]);
        count = terms > backend->batch_terms ? i : count;
    }
    return MAX(count, 1);
}

static Status pack_from(Batch *batch, size_t first, Block *block, Error *error) {
    const QueryList *list = &batch->list;
    Pool *pool = batch->backend->pool;
    const BlockLimits limits = {SIZE_MAX, SIZE_MAX, USUAL_LIMITS.terms, SIZE_MAX,
                                SIZE_MAX, false,    list->giant_points};
    const uint32_t *tracks = list->tracks + first;
    const size_t count = count_fitting(batch, first);
    bool can_copy = batch->source && list->packer == &batch->source->packer;
    for (size_t i = 0; can_copy && i < count; i++)
        can_copy =
            packed_holds(batch->source, tracks[i]) && !packer_is_giant(list->packer, tracks[i], limits);
    const QueryList own = {list->packer, tracks, count, 0, false};
    can_copy &=
        !batch->needs_words || query_list_points(&own) * list->packer->longest_label <= USUAL_LIMITS.terms;
    if (can_copy && block == &batch->block && batch->may_be_hollow && batch->backend->can_fill_queries) {
        TRY(ARRAY_RESIZE(batch->seats, count, error));
        return packed_copy_hollow(batch->source, tracks, count, pool, block, batch->seats.items, error);
    }
    if (can_copy) {
        TRY(packed_copy(batch->source, tracks, count, batch->needs_words, pool, block, error));
    } else {
        TRY(packer_take(list->packer, tracks, count, limits, error));
        TRY(packer_pack(list->packer, tracks, pool, block, error));
    }
    return sketch_runs(block, pool, error);
}

static void drop(Block *block) {
    free(block->memory);
    *block = (Block){0};
}

Status batch_next(Batch *batch, Error *error) {
    Backend *backend = batch->backend;
    if (batch->count < batch->block.stat.count)
        drop(&batch->ahead);
    batch->first += batch->count;
    drop(&batch->block);
    batch->block = batch->ahead;
    batch->is_grouped = batch->ahead.memory && batch->ahead_is_grouped;
    batch->facing = DIRECTION_SAME;
    batch->is_sent = false;
    batch->seats.count = 0;
    batch->ahead = (Block){0};
    TRY(batch->list.is_part_of_more
            ? monitor_poll(backend->monitor, error)
            : monitor_progress(backend->monitor, "searching", batch->first, batch->list.count, error));
    if (!batch->block.memory)
        TRY(pack_from(batch, batch->first, &batch->block, error));
    batch->count = batch->block.stat.count;
    return TRAJDB_OK;
}

Status batch_reverse(Batch *batch, Error *error) {
    ASSERT(batch->facing == DIRECTION_SAME && !batch->is_grouped);
    batch->facing = DIRECTION_OPPOSITE;
    batch->is_sent = false;
    return batch->seats.count > 0 ? TRAJDB_OK : sketch_reversed(&batch->block, batch->backend->pool, error);
}

Status batch_send(Batch *batch, bool grouped, Error *error) {
    Backend *backend = batch->backend;
    if (grouped && !batch->is_grouped) {
        ASSERT(batch->seats.count == 0);
        TRY(sketch_groups(&batch->block, backend->pool, error));
        batch->is_grouped = true;
        batch->is_sent = false;
    }
    if (!batch->is_sent)
        TRY(batch->seats.count > 0
                ? backend->ops->fill_queries(backend, &batch->block, batch->seats.items, batch->facing, error)
                : backend->ops->set_queries(backend, &batch->block, error));
    batch->is_sent = true;
    return TRAJDB_OK;
}

Status batch_pack_ahead(Batch *batch, Error *error) {
    Backend *backend = batch->backend;
    if (batch->ahead.memory || !batch_has_next(batch))
        return TRAJDB_OK;
    TRY(pack_from(batch, batch->first + batch->count, &batch->ahead, error));
    batch->ahead_is_grouped = batch->is_grouped;
    if (batch->is_grouped)
        TRY(sketch_groups(&batch->ahead, backend->pool, error));
    return backend->ops->expect_queries ? backend->ops->expect_queries(backend, &batch->ahead, error)
                                        : TRAJDB_OK;
}

void batch_free(Batch *batch) {
    drop(&batch->block);
    drop(&batch->ahead);
    ARRAY_FREE(batch->seats);
}
