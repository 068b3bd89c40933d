#include "query/batch.h"

Status batch_next(Batch *batch, size_t results_per_query, Error *error) {
    const QueryList *list = &batch->list;
    Backend *backend = batch->backend;
    const BlockLimits limits = {.trajectories =
                                    MIN(backend->batch_queries, BATCH_RESULTS / results_per_query),
                                .slots = 1 << 20,
                                .places = SIZE_MAX,
                                .terms = 1 << 25};
    batch->first += batch->block.stat.count;
    const uint32_t *tracks = list->tracks + batch->first;
    size_t count = 0;
    TRY(monitor_progress(backend->monitor, "searching", batch->first, list->count, error));
    TRY(packer_measure(list->packer, tracks, list->count - batch->first, limits, &count, error));
    free(batch->block.memory);
    TRY(packer_pack(list->packer, tracks, count, backend->pool, &batch->block, error));
    return backend->ops->set_queries(backend, &batch->block, error);
}
