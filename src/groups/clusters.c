#include "groups/clusters.h"

// Until the medoids are found, a cluster's first member stands in.
static int compare_largest_first(const void *left, const void *right) {
    const Cluster *a = left;
    const Cluster *b = right;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : (a->medoid > b->medoid) - (a->medoid < b->medoid);
}

static Status gather(Clusters *clusters, const U32s *tracks, const U32s *marks, U32s *of_mark, Error *error) {
    TRY(u32s_fill(of_mark, marks->count, NO_NUMBER, error));
    for (size_t i = 0; i < tracks->count; i++) {
        const uint32_t mark = marks->items[tracks->items[i]];
        if (mark == NO_NUMBER)
            continue;
        if (of_mark->items[mark] == NO_NUMBER) {
            of_mark->items[mark] = (uint32_t)clusters->list.count;
            TRY(ARRAY_PUSH(clusters->list, ((Cluster){.medoid = tracks->items[i]}), error));
        }
        clusters->list.items[of_mark->items[mark]].size++;
    }
    if (clusters->list.count > 1)
        qsort(clusters->list.items, clusters->list.count, sizeof *clusters->list.items,
              compare_largest_first);

    uint32_t members = 0;
    for (uint32_t number = 0; number < clusters->list.count; number++) {
        Cluster *cluster = &clusters->list.items[number];
        of_mark->items[marks->items[cluster->medoid]] = number;
        cluster->first = members;
        members += cluster->size;
        cluster->size = 0; // and counts up again as the members are placed
    }
    TRY(ARRAY_RESIZE(clusters->members, members, error));
    TRY(u32s_fill(&clusters->number_of, marks->count, NO_NUMBER, error));
    for (size_t i = 0; i < tracks->count; i++) {
        const uint32_t track = tracks->items[i];
        if (marks->items[track] == NO_NUMBER)
            continue;
        clusters->number_of.items[track] = of_mark->items[marks->items[track]];
        Cluster *cluster = &clusters->list.items[clusters->number_of.items[track]];
        clusters->members.items[cluster->first + cluster->size++] = track;
    }
    return TRAJDB_OK;
}

Status clusters_gather(Clusters *clusters, const U32s *tracks, const U32s *marks, Error *error) {
    U32s of_mark = {0};
    const Status status = gather(clusters, tracks, marks, &of_mark, error);
    ARRAY_FREE(of_mark);
    return status;
}

void clusters_free(Clusters *clusters) {
    ARRAY_FREE(clusters->list);
    ARRAY_FREE(clusters->members);
    ARRAY_FREE(clusters->number_of);
}
