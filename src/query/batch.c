#include "query/batch.h"

#include "pack/sketch.h"

Status batch_next(Batch *batch, size_t results_per_query, Error *error) {
    const QueryList *list = &batch->list;
    Backend *backend = batch->backend;
    const BlockLimits limits = {.trajectories =
                                    MIN(backend->batch_queries, backend->batch_results / results_per_query),
                                .slots = 1 << 20,
                                .places = SIZE_MAX,
                                .terms = 1 << 25};
    batch->first += batch->count;
    const uint32_t *tracks = list->tracks + batch->first;

    TRY(monitor_progress(backend->monitor, "searching", batch->first, list->count, error));
    TRY(packer_measure(list->packer, tracks, list->count - batch->first, limits, &batch->count, error));
    free(batch->block.memory);
    TRY(packer_pack(list->packer, tracks, batch->count, backend->pool, &batch->block, error));
    TRY(sketch_runs(&batch->block, backend->pool, error));
    if (batch->wants_groups)
        TRY(sketch_groups(&batch->block, backend->pool, error));
    return backend->ops->set_queries(backend, &batch->block, error);
}
